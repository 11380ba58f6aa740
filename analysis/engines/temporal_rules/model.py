"""A fitted list of rules, and the severe-first classifier that applies it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from acquisition.sessions.recording import Recording
from analysis.channels import listed
from analysis.classes import lasting
from analysis.engines.protocol import Judgement, State
from analysis.engines.temporal_rules.following import RuleFollower
from analysis.engines.temporal_rules.frames import Frames, Framing
from analysis.engines.temporal_rules.items import Item, matches
from analysis.engines.temporal_rules.liveness import Liveness, Stillness
from analysis.engines.temporal_rules.steps import Cleaning, Steps
from analysis.engines.temporal_rules.wording import Wording, measures
from analysis.exhibits import Exhibits
from analysis.results import NO_DATA, WindowVerdict
from analysis.rule_results import Rule, RuleTable, SpeltChannel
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
            or len(self.breakpoints) != channels
            or len(zero_limits) != len(self.levels)
            or any(len(row) != channels for row in [self.liveness.frozen_limits_s, *zero_limits])
        ):
            raise ValueError("the parts of the model do not fit together")
        return self

    def read(self, recording: Recording, progress: Progress) -> Steps:
        return self.cleaning.read(recording, progress)

    def spell(self, signal: Steps) -> list[SpeltChannel]:
        by_channel = zip(self.cleaning.channels, signal.means, self.breakpoints, strict=True)
        return [
            SpeltChannel(channel.name, channel.unit, self.cleaning.step_s, means, np.array(edges))
            for channel, means, edges in by_channel
        ]

    def state(self) -> State:
        return State(self.model_dump(mode="json"))

    def exhibits(self, progress: Progress) -> Exhibits:
        return Exhibits()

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
            'verdict is "{name}". A missing or dead channel gives no-data.'
        )
        seconds = self.framing.span * self.cleaning.step_s
        note = scope.format(seconds=seconds) + " " + order.format(name=self.levels[-1])
        return RuleTable(rules=rules, measures=measures(), note=note)

    def judge(self, signals: Sequence[Steps], progress: Progress) -> list[Judgement]:
        counts = [self.framing.count(steps) for steps in signals]
        fired: list[int] = []
        for frames in self._batches(signals):
            progress(len(fired) / sum(counts), _("Applying rules"))
            fired += self.fired(frames).tolist()
        by_signal = np.split(np.array(fired, int), np.cumsum(counts)[:-1])
        return [
            self._whole(self.windows(steps, numbers))
            for steps, numbers in zip(signals, by_signal, strict=True)
        ]

    def follow(self, recording: Recording) -> RuleFollower:
        return RuleFollower(self, recording.metadata)

    def fired(self, frames: Frames) -> np.ndarray:
        """The index of each frame's first matching rule, or one past the last."""
        found = matches([rule.pattern for rule in self.rules], frames, self.framing)
        return np.vstack([found, np.ones(frames.count, bool)]).argmax(axis=0)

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

    def windows(self, steps: Steps, fired: np.ndarray, first: int = 0) -> list[WindowVerdict]:
        """For consecutive windows, of which the first has the number `first`."""
        levels = np.array([*(rule.level for rule in self.rules), len(self.levels) - 1])[fired]
        still = Stillness.of(steps, self.framing)
        dead = self.liveness.dead(still, levels)
        unusable = (still.missing | dead).any(axis=1)
        window_s = self.framing.window * self.cleaning.step_s
        windows = []
        for index, number in enumerate(fired.tolist()):
            verdict, rule, reason = self.levels[levels[index]], None, _("No rule matched.")
            if unusable[index]:
                verdict, reason = NO_DATA, self._lack(still.missing[index], dead[index])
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
        return windows

    def _lack(self, missing: np.ndarray, dead: np.ndarray) -> str:
        reason, rows = _("Samples are missing from: {names}."), missing
        if not missing.any():
            reason, rows = _("These channels have stopped changing: {names}."), dead
        names = [self.cleaning.channels[row].name for row in np.flatnonzero(rows)]
        return reason.format(names=listed(names))

    def _whole(self, windows: list[WindowVerdict]) -> Judgement:
        """A tag is decided by the majority, and labels by the worst level that lasts."""
        if not windows:
            reason = _("The session is shorter than one window of {seconds:g} s.")
            seconds = self.framing.window * self.cleaning.step_s
            return Judgement(NO_DATA, NO_DATA, reason.format(seconds=seconds), [])
        verdicts = [window.verdict for window in windows]
        counts = Counter(verdicts)
        held = lasting(verdicts)
        faults = [name for name in self.levels[:-1] if name in held]
        if faults and not self.tagged:
            verdict = faults[0]
        elif 2 * counts[NO_DATA] >= len(windows):
            verdict = NO_DATA
        else:
            verdict = max(self.levels, key=lambda name: counts[name])
        reasons = Counter(window.reason for window in windows if window.verdict == verdict)
        [(reason, _count)] = reasons.most_common(1)
        if len(windows) > 1:
            reason = _("In {count} of {total} windows: {reason}").format(
                count=counts[verdict], total=len(windows), reason=reason
            )
        return Judgement(verdict, verdict, reason, windows)
