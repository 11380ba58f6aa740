"""A fitted bearing model: its verdicts, and its form as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from acquisition.sessions.recording import Recording
from analysis.engines.bearing import reasons
from analysis.engines.bearing.fingerprint import Fingerprints, log_spectra
from analysis.engines.bearing.imaging import Imaging
from analysis.engines.bearing.impacts import Impacts
from analysis.engines.bearing.opinions import Opinions
from analysis.engines.bearing.signatures import Signatures
from analysis.engines.bearing.trust import Trust
from analysis.engines.bearing.windows import Framing, Run, Window
from analysis.engines.protocol import Judgement, State
from analysis.methods.efficientnet import Layout
from analysis.methods.image_classifier import ImageClassifier
from analysis.results import NO_DATA, WindowVerdict
from resources.messages import _
from resources.progress import SILENT, Progress

_NETWORK, _SPECTRUM = "network.", "spectrum."
_FINGERPRINT_ARRAYS = ("centres", "owners", "scatter", "ordinary")


class Description(BaseModel):
    """All of a model but its large arrays."""

    method: Literal["default", "paper"]
    classes: list[str] = Field(min_length=1, max_length=1000)
    tagged: bool
    framing: Framing
    imaging: Imaging
    layout: Layout
    signatures: Signatures
    trust: Trust


@dataclass
class BearingModel:
    description: Description
    network: ImageClassifier
    fingerprints: Fingerprints
    remarks: list[str]

    def read(self, recording: Recording, progress: Progress) -> Run:
        return self.description.framing.open(recording)

    def judge(self, signals: Sequence[Run], progress: Progress) -> list[Judgement]:
        judgements, done, total = [], 0, sum(run.count for run in signals)
        for run in signals:
            verdicts: list[WindowVerdict] = []
            for piece in run.pieces():
                progress(done / total, _("Diagnosing"))
                verdicts += self.verdicts(piece, len(verdicts))
                done += len(piece)
            judgements.append(self._as_a_whole(run, verdicts))
        return judgements

    def verdicts(self, windows: list[Window], first: int = 0) -> list[WindowVerdict]:
        """For consecutive windows, of which the first has the number `first`."""
        described = self.description
        problems = [window.objection(described.signatures.speed.measured) for window in windows]
        said = [(NO_DATA, problem) for problem in problems]
        sound = (index for index, problem in enumerate(problems) if not problem)
        for _share, group in groupby(sound, key=lambda index: windows[index].band_share):
            places = list(group)
            opinions = self.opinions([windows[index] for index in places])
            choices = self.choices(opinions)
            why = reasons.of_windows(
                opinions, choices, described.classes, described.signatures, described.method
            )
            for index, choice, reason in zip(places, choices, why, strict=True):
                said[index] = described.classes[choice], reason
        window_s = described.framing.window_s
        return [
            WindowVerdict(
                start_s=number * window_s,
                end_s=(number + 1) * window_s,
                verdict=verdict,
                best=verdict,
                reason=reason,
            )
            for number, (verdict, reason) in enumerate(said, first)
        ]

    def opinions(self, windows: list[Window]) -> Opinions:
        """Of sound windows that were all sampled at one rate."""
        described, signals = self.description, [window.signal for window in windows]
        network, embedding = self.network.apply(described.imaging.images(signals, SILENT))
        spectra = log_spectra(np.stack(signals))
        distances = self.fingerprints.distances(spectra, windows[0].band_share)
        impacts = Impacts.of(windows, described.framing.channel.rate_hz, described.signatures.speed)
        return Opinions(
            network=network,
            embedding=embedding,
            spectra=spectra,
            distances=distances,
            spectral=described.trust.log_likelihoods(distances),
            impacts=impacts,
            physical=described.signatures.log_likelihoods(impacts),
        )

    def choices(self, opinions: Opinions) -> np.ndarray:
        paper = self.description.method == "paper"
        return (opinions.network if paper else opinions.joined()).argmax(axis=1)

    def rule_table(self) -> None:
        return None

    def notes(self) -> list[str]:
        return self.remarks

    def state(self) -> State:
        arrays = {_NETWORK + name: array for name, array in self.network.weights().items()}
        for name in _FINGERPRINT_ARRAYS:
            arrays[_SPECTRUM + name] = np.ascontiguousarray(getattr(self.fingerprints, name))
        return State(self.description.model_dump(mode="json"), arrays)

    @classmethod
    def from_state(cls, state: State) -> "BearingModel":
        def arrays(prefix: str) -> dict[str, np.ndarray]:
            named = state.arrays.items()
            return {name.removeprefix(prefix): a for name, a in named if name.startswith(prefix)}

        described = Description.model_validate(state.values)
        classes = len(described.classes)
        network = ImageClassifier(classes, described.layout)
        network.load(arrays(_NETWORK))
        try:
            fingerprints = Fingerprints(**arrays(_SPECTRUM))
            fingerprints.check(classes, log_spectra(np.zeros((1, described.framing.length))).size)
        except TypeError as error:
            raise ValueError(str(error)) from None
        described.signatures.check(classes)
        return cls(described, network, fingerprints, [])

    def _as_a_whole(self, run: Run, windows: list[WindowVerdict]) -> Judgement:
        described = self.description
        verdict, reason = reasons.of_session(run, windows, described.classes, described.tagged)
        return Judgement(verdict, verdict, reason, windows)
