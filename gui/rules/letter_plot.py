"""One channel as rules see it: its steps, their SAX letters, and where a rule fired."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from analysis.methods.sax import letters
from analysis.rule_results import Span, SpeltChannel
from gui import wording
from gui.plots.plot import Plot, hairline, with_unit
from gui.plots.text import CENTRE, LEFT, write
from gui.theme import theme, tint
from resources.messages import _

_LETTER_PX = 9
_CONTEXT_STEPS = 24


class LetterPlot(Plot):
    def __init__(self) -> None:
        super().__init__(" s")
        self.zoomable = (self.across,)
        self.channel: SpeltChannel | None = None
        self._letters = np.empty(0, int)
        self._fired: Sequence[Span] = []
        self._limits: Sequence[float] = []
        self._verdict = ""

    def advise(self, advice: str) -> None:
        self.channel, self.advice = None, advice
        self.redraw()

    def show_channel(
        self,
        channel: SpeltChannel,
        limits: Sequence[float],
        fired: Sequence[Span],
        about: Span,
        verdict: str,
    ) -> None:
        """`limits` are the rule's own thresholds, and `about` is the stretch to look at."""
        self.channel, self.advice = channel, ""
        self._limits, self._fired, self._verdict = limits, fired, verdict
        self._letters = letters(channel.means, channel.breakpoints)
        self.title = f"{channel.name} ({channel.unit})" if channel.unit else channel.name
        self.note = _("Shaded: the rule fired.")
        if limits:
            self.note += " " + _("Dashed: its threshold.")
        length_s, context_s = len(channel.means) * channel.step_s, _CONTEXT_STEPS * channel.step_s
        start_s, end_s = max(about[0] - context_s, 0), min(about[1] + context_s / 2, length_s)
        self.across.forget()
        self.across.set_whole(0, length_s)
        self.across.zoom(0, (end_s - start_s) / length_s)
        self.across.pan(start_s / self.across.span)
        self.view_changed()

    def view_changed(self) -> None:
        if self.channel is not None:
            values = np.append(self.channel.means[self._steps(self.channel)], self._limits)
            if len(values := values[np.isfinite(values)]):
                self.up.forget()
                self.up.fit(float(values.min()), float(values.max()))
        self.redraw()

    def read_at(self, x: float, y: float) -> str:
        if (channel := self.channel) is None:
            return ""
        step = min(int(x / channel.step_s), len(channel.means) - 1)
        if self._letters[step] < 0:
            return _("no samples")
        value = with_unit(wording.reading(channel.means[step], self.up.span), channel.unit)
        letter = ascii_uppercase[self._letters[step]] if len(channel.breakpoints) else ""
        return f"{step * channel.step_s:g} s   {value}   {letter}".rstrip()

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        if (channel := self.channel) is None:
            return
        colours, steps = theme.colours, self._steps(channel)
        shade = tint(theme.label_colour(self._verdict), 0.2)
        for left, right in self.pixels(np.reshape(self._fired, (-1, 2)), 0)[0]:
            painter.fillRect(QRectF(left, 0, max(right - left, 1), area.height()), shade)
        edges_y = self.pixels(0, channel.breakpoints)[1]
        for pen, heights in (
            (QPen(QColor(colours.faint), 1, Qt.PenStyle.DotLine), edges_y),
            (
                QPen(QColor(colours.text), 1, Qt.PenStyle.DashLine),
                self.pixels(0, np.array(self._limits))[1],
            ),
        ):
            painter.setPen(pen)
            for y in heights[(heights >= 0) & (heights <= area.height())]:
                painter.drawLine(QPointF(0, y), QPointF(area.width(), y))
        bounds = np.r_[area.height(), edges_y, 0].clip(0, area.height())
        for name, bottom, top in zip(ascii_uppercase, bounds, bounds[1:], strict=False):
            if bottom - top >= 12 and len(edges_y):
                write(painter, QRectF(4, top, 14, bottom - top), name, 11, colours.muted, LEFT)
        times_s = np.arange(steps.start, steps.stop + 1) * channel.step_s
        x, y = self.pixels(times_s, channel.means[steps])
        painter.setPen(hairline(self.colour))
        painter.drawPath(pg.arrayToQPath(np.repeat(x, 2)[1:-1], np.repeat(y, 2), "finite"))
        if len(edges_y):
            self._paint_letters(painter, x, y, self._letters[steps])

    def _paint_letters(
        self, painter: QPainter, x: np.ndarray, y: np.ndarray, spelt: np.ndarray
    ) -> None:
        """A letter over each step or, where steps are too narrow, over each run of one letter."""
        starts = np.arange(len(spelt))
        if x[1] - x[0] < _LETTER_PX:
            starts = np.flatnonzero(np.diff(spelt, prepend=-2))
        stops = np.append(starts[1:], len(spelt))
        wide = (x[stops] - x[starts] >= _LETTER_PX) & (spelt[starts] >= 0)
        for start, stop in zip(starts[wide], stops[wide], strict=True):
            top = max(y[start:stop].min() - 17, 0)
            place = QRectF((x[start] + x[stop]) / 2 - 8, top, 16, 15)
            write(painter, place, ascii_uppercase[spelt[start]], 11, theme.colours.text, CENTRE)

    def _steps(self, channel: SpeltChannel) -> slice:
        first, last = (int(seconds / channel.step_s) for seconds in self.across.shown)
        return slice(max(first, 0), min(last + 1, len(channel.means)))
