"""Amplitude spectra that read in the signal's own unit: a sine of peak 2 reads 2."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

# Each window is a sum of cosines. Its main lobe reaches as many bins to a side as it has terms.
WINDOWS = {
    "hann": (0.5, 0.5),
    "flat-top": (0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368),
    "blackman-harris": (0.35875, 0.48829, 0.14128, 0.01168),
    "rectangular": (1.0,),
}
_ABOVE_MEDIAN = 4.0  # The tallest line of a spectrum of white noise stays below this.
_WEAKEST_SHARE = 1e-3  # Of the strongest peak. The side lobes of the flat-top lie below it.


@dataclass(frozen=True)
class Peak:
    frequency_hz: float
    amplitude: float


@dataclass(frozen=True)
class Spectrum:
    amplitudes: np.ndarray  # Peak amplitudes, one for each bin, the first at 0 Hz.
    rate_hz: float
    length: int  # Samples in a frame.
    window: str = "hann"

    @property
    def step_hz(self) -> float:
        return self.rate_hz / self.length

    def lines(self, rms: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Frequencies and amplitudes, with each summit moved to where its sine really lies."""
        offsets, amplitudes = self._corrected
        if rms:
            amplitudes = amplitudes / np.sqrt(_sides(self.length))
        return (np.arange(len(amplitudes)) + offsets) * self.step_hz, amplitudes

    def peaks(
        self, count: int, low_hz: float = 0.0, high_hz: float = math.inf, rms: bool = False
    ) -> list[Peak]:
        """The strongest summits in this band that stand clear of the noise, strongest first."""
        frequencies_hz, amplitudes = self.lines(rms)
        bins = np.flatnonzero(_summits(self.amplitudes, self.window))
        bins = bins[(frequencies_hz[bins] >= low_hz) & (frequencies_hz[bins] <= high_hz)]
        bins = bins[np.argsort(-amplitudes[bins])[:count]]
        least = max(_ABOVE_MEDIAN * np.median(amplitudes), _WEAKEST_SHARE * amplitudes.max())
        return [
            Peak(float(frequencies_hz[i]), float(amplitudes[i]))
            for i in bins
            if amplitudes[i] > least
        ]

    @cached_property
    def _corrected(self) -> tuple[np.ndarray, np.ndarray]:
        return between_bins(self.amplitudes, self.window)


def measured_rate_hz(times_s: np.ndarray, gap_limit_s: float) -> float | None:
    """Samples per second outside the gaps; None if the times do not tell."""
    steps_s = np.diff(times_s)
    steps_s = steps_s[steps_s <= gap_limit_s]
    total_s = float(steps_s.sum())
    return len(steps_s) / total_s if total_s > 0 else None


def unbroken_runs(times_s: np.ndarray, values: np.ndarray, gap_limit_s: float) -> np.ndarray:
    """The start and stop of each stretch with no missing value or skipped time, as (runs, 2)."""
    present = np.isfinite(values)
    if not len(present):
        return np.empty((0, 2), np.intp)
    broken = ~(present[:-1] & present[1:] & (np.diff(times_s) <= gap_limit_s))
    starts = np.flatnonzero(present & np.append(True, broken))
    stops = np.flatnonzero(present & np.append(broken, True)) + 1
    return np.column_stack([starts, stops])


def frame_starts(
    times_s: np.ndarray, values: np.ndarray, gap_limit_s: float, length: int, hop: int
) -> np.ndarray:
    """Where frames without a gap begin. Each stretch's last frame ends on its newest sample."""
    runs = unbroken_runs(times_s, values, gap_limit_s)
    starts = [
        np.arange(stop - length, start - 1, -hop)[::-1]
        for start, stop in runs[runs[:, 1] - runs[:, 0] >= length]
    ]
    return np.concatenate([np.empty(0, np.intp), *starts])


def frame_amplitudes(
    values: np.ndarray, starts: np.ndarray, length: int, window: str, keep_mean: bool = False
) -> np.ndarray:
    """The peak amplitude in each bin of each frame, as (frames, bins)."""
    frames = np.lib.stride_tricks.sliding_window_view(values, length)[starts].astype(np.float64)
    weights = _weights(window, length)
    if not keep_mean:
        frames -= frames[:, :1].copy()  # So that a constant leaves no rounding error to show.
        # The plain mean of a sine cut mid-cycle is not zero, and would leave a line at 0 Hz.
        frames -= (frames * weights).sum(axis=1, keepdims=True)
    return np.abs(np.fft.rfft(frames * weights)) * _sides(length)


def between_bins(amplitudes: np.ndarray, window: str) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's offset in bins, and its amplitude, once summits are corrected.

    A sine between two bins reads low in both, by up to 15 % under a Hann window. Its neighbours
    tell how far off it lies, and the window's shape then gives the loss. Bins are the last axis.
    """
    *frames, bins = np.nonzero(_summits(amplitudes, window))
    left, centre, right = (amplitudes[(*frames, bins + side)] for side in (-1, 0, 1))
    distances, skews, gains = _main_lobe(window)
    distance = np.interp(_skew(left, centre, right, window), skews, distances)
    offsets, corrected = np.zeros(amplitudes.shape), amplitudes.copy()
    offsets[(*frames, bins)] = np.where(right > left, distance, -distance)
    corrected[(*frames, bins)] = centre / np.interp(distance, distances, gains)
    return offsets, corrected


def tallest_in_groups(amplitudes: np.ndarray, groups: int) -> np.ndarray:
    """The indices that remain when neighbours are thinned to their tallest, so no peak is lost."""
    size = math.ceil(len(amplitudes) / groups)
    if size <= 1:
        return np.arange(len(amplitudes))
    padded = np.append(amplitudes, np.full(-len(amplitudes) % size, -np.inf))
    return padded.reshape(-1, size).argmax(axis=1) + np.arange(0, len(amplitudes), size)


def _summits(amplitudes: np.ndarray, window: str) -> np.ndarray:
    """Local maxima, but none so near an end that a sine overlaps its own mirror image."""
    summits = np.zeros(amplitudes.shape, bool)
    centre = amplitudes[..., 1:-1]
    summits[..., 1:-1] = (centre > amplitudes[..., :-2]) & (centre >= amplitudes[..., 2:])
    lobe = len(WINDOWS[window])
    summits[..., :lobe] = summits[..., -lobe:] = False
    return summits


def _skew(left: np.ndarray, centre: np.ndarray, right: np.ndarray, window: str) -> np.ndarray:
    """A figure that grows as a sine moves away from the centre bin."""
    if window == "rectangular":  # Both its neighbours rise from zero together.
        return np.maximum(left, right) / centre
    return np.abs(right - left) / centre


@lru_cache
def _main_lobe(window: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For sines up to half a bin off centre: that distance, the skew, and the share that shows."""
    terms, distances = WINDOWS[window], np.linspace(0, 0.5, 129)

    def gain(at: np.ndarray) -> np.ndarray:
        parts = [term * (np.sinc(at - k) + np.sinc(at + k)) for k, term in enumerate(terms)]
        return np.abs(np.sum(parts, axis=0)) / (2 * terms[0])

    left, centre, right = (gain(distances - side) for side in (-1, 0, 1))
    return distances, _skew(left, centre, right, window), centre


@lru_cache(maxsize=16)
def _weights(window: str, length: int) -> np.ndarray:
    """The periodic window, scaled to a sum of one."""
    angles = 2 * np.pi * np.arange(length) / length - np.pi
    weights = np.sum([term * np.cos(k * angles) for k, term in enumerate(WINDOWS[window])], axis=0)
    return weights / weights.sum()


@lru_cache(maxsize=16)
def _sides(length: int) -> np.ndarray:
    """2 for each bin with a twin at the negative frequency. 0 Hz and half the rate have none."""
    bins = np.arange(length // 2 + 1)
    return np.where((bins == 0) | (2 * bins == length), 1.0, 2.0)
