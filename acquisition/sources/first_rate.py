"""Telling from a clock's first deliveries that it runs far from the rate that was stated.

A delivery is the count of samples so far, and the time at which they had come.
"""

import numpy as np

_LEAST_SPAN_S, _HINT_S = 0.5, 0.1
_FAR = 0.06  # Anything nearer is followed as drift.
_UNSEEN_JITTER_S = {2: 0.3, 3: 0.08, 4: 0.05}  # What so few deliveries may hide.


def other_rate_hz(deliveries: list[tuple[int, float]], stated_hz: float) -> float | None:
    """None if `stated_hz` may well hold."""
    if not len(periods_s := _periods_s(deliveries, _LEAST_SPAN_S)):
        return None
    # An outage spoils only some of them, and a backlog has passed if the latest are as stated.
    period_s, latest_s = np.median(periods_s), np.median(periods_s[len(periods_s) * 7 // 8 :])
    excess = period_s * stated_hz - 1
    if period_s <= 0 or abs(excess) < _FAR or (latest_s * stated_hz - 1) / excess < 0.25:
        return None
    counts, times_s = np.array(deliveries).T
    jitter_s = 3 * np.median(np.abs(np.diff(times_s - counts * period_s)))
    jitter_s += _UNSEEN_JITTER_S.get(len(counts), 0.0)
    is_clear = abs(excess) * (counts[-1] - counts[0]) / stated_hz > jitter_s
    return float(1 / period_s) if is_clear else None


def hints_at_other_rate(deliveries: list[tuple[int, float]], stated_hz: float) -> bool:
    """Whether more of them are worth waiting for."""
    periods_s = _periods_s(deliveries, _HINT_S)
    return bool(len(periods_s) and abs(np.median(periods_s) * stated_hz - 1) >= _FAR)


def _periods_s(deliveries: list[tuple[int, float]], least_span_s: float) -> np.ndarray:
    """The mean step between samples, over each stretch of a quarter of the deliveries."""
    if len(deliveries) < 2 or deliveries[-1][1] - deliveries[0][1] < least_span_s:
        return np.empty(0)
    counts, times_s = np.array(deliveries).T
    apart = max(len(counts) // 4, 1)
    return (times_s[apart:] - times_s[:-apart]) / (counts[apart:] - counts[:-apart])
