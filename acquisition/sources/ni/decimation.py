"""Turning a card's samples into slower ones, the same however they are split into reads.

Outputs lie at the card's samples `phase`, `phase + factor`, ..., counted from its start.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# A Kaiser window that is flat up to 0.35 of the recorded rate, and 80 dB down from half of it.
REACH_SAMPLES = 18  # Recorded samples to each side.
_CUTOFF = 0.425
_KAISER_BETA = 8.1


class Picker:
    """Keeps every `factor`th sample."""

    def __init__(self, factor: int, phase: int) -> None:
        self._factor = factor
        self._skip = phase

    def add(self, values: np.ndarray) -> np.ndarray:
        kept = values[:, self._skip :: self._factor]
        self._skip = (self._skip - values.shape[1]) % self._factor
        return kept


class Decimator:
    """A low-pass filter centred on each output, which therefore comes late but is not shifted.

    The first outputs lack samples before them, and are NaN. `limits` has a row for each channel,
    with the lowest and the highest reading.
    """

    def __init__(self, factor: int, phase: int, limits: np.ndarray) -> None:
        self._factor = factor
        self._reach = reach = REACH_SAMPLES * factor
        taps = np.sinc(2 * _CUTOFF / factor * np.arange(-reach, reach + 1))
        taps *= np.kaiser(len(taps), _KAISER_BETA)
        self._taps = taps / taps.sum()
        self._low, self._high = limits[:, :1], limits[:, 1:]
        self._held = np.empty((len(limits), 0))
        self._held_from = 0
        self._next = phase

    def add(self, values: np.ndarray) -> np.ndarray:
        self._held = held = np.concatenate([self._held, values], axis=1)
        end = self._held_from + held.shape[1]
        centres = np.arange(self._next, end, self._factor)
        # The first, missing outputs are spread over the wait, so the card never looks silent.
        centres = centres[centres + np.minimum(centres, self._reach) < end]
        outputs = np.full((len(held), len(centres)), np.nan)
        if len(whole := centres[centres >= self._reach]):
            start = whole[0] - self._reach - self._held_from
            windows = sliding_window_view(held[:, start:], len(self._taps), axis=1)
            outputs[:, -len(whole) :] = self._filter(windows[:, :: self._factor])
        self._next += len(centres) * self._factor
        spent = max(self._next - self._reach - self._held_from, 0)
        self._held, self._held_from = held[:, spent:], self._held_from + spent
        return outputs

    def _filter(self, windows: np.ndarray) -> np.ndarray:
        smooth = windows @ self._taps
        # Smoothing would hide clipping, so an output reads the limit that its own samples hit.
        first = self._reach - self._factor // 2
        own = windows[:, :, first : first + self._factor]
        smooth = np.where(own.min(axis=2) <= self._low, self._low, smooth)
        return np.where(own.max(axis=2) >= self._high, self._high, smooth)
