"""A path in metres, with north up, both axes to one scale, and a scale bar."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gui.plots.axes import tick_step
from gui.plots.plot import hairline, paint_dots
from gui.plots.text import write
from gui.plots.xy_plot import XYPlot
from gui.theme import theme
from resources.messages import _

_LEAST_SPAN_M = 20.0  # Or a parked receiver's wander would look like a drive.
_HEADROOM = 1.35
_LEAST_BAR_PX = 40


class TrackPlot(XYPlot):
    has_x_title = False

    def __init__(self) -> None:
        super().__init__(" m")
        self.units = _("m east"), _("m north")
        self.title = _("m north of the start")

    def fit(self) -> None:
        sides = [
            (self.across, self.x_values, max(self.area.width(), 1)),
            (self.up, self.y_values, max(self.area.height(), 1)),
        ]
        needed_m_per_px = max(max(np.ptp(values), _LEAST_SPAN_M) / px for _s, values, px in sides)
        now_m_per_px = [(scale.whole[1] - scale.whole[0]) / px for scale, _v, px in sides]
        holds = all(s.whole[0] <= v.min() and v.max() <= s.whole[1] for s, v, _px in sides)
        if holds and math.isclose(*now_m_per_px) and 1 <= now_m_per_px[0] / needed_m_per_px < 2:
            return
        for scale, values, px in sides:
            middle, half = (values.min() + values.max()) / 2, needed_m_per_px * _HEADROOM * px / 2
            scale.set_whole(float(middle - half), float(middle + half))

    def view_changed(self) -> None:
        if len(self.x_values):
            self.fit()
            if self.across.zoomed or self.up.zoomed:  # A new size must not stretch a zoomed map.
                tall_m = self.across.span * self.area.height() / max(self.area.width(), 1)
                self.up.zoom(0.5, tall_m / self.up.span)
        self.redraw()

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        super().paint_content(painter, area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        length_m = tick_step(self.across.span, area.width(), _LEAST_BAR_PX)
        bar = QRectF(10, area.height() - 10, round(length_m / self.across.span * area.width()), 2)
        for part in (bar, *(QRectF(x, bar.top() - 4, 1, 4) for x in (bar.left(), bar.right() - 1))):
            painter.fillRect(part, QColor(theme.colours.text))
        caption = QRectF(bar.right() + 6, bar.top() - 9, 80, 14)
        write(painter, caption, _("{length:g} m").format(length=length_m), 11, theme.colours.text)

    def paint_part(
        self, painter: QPainter, x: np.ndarray, y: np.ndarray, joined: np.ndarray, brightness: float
    ) -> None:
        path = pg.arrayToQPath(x, y, joined, finiteCheck=False)
        painter.setPen(hairline(self.faded(0.45 + 0.55 * brightness)))
        for right, down in (
            (0, 0),
            (0.7, 0),
            (0, 0.7),
        ):  # Bold, at a fraction of a wide pen's cost.
            painter.drawPath(path.translated(right, down))
        paint_dots(painter, x, y)  # A fix between two void ones has no line.
