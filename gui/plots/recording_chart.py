"""A strip chart of a stored session. It reads in the background, and only what is in view."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget

from acquisition.sessions.overview import Overview, read_overview
from acquisition.sessions.session import Session
from acquisition.sessions.traces import Trace
from gui import widgets
from gui.background import Reader
from gui.plots.lane import Reading
from gui.plots.strip_chart import StripChart
from resources.messages import _
from resources.progress import Progress

_OVERVIEW_POINTS = 16_384
_FLICKER_S = 0.2  # A quicker load is not worth announcing.


class RecordingChart(StripChart):
    loaded = Signal()

    def __init__(self, bands: Mapping[str, str]) -> None:
        super().__init__(bands, readout_px=236)
        self.session: Session | None = None
        self.overview: Overview | None = None
        self._detail: Overview | None = None
        self._wanted: tuple[float, float, float] | None = None  # The detail's stretch and width.
        self._gaps_s: dict[str, list[tuple[float, float]]] = {}
        self._first_view_s: tuple[float, float] | None = None
        self.loader, self._detail_loader = Reader(self), Reader(self)
        self.loader.done.connect(self._show_session)
        self._detail_loader.done.connect(self._show_detail)
        self.outdated.connect(self._redraw)
        self.cursor_moved.connect(self._show_readings)

    def open(self, path: Path, stretch_s: tuple[float, float] | None = None) -> None:
        def load(progress: Progress) -> tuple[Session, Overview]:
            session = Session(path)
            width_s = session.metadata.duration_s / _OVERVIEW_POINTS
            return session, read_overview(session, width_s, progress=progress)

        self.session = self.overview = self._detail = self._wanted = None
        self._first_view_s = stretch_s
        self._detail_loader.cancel()
        self.loader.start(load)

    def focus(self, stretch_s: tuple[float, float]) -> None:
        """Select a stretch, and show it with some of what surrounds it."""
        margin_s = max((stretch_s[1] - stretch_s[0]) / 2, (self.limits_s or (0, 0))[1] / 20)
        self.select(stretch_s)
        self.move_to(stretch_s[0] - margin_s, stretch_s[1] + margin_s)

    def _show_session(self, loaded: tuple[Session, Overview]) -> None:
        session, overview = loaded
        self._gaps_s = defaultdict(list)
        for gap in overview.gaps:
            self._gaps_s[gap.channel].append((gap.start_s, gap.end_s))
        self.limits_s = 0.0, session.metadata.duration_s or 1.0
        self.set_streams(session.metadata.streams)
        self.show_events(session.metadata.markers, session.metadata.alarms)
        self.session, self.overview = loaded
        self.show_all()
        if self._first_view_s is not None:
            self.focus(self._first_view_s)
        self.loaded.emit()

    def _show_detail(self, detail: Overview) -> None:
        self._detail = detail
        self._redraw()

    def _redraw(self) -> None:
        if self.overview is None:
            return
        self._ask_for_detail(self.overview)
        self.draw(self._trace_of)
        for lane, _stream, _row in self.shown():
            lane.gaps_s = self._gaps_s.get(lane.channel.name, [])
        self._show_readings()

    def _trace_of(self, stream: int) -> Trace:
        assert self.overview is not None
        view, best, detail = self.view, self.overview, self._detail
        if detail and detail.start_s <= view.start_s and view.end_s <= detail.end_s:
            best = detail
        return best.traces[stream].between(view.start_s, view.end_s).thinned(self.column_s)

    def _ask_for_detail(self, overview: Overview) -> None:
        view, session, column_s = self.view, self.session, self.column_s
        if session is None or not any(
            t.is_thinned and t.step_s > column_s for t in overview.traces
        ):
            return
        if self._wanted is not None:
            start_s, end_s, width_s = self._wanted
            if start_s <= view.start_s and view.end_s <= end_s and width_s <= column_s:
                return
        slowest_s = max(stream.gap_limit_s for stream in session.metadata.streams)
        margin_s = max((view.end_s - view.start_s) / 2, min(slowest_s, 2.0))
        start_s, end_s, width_s = view.start_s - margin_s, view.end_s + margin_s, column_s / 2
        self._wanted = start_s, end_s, width_s
        self._detail_loader.start(lambda p: read_overview(session, width_s, start_s, end_s, p))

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

    def __init__(self, bands: Mapping[str, str]) -> None:
        super().__init__()
        self.chart = RecordingChart(bands)
        self.message = widgets.label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(self.chart)
        self.addWidget(self.message)
        self.setSizePolicy(self.chart.sizePolicy())
        self.chart.loaded.connect(lambda: self.setCurrentWidget(self.chart))
        self.chart.loader.failed.connect(self._say)
        self.chart.loader.progressed.connect(self._show_progress)
        self._opened_at = 0.0

    def open(self, path: Path, stretch_s: tuple[float, float] | None = None) -> None:
        self._opened_at = time.perf_counter()
        self.chart.open(path, stretch_s)

    def _show_progress(self, share: float) -> None:
        if time.perf_counter() - self._opened_at > _FLICKER_S:
            self._say(_("Reading and checking the samples: {share:.0%}").format(share=share))

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self.setCurrentWidget(self.message)
