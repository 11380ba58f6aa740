"""What the times at which samples arrive say about the clock that took them.

No sample arrives before it was taken, and delays only add. So the clock is the straight line that
passes just beneath the arrivals, however much most of them were held up.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from acquisition.sessions.streams import Clock

_APART_S = 0.05  # Of arrivals closer together than this, the promptest stands for all.
_RECENT = 64  # These are all kept. Older ones thin out with age.
_KEPT = 320
_PER_E_FOLD = 12
_MEMORY_S = 3600.0  # A crystal's rate wanders as it warms and cools.
_LEAST = 5
_JITTER_FROM, _FADING = 32, 0.995
_LOG_ODDS = 10.0
_FINEST_S = 0.0005
# USB and the reading loop deliver on ticks of their own. Against them, a drift looks like stairs.
_STAIR_S = 0.021
_EARLY_S = 0.006


@dataclass(frozen=True)
class Fit:
    rate_hz: float
    span_s: float
    is_whole: bool  # One line fits all arrivals.
    indexes: np.ndarray
    times_s: np.ndarray

    def beneath(self, rate_hz: float) -> Clock:
        """The clock of this rate that just touches the arrivals."""
        return Clock(float((self.times_s - self.indexes / rate_hz).min()), rate_hz)

    def rules_out(self, rate_hz: float) -> bool:
        """By a likelihood ratio, with delays taken to be spread exponentially."""
        theirs_s, own_s = (self.mean_delay_s(hz) + _FINEST_S for hz in (rate_hz, self.rate_hz))
        return len(self.indexes) * math.log(theirs_s / own_s) > _LOG_ODDS

    def mean_delay_s(self, rate_hz: float) -> float:
        lags_s = self.times_s - self.indexes / rate_hz
        return float(lags_s.mean() - lags_s.min())


class Arrivals:
    """Those of one unbroken count, in bounded memory."""

    def __init__(self) -> None:
        self._points: list[tuple[int, float]] = []
        self._opened_s = -math.inf
        self.jitter_s = 0.0

    @property
    def are_enough(self) -> bool:
        return len(self._points) >= _LEAST

    @property
    def span_s(self) -> float:
        return self._points[-1][1] - self._points[0][1] if self._points else 0.0

    def add(self, index: int, arrived_s: float, rate_hz: float) -> bool:
        """Sample `index` had come by then. Say whether that made a new point."""
        if arrived_s - self._opened_s < _APART_S:
            last, last_s = self._points[-1]
            if arrived_s - last_s < (index - last) / rate_hz:
                self._points[-1] = index, arrived_s
            return False
        if self._points and index <= self._points[-1][0]:
            return False
        if len(self._points) >= _KEPT:
            self._thin(rate_hz)
        while len(self._points) > _RECENT and self._points[0][1] < arrived_s - _MEMORY_S:
            del self._points[0]
        self._points.append((index, arrived_s))
        self._opened_s = arrived_s
        # A link that was rough is believed to be steady only after some hundred arrivals.
        remembered_s = _FADING * self.jitter_s * (len(self._points) > _JITTER_FROM)
        self.jitter_s = max(self._bend_s(), remembered_s)
        return True

    def _bend_s(self) -> float:
        """How far a recent arrival may well lie from the line through its neighbours."""
        points = self._points[-_JITTER_FROM:]
        bends_s = sorted(
            abs(b_s - a_s - (c_s - a_s) * (b - a) / (c - a))
            for (a, a_s), (b, b_s), (c, c_s) in zip(points, points[1:], points[2:], strict=False)
        )
        return bends_s[len(bends_s) * 9 // 10] if bends_s else 0.0

    def contradict(self, clock: Clock) -> bool:
        """Whether a recent one was early, or all of so many were late that it is no chance."""
        recent = self._points[-self._telling :]
        lag_s = min(time_s - clock.time_at(index) for index, time_s in recent)
        return not -_EARLY_S <= lag_s <= self._tolerance_s

    def fit(self) -> Fit:
        """The line beneath the longest recent stretch in which the clock kept its rate."""
        points, telling = self._points, self._telling
        count = len(points)
        while True:
            indexes, times_s = np.array(points[-count:]).T
            span_s, rate_hz = float(times_s[-1] - times_s[0]), _rate_beneath(points[-count:])
            fit = Fit(rate_hz, span_s, count == len(points), indexes, times_s)
            if count <= max(telling, _LEAST):
                return fit
            lags_s = times_s - indexes / rate_hz
            floors_s = sliding_window_view(lags_s, telling).min(axis=1)
            if np.ptp(floors_s) <= self._tolerance_s:
                return fit
            count = max(count - min(count // 5, 12), telling, _LEAST)

    @property
    def _telling(self) -> int:
        """Of so many arrivals, one should be prompt."""
        return min(3 + round(self.jitter_s / 0.004), _RECENT)

    @property
    def _tolerance_s(self) -> float:
        return _STAIR_S + self.jitter_s / 4

    def _thin(self, rate_hz: float) -> None:
        now_s, cells = self._points[-1][1], dict[int, list[tuple[int, float]]]()
        for point in self._points[:-_RECENT]:
            cells.setdefault(round(_PER_E_FOLD * math.log(now_s - point[1])), []).append(point)
        self._points[:-_RECENT] = [
            min(cell, key=lambda point: point[1] - point[0] / rate_hz) for cell in cells.values()
        ]


def _rate_beneath(points: list[tuple[int, float]]) -> float:
    """That of the edge of the points' lower hull which lies under their middle."""
    hull: list[tuple[int, float]] = []
    for c, c_s in points:
        while len(hull) > 1:
            (a, a_s), (b, b_s) = hull[-2:]
            if (b_s - a_s) * (c - a) < (c_s - a_s) * (b - a):
                break
            hull.pop()
        hull.append((c, c_s))
    middle = (points[0][0] + points[-1][0]) / 2
    after = next(number for number, (index, _time_s) in enumerate(hull) if index > middle)
    (a, a_s), (b, b_s) = hull[after - 1 : after + 1]
    return (b - a) / max(b_s - a_s, 1e-6)
