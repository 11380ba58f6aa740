"""Points that can be read and chosen, with a colour and a shape for each class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QPen, QTransform

from gui.plots.plot import Plot
from gui.plots.text import CENTRE
from gui.theme import font, theme, tint

_CLASS_SHAPES = ("o", "s", "t1", "p", "h", "t")
_REACH_PX = 12
_TAG_PX = 18


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    text: str  # What pointing at it reads.
    label: str = ""  # A class, whose colour it takes.
    hue: str = ""  # Or else this colour of the theme.
    shape: str = "o"  # One of pyqtgraph's symbols.
    size_px: float = 7
    opacity: float = 0.85
    is_hollow: bool = False
    ring: str = ""  # The colour of a dashed ring round it.


def class_shapes(classes: Sequence[str]) -> dict[str, str]:
    """There are fewer colours than classes, so those that share a colour differ in shape."""
    seen, shapes = Counter[str](), {}
    for name in classes:
        colour = theme.label_colour(name)
        shapes[name] = _CLASS_SHAPES[seen[colour] % len(_CLASS_SHAPES)]
        seen[colour] += 1
    return shapes


def paint_mark(painter: QPainter, place: QPointF, mark: Mark) -> None:
    colours = theme.colours
    colour = getattr(colours, mark.hue) if mark.hue else theme.label_colour(mark.label)
    onto = QTransform.fromTranslate(place.x(), place.y()).scale(mark.size_px, mark.size_px)
    if mark.is_hollow:
        painter.setPen(QPen(QColor(colour), 1.6))
        painter.setBrush(tint(colours.plot, 0.7))
    else:
        painter.setPen(QPen(tint(colours.plot, 0.8), 0.7))
        painter.setBrush(tint(colour, mark.opacity))
    painter.drawPath(onto.map(Symbols[mark.shape]))
    if mark.ring:
        painter.setPen(QPen(QColor(getattr(colours, mark.ring)), 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(place, mark.size_px / 2 + 4, mark.size_px / 2 + 4)


class ScatterPlot(Plot):
    chosen = Signal(int)  # An index into `marks`.
    has_x_title = True

    def __init__(self) -> None:
        super().__init__()
        self.zoomable = (self.across, self.up)
        self.marks: list[Mark] = []
        self.selected: int | None = None
        self.names: dict[str, tuple[float, float]] = {}  # Classes, and the top of where each lies.
        self._places = np.empty((0, 2))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_marks(self, marks: list[Mark]) -> None:
        self.marks, self.selected = marks, None
        self._places = np.reshape([(mark.x, mark.y) for mark in marks], (-1, 2))
        self.redraw()

    def fit(self, places: np.ndarray | None = None) -> None:
        places = self._places if places is None else places
        for scale, values in zip((self.across, self.up), places.T, strict=True):
            scale.forget()
            scale.fit(float(values.min()), float(values.max()))
        self.redraw()

    def choose(self, index: int) -> None:
        self.selected = index
        self.redraw()
        self.chosen.emit(index)

    def click(self, place: QPointF) -> None:
        if (index := self._nearest(place)) is not None:
            self.choose(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Right.value: 1, Qt.Key.Key_Left.value: -1}.get(event.key())
        if step and self.marks:
            self.choose(((self.selected or 0) + step) % len(self.marks))
        else:
            super().keyPressEvent(event)

    def read_at(self, x: float, y: float) -> str:
        index = self._nearest(self.pointer)
        return "" if index is None else self.marks[index].text

    def place_of(self, index: int) -> QPointF:
        """In the area's pixels."""
        return QPointF(*map(float, self.pixels(*self._places[index])))

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark, x, y in zip(self.marks, *self._mark_pixels(), strict=True):
            paint_mark(painter, QPointF(x, y), mark)
        self._paint_names(painter, area)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index, width in ((self._nearest(self.pointer), 1.0), (self.selected, 2.0)):
            if index is not None:
                radius = self.marks[index].size_px / 2 + 5
                painter.setPen(QPen(QColor(theme.colours.text), width))
                painter.drawEllipse(self.place_of(index), radius, radius)

    def _mark_pixels(self) -> tuple[np.ndarray, np.ndarray]:
        return self.pixels(*self._places.T)

    def _nearest(self, place: QPointF | None) -> int | None:
        if place is None or not self.marks:
            return None
        x, y = self._mark_pixels()
        apart_px = np.hypot(x - place.x(), y - place.y())
        return int(apart_px.argmin()) if apart_px.min() <= _REACH_PX else None

    def _paint_names(self, painter: QPainter, area: QRectF) -> None:
        metrics, taken = QFontMetrics(font(11, bold=True)), list[QRectF]()
        painter.setFont(font(11, bold=True))
        for name, place in self.names.items():
            x, y = map(float, self.pixels(*place))
            if not area.contains(QPointF(x, y)):
                continue
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 150)
            width = metrics.horizontalAdvance(text) + 12
            left = min(max(x - width / 2, 2), area.width() - width - 2)
            box = QRectF(left, max(y - _TAG_PX - 6, 2), width, _TAG_PX)
            rise = -1 if box.top() > 4 * _TAG_PX else 1
            while any(map(box.intersects, taken)):
                box.translate(0, rise * (_TAG_PX + 1))
            taken.append(box)
            painter.setPen(QPen(tint(theme.label_colour(name), 0.5), 1))
            painter.setBrush(tint(theme.colours.plot, 0.85))
            painter.drawRoundedRect(box, _TAG_PX / 2, _TAG_PX / 2)
            painter.setPen(QColor(theme.label_colour(name)))
            painter.drawText(box, CENTRE, text)
