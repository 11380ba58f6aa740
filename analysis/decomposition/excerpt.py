"""The samples of one channel over a stretch that a user chose."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from acquisition.formats import open_recording
from analysis.channels import Place
from analysis.decomposition.results import Decomposition, Mode, Score
from analysis.engines.bearing.channels import named, stretch_of
from analysis.methods.spectrum import frame_amplitudes
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

MAX_SAMPLES = 65_536
MIN_SAMPLES = 32


@dataclass(frozen=True)
class Excerpt:
    session: Path
    place: Place
    start_s: float
    samples: np.ndarray  # NaN in gaps.

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / self.place.rate_hz

    def check_has_modes(self) -> None:
        if len(self.samples) < MIN_SAMPLES:
            message = _("Choose a stretch of at least {seconds:.3g} s ({count} samples).")
            least_s = MIN_SAMPLES / self.place.rate_hz
            raise UserError(message.format(seconds=least_s, count=MIN_SAMPLES))
        if not np.isfinite(self.samples).all():
            raise UserError(_("This stretch has a gap. Choose one without."))
        if not np.ptp(self.samples):
            raise UserError(_("This stretch is flat, so it has no modes."))

    def mode(self, name: str, samples: np.ndarray, score: Score | None = None) -> Mode:
        [amplitudes] = frame_amplitudes(samples, np.zeros(1, np.intp), len(samples), "hann")
        power = np.square(amplitudes, dtype=np.float64)
        centre = power @ np.arange(len(power)) / (power.sum() or 1.0) / len(samples)
        return Mode(name, samples, amplitudes, centre * self.place.rate_hz, samples.std(), score)

    def made_of(self, modes: list[Mode], method: str) -> Decomposition:
        return Decomposition(
            session=str(self.session),
            channel=self.place.name,
            unit=self.place.unit,
            start_s=self.start_s,
            rate_hz=self.place.rate_hz,
            method=method,
            signal=self.mode(_("Signal"), self.samples),
            modes=modes,
            best=[],
        )


def read_excerpt(
    session: Path,
    channel: str,
    start_s: float,
    end_s: float,
    most_samples: int = MAX_SAMPLES,
    progress: Progress = SILENT,
) -> Excerpt:
    """Of a longer stretch than `most_samples`, its start."""
    recording = open_recording(Path(session), progress=progress)
    place = named(recording.metadata, channel)
    end_s = min(end_s, max(start_s, 0.0) + most_samples / place.rate_hz)
    return Excerpt(session, *stretch_of(recording, place, start_s, end_s, most_samples))
