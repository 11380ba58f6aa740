"""One direction of a plot: all that there is to show, and the part that the user zoomed to."""

import numpy as np

from gui.plots.axes import Axis
from gui.plots.trace_painter import Range

_DEEPEST_ZOOM = 2000
_HEADROOM = 0.12


class Scale:
    def __init__(self, axis: Axis) -> None:
        self.axis = axis
        self.whole: Range = (0.0, 1.0)
        self.zoomed: Range | None = None
        self._is_fitted = False

    @property
    def shown(self) -> Range:
        return self.zoomed or self.whole

    @property
    def span(self) -> float:
        return self.shown[1] - self.shown[0]

    def share_of(self, values: np.ndarray | float) -> np.ndarray:
        """0 at the low end of what is shown, and 1 at the high end."""
        return (np.asarray(values, np.float64) - self.shown[0]) / self.span

    def value_at(self, share: float) -> float:
        return self.shown[0] + share * self.span

    def set_whole(self, low: float, high: float) -> None:
        self.whole, self._is_fitted = (low, high), True
        self._move_to(*(self.zoomed or self.whole))

    def fit(self, low: float, high: float, from_low: bool = False) -> None:
        """Hold these values, but move only when they leave the scale or shrink far into it.

        With `from_low`, the scale starts exactly at `low`, as one of amplitudes does at zero.
        """
        span = max(high - low, 1e-6 * max(abs(low), abs(high))) if high > low else abs(low) / 10
        span = span or 1.0
        bottom, top = self.whole
        if self._is_fitted and bottom <= low and high <= top and span > 0.55 * (top - bottom):
            return
        start = low if from_low else (low + high - span) / 2 - _HEADROOM * span
        self.set_whole(start, start + span * (1 + 2 * _HEADROOM))

    def zoom(self, about_share: float, factor: float) -> None:
        span = max(self.span * factor, (self.whole[1] - self.whole[0]) / _DEEPEST_ZOOM)
        low = self.value_at(about_share) - about_share * span
        self._move_to(low, low + span)

    def pan(self, by_share: float) -> None:
        self._move_to(self.value_at(by_share), self.value_at(1 + by_share))

    def show_all(self) -> None:
        self._move_to(*self.whole)

    def forget(self) -> None:
        """Drop the zoom, and fit the next values afresh."""
        self._is_fitted = False
        self.show_all()

    def _move_to(self, low: float, high: float) -> None:
        bottom, top = self.whole
        start = min(max(low, bottom), top - (high - low))
        is_all = high - low >= (top - bottom) * (1 - 1e-9)
        self.zoomed = None if is_all else (start, start + high - low)
        if self.shown != tuple(self.axis.range):  # Redrawing an axis costs more than the data.
            self.axis.setRange(*self.shown)
