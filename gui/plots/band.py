"""A strip of named intervals above the traces: labels, proposals or verdicts."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from acquisition.sessions.metadata import Label
from gui.plots.text import CENTRE, write
from gui.plots.time_box import TimeBox, TimeView
from gui.theme import theme, tint
from resources.vocabulary import shown


class Band(TimeBox):
    drag_selects = True

    def __init__(self, view: TimeView, hint: str = "", tentative: bool = False) -> None:
        super().__init__(view)
        self.intervals: Sequence[Label] = []
        self.chosen: Label | None = None
        self._hint, self._tentative = hint, tentative

    def show_intervals(self, intervals: Sequence[Label]) -> None:
        self.intervals = intervals
        self.update()

    def paint_content(self, painter: QPainter) -> None:
        colours = theme.colours
        if not self.intervals:
            write(painter, self.rect(), self._hint, 12, colours.faint, CENTRE)
        painted_to = -1.0
        for interval in self.intervals:
            if interval.end_s < self.view.start_s or interval.start_s > self.view.end_s:
                continue
            area = self.stretch_area(interval.start_s, interval.end_s) & self.rect()
            if area.right() - painted_to >= 1:
                painted_to = area.right()
                self._paint_interval(painter, area, interval)

    def _paint_interval(self, painter: QPainter, area: QRectF, interval: Label) -> None:
        colours, colour = theme.colours, theme.label_colour(interval.label)
        if self._tentative:
            painter.fillRect(area, QBrush(tint(colour, 0.55), Qt.BrushStyle.BDiagPattern))
        else:
            painter.fillRect(area, tint(colour, 0.26))
        painter.fillRect(QRectF(area.left(), area.bottom() - 3, area.width(), 3), QColor(colour))
        if area.width() > 4:  # Parts the halves of a split label.
            painter.fillRect(QRectF(area.left(), 0, 1, area.height()), QColor(colours.plot))
        if area.width() > 30:
            text = shown(interval.label) + "?" * self._tentative
            write(painter, area.adjusted(2, 0, -2, -3), text, 12, colours.text, CENTRE)
        if interval == self.chosen:
            painter.setPen(QPen(QColor(colours.text), 1))
            painter.drawRect(area.adjusted(1, 0, -1, -2))
