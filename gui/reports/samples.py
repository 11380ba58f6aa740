"""Going through sessions' samples for a report: their figures and their traces."""

import math
from collections.abc import Iterator

from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Block
from acquisition.sessions.traces import Trace, join_traces
from resources.messages import _
from resources.progress import Progress

_COLUMNS = 2400  # Twice the pixels across a plot.
_MOST_PIECES = 256


class Thinning(Recording):
    """Keeps a page's worth of the blocks that are read through it, so one pass serves all."""

    def __init__(self, recording: Recording, span_s: float) -> None:
        self.path, self.metadata, self._recording = recording.path, recording.metadata, recording
        self._width_s = span_s / _COLUMNS
        streams = self.metadata.streams
        self._pieces = [[Trace.of(stream, stream.missing(k))] for k, stream in enumerate(streams)]

    def blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        for block in self._recording.blocks(start_s, end_s, stream):
            pieces = self._pieces[block.stream]
            trace = Trace.of(self.metadata.streams[block.stream], block)
            pieces.append(trace.thinned(self._width_s))
            if len(pieces) > _MOST_PIECES:
                pieces[:] = [join_traces(pieces)]
            yield block

    def traces(self) -> list[Trace]:
        return list(map(join_traces, self._pieces))


def traces_of(recording: Recording, span_s: tuple[float, float], progress: Progress) -> list[Trace]:
    thinning = Thinning(recording, span_s[1] - span_s[0])
    for _block in thinning.blocks(*span_s):
        progress(0, _("Drawing the evidence"))
    return thinning.traces()
