"""A few figures step by step, such as a loss by epoch."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from gui import wording
from gui.plots.plot import Plot
from gui.theme import theme

_MOST_DOTS = 60


class CurvePlot(Plot):
    has_x_title = True

    def __init__(self, x_title: str, hue: int = 0) -> None:
        super().__init__()
        self.x_title, self.hue = x_title, hue
        self.curves: dict[str, Sequence[float]] = {}

    def show_curves(
        self,
        curves: Mapping[str, Sequence[float]],
        steps: int,
        value_range: tuple[float, float] | None = None,
    ) -> None:
        """Steps count from 1, and there is room for `steps`. All but the first curve are dashed."""
        self.curves = dict(curves)
        self.across.set_whole(0.5, max(steps, 2) + 0.5)
        values = np.concatenate(list(curves.values()))
        values = values[np.isfinite(values)]
        if value_range is not None:
            self.up.set_whole(*value_range)
        elif len(values):
            self.up.forget()
            self.up.fit(float(values.min()), float(values.max()))
        self.view_changed()

    def view_changed(self) -> None:
        # Ticks between the steps would stand for nothing.
        self.across.axis.spacing_px = max(40, 0.9 * self.area.width() / self.across.span)
        self.redraw()

    def read_at(self, x: float, y: float) -> str:
        step = round(x)
        readings = [
            f"{name} {wording.reading(values[step - 1], self.up.span * 10)}"
            for name, values in self.curves.items()
            if 0 < step <= len(values)
        ]
        return "   ".join([f"{self.x_title} {step}", *readings]) if readings else ""

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for index, values in reversed(list(enumerate(self.curves.values()))):
            colour = QColor(theme.colours.muted if index else self.colour)
            x, y = self.pixels(np.arange(1.0, len(values) + 1), np.array(values))
            style = Qt.PenStyle.DashLine if index else Qt.PenStyle.SolidLine
            painter.strokePath(pg.arrayToQPath(x, y, "finite"), QPen(colour, 1.6, style))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            for place in zip(x, y, strict=True) if len(x) <= _MOST_DOTS else ():
                painter.drawEllipse(QPointF(*place), 2.6, 2.6)
