"""A plot area on the shared time axis, and what the mouse does in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from acquisition.sessions.metadata import Marker
from gui.plots.trace_painter import Range
from gui.theme import theme, tint

_GRAB_PX = 5


@dataclass
class TimeView:
    """What all plots of a chart have in common. Times are the data's own."""

    start_s: float = 0.0
    end_s: float = 1.0
    grid_s: list[float] = field(default_factory=list)
    markers: Sequence[Marker] = ()
    selection_s: Range | None = None
    cursor_s: float | None = None  # Under the mouse.
    cursors_move: bool = False  # The selection's ends are the cursors A and B, and can be dragged.


class TimeBox(pg.GraphicsWidget):
    zoomed = Signal(float, float)  # About this time, by this factor.
    panned = Signal(float)
    selected = Signal(float, float)
    clicked = Signal(float)
    double_clicked = Signal()
    hovered = Signal(object)
    drag_selects = False

    def __init__(self, view: TimeView) -> None:
        super().__init__()
        self.view = view
        self._anchor_s: float | None = None  # The end of the selection that a drag leaves be.

    def nearest(self, times_s: Iterable[float], x: float) -> float | None:
        """The one of these moments that the mouse would grab at `x`."""
        time_s = min(times_s, key=lambda time_s: abs(self.x_at(time_s) - x), default=None)
        return time_s if time_s is not None and abs(self.x_at(time_s) - x) <= _GRAB_PX else None

    def pointer_at(self, x: float) -> Qt.CursorShape:
        grabs = self._cursor_at(x) is not None
        return Qt.CursorShape.SizeHorCursor if grabs else Qt.CursorShape.ArrowCursor

    def _cursor_at(self, x: float) -> float | None:
        return self.nearest(self.view.selection_s or (), x) if self.view.cursors_move else None

    def x_at(self, time_s: float) -> float:
        share = (time_s - self.view.start_s) / (self.view.end_s - self.view.start_s)
        return min(max(share, -0.01), 1.01) * self.width()

    def time_at(self, x: float) -> float:
        return self.view.start_s + x / self.width() * (self.view.end_s - self.view.start_s)

    def stretch_area(self, start_s: float, end_s: float) -> QRectF:
        left = self.x_at(start_s)
        return QRectF(left, 0, max(self.x_at(end_s) - left, 1), self.height())

    def paint_lines(self, painter: QPainter, times_s: Iterable[float], colour: str) -> None:
        if times_s := tuple(times_s):
            span_s, ink = (self.view.start_s, self.view.end_s), QColor(colour)
            for line in _lines(times_s, span_s, self.width(), self.height()):
                painter.fillRect(line, ink)

    def paint(self, painter: QPainter, *_details: object) -> None:
        painter.save()
        painter.setClipRect(area := self.rect())
        painter.fillRect(area, QColor(theme.colours.plot))
        self.paint_content(painter)
        self.paint_lines(painter, (m.time_s for m in self.view.markers), theme.colours.purple)
        if self.view.selection_s is not None:
            painter.fillRect(
                self.stretch_area(*self.view.selection_s), tint(theme.colours.accent, 0.16)
            )
            self.paint_lines(painter, self.view.selection_s, theme.colours.accent)
        if self.view.cursor_s is not None:
            self.paint_lines(painter, [self.view.cursor_s], theme.colours.faint)
        painter.fillRect(QRectF(0, area.height() - 1, area.width(), 1), QColor(theme.colours.grid))
        painter.restore()

    def paint_content(self, painter: QPainter) -> None:
        raise NotImplementedError

    def wheelEvent(self, event: Any) -> None:
        self.zoomed.emit(self.time_at(event.pos().x()), 0.998 ** event.delta())
        event.accept()

    def mouseDragEvent(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        event.accept()
        now_s, pressed_x = self.time_at(event.pos().x()), event.buttonDownPos().x()
        if event.isStart():
            selects = self.drag_selects or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._anchor_s = self.time_at(pressed_x) if selects else None
            if self.view.selection_s and (grabbed_s := self._cursor_at(pressed_x)) is not None:
                self._anchor_s = self.view.selection_s[grabbed_s == self.view.selection_s[0]]
        if self._anchor_s is not None:
            self.selected.emit(*sorted([self._anchor_s, now_s]))
        else:
            self.panned.emit(self.time_at(event.lastPos().x()) - now_s)

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        if event.double():
            self.double_clicked.emit()
        else:
            self.clicked.emit(self.time_at(event.pos().x()))

    def hoverEvent(self, event: Any) -> None:
        if self.view.cursors_move and not event.isExit():
            self.setCursor(self.pointer_at(event.pos().x()))
        self.hovered.emit(None if event.isExit() else self.time_at(event.pos().x()))


@lru_cache(maxsize=8)  # The lanes of a chart share their lines.
def _lines(
    times_s: tuple[float, ...], span_s: tuple[float, float], width: float, height: float
) -> list[QRectF]:
    start_s, end_s = span_s
    scale = width / (end_s - start_s)
    places = {round((t - start_s) * scale) for t in times_s if start_s <= t <= end_s}
    return [QRectF(x, 0, 1, height) for x in places]
