"""A strip of alarms and markers above the traces."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from acquisition.sessions.metadata import AlarmEvent
from gui.plots.band import Band
from gui.plots.text import write
from gui.plots.time_box import TimeView
from gui.theme import theme, tint
from resources.vocabulary import shown


class EventBand(Band):
    def __init__(self, view: TimeView) -> None:
        super().__init__(view)
        self.alarms: Sequence[AlarmEvent] = []

    def paint_content(self, painter: QPainter) -> None:
        view, colours = self.view, theme.colours
        notes = [(marker.time_s, shown(marker.text)) for marker in view.markers]
        for alarm in self.alarms:
            end_s = view.end_s if alarm.end_s is None else alarm.end_s
            if end_s >= view.start_s and alarm.start_s <= view.end_s:
                colour = colours.red if alarm.severity == "critical" else colours.orange
                area = self.stretch_area(alarm.start_s, end_s)
                painter.fillRect(area, tint(colour, 0.3))
                painter.fillRect(QRectF(area.left(), 0, 2, area.height()), QColor(colour))
                notes.append((max(alarm.start_s, view.start_s), alarm.text))
        right = self.width()
        for time_s, text in sorted(notes, reverse=True):
            if view.start_s <= time_s <= view.end_s:
                left = self.x_at(time_s) + 5
                if right - left > 20:
                    write(
                        painter,
                        QRectF(left, 0, right - left, self.height()),
                        text,
                        12,
                        colours.text,
                    )
                right = left - 8
