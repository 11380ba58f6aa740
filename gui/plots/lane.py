"""One channel of a strip chart: its axis, its trace and its readout."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QGraphicsItem

from acquisition.sessions.streams import Channel
from acquisition.sessions.traces import Trace
from gui import wording
from gui.plots.axes import Axis
from gui.plots.text import RIGHT, write
from gui.plots.time_box import TimeBox, TimeView
from gui.plots.trace_painter import Range, paint_trace
from gui.theme import font, theme, tint

_HEADROOM = 0.18
_EDGE = 0.04  # A trace any nearer to the frame would hide behind it.
_TWO_LINES_PX = 36


@dataclass(frozen=True)
class Reading:
    value: float = math.nan
    kind: str = ""  # Such as "rms".
    warning: str = ""  # Why the value is not to be believed.
    alarm: str = ""  # Why the value needs attention.


class Lane(TimeBox):
    def __init__(self, view: TimeView) -> None:
        super().__init__(view)
        self.channel, self.hue = Channel(name=""), 0
        self.trace: Trace | None = None
        self.overlays: list[tuple[Trace, int]] = []  # Other runs' traces, each with its hue.
        self.gaps_s: Sequence[Range] = []
        self.values: Range | None = None
        self.axis = Axis("left", spacing_px=15)
        self.readout = Readout(self)

    @property
    def colour(self) -> str:
        return theme.colours.series[self.hue % len(theme.colours.series)]

    def show_channel(self, channel: Channel, hue: int) -> None:
        self.channel, self.hue = channel, hue
        self.trace, self.values, self.gaps_s, self.overlays = None, None, [], []
        self.readout.reading = Reading()
        self.readout.update()

    def show_trace(self, trace: Trace) -> None:
        self.trace = trace
        traces = [trace, *(other for other, _hue in self.overlays)]
        if extents := [extent for each in traces if (extent := each.extent())]:
            self._fit(min(low for low, _high in extents), max(high for _low, high in extents))
        self.update()

    def paint_content(self, painter: QPainter) -> None:
        view = self.view
        self.paint_lines(painter, view.grid_s, theme.colours.grid)
        for start_s, end_s in self.gaps_s:
            if end_s > view.start_s and start_s < view.end_s:
                painter.fillRect(self.stretch_area(start_s, end_s), tint(theme.colours.red, 0.25))
        if self.trace is not None and self.values is not None:
            times_s = view.start_s, view.end_s
            paint_trace(painter, self.rect(), self.trace, times_s, self.values, self.colour)
            for trace, hue in self.overlays:
                painter.setOpacity(0.65 if trace.is_thinned else 1)  # Lest it hide the rest.
                colour = theme.colours.series[hue]
                paint_trace(painter, self.rect(), trace, times_s, self.values, colour)
            painter.setOpacity(1)

    def _fit(self, low: float, high: float) -> None:
        """Rescale only when the trace leaves the plot or shrinks far into it: it is costly, and a
        scale that keeps moving cannot be read."""
        span = (
            max(high - low, 1e-6 * max(abs(low), abs(high))) if high > low else abs(low) / 10 or 1
        )
        if self.values is not None:
            bottom, top = self.values
            edge = _EDGE * (top - bottom)
            if bottom + edge < low and high < top - edge and span > 0.4 * (top - bottom):
                return
        middle, half = (low + high) / 2, span * (0.5 + _HEADROOM)
        self.values = middle - half, middle + half
        self.axis.setRange(*self.values)


class Readout(pg.GraphicsWidget):
    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self.reading = Reading()
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    @property
    def text(self) -> str:
        value, values = self.reading.value, self._lane.values
        return wording.reading(value, max(map(abs, values or [value])))

    def show_reading(self, reading: Reading) -> None:
        if reading != self.reading:
            self.reading = reading
            self.update()

    def paint(self, painter: QPainter, *_details: object) -> None:
        colours, channel, reading = theme.colours, self._lane.channel, self.reading
        area = self.rect()
        painter.fillRect(area, QColor(colours.panel))
        if reading.alarm:
            painter.fillRect(area, tint(colours.red, 0.28))
        painter.fillRect(QRectF(0, 0, 3, area.height()), QColor(self._lane.colour))
        area.adjust(11, 0, -8, 0)
        unit = " ".join(filter(None, [channel.unit, reading.kind]))
        value_colour = colours.faint if reading.warning else colours.text
        if area.height() < _TWO_LINES_PX:
            area.setRight(area.right() - write(painter, area, unit, 11, colours.muted, RIGHT) - 4)
            text = reading.warning or f"{reading.alarm} {self.text}".strip()
            value_colour = colours.orange if reading.warning else value_colour
            size = int(area.height() * 0.66) if theme.is_large and text == self.text else 14
            area.setRight(area.right() - write(painter, area, text, size, value_colour, RIGHT) - 6)
            write(painter, area, channel.name, 12, colours.muted)
            return
        size = int(min(area.height() * 0.47, 40, area.width() / (0.7 * max(len(self.text), 6) + 1)))
        top = (area.height() - 15 - size * 1.15) / 2
        name = QRectF(area.left(), top, area.width(), 16)
        figure = QRectF(area.left(), top + 15, area.width(), size * 1.15)
        if word := reading.warning or reading.alarm:
            used = write(
                painter, name, word, 11, colours.orange if reading.warning else colours.text, RIGHT
            )
            name.setRight(name.right() - used - 4)
        write(painter, name, channel.name, 12, colours.muted)
        unit_width = min(max(QFontMetrics(font(12)).horizontalAdvance(unit) + 8, 44), 80)
        unit_area = figure.adjusted(figure.width() - unit_width + 6, size * 0.3, 0, 0)
        write(painter, unit_area, unit, 12, colours.muted)
        write(painter, figure.adjusted(0, 0, -unit_width, 0), self.text, size, value_colour, RIGHT)
