"""The one kind of axis that every plot uses."""

import math

import pyqtgraph as pg

from gui.theme import font, theme


def tick_step(span: float, pixels: float, spacing_px: float) -> float:
    """The smallest round step that leaves `spacing_px` between ticks."""
    least = span * spacing_px / max(pixels, 1)
    power = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


class Axis(pg.AxisItem):
    """Plain figures at round steps. Automatic SI prefixes would print "krpm" and "kMPa"."""

    def __init__(self, orientation: str, spacing_px: float, suffix: str = "") -> None:
        super().__init__(orientation, maxTickLength=3)
        self.enableAutoSIPrefix(False)
        self.setCacheMode(pg.QtWidgets.QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.spacing_px, self._suffix = spacing_px, suffix
        self.setStyle(tickFont=font(11), tickTextOffset=4, hideOverlappingLabels=False)
        self.apply_theme()

    def apply_theme(self) -> None:
        self.setPen(theme.colours.border)
        self.setTextPen(theme.colours.muted)

    def ticks(self, low: float, high: float, pixels: float) -> tuple[float, list[float]]:
        if not 0 < high - low < math.inf:
            return 1.0, []
        span = high - low
        if not self._is_upright:
            step = tick_step(span, pixels, self.spacing_px)
            return step, _multiples(step, low, high)
        # A figure at the very edge would run into the next plot's.
        inset = span * 5 / max(pixels, 20)
        low, high = low + inset, high - inset
        step = tick_step(span, pixels, self.spacing_px * max(pixels / 45, 1) ** 0.5)
        values = _multiples(step, low, high)
        if len(values) < 2:  # One figure gives no scale, so find two that are less round.
            step = tick_step(span, pixels, pixels / 16)
            values = _multiples(step, low, high)
            apart = values and (values[-1] - values[0]) / span * pixels >= 11
            values = [values[0], values[-1]] if apart else values[len(values) // 2 :][:1]
        return step, values

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        return [self.ticks(low, high, pixels)]

    def tickStrings(self, values: list[float], _scale: float, step: float) -> list[str]:
        decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
        texts = [f"{value:z.{decimals}f}" for value in values]
        if self._is_upright and any(len(text) > 7 for text in texts):
            short = [f"{value:z.3g}" for value in values]
            # Where only the last digits differ, as in a longitude, those are the ones to show.
            texts = short if len(set(short)) == len(short) > 1 else ["…" + t[-5:] for t in texts]
        return [text + self._suffix for text in texts]

    @property
    def _is_upright(self) -> bool:
        return self.orientation in ("left", "right")


def _multiples(step: float, low: float, high: float) -> list[float]:
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [count * step for count in counts]
