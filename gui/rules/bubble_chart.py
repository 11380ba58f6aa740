"""Rules by support and confidence, with a threshold on each that can be dragged."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen

from analysis.rule_set import RuleSet
from gui.plots.plot import Plot
from gui.plots.text import LEFT, write
from gui.theme import theme, tint
from resources.messages import _

_KEYS = "support", "confidence"
_MOST_BUBBLES = 1500  # More are drawn as a map of how densely they lie.
_CELL_PX = 3
_GRIP_PX = 7
_PICK_PX = 12
_MOST_IN_LEGEND = 6


class BubbleChart(Plot):
    thresholds_moved = Signal()
    picked = Signal(int)
    has_x_title = True

    def __init__(self, rules: RuleSet) -> None:
        super().__init__(" %")
        self.zoomable = (self.across, self.up)
        self.title, self.x_title = _("Confidence (%)"), _("Support")
        self.chosen: int | None = None
        self._dragged: int | None = None  # The place of its key in `_KEYS`.
        self.show_rules(rules)

    def show_rules(self, rules: RuleSet) -> None:
        self._rules, self.chosen = rules, None
        self.least: dict[str, float] = {}
        for scale, key in zip(self.zoomable, _KEYS, strict=True):
            percents = 100 * rules.figures.get(key, np.empty(0))
            percents = percents[np.isfinite(percents)]
            low, high = (percents.min(), percents.max()) if len(percents) else (0.0, 100.0)
            scale.forget()
            scale.fit(float(min(low, 0.9 * high)), float(high))
        self.plot_rows(np.arange(len(rules)))

    def plot_rows(self, rows: np.ndarray) -> None:
        """The rules to draw. Those short of a threshold stay in sight, but dimmed."""
        figures = self._rules.figures
        if all(key in figures for key in _KEYS):
            rows = rows[np.isfinite(figures[_KEYS[0]][rows] + figures[_KEYS[1]][rows])]
            self._percents = [100 * figures[key][rows] for key in _KEYS]
        else:
            rows, self._percents = rows[:0], [np.empty(0)] * 2
        self._rows = rows
        self.advice = "" if len(rows) else _("No rules to show.")
        self.note = _("Drag the dashed lines to set thresholds.") + " "
        self._legend: list[str] = []
        if len(rows) > _MOST_BUBBLES:
            self.note += _("Stronger colour: more rules. Turn the wheel to zoom.")
        else:
            self.note += _("Larger bubble: higher lift.")
            terms = np.unique(self._rules.outcomes[rows, 0])
            if len(terms) <= _MOST_IN_LEGEND:
                self._legend = [self._rules.terms[term].text for term in terms]
        self._footer.update()
        self.view_changed()

    def view_changed(self) -> None:
        self._picture: QImage | None = None
        self.redraw()

    def line_px(self, axis: int) -> float:
        """Where a threshold is drawn. One that is unset waits just inside the edge."""
        least, size = self.least.get(_KEYS[axis]), (self.area.width(), self.area.height())[axis]
        share = 0.0 if least is None else float(self.zoomable[axis].share_of(100 * least))
        inward = min(max(share * size, 4), size - 4)
        return size - inward if axis else inward

    def read_at(self, x: float, y: float) -> str:
        return _("support {support:.3g} %, confidence {confidence:.3g} %").format(
            support=x, confidence=y
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged = self._line_at(event.position() - self.area.pos())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position() - self.area.pos()
        if self._dragged is None:
            cursors = {0: Qt.CursorShape.SplitHCursor, 1: Qt.CursorShape.SplitVCursor}
            line = self._line_at(point)
            self.setCursor(Qt.CursorShape.ArrowCursor if line is None else cursors[line])
            if event.buttons() and not any(scale.zoomed for scale in self.zoomable):
                return  # There is nowhere to pan to, so keep the picture.
            super().mouseMoveEvent(event)
            return
        key, share = _KEYS[self._dragged], min(self._shares(point)[self._dragged], 1)
        percent = self.zoomable[self._dragged].value_at(share)
        if share > 0.01 and percent > 0:
            self.least[key] = float(f"{percent / 100:.3g}")
        else:
            self.least.pop(key, None)
        self.redraw()
        self.thresholds_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged is None:
            super().mouseReleaseEvent(event)
        self._dragged = None

    def click(self, place: QPointF) -> None:
        x, y = self.pixels(*self._percents)
        squares = (x - place.x()) ** 2 + (y - place.y()) ** 2
        if squares.min() <= _PICK_PX**2:
            self.picked.emit(int(self._rows[squares.argmin()]))

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        if self._picture is None:
            self._picture = self._draw_rules(area)
        painter.drawImage(0, 0, self._picture)
        colours, x, y = theme.colours, self.line_px(0), self.line_px(1)
        painter.fillRect(QRectF(0, 0, x, y), tint(colours.panel, 0.75))
        painter.fillRect(QRectF(0, y, area.width(), area.height()), tint(colours.panel, 0.75))
        painter.setPen(QPen(QColor(colours.accent), 2, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(x, 0), QPointF(x, area.height()))
        painter.drawLine(QPointF(0, y), QPointF(area.width(), y))
        if self.chosen is not None:
            at = self.pixels(*(100 * self._rules.figures[key][self.chosen] for key in _KEYS))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.text), 2))
            painter.drawEllipse(QPointF(*map(float, at)), 16, 16)

    def _line_at(self, point: QPointF) -> int | None:
        places = enumerate((point.x(), point.y()))
        return next((axis for axis, px in places if abs(px - self.line_px(axis)) <= _GRIP_PX), None)

    def _draw_rules(self, area: QRectF) -> QImage:
        ratio = self.devicePixelRatioF()
        picture = QImage((area.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
        picture.setDevicePixelRatio(ratio)
        picture.fill(0)
        x, y = self.pixels(*self._percents)
        seen = np.flatnonzero((x >= 0) & (x < area.width()) & (y >= 0) & (y < area.height()))
        with QPainter(picture) as painter:
            if len(seen) > _MOST_BUBBLES:
                self._draw_density(painter, area, x[seen], y[seen])
            elif len(seen):
                self._draw_bubbles(painter, area, self._rows[seen], x[seen], y[seen])
        return picture

    def _draw_bubbles(
        self, painter: QPainter, area: QRectF, rows: np.ndarray, x: np.ndarray, y: np.ndarray
    ) -> None:
        rules = self._rules
        lifts = np.nan_to_num(rules.figures["lift"][rows]) if "lift" in rules.figures else 0 * x
        largest_px = 9 if len(rows) < 200 else 5
        radii = 3 + largest_px * np.sqrt(lifts / (lifts.max() or 1))
        outcomes = [rules.terms[term].text for term in rules.outcomes[rows, 0]]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for k in np.argsort(-radii):
            painter.setPen(QColor(colour := theme.label_colour(outcomes[k])))
            painter.setBrush(tint(colour, 0.45))
            painter.drawEllipse(QPointF(x[k], y[k]), radii[k], radii[k])

    def _paint_footer(self, painter: QPainter, area: QRectF) -> None:
        super()._paint_footer(painter, area)
        for name in self._legend:
            used = write(painter, area, f"● {name}", 12, theme.label_colour(name), LEFT)
            area.setLeft(area.left() + used + 14)

    def _draw_density(self, painter: QPainter, area: QRectF, x: np.ndarray, y: np.ndarray) -> None:
        width, height = int(area.width() // _CELL_PX) + 1, int(area.height() // _CELL_PX) + 1
        cells = (y / _CELL_PX).astype(np.int32) * width + (x / _CELL_PX).astype(np.int32)
        counts = np.bincount(cells, minlength=width * height)
        pixels = np.empty((len(counts), 4), np.uint8)
        pixels[:] = np.array(QColor(self.colour).getRgb())
        pixels[:, 3] = (counts > 0) * (70 + 185 * np.log1p(counts) / np.log1p(counts.max()))
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
        painter.drawImage(QRectF(0, 0, width * _CELL_PX, height * _CELL_PX), image)

    def _apply_theme(self) -> None:
        self._picture = None
        super()._apply_theme()
