"""One quantity against another, with the newer points brighter."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from gui import wording
from gui.plots.plot import Plot, hairline, paint_dots, with_unit
from gui.theme import theme

_AGES = 8  # Steps of brightness.
_FAINTEST = 0.25
_MOST_JOINED = 1500  # More lines than this would be a slow blot.
_MOST_LARGE = 4000


class XYPlot(Plot):
    has_x_title = True

    def __init__(self, x_suffix: str = "") -> None:
        super().__init__(x_suffix)
        self.zoomable = (self.across, self.up)
        self.units = "", ""
        self.x_values = self.y_values = np.empty(0)
        self.joined = np.empty(0, bool)

    def show_points(self, x: np.ndarray, y: np.ndarray, joined: np.ndarray) -> None:
        """Finite points, oldest first. `joined` says of each whether a line leads to the next."""
        self.x_values, self.y_values, self.joined = x, y, joined
        if len(x):
            self.fit()
        self.redraw()

    def fit(self) -> None:
        for scale, values in ((self.across, self.x_values), (self.up, self.y_values)):
            scale.fit(float(values.min()), float(values.max()))

    def read_at(self, x: float, y: float) -> str:
        return "   ".join(
            with_unit(wording.reading(value, scale.span), unit)
            for value, scale, unit in zip((x, y), (self.across, self.up), self.units, strict=True)
        )

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        if not len(self.x_values):
            return
        x, y = self.pixels(self.x_values, self.y_values)
        edges = np.linspace(0, len(x) - 1, _AGES + 1).astype(int)
        for age in range(_AGES):
            part = slice(edges[age], edges[age + 1] + 1)
            brightness = _FAINTEST + (1 - _FAINTEST) * ((age + 1) / _AGES) ** 2
            self.paint_part(painter, x[part], y[part], self.joined[part], brightness)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.colours.text), 1.5))
        painter.setBrush(QColor(self.colour))
        painter.drawEllipse(QPointF(x[-1], y[-1]), 4, 4)

    def paint_part(
        self, painter: QPainter, x: np.ndarray, y: np.ndarray, joined: np.ndarray, brightness: float
    ) -> None:
        count = len(self.x_values)
        if count <= _MOST_JOINED:
            painter.setPen(hairline(self.faded(brightness * 0.45)))
            painter.drawPath(pg.arrayToQPath(x, y, joined, finiteCheck=False))
        colour = self.faded(brightness)
        painter.setPen(hairline(colour))
        # Four thin dots cost a fraction of one drawn with a wide pen.
        for right, down in ((0, 0), (1, 0), (0, 1), (1, 1))[: 4 if count <= _MOST_LARGE else 1]:
            paint_dots(painter, x + right, y + down)

    def faded(self, brightness: float) -> QColor:
        """An opaque mix with the background, since see-through pens are slow."""
        hue, ground = (
            np.array(QColor(colour).getRgbF()) for colour in (self.colour, theme.colours.plot)
        )
        return QColor.fromRgbF(*(ground + brightness * (hue - ground))[:3])
