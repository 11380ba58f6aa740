"""A ripple about its mean, under large figures."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from acquisition.sessions.traces import Trace
from gui import wording
from gui.plots.plot import Pane, Plot, hairline, with_unit
from gui.plots.text import write
from gui.plots.trace_painter import Range, paint_trace
from gui.theme import theme

Figure = tuple[str, str, str]  # Its caption, value and unit.
_COLUMNS = (0.0, 0.41, 0.76, 1.0)


class RipplePlot(Plot):
    def __init__(self) -> None:
        super().__init__(" ms")
        self.trace: Trace | None = None  # In milliseconds, and as differences from the mean.
        self.figures: list[Figure] = []
        self.mean, self.unit = 0.0, ""
        self._extremes: Range = (0.0, 0.0)
        self._panel = Pane(self._paint_figures)
        self._painted: object = None
        self.canvas.addItem(self._panel)
        self.setMinimumHeight(140)

    def show_ripple(self, trace: Trace, span_ms: float, extremes: Range) -> None:
        self.trace, self._extremes = trace, extremes
        self.across.set_whole(0.0, span_ms)
        reach = max(map(abs, extremes)) or abs(self.mean) / 1000
        self.up.fit(-reach, reach)
        self.redraw()

    def arrange(self, area: QRectF) -> None:
        height = round(min(max(self.height() * 0.19, 42), 96))
        self._panel.setGeometry(10, 0, self.width() - 20, height)
        area.setTop(area.top() + height)
        super().arrange(area)

    def redraw(self) -> None:
        super().redraw()
        if (state := (self.figures, self.warning, self.advice)) != self._painted:
            self._painted = state
            self._panel.update()

    def read_at(self, x: float, y: float) -> str:
        if self.trace is None:
            return ""
        index = int(np.abs(self.trace.times_s - x).argmin())
        value = wording.reading(self.mean + self.trace.low[0, index], self.up.span * 10)
        time_ms = wording.reading(self.trace.times_s[index], self.across.span)
        return f"{time_ms} ms   {with_unit(value, self.unit)}"

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        if self.trace is None:
            return
        pen = hairline(theme.colours.faint)
        pen.setStyle(Qt.PenStyle.DashLine)
        painter.setPen(pen)
        for y in self.pixels(0.0, np.array(self._extremes))[1]:
            painter.drawLine(QLineF(0, y, area.width(), y))
        trace = self.trace.thinned(self.across.span / area.width() / self.devicePixelRatioF())
        paint_trace(painter, area, trace, self.across.shown, self.up.shown, self.colour)

    def _paint_figures(self, painter: QPainter, area: QRectF) -> None:
        if self.advice:
            return
        colours = theme.colours
        colour = colours.faint if self.warning else colours.text
        largest = min((area.height() - 15) * 0.88, area.width() / 13)
        for index, (caption, value, unit) in enumerate(self.figures):
            left, right = (area.width() * share for share in _COLUMNS[index : index + 2])
            write(painter, QRectF(left, 1, right - left - 6, 14), caption, 11, colours.muted)
            size = max(int(largest if index == 0 else largest * 0.62), 14)
            baseline = 15 + largest * 0.92
            place = QRectF(left, baseline - size * 0.96, right - left, size * 1.2)
            used = write(painter, place, value, size, colour) + 4
            place = QRectF(left + used, baseline - 12, right - left - used, 15)
            write(painter, place, unit, 12, colours.muted)
