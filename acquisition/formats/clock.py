"""From the times that a file prints to the clock that took its samples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_JITTER_PERIODS = 0.01
_MAX_DROPPED_SHARE = 0.2  # Beyond this share of long steps, the steps are simply uneven.
_MAX_SKIPPED_SECONDS_SHARE = 0.01
_MAX_EMPTY_SAMPLES = 10_000_000
_FITTED_POINTS = 2000
_BUNCH = 512
PIECE_TIMES = 1 << 18


@dataclass(frozen=True)
class Clock:
    rate_hz: float
    indexes: np.ndarray | None = None  # Of each sample, where an even clock skips some.
    times_s: np.ndarray | None = None  # From zero, where the steps are uneven.
    spread: bool = False  # Samples that shared a time were spaced out.


def fit_clock(printed: np.ndarray, unit_s: float = 1.0, wall_clock: bool = False) -> Clock:
    """`printed` never decreases, and ends later than it begins."""
    if clock := fit_long_even_clock(lambda a, b: printed[a:b], len(printed), unit_s):
        return clock
    noise_s = _noise(printed) * unit_s
    times_s = (printed.astype(np.float64, copy=False) - float(printed[0])) * unit_s
    steps_s = np.diff(times_s)
    usual_s = _median(steps_s)
    rows = np.arange(len(times_s))
    if np.ptp(steps_s) <= 2 * noise_s and (rate_hz := _clean_rate(rows, times_s, 0.0, noise_s)):
        return Clock(rate_hz)

    digit_s = _last_digit(printed) * unit_s
    if digit_s > 10 * noise_s and unit_s <= 1:  # Undo the error of subtracting the first time.
        times_s = times_s.round(round(-np.log10(digit_s)))
    repeats = np.count_nonzero(steps_s == 0)
    # A logger that polls about once a second and prints whole seconds skips one now and then.
    coarse = digit_s >= 1 and 1 <= times_s[-1] / len(steps_s) < 2 and usual_s > 0
    is_polled = coarse and wall_clock and np.mean(steps_s == 2) > _MAX_SKIPPED_SECONDS_SHARE
    if not repeats and not is_polled and (clock := _with_drops(times_s, usual_s, digit_s, noise_s)):
        return clock
    # A row or two written twice is no sign of a faster clock.
    is_rounded = not coarse and repeats not in (1, 2)
    if is_rounded and (rate_hz := _clean_rate(rows, times_s, digit_s, noise_s)):
        return Clock(rate_hz)
    if spread := repeats >= len(steps_s) / 4 and repeats > 2:
        times_s = _spread(times_s)
        steps_s = np.diff(times_s)
    rate_hz = _rounded(1 / _median(steps_s[steps_s > 0]), 4)
    return Clock(rate_hz, times_s=times_s, spread=bool(spread))


def fit_long_even_clock(
    read: Callable[[int, int], np.ndarray], count: int, unit_s: float
) -> Clock | None:
    """The clock of very many times, in bounded memory, if it is even and no row is dropped.

    Of each few hundred times, only the earliest and the latest for their places can decide that.
    """
    if count <= PIECE_TIMES:
        return None
    head, tail = read(0, _BUNCH), read(count - _BUNCH, count)
    period_s = (float(tail[-1]) - float(head[0])) * unit_s / (count - 1)
    if not 0 < period_s < np.inf:
        return None
    rows, times_s = [], []
    for start in [*range(0, count - PIECE_TIMES, PIECE_TIMES), count - PIECE_TIMES]:
        piece_s = (read(start, start + PIECE_TIMES).astype(np.float64) - float(head[0])) * unit_s
        late_s = (piece_s - np.arange(start, start + PIECE_TIMES) * period_s).reshape(-1, _BUNCH)
        if not np.abs(late_s).max() < period_s / 2:
            return None
        extremes = np.sort([late_s.argmin(axis=1), late_s.argmax(axis=1)], axis=0).T
        places = (extremes + np.arange(0, PIECE_TIMES, _BUNCH)[:, None]).ravel()
        rows.append(start + places)
        times_s.append(piece_s[places])
    ends = np.concatenate([head, tail])
    digit_s = min(_last_digit(ends) * unit_s, period_s / 4)
    found = np.concatenate(rows), np.concatenate(times_s)
    rate_hz = _clean_rate(*found, digit_s, _noise(ends) * unit_s)
    return Clock(rate_hz) if rate_hz else None


def _noise(printed: np.ndarray) -> float:
    return 2 * float(np.spacing(max(abs(printed[0]), abs(printed[-1]))))


def _with_drops(
    times_s: np.ndarray, usual_s: float, digit_s: float, noise_s: float
) -> Clock | None:
    """The even clock, if there is one, from which a few rows were dropped."""
    steps_s = np.diff(times_s)
    is_long = steps_s > 1.51 * usual_s
    if not 0 < np.count_nonzero(is_long) <= max(1, _MAX_DROPPED_SHARE * len(steps_s)):
        return None
    if times_s[-1] / usual_s > max(_MAX_EMPTY_SAMPLES, 10 * len(times_s)):
        return None  # Such as a clock that was set mid-run: read whole, it would fill the memory.
    # Counting the samples in a long gap takes the exact period, which the longest run may give.
    edges = np.r_[0, np.flatnonzero(is_long) + 1, len(times_s)]
    longest = np.diff(edges).argmax()
    run_s = times_s[edges[longest] : edges[longest + 1]]
    run_hz = _clean_rate(np.arange(len(run_s)), run_s, digit_s, noise_s)
    for guess_hz in filter(None, [run_hz, 1 / steps_s[~is_long].mean()]):
        counts = np.where(is_long, np.rint(steps_s * guess_hz), 1)
        indexes = np.append(0, np.cumsum(counts)).astype(np.int64)
        if rate_hz := _clean_rate(indexes, times_s, min(digit_s, usual_s / 2), noise_s):
            return Clock(rate_hz, indexes)
    return None


def _clean_rate(
    indexes: np.ndarray, times_s: np.ndarray, digit_s: float, noise_s: float
) -> float | None:
    """The rate or period of fewest digits that explains the times, if any does."""
    stride = len(indexes) // _FITTED_POINTS + 1
    some, some_s = indexes[::stride] - indexes[::stride].mean(), times_s[::stride]
    period_s = float(some @ (some_s - some_s.mean()) / (some @ some))
    if period_s <= 0:
        return None
    scatter_s = float(np.ptp(times_s - indexes * period_s))
    allowed_s = min(1.5 * scatter_s, max(1.1 * digit_s, _JITTER_PERIODS * period_s))
    allowed_s += 2 * noise_s + 1e-6 * period_s
    for digits in range(1, 16):
        for rate_hz in (_rounded(1 / period_s, digits), 1 / _rounded(period_s, digits)):
            if (
                np.ptp(some_s - some / rate_hz) <= allowed_s
                and np.ptp(times_s - indexes / rate_hz) <= allowed_s
            ):
                return rate_hz
    return None


def _last_digit(printed: np.ndarray) -> float:
    """The worth of the last digit that was printed. It is greatest at one of the two ends."""
    worths = []
    for end in (printed[:200], printed[-200:]):
        noise = 4 * np.spacing(np.abs(end).max())
        fitting = (n for n in range(15) if np.abs(end - end.round(n)).max() <= noise)
        worths.append(10.0 ** -next(fitting, 15))
    return max(worths)


def _spread(times_s: np.ndarray) -> np.ndarray:
    """Space out the samples that share a time, over the tick of the clock that stamped them."""
    ticks_s, firsts, counts = np.unique(times_s, return_index=True, return_counts=True)
    tick_s = np.diff(ticks_s).min()
    # The ticks at the ends, and on either side of a pause, are part-filled.
    is_pause = np.diff(ticks_s) > 1.5 * tick_s
    is_first, is_last = np.r_[True, is_pause], np.r_[is_pause, True]
    room = np.where(is_first | is_last, np.maximum(counts, int(_median(counts))), counts)
    firsts -= (room - counts) * np.r_[True, (is_first & ~is_last)[1:]]
    shares = (np.arange(len(times_s)) - firsts.repeat(counts)) / room.repeat(counts)
    spread_s = times_s + shares * tick_s
    return spread_s - spread_s[0]


def _median(values: np.ndarray) -> float:
    """The lower of the middle two, so that it is a value that does occur."""
    middle = (len(values) - 1) // 2
    return float(np.partition(values, middle)[middle])


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
