"""How fast a sender really runs, by the computer's clock."""

from collections import deque

_MEASUREMENTS = 9
_FIRST_SPAN_S = 0.25
_LATER_SPAN_S = 1.0
_AS_STATED = 0.02  # Closer than this, the stated rate is better than a measurement with jitter.


class Pace:
    """A median, so that a silence or a backlog does not pass for a change of rate."""

    def __init__(self, stated_period_s: float) -> None:
        self.period_s = self._stated_s = stated_period_s
        self._periods_s = deque([stated_period_s], maxlen=_MEASUREMENTS)
        self._since_s: float | None = None
        self._count = 0

    @property
    def is_known(self) -> bool:
        return len(self._periods_s) > 2

    def interrupt(self) -> None:
        self._since_s = None

    def add(self, periods: int, arrived_s: float) -> None:
        if self._since_s is not None:
            self._count += periods
            span_s = arrived_s - self._since_s
            if span_s < (_FIRST_SPAN_S if len(self._periods_s) < 5 else _LATER_SPAN_S):
                return
            self._periods_s.append(span_s / self._count)
            ordered = sorted(self._periods_s)
            middle = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
            median_s = min(middle, key=lambda period_s: abs(period_s - self._stated_s))
            as_stated = abs(median_s / self._stated_s - 1) < _AS_STATED
            self.period_s = self._stated_s if as_stated else median_s
        self._since_s, self._count = arrived_s, 0
