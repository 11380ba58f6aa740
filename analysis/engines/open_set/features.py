"""What is measured of each window: the paper's IMF energies, and by default its spectrum too."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy import fft

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.engines.bearing.soundness import broadband_rms
from analysis.engines.open_set.framing import Framing, is_vibration
from analysis.engines.open_set.settings import N_IMFS
from analysis.methods.eemd import eemd_many
from analysis.methods.slope_ratio import zero_crossings
from analysis.other_channels import OtherChannels
from analysis.results import ExpectedChannel
from resources.messages import _
from resources.progress import Progress

_MOST_BANDS, _BINS_EACH = 96, 4
_TOP_SHARE = 0.85  # Above this share of the range, a spectrum shows the recorder's filter.
_FLOOR = 1e-9  # Of the signal's power.
_STATISTICS = 4


@dataclass(frozen=True)
class Capture:
    """All that is kept of a recording. The arrays have a row for each sound window."""

    path: Path
    metadata: Metadata
    channel: str
    edges_s: np.ndarray
    problems: list[str]  # For every window: why it cannot be judged, or empty.
    caveat: str  # How the recording differs from what the model expects.
    powers: np.ndarray  # Each IMF's mean square.
    crossings: np.ndarray  # Each IMF's zero crossings.
    strongest_hz: np.ndarray
    others: np.ndarray  # The features beyond the paper's.
    figures: np.ndarray  # For every window, as the healthy range takes them.

    @property
    def sound(self) -> np.ndarray:
        return np.flatnonzero([not problem for problem in self.problems])


class Measuring(BaseModel):
    method: Literal["default", "paper"]
    framing: Framing
    others: list[ExpectedChannel] = Field(default_factory=list)  # All that it was offered besides.
    trials: int = Field(ge=1, le=1000)
    noise: float = Field(ge=0, le=10)
    seed: int = Field(ge=0)

    def read(
        self, recording: Recording, progress: Progress, edges_s: np.ndarray | None = None
    ) -> Capture:
        """All the windows, or those between `edges_s`."""
        framing, metadata = self.framing, recording.metadata
        place = framing.place_in(metadata)
        edges_s = framing.edges_s(metadata.duration_s) if edges_s is None else edges_s
        problems: list[str] = []
        own: list[tuple[float, float]] = []
        rows = [np.empty((0, 2 * N_IMFS + 1 + self._other_count))]
        for piece in framing.pieces(recording, place, edges_s):
            progress(len(problems) / len(edges_s), _("Decomposing"))
            problems += [window if isinstance(window, str) else "" for window in piece]
            own += map(self._figures, piece)
            if sound := [window for window in piece if not isinstance(window, str)]:
                rows.append(self._measured(np.stack(sound)))
        powers, crossings, strongest_hz, others = np.split(
            np.concatenate(rows), [N_IMFS, 2 * N_IMFS, 2 * N_IMFS + 1], axis=1
        )
        caveat = ""
        if place.rate_hz < _TOP_SHARE * framing.channel.rate_hz:
            caveat = _("The signal was sampled more slowly than the model's {rate:g} Hz.")
        beside = OtherChannels.of(self.others, metadata).figures(
            recording, edges_s[:-1], edges_s[1:]
        )
        return Capture(
            path=recording.path.absolute(),
            metadata=metadata,
            channel=place.name,
            edges_s=edges_s,
            problems=problems,
            caveat=caveat.format(rate=framing.channel.rate_hz),
            powers=powers,
            crossings=crossings,
            strongest_hz=strongest_hz[:, 0],
            others=others,
            figures=np.hstack([np.reshape(own, (-1, 1, 2)), beside]),
        )

    def features(self, capture: Capture, imfs: int) -> np.ndarray:
        energies = capture.powers[:, :imfs] * self.framing.window_s
        if self.method == "paper":
            return energies
        floor = _FLOOR * energies.sum(axis=1, keepdims=True) + np.finfo(float).tiny
        return np.column_stack([_decibels(energies + floor), capture.others])

    def names(self, imfs: int) -> list[str]:
        energy = _("IMF {} energy") if self.method == "paper" else _("IMF {} energy (dB)")
        names = [energy.format(number) for number in range(1, imfs + 1)]
        if self.method == "paper":
            return names
        centres_hz = _centres(self._bands) * self.framing.channel.rate_hz
        return [
            *names,
            *(_("RMS (dB)"), _("Level (dB)"), _("Skewness"), _("Kurtosis (dB)")),
            *(_("Power at {hz:.4g} Hz (dB)").format(hz=hz) for hz in centres_hz),
            *(_("Floor at {hz:.4g} Hz (dB)").format(hz=hz) for hz in centres_hz),
        ]

    @property
    def _bands(self) -> int:
        return min(_MOST_BANDS, int(_TOP_SHARE * self.framing.length / 2 / _BINS_EACH))

    @property
    def _other_count(self) -> int:
        return 0 if self.method == "paper" else _STATISTICS + 2 * self._bands

    def _figures(self, window: np.ndarray | str) -> tuple[float, float]:
        if isinstance(window, str):
            return np.nan, np.nan
        # A vibration's mean is its amplifier's offset.
        level = np.nan if is_vibration(self.framing.channel) else window.mean()
        return level, broadband_rms(window)

    def _measured(self, signals: np.ndarray) -> np.ndarray:
        imfs = eemd_many(signals, N_IMFS, self.trials, self.noise, seed=self.seed)[:, :-1]
        length, means, spreads = signals.shape[1], signals.mean(axis=1), signals.std(axis=1)
        standard = (signals - means[:, None]) / spreads[:, None]
        taper = np.sin(np.pi * (np.arange(length) + 0.5) / length)
        power = (np.square(np.abs(fft.rfft(standard * taper))) / length + _FLOOR) * np.square(
            spreads[:, None]
        )
        strongest_hz = (power[:, 1:].argmax(axis=1) + 1) * self.framing.channel.rate_hz / length
        columns = [np.square(imfs).mean(axis=2), zero_crossings(imfs), strongest_hz]
        if self.method == "default":
            squares, bells = np.square(standard), _bells(self._bands, length)
            columns += [
                2 * _decibels(spreads),
                # A pressure's mean matters. A vibration's small, drifting offset must not.
                2 * _decibels(np.hypot(means, 3 * spreads)),
                (squares * standard).mean(axis=1),
                _decibels(np.square(squares).mean(axis=1)),
                _decibels(power @ bells),  # Tones dominate this...
                _decibels(power) @ bells,  # ...and what lies between them this.
            ]
        return np.column_stack(columns)


def _decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power)


def _centres(bands: int) -> np.ndarray:
    """In cycles a sample."""
    return (np.arange(bands) + 0.5) / bands * _TOP_SHARE / 2


@lru_cache(maxsize=4)
def _bells(bands: int, length: int) -> np.ndarray:
    """Gaussian bands: a tone that drifts with the speed then changes the features smoothly."""
    centres = _centres(bands)
    weights = np.exp(-0.5 * np.square((fft.rfftfreq(length)[:, None] - centres) / centres[0]))
    weights[weights < 1e-12] = 0  # Subnormal numbers would slow every product.
    return weights / weights.sum(axis=0)
