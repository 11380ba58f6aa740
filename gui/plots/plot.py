"""A plot with two axes and a line of text above, which the mouse can zoom and read."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from gui.plots.axes import Axis
from gui.plots.scale import Scale
from gui.plots.text import RIGHT, write
from gui.theme import font, theme, tint

HEADER_PX = 20
_AXIS_PX = 22
_VALUE_AXIS_PX = 54
_FOOTER_PX = 16
_CLICK_PX = 5  # A press that moves further is a drag.


class Pane(pg.GraphicsWidget):
    """A rectangle of a plot that is repainted apart from the rest."""

    def __init__(self, paint: Callable[[QPainter, QRectF], None]) -> None:
        super().__init__()
        self._paint = paint

    def paint(self, painter: QPainter, *_details: object) -> None:
        painter.save()
        painter.setClipRect(self.rect())
        self._paint(painter, self.rect())
        painter.restore()


class Plot(QWidget):
    """Subclasses paint the content. All text is painted, so none of it is read as markup."""

    left_px = _VALUE_AXIS_PX  # With less than this, there is no value axis.
    right_px = 28  # Room for half of the last figure on the bottom axis.
    has_x_title = False

    def __init__(self, x_suffix: str = "") -> None:
        super().__init__()
        self.across = Scale(Axis("bottom", spacing_px=64, suffix=x_suffix))
        self.across.axis.setStyle(hideOverlappingLabels=40)  # Figures may overhang this far.
        self.up = Scale(Axis("left", spacing_px=15))
        self.zoomable: tuple[Scale, ...] = ()
        self.hue = 0
        self.title = self.note = self.x_title = self.warning = self.advice = ""
        self.pointer: QPointF | None = None  # In the area's pixels.
        self.area, self._header = Pane(self._paint_area), Pane(self._paint_header)
        self._footer = Pane(self._paint_footer)
        self._axes = [self.across.axis, self.up.axis]
        self._pressed_at: QPointF | None = None
        self._texts: tuple[str, ...] = ()
        self.canvas = pg.GraphicsView(self)
        self.canvas.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for item in (self._header, self._footer, self.area, *self._axes):
            self.canvas.addItem(item)
        self.setMouseTracking(True)
        self.setMinimumSize(220, 110)
        theme.changed.connect(self._apply_theme)
        self._apply_theme()

    @property
    def colour(self) -> str:
        return theme.colours.series[self.hue % len(theme.colours.series)]

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def read_at(self, x: float, y: float) -> str:
        """What the header says while the pointer is on these values."""
        return ""

    def click(self, place: QPointF) -> None:
        """The user clicked here, in the area's pixels."""

    def view_changed(self) -> None:
        """The zoom or the size is new."""
        self.redraw()

    def readout(self) -> str:
        if self.pointer is None or self.advice:
            return ""
        across, up = self._shares(self.pointer)
        return self.read_at(self.across.value_at(across), self.up.value_at(up))

    def redraw(self) -> None:
        texts = self.title, self.readout(), self.note, self.warning, self.x_title
        if texts != self._texts:
            self._texts = texts
            self._header.update()
            self._footer.update()
        for axis in self._axes:
            axis.setOpacity(0 if self.advice else 1)  # A hidden axis would give up its size.
        if self.left_px < _VALUE_AXIS_PX:
            self.up.axis.setOpacity(0)
        self.area.update()

    def pixels(self, x: np.ndarray | float, y: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        return (
            self.across.share_of(x) * self.area.width(),
            (1 - self.up.share_of(y)) * self.area.height(),
        )

    def arrange(self, area: QRectF) -> None:
        self.area.setGeometry(area)
        self.up.axis.setWidth(_VALUE_AXIS_PX)
        self.up.axis.setGeometry(0, area.top(), _VALUE_AXIS_PX, area.height())
        self.across.axis.setHeight(_AXIS_PX)
        self.across.axis.setGeometry(area.left(), area.bottom(), area.width(), _AXIS_PX)
        self._header.setGeometry(10, area.top() - HEADER_PX, self.width() - 20, HEADER_PX)
        self._footer.setGeometry(10, self.height() - _FOOTER_PX - 2, self.width() - 20, _FOOTER_PX)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.canvas.resize(self.size())
        below_px = _AXIS_PX + 2 + (_FOOTER_PX if self.has_x_title else 0)
        area = QRectF(self.rect()).adjusted(self.left_px, HEADER_PX, -self.right_px, -below_px)
        self.arrange(area)
        self.view_changed()

    def wheelEvent(self, event: QWheelEvent) -> None:
        shares = self._shares(event.position() - self.area.pos())
        for scale, share in zip((self.across, self.up), shares, strict=True):
            if scale in self.zoomable:
                scale.zoom(min(max(share, 0), 1), 0.998 ** event.angleDelta().y())
        self.view_changed()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position() - self.area.pos()  # A finger gives no move before this.
        self._pressed_at = event.position()
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at, self._pressed_at = self._pressed_at, None
        if pressed_at is None or self.pointer is None or self.advice:
            return
        if (event.position() - pressed_at).manhattanLength() <= _CLICK_PX:
            self.click(self.pointer)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, now = self.pointer, event.position() - self.area.pos()
        self.pointer = now if self.area.rect().contains(now) else None
        if before is None or not event.buttons() & Qt.MouseButton.LeftButton:
            self.redraw()
            return
        moves = zip((self.across, self.up), self._shares(before), self._shares(now), strict=True)
        for scale, was, share in moves:
            if scale in self.zoomable:
                scale.pan(was - share)
        self.view_changed()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        for scale in self.zoomable:
            scale.show_all()
        self.view_changed()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.redraw()

    def _shares(self, point: QPointF) -> tuple[float, float]:
        return point.x() / max(self.area.width(), 1), 1 - point.y() / max(self.area.height(), 1)

    def _paint_area(self, painter: QPainter, area: QRectF) -> None:
        colours = theme.colours
        painter.fillRect(area, QColor(colours.plot))
        if self.advice:
            painter.setFont(font(13))
            painter.setPen(QColor(colours.muted))
            wrapped = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area.adjusted(14, 0, -14, 0), wrapped, self.advice)
            return
        columns, rows = self.pixels(
            np.array(self.across.axis.ticks(*self.across.shown, area.width())[1]),
            np.array(self.up.axis.ticks(*self.up.shown, area.height())[1]),
        )
        for x in columns:
            painter.fillRect(QRectF(round(x), 0, 1, area.height()), QColor(colours.grid))
        for y in rows:
            painter.fillRect(QRectF(0, round(y), area.width(), 1), QColor(colours.grid))
        self.paint_content(painter, area)
        if self.warning:
            painter.fillRect(area, tint(colours.plot, 0.6))

    def _paint_header(self, painter: QPainter, area: QRectF) -> None:
        colours, readout = theme.colours, self.readout()
        if self.advice:
            return
        if self.warning:
            used = write(painter, area, self.warning, 11, colours.orange, RIGHT)
            area.setRight(area.right() - used - 10)
        if readout:
            area.setRight(area.right() - write(painter, area, readout, 12, colours.text, RIGHT) - 8)
        area.setLeft(area.left() + write(painter, area, self.title, 11, colours.muted) + 14)
        if not readout and not self.warning:
            write(painter, area, self.note, 11, colours.muted, RIGHT)

    def _paint_footer(self, painter: QPainter, area: QRectF) -> None:
        if not self.advice:
            write(painter, area, self.x_title, 11, theme.colours.muted, RIGHT)

    def _apply_theme(self) -> None:
        self.canvas.setBackground(theme.colours.panel)
        for axis in self._axes:
            axis.apply_theme()
        for item in self.canvas.scene().items():
            item.update()


def hairline(colour: str | QColor) -> QPen:
    """One device pixel: wider pens cost many times more."""
    pen = QPen(QColor(colour), 1)
    pen.setCosmetic(True)
    return pen


def paint_dots(painter: QPainter, x: np.ndarray, y: np.ndarray) -> None:
    painter.drawPointsNp(x, y)  # type: ignore[arg-type]


def wave_path(x: np.ndarray, y: np.ndarray, columns: int) -> QPainterPath:
    """A line through evenly spaced pixels, thinned to each column's extremes. NaN breaks it."""
    if len(x) > 2 * columns > 0:
        starts = np.linspace(0, len(x), columns, endpoint=False).astype(int)
        x = np.repeat(x[starts], 2)
        y = np.stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)], 1).ravel()
    return pg.arrayToQPath(x, y, "finite")


def with_unit(text: str, unit: str) -> str:
    return f"{text} {unit}".strip()
