"""One session's traces at the detail that a view needs, read in the background."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from acquisition.sessions.overview import Detail, Overview
from acquisition.sessions.traces import Trace
from gui.background import Reader

_MARGIN = 0.75  # Of the view, to each side.
_LEAST_MARGIN = 0.25  # Reading goes ahead of a pan, so that the detail never runs out.


class SessionTraces(QObject):
    """Until the detail arrives, coarser traces stand in, so the view never waits or goes blank."""

    sharpened = Signal()

    def __init__(self, parent: QObject, overview: Overview) -> None:
        super().__init__(parent)
        self.overview = overview
        self.shift_s = 0.0
        self.reader = Reader(self)
        self.reader.done.connect(self._keep)
        self._detail: Detail | None = None
        self._wanted: tuple[float, float, float] | None = None  # The detail's stretch and width.

    def trace(self, stream: int, start_s: float, end_s: float, column_s: float) -> Trace:
        start_s, end_s = start_s - self.shift_s, end_s - self.shift_s
        self._ask_for_detail(start_s, end_s, column_s)
        trace, detail = self.overview.traces[stream], self._detail
        if trace.is_thinned and detail and detail.start_s <= start_s and end_s <= detail.end_s:
            trace = min(trace, detail.traces[stream], key=lambda each: each.step_s)
        trace = trace.between(start_s, end_s).thinned(column_s)
        return replace(trace, times_s=trace.times_s + self.shift_s) if self.shift_s else trace

    def close(self) -> None:
        self.reader.cancel()
        self._detail = None
        self.deleteLater()

    def _keep(self, detail: Detail) -> None:
        self._detail = detail
        self.sharpened.emit()

    def _ask_for_detail(self, start_s: float, end_s: float, column_s: float) -> None:
        overview, span_s = self.overview, end_s - start_s
        if not any(trace.is_thinned and trace.step_s > column_s for trace in overview.traces):
            return
        if self._wanted is not None:
            from_s, to_s, width_s = self._wanted
            spare_s = 0 if self.reader.is_busy else _LEAST_MARGIN * span_s
            if from_s <= start_s - spare_s and end_s + spare_s <= to_s and width_s <= column_s:
                return
        slowest_s = max(stream.gap_limit_s for stream in overview.session.metadata.streams)
        margin_s = max(_MARGIN * span_s, min(slowest_s, 2.0))
        from_s, to_s, width_s = start_s - margin_s, end_s + margin_s, column_s / 2
        self._wanted = from_s, to_s, width_s
        self.reader.start(lambda progress: overview.detail(width_s, from_s, to_s, progress))
