"""A fitted bearing model: its verdicts, and its form as plain data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

import numpy as np
from pydantic import BaseModel

from acquisition.sessions.recording import Recording
from analysis.engines.bearing import reasons
from analysis.engines.bearing.fingerprint import Fingerprints, log_spectra
from analysis.engines.bearing.following import BearingFollower
from analysis.engines.bearing.housing import housing_features
from analysis.engines.bearing.imaging import Imaging
from analysis.engines.bearing.impacts import Impacts
from analysis.engines.bearing.opinions import Opinions
from analysis.engines.bearing.signatures import Signatures
from analysis.engines.bearing.trust import Trust
from analysis.engines.bearing.windows import Framing, Run, Window
from analysis.engines.protocol import State
from analysis.guard.guard import Guard
from analysis.healthy_range import HealthyRange
from analysis.methods.efficientnet import Layout
from analysis.methods.image_classifier import ImageClassifier
from analysis.results import NO_DATA, UNKNOWN, WindowVerdict
from analysis.run_verdict import Judgement, judge_run, too_short
from configs.class_order import ClassOrder
from resources.messages import _
from resources.progress import SILENT, Progress

_NETWORK, _SPECTRUM = "network.", "spectrum."
_FINGERPRINT_ARRAYS = ("centres", "owners", "scatter", "ordinary")


class Description(BaseModel):
    """All of a model but its large arrays."""

    method: Literal["default", "paper"]
    order: ClassOrder
    healthy_range: HealthyRange
    tagged: bool
    guarded: bool
    framing: Framing
    imaging: Imaging
    layout: Layout
    signatures: Signatures
    trust: Trust

    @property
    def classes(self) -> list[str]:
        return self.order.classes


@dataclass
class BearingModel:
    description: Description
    network: ImageClassifier
    fingerprints: Fingerprints
    guard: Guard
    remarks: list[str]

    def read(self, recording: Recording, progress: Progress) -> Run:
        return self.description.framing.open(recording)

    def judge(self, signals: Sequence[Run], progress: Progress) -> list[Judgement]:
        described = self.description
        judgements, done, total = [], 0, sum(run.count for run in signals)
        for run in signals:
            verdicts: list[WindowVerdict] = []
            for piece in run.pieces():
                progress(done / total, _("Diagnosing"))
                verdicts += self.verdicts(piece, len(verdicts))
                done += len(piece)
            judgements.append(
                judge_run(verdicts, described.order, described.tagged)
                if verdicts
                else too_short(described.framing.window_s)
            )
        return judgements

    def follow(self, recording: Recording) -> BearingFollower:
        return BearingFollower(self, self.description.framing.open(recording))

    def verdicts(self, windows: list[Window], first: int = 0) -> list[WindowVerdict]:
        """For consecutive windows, of which the first has the number `first`."""
        described = self.description
        problems = [window.objection(described.signatures.speed.measured) for window in windows]
        name, window_s = described.framing.channel.name, described.framing.window_s
        said = [
            WindowVerdict(
                start_s=number * window_s,
                end_s=(number + 1) * window_s,
                verdict=NO_DATA,
                best=NO_DATA,
                reason=f"{name}: {problem}",
            )
            for number, problem in enumerate(problems, first)
        ]
        sound = (index for index, problem in enumerate(problems) if not problem)
        for _share, group in groupby(sound, key=lambda index: windows[index].band_share):
            places = list(group)
            opinions = self.opinions([windows[index] for index in places])
            for index, named in zip(
                places, self._named(opinions, [said[i] for i in places]), strict=True
            ):
                said[index] = named
        figures = np.stack([window.figures for window in windows])
        return described.healthy_range.applied(said, figures, described.order, described.guarded)

    def _named(self, opinions: Opinions, blanks: list[WindowVerdict]) -> Iterator[WindowVerdict]:
        described, choices = self.description, self.choices(opinions)
        why = reasons.of_windows(
            opinions, choices, described.classes, described.signatures, described.method
        )
        sufficient = opinions.sufficient(choices, described.signatures.healthy, described.trust)
        unlike = opinions.physics.too_rough | opinions.physics.foreign
        # A rhythm can vouch for a window at any distance, so the guard's own limit is lifted.
        findings = replace(opinions.findings.against(choices), unknown_beyond=np.inf)
        for row, (blank, choice) in enumerate(zip(blanks, choices, strict=True)):
            name = described.classes[choice]
            window = blank.model_copy(update={"verdict": name, "best": name, "reason": why[row]})
            if described.guarded:
                window = findings.applied(row, window)
            if described.guarded and not sufficient[row]:
                doubt = reasons.of_doubt(name, unlike[row, choice])
                window.verdict, window.singular = UNKNOWN, False
                window.reason = f"{doubt} {why[row]}"
            yield window

    def opinions(self, windows: list[Window]) -> Opinions:
        """Of sound windows that were all sampled at one rate."""
        described, signals = self.description, [window.signal for window in windows]
        network, embedding = self.network.apply(described.imaging.images(signals, SILENT))
        spectra = log_spectra(np.stack(signals))
        band_share = windows[0].band_share
        impacts = Impacts.of(windows, described.framing.channel.rate_hz, described.signatures.speed)
        return Opinions(
            network=network,
            embedding=embedding,
            distances=self.fingerprints.distances(spectra, band_share),
            impacts=impacts,
            physics=described.signatures.physics(impacts),
            findings=self.guard.check(
                housing_features(self.fingerprints.completed(spectra, band_share))
            ),
        )

    def choices(self, opinions: Opinions) -> np.ndarray:
        if self.description.method == "paper":
            return opinions.network.argmax(axis=1)
        return opinions.joined(self.description.trust).argmax(axis=1)

    def rule_table(self) -> None:
        return None

    def notes(self) -> list[str]:
        return self.remarks

    def state(self) -> State:
        arrays = {_NETWORK + name: array for name, array in self.network.weights().items()}
        for name in _FINGERPRINT_ARRAYS:
            arrays[_SPECTRUM + name] = np.ascontiguousarray(getattr(self.fingerprints, name))
        guard = self.guard.state()
        return State(self.description.model_dump(mode="json") | guard.values, arrays | guard.arrays)

    @classmethod
    def from_state(cls, state: State) -> BearingModel:
        def arrays(prefix: str) -> dict[str, np.ndarray]:
            named = state.arrays.items()
            return {name.removeprefix(prefix): a for name, a in named if name.startswith(prefix)}

        described = Description.model_validate(state.values)
        classes = len(described.classes)
        network = ImageClassifier(classes, described.layout)
        network.load(arrays(_NETWORK))
        blank, guard = log_spectra(np.zeros((1, described.framing.length))), Guard.restore(state)
        try:
            fingerprints = Fingerprints(**arrays(_SPECTRUM))
            fingerprints.check(classes, blank.size)
        except TypeError as error:
            raise ValueError(str(error)) from None
        described.signatures.check(classes)
        described.healthy_range.check(1 + len(described.framing.others))
        expected = described.classes, housing_features(blank).size
        if (guard.description.classes, guard.description.dimensions) != expected:
            raise ValueError("the guard does not fit the model")
        return cls(described, network, fingerprints, guard, [])
