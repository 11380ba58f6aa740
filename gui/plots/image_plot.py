"""A picture of amplitudes over two axes, such as time and frequency, with its colour bar."""

import math
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from gui import wording
from gui.plots.axes import Axis
from gui.plots.plot import Pane, Plot, with_unit
from gui.plots.scale import Scale
from gui.plots.trace_painter import Range
from resources.messages import _

_SHADES = 255  # One more index stands for "no data".
_DECADES = 3
_BAR_PX = 10
_BAR_AXIS_PX = 50


class _BarAxis(Axis):
    """On a logarithmic bar its values are exponents, and its figures are still real ones."""

    is_logarithmic = False

    def ticks(self, low: float, high: float, pixels: float) -> tuple[float, list[float]]:
        if not self.is_logarithmic:
            return super().ticks(low, high, pixels)
        return 1.0, [float(power) for power in range(math.floor(low) + 1, math.ceil(high))]

    def tickStrings(self, values: list[float], scale: float, step: float) -> list[str]:
        if not self.is_logarithmic:
            return super().tickStrings(values, scale, step)
        return [f"{10**value:g}" for value in values]


class ImagePlot(Plot):
    right_px = 8 + _BAR_PX + _BAR_AXIS_PX

    def __init__(self, x_unit: str, y_unit: str) -> None:
        super().__init__(f" {x_unit}")
        self.zoomable = (self.up,)
        self.title = y_unit
        self.values = np.empty((0, 0), np.float32)
        self._units = x_unit, y_unit, ""
        self._extent: tuple[Range, Range] = (0.0, 1.0), (0.0, 1.0)
        self._bar_axis = _BarAxis("right", spacing_px=15)
        self.shades = Scale(self._bar_axis)
        self._bar = Pane(self._paint_bar)
        self._axes.append(self._bar_axis)
        self.canvas.addItem(self._bar)
        self.canvas.addItem(self._bar_axis)

    def show_image(
        self, values: np.ndarray, x_range: Range, y_range: Range, unit: str, logarithmic: bool
    ) -> None:
        """`values` are amplitudes as (rows from the bottom, columns); NaN is left blank.

        The ranges reach to the outer edges of the cells. The owner sets the axes' own ranges.
        """
        self.values, self._extent = values, (x_range, y_range)
        self._units = *self._units[:2], unit
        if logarithmic != self._bar_axis.is_logarithmic:
            self._bar_axis.is_logarithmic = logarithmic
            self.shades.forget()
        top = float(np.fmax.reduce(values, axis=None, initial=0.0))
        if not logarithmic:
            self.shades.fit(0.0, top, from_low=True)
        elif not 0 <= self.shades.whole[1] - math.log10(top or 1) < 0.8 or self.shades.span < 2:
            ceiling = math.log10(top or 1) + 0.1
            self.shades.set_whole(ceiling - _DECADES - 0.3, ceiling)
        self.redraw()

    def arrange(self, area: QRectF) -> None:
        super().arrange(area)
        self._bar.setGeometry(area.right() + 8, area.top(), _BAR_PX, area.height())
        self._bar_axis.setWidth(_BAR_AXIS_PX)
        self._bar_axis.setGeometry(
            area.right() + 8 + _BAR_PX, area.top(), _BAR_AXIS_PX, area.height()
        )

    def redraw(self) -> None:
        super().redraw()
        self._bar.setVisible(not self.advice)

    def read_at(self, x: float, y: float) -> str:
        half_x = self.across.span / max(self.area.width(), 1) / 2
        half_y = self.up.span / max(self.area.height(), 1) / 2
        columns, rows = self._cells((x - half_x, x + half_x), (y - half_y, y + half_y))
        value = float(np.fmax.reduce(self.values[rows, columns], axis=None, initial=-1.0))
        x_unit, y_unit, unit = self._units
        return "   ".join(
            [
                with_unit(wording.reading(x, self.across.span), x_unit),
                with_unit(wording.reading(y, self.up.span), y_unit),
                with_unit(wording.reading(value, value * 10), unit) if value >= 0 else _("no data"),
            ]
        )

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        columns, rows = self._cells(self.across.shown, self.up.shown)
        cells = self.values[rows, columns]
        if not cells.size:
            return
        ratio = self.devicePixelRatioF()
        cells, row_size = _strongest(cells, area.height() * ratio)
        cells, column_size = _strongest(cells.T, area.width() * ratio)
        cells = cells.T[::-1]
        (left, right), (bottom, top) = self._extent
        x_edges = columns.start + np.array([0, cells.shape[1] * column_size])
        y_edges = rows.start + np.array([cells.shape[0] * row_size, 0])
        x, y = self.pixels(
            left + x_edges * (right - left) / self.values.shape[1],
            bottom + y_edges * (top - bottom) / self.values.shape[0],
        )
        painter.drawImage(QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0]), shaded(self._shade(cells)))

    def _shade(self, cells: np.ndarray) -> np.ndarray:
        if self._bar_axis.is_logarithmic:
            cells = np.log10(np.maximum(cells, 1e-30))
        shades = (cells - self.shades.whole[0]) * (_SHADES / self.shades.span)
        return np.fmin(np.clip(shades, 0, _SHADES - 1), _SHADES)  # fmin gives NaN the last index.

    def _cells(self, x_range: Range, y_range: Range) -> list[slice]:
        """The columns and the rows that these ranges touch."""
        slices = []
        for wanted, (low, high), count in zip(
            (x_range, y_range), self._extent, self.values.shape[::-1], strict=True
        ):
            start, stop = ((value - low) / (high - low) * count for value in wanted)
            slices.append(slice(max(math.floor(start), 0), max(math.ceil(stop), 0)))
        return slices

    def _paint_bar(self, painter: QPainter, area: QRectF) -> None:
        painter.drawImage(area, shaded(np.arange(_SHADES)[::-1, None]))


def _strongest(cells: np.ndarray, most_rows: float) -> tuple[np.ndarray, int]:
    """Merge rows until each gets a pixel, and say how many went into one.

    Left to scale the picture, Qt would drop rows, and thin lines with them.
    """
    size = math.ceil(len(cells) / max(most_rows, 1))
    merged = cells[::size].copy() if size > 1 else cells
    for offset in range(1, size):
        others = cells[offset::size]
        np.fmax(merged[: len(others)], others, out=merged[: len(others)])
    return merged, size


def shaded(shades: np.ndarray) -> QImage:
    """Shades from 0 to 254, with the top row first."""
    pixels = np.ascontiguousarray(shades, np.uint8)
    height, width = pixels.shape
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(_colour_table())
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


@cache
def _colour_table() -> list[int]:
    """Viridis. Neither of its ends is black or white, so a gap shows in every theme."""
    colours = pg.colormap.get("viridis").getLookupTable(nPts=_SHADES, mode="qcolor")
    return [colour.rgba() for colour in colours] + [0]
