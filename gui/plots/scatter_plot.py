"""Points that can be read and chosen, with a colour and a shape for each class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QPixmap, QTransform

from gui.plots.name_tags import paint_names
from gui.plots.plot import Plot
from gui.theme import theme, tint

_CLASS_SHAPES = ("o", "s", "t1", "p", "h", "t")
_REACH_PX = 12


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
        self.named: Sequence[str] = ()  # The classes whose names are written beside their marks.
        self.places = np.empty((0, 2))
        # Pointing repaints often, and all but the rings stays the same.
        self._ground = QPixmap()
        self._ground_view: object = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_marks(self, marks: list[Mark]) -> None:
        self.marks, self.selected = marks, None
        self.places = np.reshape([(mark.x, mark.y) for mark in marks], (-1, 2))
        self.repaint_ground()

    def repaint_ground(self) -> None:
        self._ground = QPixmap()
        self.redraw()

    def paint_ground(self, painter: QPainter) -> None:
        """What lies under the marks."""

    def fit(self) -> None:
        for scale, values in zip((self.across, self.up), self.places.T, strict=True):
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
        x, y = self.mark_pixels()
        return QPointF(x[index], y[index])

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        view = self.across.shown, self.up.shown, area.size(), self.devicePixelRatioF(), theme.name
        if self._ground.isNull() or view != self._ground_view:
            self._ground, self._ground_view = self._painted(area), view
        painter.drawPixmap(0, 0, self._ground)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for index, width in ((self._nearest(self.pointer), 1.0), (self.selected, 2.0)):
            if index is not None:
                radius = self.marks[index].size_px / 2 + 5
                painter.setPen(QPen(QColor(theme.colours.text), width))
                painter.drawEllipse(self.place_of(index), radius, radius)

    def mark_pixels(self) -> tuple[np.ndarray, np.ndarray]:
        return self.pixels(*self.places.T)

    def _painted(self, area: QRectF) -> QPixmap:
        picture = QPixmap((area.size() * self.devicePixelRatioF()).toSize())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_ground(painter)
            x, y = self.mark_pixels()
            labels = np.array(["" if m.hue or m.is_hollow else m.label for m in self.marks], str)
            points = x + 1j * y
            paint_names(
                painter, area, {name: points[labels == name] for name in self.named}, points
            )
            for mark, point in zip(self.marks, points.tolist(), strict=True):
                paint_mark(painter, QPointF(point.real, point.imag), mark)
        return picture

    def _nearest(self, place: QPointF | None) -> int | None:
        if place is None or not self.marks:
            return None
        x, y = self.mark_pixels()
        apart_px = np.hypot(x - place.x(), y - place.y())
        return int(apart_px.argmin()) if apart_px.min() <= _REACH_PX else None
