"""A column's histogram, with its cuts or limits as lines that can be dragged."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from analysis.quality.columns import Column
from analysis.quality.spread import Spread, tidy
from gui.plots.axes import tick_step
from gui.plots.text import CENTRE, write
from gui.rules.drawing import Drawing
from gui.theme import theme, tint
from resources.messages import _

_GRIP_PX = 7
_TEXT_PX = 18


class Histogram(Drawing):
    moved = Signal(list)  # Every mark, after one was dragged.

    def __init__(self) -> None:
        super().__init__()
        self.marks: list[float] = []
        self._limits: list[str] = []  # The name of each mark, if they are limits.
        self._spread = Spread(np.empty(0), np.empty(0), [], 0)
        self._dragged: int | None = None
        self._before: list[float] = []
        self.setMouseTracking(True)
        self.advise(" ")

    def advise(self, advice: str) -> None:
        self.advice, self.marks, self._dragged = advice, [], None
        self.update()

    def show_spread(self, spread: Spread, column: Column) -> None:
        self._spread = spread
        self.advise("" if len(spread.counts) else _("This column holds no numbers."))
        if len(spread.counts) and column.role != "ignore":
            self.marks = list(column.marks)
        self._limits = [*column.limits.model_dump(exclude_none=True)] if column.limits else []

    def x_of(self, value: float) -> float:
        edges, field = self._spread.edges, self._field()
        return float(field.left() + field.width() * (value - edges[0]) / np.ptp(edges))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged, self._before = self._mark_at(event.position().x()), list(self.marks)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, field, edges = event.position().x(), self._field(), self._spread.edges
        if (place := self._dragged) is None:
            is_near = self._mark_at(x) is not None
            self.setCursor(Qt.CursorShape.SplitHCursor if is_near else Qt.CursorShape.ArrowCursor)
            return
        value = tidy(np.interp(x, [field.left(), field.right()], edges[[0, -1]]), self._spread)
        fences = [-math.inf, *self.marks, math.inf]
        self.marks[place] = min(max(value, fences[place]), fences[place + 2])
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged is not None and self.marks != self._before:
            self.moved.emit(list(self.marks))
        self._dragged = None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        field, colours = self._field(), theme.colours
        counts, edges = self._spread.counts, self._spread.edges
        painter.fillRect(field, QColor(colours.plot))
        sides = [field.left(), *map(self.x_of, self.marks), field.right()]
        for zone, (left, right) in enumerate(pairwise(sides)):
            painter.setClipRect(QRectF(left, field.top(), right - left, field.height()))
            painter.fillRect(field, tint(colour := self._colour(zone), 0.08))
            for count, (start, end) in zip(counts, pairwise(map(self.x_of, edges)), strict=True):
                height = max(0.95 * field.height() * count / counts.max(), 2 * bool(count))
                bar = QRectF(start, field.bottom() - height, end - start - 1, height)
                painter.fillRect(bar, tint(colour, 0.8))
        painter.setClipping(False)
        step = tick_step(float(np.ptp(edges)), field.width(), 90)
        for tick in range(math.ceil(edges[0] / step), math.floor(edges[-1] / step) + 1):
            below = QRectF(self.x_of(tick * step) - 45, field.bottom(), 90, _TEXT_PX)
            write(painter, below, f"{tick * step:.9g}", 11, colours.muted, CENTRE)
        written_to = -math.inf
        for place, (mark, x) in enumerate(zip(self.marks, sides[1:], strict=False)):
            painter.setPen(QPen(QColor(colours.text), 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(x, field.top()), QPointF(x, field.bottom()))
            text = f"{mark:.9g}"
            if x - 4 * len(text) > written_to or place == self._dragged:
                above = QRectF(x - 45, field.top() - _TEXT_PX, 90, _TEXT_PX)
                written_to = x + write(painter, above, text, 12, colours.text, CENTRE) / 2

    def _colour(self, zone: int) -> str:
        colours = theme.colours
        if not (self._limits and self.marks):
            return (colours.blue, colours.purple)[zone % 2]
        below, above = self._limits[:zone], self._limits[zone:]
        if "failed_high" in below or "failed_low" in above:
            return colours.red
        return colours.orange if "high" in below or "low" in above else colours.green

    def _field(self) -> QRectF:
        return QRectF(self.rect()).adjusted(16, _TEXT_PX + 4, -16, -_TEXT_PX - 2)

    def _mark_at(self, x: float) -> int | None:
        """Of two at one place, the one that can move to this side."""
        gaps = [
            (abs(at - x), k if x < at else -k) for k, at in enumerate(map(self.x_of, self.marks))
        ]
        return abs(min(gaps)[1]) if gaps and min(gaps)[0] <= _GRIP_PX else None
