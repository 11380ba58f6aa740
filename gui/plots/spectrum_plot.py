"""An amplitude spectrum, with its strongest peaks named."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from analysis.methods.spectrum import Peak, Spectrum, tallest_in_groups
from gui import wording
from gui.plots.plot import Plot, hairline, with_unit
from gui.plots.text import CENTRE, write
from gui.theme import font, theme, tint
from resources.messages import _

_NAMED_PEAKS = 5
_SNAP_PX = 6
_DEEPEST_DB = 140
_LABEL_LINE_PX = 13


class SpectrumPlot(Plot):
    def __init__(self) -> None:
        super().__init__(" Hz")
        self.zoomable = (self.across,)
        self.spectrum: Spectrum | None = None
        self.peaks: list[Peak] = []  # The strongest in view.
        self._unit, self._rms, self._decibels = "", False, False
        self._frequencies_hz = self._amplitudes = np.empty(0)  # The points that are drawn.

    def show_spectrum(
        self, spectrum: Spectrum, unit: str, rms: bool = False, decibels: bool = False
    ) -> None:
        if (unit, rms, decibels) != (self._unit, self._rms, self._decibels):
            self.up.forget()
        self.spectrum, self._unit, self._rms, self._decibels = spectrum, unit, rms, decibels
        quantity = with_unit(unit, _("rms") if rms else _("peak"))
        self.title = _("dB re 1 {unit}").format(unit=quantity) if decibels else quantity
        # A measured rate wavers, and the axis must not.
        if not math.isclose(self.across.whole[1], spectrum.rate_hz / 2, rel_tol=0.01):
            self.across.set_whole(0.0, spectrum.rate_hz / 2)
        self.view_changed()

    def view_changed(self) -> None:
        if self.spectrum is not None:
            frequencies_hz, amplitudes = self.spectrum.lines(self._rms)
            start, stop = np.searchsorted(frequencies_hz, self.across.shown)
            start = max(start - 1, 0)
            columns = max(round(self.area.width() * self.devicePixelRatioF()), 1)
            kept = start + tallest_in_groups(amplitudes[start : stop + 1], columns)
            self._frequencies_hz, self._amplitudes = frequencies_hz[kept], amplitudes[kept]
            self.peaks = self._distinct(self.spectrum.peaks(40, *self.across.shown, rms=self._rms))
            self._fit_heights()
        self.redraw()

    def read_at(self, x: float, y: float) -> str:
        if self.spectrum is None:
            return ""
        return "   ".join(self._describe(self._point_near(x)))

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        if self.spectrum is None:
            return
        x, y = self.pixels(self._frequencies_hz, self._heights(self._amplitudes))
        painter.setPen(hairline(self.colour))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(x) < area.width() / 2)
        painter.drawPath(pg.arrayToQPath(x, np.minimum(y, area.height() - 1), finiteCheck=False))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        taken: list[QRectF] = []
        for peak in self.peaks:
            self._name_peak(painter, area, peak, taken)
        if self.pointer is not None:
            point = self._point_near(self.across.value_at(self.pointer.x() / area.width()))
            place = self._place(point)
            painter.fillRect(
                QRectF(round(place.x()), 0, 1, area.height()), QColor(theme.colours.faint)
            )
            _dot(painter, place, theme.colours.text)

    def _distinct(self, peaks: list[Peak]) -> list[Peak]:
        """A peak that the eye cannot tell from a stronger one gets no name until zoomed in."""
        named: list[Peak] = []
        for peak in peaks:
            if all(abs(peak.frequency_hz - other.frequency_hz) > self._snap_hz for other in named):
                named.append(peak)
        return named[:_NAMED_PEAKS]

    @property
    def _snap_hz(self) -> float:
        return _SNAP_PX * self.across.span / max(self.area.width(), 1)

    def _fit_heights(self) -> None:
        heights = self._heights(self._amplitudes)
        top = float(heights.max())
        # The room above the tallest peak is for its name.
        room = min(2.4 * _LABEL_LINE_PX / max(self.area.height(), 1), 0.4) / 2
        if self._decibels:
            low = min(max(float(np.percentile(heights, 2)), top - _DEEPEST_DB), top - 20)
            self.up.fit(low, top + room * (top - low))
        else:
            self.up.fit(0.0, top * (1 + room), from_low=True)

    def _heights(self, amplitudes: np.ndarray | float) -> np.ndarray:
        if self._decibels:
            return 20 * np.log10(np.maximum(amplitudes, 1e-15))
        return np.asarray(amplitudes)

    def _place(self, peak: Peak) -> QPointF:
        x, y = self.pixels(peak.frequency_hz, self._heights(peak.amplitude))
        return QPointF(float(x), float(y))

    def _point_near(self, frequency_hz: float) -> Peak:
        """The tallest point within a few pixels, since a peak is too thin to aim at."""
        apart_hz = np.abs(self._frequencies_hz - frequency_hz)
        reach_hz = max(self._snap_hz, apart_hz.min())
        index = np.where(apart_hz <= reach_hz, self._amplitudes, -1).argmax()
        return Peak(float(self._frequencies_hz[index]), float(self._amplitudes[index]))

    def _describe(self, peak: Peak) -> tuple[str, str]:
        step_hz = self.spectrum.step_hz if self.spectrum else 1.0
        decimals = max(math.ceil(-math.log10(step_hz / 5)), 0)
        height = with_unit(wording.reading(peak.amplitude, peak.amplitude * 10), self._unit)
        if self._decibels:
            height = f"{float(self._heights(peak.amplitude)):z.1f} dB"
        return f"{peak.frequency_hz:.{decimals}f} Hz", height

    def _name_peak(self, painter: QPainter, area: QRectF, peak: Peak, taken: list[QRectF]) -> None:
        """Write above the peak or beside it, unless a stronger peak's name is in the way."""
        place, lines = self._place(peak), self._describe(peak)
        width = max(map(QFontMetrics(font(11)).horizontalAdvance, lines)) + 6
        height = 2 * _LABEL_LINE_PX + 2
        left = min(max(place.x() - width / 2, 2), area.width() - width)
        above = QRectF(left, place.y() - height - 4, width, height)
        beside = QRectF(place.x() + 5, max(place.y() - height + 6, 0), width, height)
        raised = above.translated(0, -height - 3)
        leader = QRectF(round(place.x()), raised.bottom(), 1, height + 3)
        boxes = [above, beside, beside.translated(-width - 10, 0)]
        boxes += [] if any(map(leader.intersects, taken)) else [raised]
        free = [box for box in boxes if area.contains(box) and not any(map(box.intersects, taken))]
        if not free:
            return
        box = free[0]
        if box is raised:
            painter.fillRect(leader, QColor(theme.colours.faint))
        taken += [box, QRectF(place.x() - 2, place.y() - 2, 4, area.height())]
        painter.fillRect(box, tint(theme.colours.plot, 0.75))
        box = QRectF(box.left(), box.top() + 1, width, _LABEL_LINE_PX)
        write(painter, box, lines[0], 11, theme.colours.text, CENTRE)
        write(painter, box.translated(0, _LABEL_LINE_PX), lines[1], 11, theme.colours.muted, CENTRE)
        _dot(painter, place, self.colour)


def _dot(painter: QPainter, place: QPointF, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(place, 2.5, 2.5)
