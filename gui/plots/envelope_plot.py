"""An envelope spectrum, with lines where each defect of the bearing would show."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from analysis.bearing_results import Evidence, FaultLine
from gui import wording
from gui.plots.plot import Plot, hairline, wave_path, with_unit
from gui.plots.text import CENTRE
from gui.theme import font, theme, tint
from resources.messages import _

PART_HUES = {"outer": "orange", "inner": "purple", "ball": "green", "cage": "yellow"}
_HARMONICS = 5
_SNAP_PX = 5
_TAG_PX = 15


class EnvelopePlot(Plot):
    def __init__(self) -> None:
        super().__init__(" Hz")
        self.zoomable = (self.across,)
        self.evidence: Evidence | None = None
        self._frequencies_hz: np.ndarray = np.empty(0)
        self._amplitudes = np.empty(0)

    def show_evidence(self, evidence: Evidence) -> None:
        curve, band = evidence.envelope_spectrum, evidence.band
        assert curve is not None and band is not None
        self.evidence, self._amplitudes = evidence, np.array(curve.amplitudes)
        self._frequencies_hz = np.arange(len(self._amplitudes)) * curve.step_hz
        self.title = _("Envelope of {low:,.0f} to {high:,.0f} Hz").format(
            low=band.low_hz, high=band.high_hz
        ) + (f" ({evidence.unit})" if evidence.unit else "")
        speed = _("{rpm:,.0f} rpm, followed") if evidence.speed_followed else _("{rpm:,.0f} rpm")
        self.note = speed.format(rpm=evidence.rpm) if evidence.rpm else _("speed not known")
        top_hz = len(self._amplitudes) * curve.step_hz
        if not 0.9 < self.across.whole[1] / top_hz < 1.1:  # A speed wavers, and the axis must not.
            self.across.set_whole(0.0, top_hz)
        self.up.fit(0.0, 1.1 * float(self._amplitudes.max()), from_low=True)
        self.redraw()

    def read_at(self, x: float, y: float) -> str:
        if self.evidence is None:
            return ""
        apart_hz = np.abs(self._frequencies_hz - x)
        reach_hz = max(_SNAP_PX * self.across.span / max(self.area.width(), 1), apart_hz.min())
        index = np.where(apart_hz <= reach_hz, self._amplitudes, -1).argmax()
        hertz, amplitude = self._frequencies_hz[index], float(self._amplitudes[index])
        parts = [
            f"{hertz:.1f} Hz",
            with_unit(wording.reading(amplitude, self.up.span), self.evidence.unit),
        ]
        if self.evidence.rpm:
            parts.insert(1, _("{order:.2f} × shaft").format(order=hertz * 60 / self.evidence.rpm))
        return "   ".join(parts)

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        if self.evidence is None:
            return
        for line in self.evidence.lines:
            self._paint_harmonics(painter, area, line)
        taken: list[QRectF] = []
        for line in sorted(self.evidence.lines, key=lambda line: line.showing != "clear"):
            self._paint_tag(painter, line, taken)
        first, last = np.searchsorted(self._frequencies_hz, self.across.shown)
        shown = slice(max(first - 1, 0), last + 1)
        x, y = self.pixels(self._frequencies_hz[shown], self._amplitudes[shown])
        painter.setPen(hairline(theme.colours.blue))
        columns = round(area.width() * self.devicePixelRatioF())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(x) < columns)
        painter.drawPath(wave_path(x, np.minimum(y, area.height() - 1), columns))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for line in self.evidence.lines:
            self._paint_peaks(painter, line)

    def _paint_harmonics(self, painter: QPainter, area: QRectF, line: FaultLine) -> None:
        """Only the suspect's harmonics are drawn, since those of all four would be a thicket."""
        assert self.evidence is not None
        count = _HARMONICS if line.part == self.evidence.suspect else 1
        for number in range(1, count + 1):
            pen = hairline(tint(_colour(line), 0.85 if line.showing == "clear" else 0.55))
            pen.setStyle(Qt.PenStyle.DashLine if number == 1 else Qt.PenStyle.DotLine)
            painter.setPen(pen)
            x = round(float(self.pixels(line.found_hz * number, 0)[0]))
            painter.drawLine(QPointF(x, 0), QPointF(x, area.height()))

    def _paint_peaks(self, painter: QPainter, line: FaultLine) -> None:
        if self.evidence is None or line.part != self.evidence.suspect:
            return
        painter.setPen(QPen(QColor(_colour(line)), 1.3))
        for peaks, fill in ((line.harmonics, _colour(line)), (line.sidebands, theme.colours.plot)):
            painter.setBrush(QColor(fill))
            for peak in peaks:
                x, y = self.pixels(peak.frequency_hz, peak.amplitude)
                painter.drawEllipse(QPointF(float(x), float(y)), 2.8, 2.8)

    def _paint_tag(self, painter: QPainter, line: FaultLine, taken: list[QRectF]) -> None:
        x = float(self.pixels(line.found_hz, 0)[0])
        box = QRectF(x + 3, 2, QFontMetrics(font(10)).horizontalAdvance(line.symbol) + 8, _TAG_PX)
        while any(map(box.intersects, taken)):
            box.translate(0, _TAG_PX + 1)
        taken.append(box)
        is_clear, colours = line.showing == "clear", theme.colours
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(_colour(line)) if is_clear else tint(colours.plot, 0.8))
        painter.drawRoundedRect(box, 3, 3)
        painter.setFont(font(10))
        painter.setPen(QColor(colours.plot if is_clear else _colour(line)))
        painter.drawText(box, CENTRE, line.symbol)


def _colour(line: FaultLine) -> str:
    return getattr(theme.colours, PART_HUES[line.part])
