"""Looking at files before they are imported: what each would give."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from acquisition.formats import FORMATS, kind_of, open_recording, read_file
from acquisition.formats.declaring import declared_channels
from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions, Item, NeedsOption
from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.traces import Trace, join_traces
from configs.text import encoding_of
from resources.messages import UserError, explain
from resources.progress import SILENT, Cancelled, Progress

_POINTS = 600
_HEAD_BYTES, _HEAD_LINES, _LINE_CHARS = 4096, 12, 200
# Beyond these, a file is previewed only when it is chosen.
AHEAD_FILES = 200
_AHEAD_BYTES = 500_000_000


@dataclass(frozen=True)
class Preview:
    metadata: Metadata | None = None
    traces: list[Trace] = field(default_factory=list)  # One for each stream.
    problem: str = ""
    needs: str | None = None  # The option that would settle the problem.
    # Where the file could not be read: what helps to answer for it.
    columns: list[str] = field(default_factory=list)
    first_lines: str = ""


def preview_items(items: list[Item], progress: Progress = SILENT) -> None:
    """Show the first item and some that follow, each as `(item, preview)`."""
    spent_bytes = 0
    for number, item in enumerate(items := items[:AHEAD_FILES]):
        spent_bytes += item.path.stat().st_size if item.path.is_file() else 0
        if number and spent_bytes > _AHEAD_BYTES:
            return
        step = progress.part(number / len(items), (number + 1) / len(items))
        progress.show((item, preview(item, step)))


def preview(item: Item, progress: Progress = SILENT) -> Preview:
    """Channels keep the file's own names and units, so that others need no second reading."""
    options = item.options.model_copy(update={"names": {}, "units": {}})
    try:
        recording = open_recording(item.path, options, progress.part(0, 0.8))
        metadata = recording.metadata
        if not item.where_present:
            declared_channels(metadata.channels, item.options, item.path)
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
        is_about_time = needs in ("rate_hz", "time_column", "time_unit")
        return Preview(
            problem=explain(error),
            needs=needs,
            columns=_columns(item.path, options, progress) if is_about_time else [],
            first_lines=_first_lines(item.path, options.encoding),
        )


def _columns(path: Path, options: ImportOptions, progress: Progress) -> list[str]:
    """Read with no time column, a file shows every column that might be one."""
    untimed: dict[str, object] = {
        "time_column": NO_TIME_COLUMN,
        "time_unit": None,
        "rate_hz": 1.0,
        "channels": [],
    }
    with suppress(UserError, OSError):
        file = read_file(path, options.model_copy(update=untimed), progress.part(1, 1))
        return [channel.name for channel in file.metadata.channels]
    return []


def _first_lines(path: Path, encoding: str | None) -> str:
    with suppress(UserError, OSError), path.open("rb") as file:
        if FORMATS.get(kind_of(path)) == FORMATS[".txt"]:
            head = file.read(_HEAD_BYTES)
            lines = head.decode(encoding or encoding_of(head, path), "replace").splitlines()
            return "\n".join(line[:_LINE_CHARS] for line in lines[:_HEAD_LINES])
    return ""
