"""Reading a session for display, in time and memory that do not grow with its length."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from acquisition.sessions.corrections import corrected
from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.overview_file import (
    UNREADABLE,
    OverviewBuilder,
    OverviewFile,
    fine_width_s,
)
from acquisition.sessions.recalculation import recalculation_basis
from acquisition.sessions.session import Session, sample_files
from acquisition.sessions.traces import Trace, join_traces
from resources.progress import SILENT, Progress


@dataclass(frozen=True)
class Detail:
    traces: list[Trace]  # One for each stream.
    start_s: float
    end_s: float


class Overview:
    """A session's coarse traces and its gaps, and the way to finer traces.

    With `check`, every sample is read and checked even if the thinned signals are stored.
    """

    def __init__(self, session: Session, check: bool = False, progress: Progress = SILENT) -> None:
        self.session = session
        self._files = {file.name: file.stat().st_size for file in sample_files(session.path)}
        self._basis = recalculation_basis(session.metadata)
        self._file = None if check else self._open_file()
        if self._file is None:
            traces = self._build(progress)
            self._file = self._open_file()
        else:
            traces, self.gaps = self._file.coarse, self._file.index.gaps
            session.recovered |= self._file.index.recovered
        self.traces = self._corrected(traces)

    def detail(
        self, width_s: float, start_s: float, end_s: float, progress: Progress = SILENT
    ) -> Detail:
        """Every stream in this stretch, thinned to columns of at most `width_s`."""
        streams = self.session.metadata.streams
        if self._file is not None and width_s >= fine_width_s(streams):
            with suppress(*UNREADABLE):
                traces = self._joined(self._file.fine(start_s, end_s), width_s, progress)
                return Detail(traces, start_s, end_s)
        blocks = self.session.unscaled_blocks(start_s, end_s)
        pieces = ((block.stream, Trace.of(streams[block.stream], block)) for block in blocks)
        return Detail(self._joined(pieces, width_s, progress), start_s, end_s)

    def _open_file(self) -> OverviewFile | None:
        with suppress(*UNREADABLE):
            streams = self.session.metadata.streams
            return OverviewFile(self.session.path, self._files, streams, self._basis)
        return None

    def _build(self, progress: Progress) -> list[Trace]:
        session = self.session
        streams, duration_s = session.metadata.streams, session.metadata.duration_s
        builder = OverviewBuilder(None if session.is_recording else session.path, streams)
        finder = GapFinder(streams)
        try:
            for block in session.unscaled_blocks():
                progress(streams[block.stream].span_of(block)[0] / (duration_s or 1))
                builder.add(block)
                finder.add(block)
            self.gaps = finder.gaps(duration_s)
            return builder.finish(self._files, self.gaps, session.recovered, self._basis)
        finally:
            builder.abandon()

    def _joined(
        self, pieces: Iterable[tuple[int, Trace]], width_s: float, progress: Progress
    ) -> list[Trace]:
        streams = self.session.metadata.streams
        kept = [[Trace.of(stream, stream.missing(index))] for index, stream in enumerate(streams)]
        for stream, trace in pieces:
            progress(0)
            kept[stream].append(trace.thinned(width_s))
        return self._corrected([join_traces(traces) for traces in kept])

    def _corrected(self, traces: list[Trace]) -> list[Trace]:
        metadata = self.session.metadata
        if not metadata.corrections:
            return traces
        result = []
        for stream, trace in enumerate(traces):
            low = high = corrected(metadata, stream, trace.low)
            if trace.is_thinned:  # A negative scale makes the lowest value the highest.
                high = corrected(metadata, stream, trace.high)
                low, high = np.minimum(low, high), np.maximum(low, high)
            result.append(replace(trace, low=low, high=high))
        return result
