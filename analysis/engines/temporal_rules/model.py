"""A fitted list of rules, and the severe-first classifier that applies it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from acquisition.sessions.recording import Recording
from analysis.channels import listed
from analysis.engines.protocol import State
from analysis.engines.rule_lists import lack, resting_on, stalling
from analysis.engines.temporal_rules.following import RuleFollower
from analysis.engines.temporal_rules.frames import Frames, Framing
from analysis.engines.temporal_rules.items import Item, matches
from analysis.engines.temporal_rules.liveness import Liveness, Stillness
from analysis.engines.temporal_rules.steps import Cleaning, Steps
from analysis.engines.temporal_rules.wording import Wording, measures
from analysis.exhibits import Exhibits
from analysis.healthy_range import HealthyRange
from analysis.results import NO_DATA, WindowVerdict
from analysis.rule_results import Rule, RuleTable, SpeltChannel
from analysis.run_verdict import Judgement, judge_run, too_short
from configs.class_order import ClassOrder
from configs.settings import Settings
from resources.messages import _
from resources.progress import Progress

_BATCH_VALUES = 500_000

_Event = Annotated[tuple[Item, ...], Field(min_length=1, max_length=8)]


class LevelRule(Settings):
    level: int = Field(ge=0)
    pattern: tuple[_Event, ...] = Field(min_length=1, max_length=8)
    measures: dict[str, float | None]


class RuleModel(Settings):
    cleaning: Cleaning
    framing: Framing
    order: ClassOrder
    healthy_range: HealthyRange
    levels: list[str] = Field(min_length=2)  # In the order of testing. The last needs no rule.
    rules: list[LevelRule] = Field(max_length=1000)
    liveness: Liveness
    breakpoints: list[Annotated[list[float], Field(max_length=25)]]  # Of each channel's letters.
    tagged: bool

    @model_validator(mode="after")
    def _check(self) -> Self:
        channels, zero_limits = len(self.cleaning.channels), self.liveness.zero_limits_s
        readings = [i.reading for rule in self.rules for event in rule.pattern for i in event]
        if (
            any(rule.level >= len(self.levels) for rule in self.rules)
            or any(max(r.channels) >= channels for r in readings)
            or any(not r.first <= r.last < self.framing.span for r in readings)
            or {len(self.breakpoints), len(self.healthy_range.channels)} != {channels}
            or sorted(self.levels) != sorted(self.order.classes)
            or len(zero_limits) != len(self.levels)
            or any(len(row) != channels for row in [self.liveness.frozen_limits_s, *zero_limits])
        ):
            raise ValueError("the parts of the model do not fit together")
        return self

    def read(self, recording: Recording, progress: Progress) -> Steps:
        return self.cleaning.read(recording, progress, self.needed)

    def spell(self, signal: Steps) -> list[SpeltChannel]:
        by_channel = zip(self.cleaning.channels, signal.means, self.breakpoints, strict=True)
        return [
            SpeltChannel(channel.name, channel.unit, self.cleaning.step_s, means, np.array(edges))
            for channel, means, edges in by_channel
        ]

    def state(self) -> State:
        return State(self.model_dump(mode="json"))

    def exhibits(self, progress: Progress) -> Exhibits:
        return Exhibits(ranges=self.healthy_range.channels)

    def notes(self) -> list[str]:
        ruled = {rule.level for rule in self.rules}
        if not (bare := [name for k, name in enumerate(self.levels[:-1]) if k not in ruled]):
            return []
        note = _(
            "No rule was found for these classes, so the model never reports them: {names}. "
            "Add runs or channels that show them, or lower the least confidence or re-support."
        )
        return [note.format(names=listed(bare))]

    def rule_table(self) -> RuleTable:
        names = [channel.name for channel in self.cleaning.channels]
        wording = Wording(self.cleaning, self.framing)
        rules = [
            Rule(
                number=number,
                label=self.levels[rule.level],
                text=text,
                channels=[
                    *dict.fromkeys(
                        names[c] for e in rule.pattern for i in e for c in i.reading.channels
                    )
                ],
                measures=rule.measures,
                events=wording.events(rule.pattern),
            )
            for number, (rule, text) in enumerate(zip(self.rules, self._texts, strict=True), 1)
        ]
        if self.framing.cycles:
            scope = _("Rules look at one cycle of {seconds:g} s, timed from its start.")
        else:
            scope = _("Rules look at the last {seconds:g} s.")
        order = _(
            "They are tested from the top, and the first that matches decides. If none does, the "
            'verdict is "{name}", or unknown where a channel lies outside its range for that class.'
        )
        seconds = self.framing.span * self.cleaning.step_s
        note = scope.format(seconds=seconds) + " " + order.format(name=self.levels[-1])
        return RuleTable(rules=rules, measures=measures(), note=note)

    def judge(self, signals: Sequence[Steps], progress: Progress) -> list[Judgement]:
        counts = [self.framing.count(steps) for steps in signals]
        matched, done = [np.empty((len(self.rules), 0), bool)], 0
        for frames in self._batches(signals):
            progress(done / sum(counts), _("Applying rules"))
            matched.append(self.matched(frames))
            done += frames.count
        by_signal = np.split(np.hstack(matched), np.cumsum(counts)[:-1], axis=1)
        return [
            judge_run(self.windows(steps, own), self.order, self.tagged)
            if own.shape[1]
            else too_short(self.framing.window * self.cleaning.step_s)
            for steps, own in zip(signals, by_signal, strict=True)
        ]

    def follow(self, recording: Recording) -> RuleFollower:
        return RuleFollower(self, recording.metadata)

    def matched(self, frames: Frames) -> np.ndarray:
        """(rules, frames)"""
        return matches([rule.pattern for rule in self.rules], frames, self.framing)

    @property
    def needed(self) -> list[int]:
        """The channels without which it cannot be applied."""
        return np.flatnonzero(self._rests_on[-1]).tolist()

    @cached_property
    def _uses(self) -> np.ndarray:
        """(rules, channels)"""
        uses = np.zeros((len(self.rules), len(self.cleaning.channels)), bool)
        for number, rule in enumerate(self.rules):
            uses[number, [c for e in rule.pattern for i in e for c in i.reading.channels]] = True
        return uses

    @cached_property
    def _levels_fired(self) -> np.ndarray:
        """For each rule, and last for none."""
        return np.array([*(rule.level for rule in self.rules), len(self.levels) - 1])

    @cached_property
    def _rests_on(self) -> np.ndarray:
        return resting_on(self._uses, self._levels_fired)

    @cached_property
    def _texts(self) -> list[str]:
        wording = Wording(self.cleaning, self.framing)
        return [wording.rule(rule.pattern) for rule in self.rules]

    def _batches(self, signals: Sequence[Steps]) -> Iterator[Frames]:
        size = max(_BATCH_VALUES // (len(self.cleaning.channels) * self.framing.span), 1)
        pending, waiting = [], 0
        for steps in signals:
            count = self.framing.count(steps)
            for start in range(0, count, size):
                pending.append(
                    self.framing.frames(steps, np.arange(start, min(start + size, count)))
                )
                waiting += len(pending[-1])
                if waiting >= size:
                    yield Frames(np.concatenate(pending))
                    pending, waiting = [], 0
        if pending:
            yield Frames(np.concatenate(pending))

    def windows(self, steps: Steps, matched: np.ndarray, first: int = 0) -> list[WindowVerdict]:
        """For consecutive windows, of which the first has the number `first`."""
        still = Stillness.of(steps, self.framing)
        frozen = self.liveness.frozen(still)
        usable = matched & ~(self._uses @ (still.missing | frozen).T)
        fired = np.vstack([usable, np.ones(usable.shape[1], bool)]).argmax(axis=0)
        levels, rests_on = self._levels_fired[fired], self._rests_on[fired]
        dead = frozen | self.liveness.zeroed(still, levels, stalling(self.levels, self.order))
        missing, dead = still.missing & rests_on, dead & rests_on
        unusable = (missing | dead).any(axis=1)
        window_s = self.framing.window * self.cleaning.step_s
        windows = []
        for index, number in enumerate(fired.tolist()):
            verdict, rule, reason = self.levels[levels[index]], None, _("No rule matched.")
            if unusable[index]:
                verdict, reason = NO_DATA, lack(self.cleaning.channels, missing[index], dead[index])
            elif number < len(self.rules):
                rule, reason = number + 1, self._texts[number]
            windows.append(
                WindowVerdict(
                    start_s=round((first + index) * window_s, 9),
                    end_s=round((first + index + 1) * window_s, 9),
                    verdict=verdict,
                    best=verdict,
                    rule=rule,
                    reason=reason,
                )
            )
        figures, unmatched = self.framing.figures(steps), fired == len(self.rules)
        return self.healthy_range.applied(
            windows, figures, self.order, unmatched=unmatched, frozen=frozen
        )
