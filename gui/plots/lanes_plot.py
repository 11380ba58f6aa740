"""Curves one above another on a shared axis, each to its own scale: a signal and its modes."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from gui import wording
from gui.plots.plot import Plot, hairline, wave_path, with_unit
from gui.plots.text import RIGHT, write
from gui.theme import font, theme, tint

LANE_PX = 34  # The least height at which a lane can be read.
_CAPTION_PX = 14


@dataclass(frozen=True)
class Strip:
    values: np.ndarray  # Evenly spaced; NaN is a gap.
    name: str = ""
    remark: str = ""
    hue: str = "blue"  # A colour of the theme.


class LanesPlot(Plot):
    left_px = 22

    def __init__(self, x_unit: str, has_value_axis: bool = False) -> None:
        """Only a lone lane can have a value axis."""
        super().__init__(f" {x_unit}")
        self.across.axis.spacing_px = 72
        if has_value_axis:
            self.left_px = Plot.left_px
        self.zoomable = (self.across,)
        self.strips: list[Strip] = []
        self._x, self._ranges = np.empty(0), list[tuple[float, float]]()
        self._x_unit, self._unit = x_unit, ""

    def show_strips(self, strips: list[Strip], start: float, step: float, unit: str) -> None:
        self.strips, self._unit = strips, unit
        self._x = start + step * np.arange(len(strips[0].values))
        self._ranges = [_range(strip.values) for strip in strips]
        self.across.forget()
        self.across.set_whole(start, start + step * max(len(self._x) - 1, 1))
        self.up.set_whole(*self._ranges[0])
        self.redraw()

    def read_at(self, x: float, y: float) -> str:
        if not self.strips:
            return ""
        lane = int((1 - self.up.share_of(y)) * len(self.strips))
        lane = min(max(lane, 0), len(self.strips) - 1)
        low, high = self._ranges[lane]
        index = min(int(np.searchsorted(self._x, x)), len(self._x) - 1)
        value = wording.reading(float(self.strips[lane].values[index]), high - low)
        place = wording.reading(float(self._x[index]), self.across.span)
        return f"{with_unit(place, self._x_unit)}   {with_unit(value, self._unit)}"

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        if not self.strips:
            return
        colours, height = theme.colours, area.height() / len(self.strips)
        if self.left_px < Plot.left_px:  # The grid's rows would belong to the first lane only.
            painter.fillRect(area, QColor(colours.plot))
        first, last = np.searchsorted(self._x, self.across.shown)
        shown = slice(max(first - 1, 0), last + 1)
        x = self.across.share_of(self._x[shown]) * area.width()
        columns = round(area.width() * self.devicePixelRatioF())
        for index, (strip, (low, high)) in enumerate(zip(self.strips, self._ranges, strict=True)):
            lane = QRectF(0, index * height, area.width(), height)
            if index:
                painter.fillRect(QRectF(0, round(lane.top()), area.width(), 1), colours.border)
            room = height - (_CAPTION_PX * 0.7 if strip.name or strip.remark else 0)
            y = lane.bottom() - (strip.values[shown] - low) / (high - low) * room
            painter.setPen(hairline(getattr(colours, strip.hue)))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(x) < columns)
            painter.drawPath(wave_path(x, y, columns))
            self._caption(painter, QRectF(4, lane.top() + 1, lane.width() - 8, _CAPTION_PX), strip)

    def _caption(self, painter: QPainter, line: QRectF, strip: Strip) -> None:
        colours, advance = theme.colours, QFontMetrics(font(11)).horizontalAdvance
        name_px, remark_px = advance(strip.name), advance(strip.remark)
        backing = tint(colours.plot, 0.75)
        painter.fillRect(QRectF(line.left(), line.top(), name_px, line.height()), backing)
        write(painter, line, strip.name, 11, colours.text)
        line.setLeft(max(line.left() + name_px + 6, line.right() - remark_px))
        painter.fillRect(line, backing)
        write(painter, line, strip.remark, 11, colours.muted, RIGHT)


def _range(values: np.ndarray) -> tuple[float, float]:
    present = values[np.isfinite(values)]
    low, high = (float(present.min()), float(present.max())) if len(present) else (0.0, 0.0)
    margin = 0.06 * (high - low) or 0.1 * abs(low) or 1.0
    return low - margin, high + margin
