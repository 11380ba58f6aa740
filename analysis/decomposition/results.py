"""A stretch of signal and its parts, as the decomposition view draws them."""

from dataclasses import dataclass

import numpy as np

from analysis.bearing_results import SearchProgress, TimeFrequencyImage


@dataclass(frozen=True)
class Score:
    total: float
    snr: float  # This and `psd` are z-scores across the modes.
    psd: float
    entropy: float


@dataclass(frozen=True)
class Mode:
    name: str
    samples: np.ndarray
    amplitudes: np.ndarray  # Its spectrum, as peak amplitudes `Decomposition.step_hz` apart.
    centre_hz: float  # The mean frequency, weighted by power.
    rms: float  # About the mean.
    score: Score | None = None


@dataclass(frozen=True)
class Decomposition:
    session: str  # A path.
    channel: str
    unit: str
    start_s: float
    rate_hz: float
    method: str  # In words, with its settings.
    signal: Mode
    modes: list[Mode]  # They sum to the signal: exactly by EEMD; by VMD nearly, less its mean.
    best: list[int]  # Indices of the modes that score highest, best first.
    image: TimeFrequencyImage | None = None  # A layer for each of `best`.
    search: SearchProgress | None = None

    @property
    def duration_s(self) -> float:
        return len(self.signal.samples) / self.rate_hz

    @property
    def step_hz(self) -> float:
        return 1 / self.duration_s
