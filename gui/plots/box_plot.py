"""One feature's spread within each class, as boxes with whiskers."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from analysis.open_set_results import Box, FeatureBoxes
from gui import wording
from gui.plots.plot import Pane, Plot
from gui.plots.scatter_plot import Mark, class_shapes, paint_mark
from gui.plots.text import CENTRE, write
from gui.theme import theme, tint
from resources.messages import _
from resources.vocabulary import shown

_WIDEST_PX = 40
_LEAST_NAMED_PX = 48  # In less room a class has its mark from the legend instead.


class BoxPlot(Plot):
    right_px = 8

    def __init__(self, feature: FeatureBoxes) -> None:
        super().__init__()
        self.boxes = feature.boxes
        self._shapes = class_shapes([box.label for box in self.boxes])
        self._names = Pane(self._paint_names)
        self.canvas.addItem(self._names)
        self.title = feature.name
        self.note = _("separates {share:.0%}").format(share=feature.separation)
        self.zoomable = (self.up,)
        self.across.set_whole(-0.5, len(self.boxes) - 0.5)
        self.across.axis.setTicks([[]])
        values = [value for box in self.boxes for value in (box.low, box.high, *box.outliers)]
        self.up.fit(min(values), max(values))

    def read_at(self, x: float, y: float) -> str:
        box = self.boxes[min(max(round(x), 0), len(self.boxes) - 1)]
        median = wording.reading(box.median, self.up.span)
        return _("{label}: median {median}").format(label=box.label, median=median)

    def arrange(self, area: QRectF) -> None:
        super().arrange(area)
        self._names.setGeometry(area.left(), area.bottom() + 2, area.width(), 20)

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        half_px = min(0.6 * area.width() / len(self.boxes), _WIDEST_PX) / 2
        for index, box in enumerate(self.boxes):
            self._paint_box(painter, index, box, half_px, self._shapes[box.label])

    def _paint_box(self, painter: QPainter, index: int, box: Box, half: float, shape: str) -> None:
        def at(value: float, aside_px: float = 0) -> QPointF:
            x, y = self.pixels(index, value)
            return QPointF(float(x) + aside_px, float(y))

        colour = theme.label_colour(box.label)
        painter.setPen(QPen(QColor(colour), 1.2))
        for quartile, end in ((box.lower_quartile, box.low), (box.upper_quartile, box.high)):
            painter.drawLine(at(quartile), at(end))
            painter.drawLine(at(end, -half / 2), at(end, half / 2))
        painter.setBrush(tint(colour, 0.28))
        painter.drawRect(QRectF(at(box.upper_quartile, -half), at(box.lower_quartile, half)))
        painter.setPen(QPen(QColor(colour), 2.2))
        painter.drawLine(at(box.median, -half), at(box.median, half))
        for value in box.outliers:
            paint_mark(painter, at(value), Mark(0, 0, "", box.label, shape=shape, size_px=4.5))

    def _paint_names(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        width = area.width() / len(self.boxes)
        for index, (name, shape) in enumerate(self._shapes.items()):
            slot = QRectF(index * width + 2, 0, width - 4, area.height())
            if width >= _LEAST_NAMED_PX:
                write(painter, slot, shown(name), 10, theme.label_colour(name), CENTRE)
            else:
                paint_mark(painter, slot.center(), Mark(0, 0, "", name, shape=shape))
