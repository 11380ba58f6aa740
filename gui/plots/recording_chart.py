"""A strip chart of a stored session. It reads in the background, and only what is in view."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget

from acquisition.sessions.overview import Overview
from acquisition.sessions.session import Session
from gui import widgets
from gui.background import Reader
from gui.plots.lane import Reading
from gui.plots.session_traces import SessionTraces
from gui.plots.strip_chart import StripChart
from resources.messages import _

_FLICKER_S = 0.2  # A quicker load is not worth announcing.


class RecordingChart(StripChart):
    loaded = Signal()
    sharpened = Signal()  # Finer samples have been read, and with them perhaps damage.

    def __init__(self, bands: Mapping[str, str]) -> None:
        super().__init__(bands, readout_px=236)
        self.session: Session | None = None
        self.traces: SessionTraces | None = None
        self.hidden: set[str] = set()
        self._gaps_s: dict[str, np.ndarray] = {}
        self._first_view_s: tuple[float, float] | None = None
        self._last_path: Path | None = None
        self.loader = Reader(self)
        self.loader.done.connect(self._show_session)
        self.outdated.connect(self.redraw)
        self.sharpened.connect(self.redraw)
        self.cursor_moved.connect(self._show_readings)

    @property
    def overview(self) -> Overview | None:
        return self.traces.overview if self.traces else None

    def open(
        self, path: Path, stretch_s: tuple[float, float] | None = None, check: bool = False
    ) -> None:
        """Opening the same session again keeps the view."""
        self.let_go()
        self._first_view_s = stretch_s
        self.loader.start(lambda progress: Overview(Session(path, to_view=True), check, progress))

    def let_go(self) -> None:
        self.loader.cancel()
        if self.traces is not None:
            self.traces.close()
        self.session = self.traces = None

    def focus(self, stretch_s: tuple[float, float]) -> None:
        """Select a stretch, and show it with some of what surrounds it."""
        margin_s = max((stretch_s[1] - stretch_s[0]) / 2, (self.limits_s or (0, 0))[1] / 20)
        self.select(stretch_s)
        self.move_to(stretch_s[0] - margin_s, stretch_s[1] + margin_s)

    def hide_channels(self, names: set[str]) -> None:
        if self.session is not None:
            selection_s, self.hidden = self.view.selection_s, names
            self._list_channels(self.session)
            self.select(selection_s)

    def redraw(self) -> None:
        traces, view = self.traces, self.view
        if traces is None:
            return
        self.draw(lambda stream: traces.trace(stream, view.start_s, view.end_s, self.column_s))
        for lane, _stream, _row in self.shown():
            lane.gaps_s = self._gaps_in_view(lane.channel.name)
        self._show_readings()

    def _list_channels(self, session: Session) -> None:
        is_any_left = any(c.name not in self.hidden for c in session.metadata.channels)
        self.set_streams(session.metadata.streams, self.hidden if is_any_left else ())

    def _show_session(self, overview: Overview) -> None:
        session, selection_s = overview.session, self.view.selection_s
        spans_s = defaultdict(list)
        for gap in overview.gaps:
            spans_s[gap.channel].append((gap.start_s, gap.end_s))
        self._gaps_s = {channel: np.array(spans) for channel, spans in spans_s.items()}
        limits_s = 0.0, session.metadata.duration_s or 1.0
        is_same = (session.path, limits_s) == (self._last_path, self.limits_s)
        self._last_path, self.limits_s = session.path, limits_s
        self._list_channels(session)
        self.show_events(session.metadata.markers, session.metadata.alarms)
        self.session, self.traces = session, SessionTraces(self, overview)
        self.traces.sharpened.connect(self.sharpened)
        if self._first_view_s is not None:
            self.focus(self._first_view_s)
        elif is_same:
            self.select(selection_s)
            self.move_to(self.view.start_s, self.view.end_s)
        else:
            self.show_all()
        self.loaded.emit()

    def _gaps_in_view(self, channel: str) -> list[tuple[float, float]]:
        """Gaps that fall within a pixel of each other are made one."""
        spans_s = self._gaps_s.get(channel)
        if spans_s is None:
            return []
        spans_s = spans_s[(spans_s[:, 1] > self.view.start_s) & (spans_s[:, 0] < self.view.end_s)]
        if not len(spans_s):
            return []
        apart = spans_s[1:, 0] - spans_s[:-1, 1] > self.column_s
        starts_s, ends_s = spans_s[np.append(True, apart), 0], spans_s[np.append(apart, True), 1]
        return list(zip(starts_s.tolist(), ends_s.tolist(), strict=True))

    def _show_readings(self) -> None:
        """The value under the mouse or, with the mouse elsewhere, the largest in view."""
        for lane in self.lanes:
            trace, time_s = lane.trace, self.view.cursor_s
            if trace is None or not len(trace):
                reading = Reading()
            elif time_s is None:
                reading = Reading(float(np.fmax.reduce(trace.high[0])), _("max"))
            else:
                nearest = int(np.abs(trace.times_s - time_s).argmin())
                near = abs(trace.times_s[nearest] - time_s) <= trace.gap_limit_s
                value = max(trace.low[0, nearest], trace.high[0, nearest], key=abs)
                reading = Reading(float(value) if near else math.nan)
            lane.readout.show_reading(reading)


class ChartPanel(QStackedWidget):
    """A recording's chart or, in its place, how far loading has come or why it failed."""

    def __init__(self, bands: Mapping[str, str] | RecordingChart) -> None:
        """Give it the titles and hints of a plain chart's bands, or a chart of another kind."""
        super().__init__()
        self.chart = bands if isinstance(bands, RecordingChart) else RecordingChart(bands)
        self.message = widgets.label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.chart)
        self.addWidget(self.message)
        self.setSizePolicy(self.chart.sizePolicy())
        self.chart.loaded.connect(lambda: self.setCurrentWidget(self.chart))
        self.chart.loader.failed.connect(self._say)
        self.chart.loader.progressed.connect(self._show_progress)
        self._opened_at = 0.0

    def open(
        self, path: Path, stretch_s: tuple[float, float] | None = None, check: bool = False
    ) -> None:
        self._opened_at = time.perf_counter()
        self.chart.open(path, stretch_s, check)

    def _show_progress(self, share: float) -> None:
        if time.perf_counter() - self._opened_at > _FLICKER_S:
            self._say(_("Reading and checking the samples: {share:.0%}").format(share=share))

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self.setCurrentWidget(self.message)
