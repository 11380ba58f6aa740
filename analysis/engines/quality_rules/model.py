"""A list of rules, of which the first that matches names the class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from acquisition.sessions.recording import Recording
from analysis.channels import listed
from analysis.engines.protocol import State
from analysis.engines.quality_rules.rows import RowReader, Summary, is_still, still_rows
from analysis.engines.rule_lists import lack, resting_on, stalling
from analysis.exhibits import Exhibits
from analysis.healthy_range import LEVEL, HealthyRange
from analysis.quality.flags import first_rules
from analysis.quality.rules import MinedRules
from analysis.quality.statistics import STATISTICS, column_name
from analysis.quality.stored import state_of
from analysis.quality.table import Series, Table
from analysis.results import NO_DATA, WindowVerdict
from analysis.rule_results import RuleTable, SpeltChannel
from analysis.run_verdict import Judgement, judge_run, too_short
from configs.class_order import ClassOrder
from configs.settings import Settings
from resources.messages import _
from resources.progress import Progress

# Gaps shift the figures of a whole run. So much of a channel must be there, and for health more.
_LEAST_SHARE, _LEAST_HEALTHY_SHARE = 0.7, 0.9


class Scheme(Settings):
    """What a model holds besides its rules."""

    reader: RowReader
    tagged: bool  # Then each run is one row; otherwise each window is.
    order: ClassOrder
    healthy_range: HealthyRange
    verdicts: list[int]  # Each rule's class, and last the one that holds when none matches.
    may_be_still: list[list[bool]]  # By class and channel, as a switch or a stalled shaft is.
    most_still_rows: list[int] = Field(default_factory=list)  # By channel. Empty allows none.

    @property
    def classes(self) -> list[str]:
        return self.order.classes

    @model_validator(mode="after")
    def _fits(self) -> Self:
        shape = len(self.classes), len(self.reader.channels)
        self.healthy_range.check(shape[1])
        if len(self.most_still_rows) not in (0, shape[1]):
            raise ValueError("most_still_rows does not fit the channels")
        if np.shape(self.may_be_still) != shape or not set(self.verdicts) <= set(range(shape[0])):
            raise ValueError("the verdicts do not fit the classes")
        return self


@dataclass(frozen=True)
class QualityModel:
    rules: MinedRules
    scheme: Scheme

    def __post_init__(self) -> None:
        if len(self.scheme.verdicts) != len(self.rules) + 1:
            raise ValueError("the verdicts do not fit the rules")

    def read(self, recording: Recording, progress: Progress) -> Summary:
        return self.scheme.reader.read(
            recording, progress, np.flatnonzero(self._rests_on[-1]).tolist()
        )

    def state(self) -> State:
        return state_of(self.rules, scheme=self.scheme.model_dump(mode="json"))

    def exhibits(self, progress: Progress) -> Exhibits:
        return Exhibits(ranges=self.scheme.healthy_range.channels)

    def notes(self) -> list[str]:
        scheme = self.scheme
        if not (bare := [n for k, n in enumerate(scheme.classes) if k not in scheme.verdicts]):
            return []
        note = _(
            "No rule was found for these classes, so the model never reports them: {names}. "
            "Add runs or channels that show them, or lower the least support or confidence."
        )
        return [note.format(names=listed(bare))]

    def rule_table(self) -> RuleTable:
        scheme = self.scheme
        scope = _("Each row is a window of {seconds:g} s.").format(seconds=scheme.reader.window_s)
        order = _(
            "Rules are tested from the top, and the first that matches decides. If none does, the "
            'verdict is "{name}", or unknown where a channel lies outside its range for that class.'
        ).format(name=scheme.classes[scheme.verdicts[-1]])
        scope = _("Each row is a run.") if scheme.tagged else scope
        return self.rules.rule_table(f"{scope} {order}")

    def judge(self, signals: Sequence[Summary], progress: Progress) -> list[Judgement]:
        scheme = self.scheme
        return [
            judge_run(windows, scheme.order, scheme.tagged)
            if (windows := self._windows(one))
            else too_short(scheme.reader.window_s)
            for one in progress.each(signals, _("Applying rules"))
        ]

    def spell(self, signal: Summary) -> list[SpeltChannel]:
        """Each measured column, row by row."""
        _figures, length_s, series = self._rows(signal)
        return [
            SpeltChannel(own.name, own.unit, length_s, own.numbers, np.empty(0))
            for own in series
            if own.numbers is not None
        ]

    @cached_property
    def _rests_on(self) -> np.ndarray:
        columns = [
            {self.rules.items[n].column for n in row if n >= 0} for row in self.rules.antecedents
        ]
        uses = [
            any(column_name(channel.name, statistic) in own for statistic in STATISTICS)
            for own in columns
            for channel in self.scheme.reader.channels
        ]
        shape = len(columns), len(self.scheme.reader.channels)
        return resting_on(np.array(uses, bool).reshape(shape), np.array(self.scheme.verdicts))

    def _rows(self, signal: Summary) -> tuple[np.ndarray, float, list[Series]]:
        """The figures of each row, the seconds that a row covers, and the columns."""
        scheme, sums = self.scheme, signal.sums
        figures = sums.overall()[None] if scheme.tagged else sums.by_window()
        figures[:, (signal.present < _LEAST_SHARE) & scheme.tagged] = np.nan
        length_s = sums.duration_s if scheme.tagged else scheme.reader.window_s
        return figures, length_s, scheme.reader.series(figures, [signal.tags] * len(figures))

    def _windows(self, signal: Summary) -> list[WindowVerdict]:
        scheme, (figures, length_s, series) = self.scheme, self._rows(signal)
        fired = first_rules(self.rules, Table(series, np.arange(len(figures))))
        classes = np.array(scheme.verdicts)[fired]
        ranged = signal.range_figures(figures)
        # Zero is no ordinary reading of a coarse sensor, and so gets no such grace.
        allowed = (ranged[..., LEVEL] != 0) * np.array(scheme.most_still_rows or 0)
        still = (still_rows(figures) > allowed) & ~np.array(scheme.may_be_still)[classes]
        frozen = still & (ranged[..., LEVEL] != 0)
        # A shaft that stands while others move has stalled.
        moves = ~(is_still(figures) | np.isnan(ranged[..., LEVEL])).all(axis=1)
        stalled = stalling(scheme.classes, scheme.order)[classes] & moves
        missing = np.isnan(ranged[..., LEVEL])
        if scheme.tagged and scheme.order.may_be_healthy(scheme.classes[classes[0]]):
            missing |= signal.present < _LEAST_HEALTHY_SHARE
        missing &= self._rests_on[fired]
        dead = (frozen | still & ~stalled[:, None]) & self._rests_on[fired]
        untagged = [tag for tag in scheme.reader.tags if not signal.tags.get(tag, "").strip()]
        windows = []
        for row, rule in enumerate(fired.tolist()):
            said: dict[str, Any] = {"verdict": NO_DATA}
            if untagged:
                said["reason"] = _("These tags are missing: {names}.").format(
                    names=listed(untagged)
                )
            elif missing[row].any() or dead[row].any():
                said["reason"] = lack(scheme.reader.channels, missing[row], dead[row])
            else:
                said = {"verdict": scheme.classes[classes[row]], "reason": _("No rule matched.")}
                if rule >= 0:
                    said |= {"rule": rule + 1, "reason": self.rules.words(rule)[0]}
            start_s, end_s = round(row * length_s, 9), round((row + 1) * length_s, 9)
            windows.append(
                WindowVerdict(start_s=start_s, end_s=end_s, best=said["verdict"], **said)
            )
        return scheme.healthy_range.applied(
            windows, ranged, scheme.order, unmatched=fired < 0, frozen=frozen
        )
