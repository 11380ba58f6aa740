"""A fitted open-set model: its verdicts, and its form as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pydantic import BaseModel, Field

from acquisition.sessions.recording import Recording
from analysis.engines.open_set.features import Capture, Measuring
from analysis.engines.open_set.following import OpenSetFollower
from analysis.engines.open_set.settings import N_IMFS
from analysis.engines.protocol import State
from analysis.guard.guard import Findings, Guard
from analysis.guard.training import check_shapes
from analysis.healthy_range import HealthyRange
from analysis.methods.svm_votes import Svm
from analysis.results import NO_DATA, UNKNOWN, WindowVerdict
from analysis.run_verdict import Judgement, judge_run, too_short
from configs.class_order import ClassOrder
from resources.messages import _
from resources.progress import Progress

_SVM = "svm."


class Description(BaseModel):
    measuring: Measuring
    imfs: int = Field(ge=1, le=N_IMFS)
    tagged: bool
    order: ClassOrder
    healthy_range: HealthyRange


@dataclass
class OpenSetModel:
    description: Description
    guard: Guard
    svm: Svm | None  # The paper's. By default the guard's likeliest class is the verdict.
    remarks: list[str]

    @property
    def classes(self) -> list[str]:
        return self.guard.description.classes

    def read(self, recording: Recording, progress: Progress) -> Capture:
        return self.description.measuring.read(recording, progress)

    def judge(self, signals: Sequence[Capture], progress: Progress) -> list[Judgement]:
        described = self.description
        return [
            judge_run(windows, described.order, described.tagged)
            if (windows := self.windows(capture))
            else too_short(described.measuring.framing.shortest_s)
            for capture in progress.each(signals, _("Diagnosing"))
        ]

    def rule_table(self) -> None:
        return None

    def notes(self) -> list[str]:
        return self.remarks

    def state(self) -> State:
        guard = self.guard.state()
        svm = {_SVM + name: array for name, array in vars(self.svm).items()} if self.svm else {}
        return State(self.description.model_dump(mode="json") | guard.values, guard.arrays | svm)

    @classmethod
    def from_state(cls, state: State) -> OpenSetModel:
        described, guard = Description.model_validate(state.values), Guard.restore(state)
        described.healthy_range.check(1 + len(described.measuring.others))
        expected = described.order.classes, len(described.measuring.names(described.imfs))
        if (guard.description.classes, guard.description.dimensions) != expected:
            raise ValueError("the guard does not fit the model")
        if described.measuring.method != "paper":
            return cls(described, guard, None, [])
        try:
            svm = Svm(*(state.arrays[_SVM + name] for name in Svm.__dataclass_fields__))
        except KeyError as error:
            raise ValueError(f"{error} is missing") from None
        classes = len(guard.description.classes)
        count, pairs = svm.vectors.size // 2, classes * (classes - 1) // 2
        shapes = {"vectors": (count, 2), "weights": (count, pairs), "intercepts": (pairs,)}
        check_shapes({**shapes, "gamma": (1,)}, svm)
        return cls(described, guard, svm, [])

    def follow(self, recording: Recording) -> OpenSetFollower:
        return OpenSetFollower(self, recording.metadata)

    def windows(self, capture: Capture) -> list[WindowVerdict]:
        described = self.description
        return described.healthy_range.applied(
            self._named(capture), capture.figures, described.order
        )

    def _named(self, capture: Capture) -> list[WindowVerdict]:
        reasons = [problem and f"{capture.channel}: {problem}" for problem in capture.problems]
        windows = [
            WindowVerdict(start_s=start_s, end_s=end_s, verdict=NO_DATA, best=NO_DATA, reason=why)
            for (start_s, end_s), why in zip(
                pairwise(capture.edges_s.tolist()), reasons, strict=True
            )
        ]
        if not len(sound := capture.sound):
            return windows
        findings = self._findings(capture)
        named = findings.nearest
        if self.svm:
            named = self.svm.predict(findings.places[:, :2], len(self.classes))
        singular = findings.singular
        for row, number in enumerate(sound):
            name = self.classes[named[row]]
            reason = _('Like the training captures of "{name}".').format(name=name)
            changes = {"verdict": name, "best": name, "reason": "" if singular[row] else reason}
            if singular[row]:  # In the paper, K-means and not the SVM gives these their state.
                changes["verdict"] = self.classes[findings.nearest[row]]
            window = findings.applied(row, windows[number].model_copy(update=changes))
            if window.verdict == UNKNOWN and capture.caveat:
                window.reason += " " + capture.caveat
            windows[number] = window
        return windows

    def _findings(self, capture: Capture) -> Findings:
        measuring = self.description.measuring
        # A capture shorter than a window is measured less exactly, so its limits are wider.
        share = min(capture.edges_s[1] / measuring.framing.window_s, 1.0)
        return self.guard.check(measuring.features(capture, self.description.imfs), share**-0.5)
