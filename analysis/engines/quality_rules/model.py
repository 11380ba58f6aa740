"""A list of rules, of which the first that matches names the class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from acquisition.sessions.recording import Recording
from analysis.channels import listed
from analysis.engines.protocol import Judgement, State
from analysis.engines.quality_rules.rows import RowReader, Summary, is_still
from analysis.exhibits import Exhibits
from analysis.quality.flags import first_rules
from analysis.quality.rules import MinedRules
from analysis.quality.stored import state_of
from analysis.quality.table import Series, Table
from analysis.results import NO_DATA, WindowVerdict
from analysis.rule_results import RuleTable, SpeltChannel
from configs.settings import Settings
from resources.messages import _
from resources.progress import Progress

_LASTING_WINDOWS = 2


class Scheme(Settings):
    """What a model holds besides its rules."""

    reader: RowReader
    tagged: bool  # Then each run is one row; otherwise each window is.
    classes: list[str]  # From mild to severe.
    verdicts: list[int]  # Each rule's class, and last the one that holds when none matches.
    may_be_still: list[list[bool]]  # By class and channel, as a switch or a stalled shaft is.

    @model_validator(mode="after")
    def _fits(self) -> Self:
        shape = len(self.classes), len(self.reader.channels)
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
        return self.scheme.reader.read(recording, progress)

    def state(self) -> State:
        return state_of(self.rules, scheme=self.scheme.model_dump(mode="json"))

    def exhibits(self, progress: Progress) -> Exhibits:
        return Exhibits()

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
            'verdict is "{name}". A missing or dead channel gives no-data.'
        ).format(name=scheme.classes[scheme.verdicts[-1]])
        scope = _("Each row is a run.") if scheme.tagged else scope
        return self.rules.rule_table(f"{scope} {order}")

    def judge(self, signals: Sequence[Summary], progress: Progress) -> list[Judgement]:
        return [
            self._whole(self._windows(one)) for one in progress.each(signals, _("Applying rules"))
        ]

    def spell(self, signal: Summary) -> list[SpeltChannel]:
        """Each measured column, row by row."""
        _figures, length_s, series = self._rows(signal)
        return [
            SpeltChannel(own.name, own.unit, length_s, own.numbers, np.empty(0))
            for own in series
            if own.numbers is not None
        ]

    def _rows(self, signal: Summary) -> tuple[np.ndarray, float, list[Series]]:
        """The figures of each row, the seconds that a row covers, and the columns."""
        scheme, sums = self.scheme, signal.sums
        figures = sums.overall()[None] if scheme.tagged else sums.by_window()
        length_s = sums.duration_s if scheme.tagged else scheme.reader.window_s
        return figures, length_s, scheme.reader.series(figures, [signal.tags] * len(figures))

    def _windows(self, signal: Summary) -> list[WindowVerdict]:
        scheme, (figures, length_s, series) = self.scheme, self._rows(signal)
        fired = first_rules(self.rules, Table(series, np.arange(len(figures))))
        classes = np.array(scheme.verdicts)[fired]
        missing = np.isnan(figures[..., 0])
        dead = is_still(figures) & ~np.array(scheme.may_be_still)[classes]
        untagged = [tag for tag in scheme.reader.tags if not signal.tags.get(tag, "").strip()]
        windows = []
        for row, rule in enumerate(fired.tolist()):
            said: dict[str, Any] = {"verdict": NO_DATA}
            if untagged:
                said["reason"] = _("These tags are missing: {names}.").format(
                    names=listed(untagged)
                )
            elif missing[row].any():
                said["reason"] = self._naming(_("Samples are missing from: {names}."), missing[row])
            elif dead[row].any():
                text = _("These channels have stopped changing: {names}.")
                said["reason"] = self._naming(text, dead[row])
            else:
                said = {"verdict": scheme.classes[classes[row]], "reason": _("No rule matched.")}
                if rule >= 0:
                    said |= {"rule": rule + 1, "reason": self.rules.words(rule)[0]}
            start_s, end_s = round(row * length_s, 9), round((row + 1) * length_s, 9)
            windows.append(
                WindowVerdict(start_s=start_s, end_s=end_s, best=said["verdict"], **said)
            )
        return windows

    def _naming(self, text: str, chosen: np.ndarray) -> str:
        channels = self.scheme.reader.channels
        return text.format(names=listed([channels[row].name for row in np.flatnonzero(chosen)]))

    def _whole(self, windows: list[WindowVerdict]) -> Judgement:
        """The worst class that lasts, or else the commonest."""
        if not windows:
            reason = _("The session is shorter than one window of {seconds:g} s.")
            return Judgement(
                NO_DATA, NO_DATA, reason.format(seconds=self.scheme.reader.window_s), []
            )
        verdicts, classes = [window.verdict for window in windows], self.scheme.classes
        lasting = {name for name, run in groupby(verdicts) if len(list(run)) >= _LASTING_WINDOWS}
        commonest = max([NO_DATA, *classes[::-1]], key=verdicts.count)
        verdict = next((name for name in classes[:0:-1] if name in lasting), commonest)
        reasons = Counter(window.reason for window in windows if window.verdict == verdict)
        reason = reasons.most_common(1)[0][0]
        if len(windows) > 1:
            reason = _("In {count} of {total} windows: {reason}").format(
                count=reasons.total(), total=len(windows), reason=reason
            )
        return Judgement(verdict, verdict, reason, windows)
