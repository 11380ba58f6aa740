"""A strip of named intervals above the traces: labels, or verdicts."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from acquisition.sessions.metadata import Label
from gui.plots.text import CENTRE, write
from gui.plots.time_box import TimeBox, TimeView
from gui.theme import theme, tint


class Band(TimeBox):
    drag_selects = True

    def __init__(self, view: TimeView, hint: str = "") -> None:
        super().__init__(view)
        self.intervals: Sequence[Label] = []
        self._hint = hint

    def show_intervals(self, intervals: Sequence[Label]) -> None:
        self.intervals = intervals
        self.update()

    def paint_content(self, painter: QPainter) -> None:
        colours = theme.colours
        if not self.intervals:
            write(painter, self.rect(), self._hint, 12, colours.faint, CENTRE)
        for interval in self.intervals:
            if interval.end_s < self.view.start_s or interval.start_s > self.view.end_s:
                continue
            area = self.stretch_area(interval.start_s, interval.end_s) & self.rect()
            colour = theme.label_colour(interval.label)
            painter.fillRect(area, tint(colour, 0.26))
            painter.fillRect(
                QRectF(area.left(), area.bottom() - 3, area.width(), 3), QColor(colour)
            )
            if area.width() > 30:
                write(
                    painter, area.adjusted(2, 0, -2, -3), interval.label, 12, colours.text, CENTRE
                )
