"""Looking at files before they are imported: which there are, and what each would give."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from acquisition.formats import FORMATS, open_recording
from acquisition.formats.options import NO_OPTIONS, ImportOptions, Item, NeedsOption
from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import is_session
from acquisition.sessions.traces import Trace, join_traces
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Cancelled, Progress

MAX_FILES = 100_000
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


@dataclass
class Found:
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def find_items(
    paths: list[Path], options: ImportOptions = NO_OPTIONS, progress: Progress = SILENT
) -> Found:
    """The files among and within `paths`. Those that a manifest lists come as it describes them."""
    from acquisition.formats.manifest import is_manifest, read_manifest  # Arrow is slow to import.

    found, files = Found(), list[Path]()
    for path in paths:
        if is_session(path):
            text = _("{name} is a session already. Copy its folder into the library.")
            found.problems.append(text.format(name=path.name))
            continue
        before = len(files)
        for file in _files_in(path) if path.is_dir() else [path]:
            progress(0.0, _("Looking for files"))
            files.append(file)
            if len(files) > MAX_FILES:
                text = _("There are more than {limit:,} files. Choose a smaller folder.")
                raise UserError(text.format(limit=MAX_FILES))
        if len(files) == before:
            found.problems.append(_("{path} holds no file that Rigwatch reads.").format(path=path))
    plain = []
    for file in progress.each(list(dict.fromkeys(files)), _("Looking for files")):
        if is_manifest(file):
            found.items += read_manifest(file, options)
        else:
            plain.append(file)
    listed = {item.path.resolve() for item in found.items}
    found.items += [Item(file, options, {}) for file in plain if file.resolve() not in listed]
    return found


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


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):  # Hidden, or Excel's lock on an open workbook.
            continue
        if not path.is_dir():
            if path.suffix.lower() in FORMATS:
                yield path
        elif not path.is_symlink() and not is_session(path):
            yield from _files_in(path)
