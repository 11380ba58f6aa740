"""Two channels brought to the same moments, whatever their rates."""

from dataclasses import dataclass

import numpy as np

from gui.live.displays.signals import LiveSignal


@dataclass(frozen=True)
class Pairs:
    times_s: np.ndarray
    first: np.ndarray  # NaN where there is no value.
    second: np.ndarray
    gap_limit_s: float


def paired(first: LiveSignal, second: LiveSignal, after_s: float) -> Pairs:
    """At the slower channel's samples, so that no reading of it is made up."""
    slow = min(first, second, key=lambda signal: signal.rate_hz)
    times_s = slow.samples(after_s)[0]
    first_values, second_values = (
        signal.samples(after_s)[1].astype(np.float64)
        if signal.history is slow.history
        else _values_at(signal, times_s)
        for signal in (first, second)
    )
    return Pairs(times_s.copy(), first_values, second_values, slow.gap_limit_s)


def _values_at(signal: LiveSignal, at_s: np.ndarray) -> np.ndarray:
    """Between neighbouring samples, but never across a gap or beyond the ends."""
    times_s, values = signal.samples()
    if not len(times_s):
        return np.full(len(at_s), np.nan)
    before = np.maximum(np.searchsorted(times_s, at_s, "right") - 1, 0)
    after = np.minimum(np.searchsorted(times_s, at_s, "left"), len(times_s) - 1)
    is_covered = (times_s[0] <= at_s) & (at_s <= times_s[-1])
    is_covered &= times_s[after] - times_s[before] <= signal.gap_limit_s
    return np.where(is_covered, np.interp(at_s, times_s, values), np.nan)
