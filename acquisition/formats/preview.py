"""Looking at files before they are imported: what each would give."""

from dataclasses import dataclass, field

from acquisition.formats import open_recording
from acquisition.formats.options import Item, NeedsOption
from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.traces import Trace, join_traces
from resources.messages import explain
from resources.progress import SILENT, Cancelled, Progress

_POINTS = 600
# Beyond these, a file is previewed only when it is chosen.
_AHEAD_FILES = 200
_AHEAD_BYTES = 500_000_000


@dataclass(frozen=True)
class Preview:
    metadata: Metadata | None = None
    traces: list[Trace] = field(default_factory=list)  # One for each stream.
    problem: str = ""
    needs: str | None = None  # The option that would settle the problem.


def preview_items(items: list[Item], progress: Progress = SILENT) -> None:
    """Show the first item and some that follow, each as `(item, preview)`."""
    spent_bytes = 0
    for number, item in enumerate(items := items[:_AHEAD_FILES]):
        spent_bytes += item.path.stat().st_size if item.path.is_file() else 0
        if number and spent_bytes > _AHEAD_BYTES:
            return
        step = progress.part(number / len(items), (number + 1) / len(items))
        progress.show((item, preview(item, step)))


def preview(item: Item, progress: Progress = SILENT) -> Preview:
    try:
        recording = open_recording(item.path, item.options, progress.part(0, 0.8))
        metadata = recording.metadata
        streams, duration_s = metadata.streams, metadata.duration_s
        pieces = [[Trace.of(stream, stream.missing(n))] for n, stream in enumerate(streams)]
        finder = GapFinder(streams)
        for block in recording.blocks():
            trace = Trace.of(streams[block.stream], block).thinned(duration_s / _POINTS)
            progress(0.8 + 0.2 * trace.times_s[0] / duration_s)
            pieces[block.stream].append(trace)
            finder.add(block)
        metadata.gaps = finder.gaps(duration_s)
        return Preview(metadata, [join_traces(own) for own in pieces])
    except Cancelled:
        raise
    except Exception as error:
        needs = error.option if isinstance(error, NeedsOption) else None
        return Preview(problem=explain(error), needs=needs)
