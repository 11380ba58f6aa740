"""A low-pass filter, evaluated between samples, that never reaches across a missing one."""

import math

import numpy as np

from resources.kernels import inner, kernel

TABLE_STEPS = 1024  # Entries of the filter's table for each period of the slower clock.
_SAME_PLACE = 1e-5  # Of a sample's period: the rounding noise of hours of samples.
_SLOPE_PERIODS = 4
_LIBERTIES = {"reassoc", "contract"}


def filter_at(
    source: np.ndarray, first_place: float, ratio: float, count: int, table: np.ndarray
) -> np.ndarray:
    """Each row at the fractional indexes `first_place + k * ratio`. Where it has no value, NaN."""
    reach = math.ceil((len(table) - 1) / TABLE_STEPS * max(ratio, 1.0))
    result = np.full((len(source), count), np.nan)
    _fill(source, first_place, ratio, table, np.empty(2 * reach), result)
    return result


@kernel(fastmath=_LIBERTIES, _nrt=False)
def _fill(
    source: np.ndarray,
    first_place: float,
    ratio: float,
    table: np.ndarray,
    weights: np.ndarray,
    result: np.ndarray,
) -> None:
    stretch, reach, weighed_share = max(ratio, 1.0), len(weights) // 2, -1.0
    length = source.shape[1]
    for k in range(result.shape[1]):
        place = first_place + k * ratio
        base = math.floor(place + _SAME_PLACE)
        share = place - base if place - base > _SAME_PLACE else 0.0
        if base < 0 or base + (share > 0) >= length:
            continue
        if abs(share - weighed_share) > 1e-9:
            _weigh(weights, share, stretch, table)
            weighed_share = share
        start = base - reach + 1
        for row in range(len(source)):
            samples = source[row]
            centre = samples[base]
            if math.isnan(centre):
                continue
            total = np.nan
            if start >= 0 and start + len(weights) <= length:
                # Summing differences leaves a steady value exactly as it is.
                total, window = 0.0, samples[start : start + len(weights)]
                for tap in range(len(weights)):
                    total += weights[tap] * (window[tap] - centre)
            if math.isnan(total):
                total = _near_an_edge(samples, base, share, ratio, weights)
            result[row, k] = centre + total


@inner(fastmath=_LIBERTIES, _nrt=False)
def _weigh(weights: np.ndarray, share: float, stretch: float, table: np.ndarray) -> None:
    total, middle, steps = 0.0, len(weights) // 2 - 1 + share, TABLE_STEPS / stretch
    for tap in range(len(weights)):
        place = abs(tap - middle) * steps
        entry, weight = int(place), 0.0
        if entry < len(table) - 1:
            weight = table[entry] + (place - entry) * (table[entry + 1] - table[entry])
        weights[tap] = weight
        total += weight
    for tap in range(len(weights)):
        weights[tap] /= total


@inner(fastmath=_LIBERTIES, _nrt=False)
def _near_an_edge(
    samples: np.ndarray, base: int, share: float, ratio: float, weights: np.ndarray
) -> float:
    """The filter's sum, with the unbroken run around `base` mirrored about its trend."""
    reach = len(weights) // 2
    low = high = base
    while low > max(base - reach, 0) and not math.isnan(samples[low - 1]):
        low -= 1
    while high < min(base + reach, len(samples) - 1) and not math.isnan(samples[high + 1]):
        high += 1
    if share > 0 and high == base:
        return np.nan
    # A gap too short to hold one of the new times takes the next, and so stays visible.
    previous = base + share - ratio
    if -_SAME_PLACE <= previous < low - _SAME_PLACE:
        below, above = math.floor(previous + _SAME_PLACE), math.ceil(previous - _SAME_PLACE)
        if not math.isnan(samples[below] + samples[above]):
            return np.nan
    if low == high:
        return 0.0
    fitted = min(int(_SLOPE_PERIODS * ratio) if ratio > 1 else 1, high - low)
    low_slope, high_slope = _slope(samples, low, fitted), _slope(samples, high - fitted, fitted)
    total = 0.0
    for tap in range(len(weights)):
        index = base - reach + 1 + tap
        mirrored = high - abs((index - low) % (2 * (high - low)) - (high - low))
        trend = (low_slope if index < low else high_slope) * (index - mirrored)
        total += weights[tap] * (samples[mirrored] + trend - samples[base])
    return total


@inner(fastmath=_LIBERTIES, _nrt=False)
def _slope(samples: np.ndarray, start: int, steps: int) -> float:
    """By least squares, with tapered weights so that a fast tone adds nothing to it."""
    rise = run = 0.0
    for step in range(steps + 1):
        offset = step - steps / 2
        weight = (1 - (offset / (steps / 2 + 1)) ** 2) ** 2 * offset
        rise += weight * (samples[start + step] - samples[start])
        run += weight * offset
    return rise / run
