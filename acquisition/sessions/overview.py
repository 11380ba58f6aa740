"""Reading a recording for display, in memory that does not grow with its length."""

import math
from dataclasses import dataclass

from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.metadata import Gap
from acquisition.sessions.recording import Recording
from acquisition.sessions.traces import Trace, join_traces
from resources.progress import SILENT, Progress


@dataclass(frozen=True)
class Overview:
    traces: list[Trace]  # One for each stream.
    gaps: list[Gap]  # True only of an overview of the whole.
    start_s: float
    end_s: float


def read_overview(
    recording: Recording,
    width_s: float,
    start_s: float = 0.0,
    end_s: float = math.inf,
    progress: Progress = SILENT,
) -> Overview:
    """Every stream in this stretch, thinned to columns of `width_s`."""
    streams, duration_s = recording.metadata.streams, recording.metadata.duration_s
    pieces = [[Trace.of(stream, stream.missing(index))] for index, stream in enumerate(streams)]
    finder = GapFinder(streams)
    for block in recording.blocks(start_s, end_s):
        stream = streams[block.stream]
        progress((stream.span_of(block)[0] - start_s) / (min(end_s, duration_s) - start_s))
        pieces[block.stream].append(Trace.of(stream, block).thinned(width_s))
        finder.add(block)
    traces = [join_traces(stream_pieces) for stream_pieces in pieces]
    return Overview(traces, finder.gaps(duration_s), start_s, end_s)
