"""Storing importable files in a library, one session each."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from acquisition.formats import read_file
from acquisition.formats.cutting import cut
from acquisition.formats.file_tags import merged_tags
from acquisition.formats.finding import Found, find_items
from acquisition.formats.opened import OpenedFile
from acquisition.formats.options import NO_OPTIONS, ImportOptions, Item, NeedsOption
from acquisition.formats.tag_pattern import TagPattern, unfit_note, with_pattern_tags
from acquisition.sessions.library import make_library, store_session
from acquisition.sessions.streams import Block
from resources.crew import Crew, usable_cores
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Cancelled, Progress

T = TypeVar("T")
_READING_SHARE = 0.7
_FILES_FOR_A_CORE = 400  # Fewer are done before another process has started.
_MAX_CORES = 4
_SMALL_BYTES = 2_000_000
_BATCH = 8


@dataclass
class Failure:
    path: Path | None
    message: str
    needs: str | None = None  # The option that would settle it.
    item: Item | None = None


@dataclass
class Imported:
    sessions: list[Path] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_paths(
    paths: list[Path],
    library: Path,
    options: ImportOptions = NO_OPTIONS,
    tags: dict[str, str] | None = None,
    pattern: str = "",
    progress: Progress = SILENT,
    manifest: Path | None = None,
) -> Imported:
    """One session for each data file among and within `paths`, or for each row of a manifest."""
    from acquisition.formats.manifest import read_manifest  # Arrow is slow to import.

    reading = TagPattern(pattern) if pattern else None
    if manifest:
        found = Found(read_manifest(manifest, options))
    else:
        found = find_items(paths, options, library, progress.part(0, 0))
    items, shared = found.items, options.for_many()
    if len(items) > 1:  # A manifest's rows have options of their own.
        items = [replace(x, options=shared) if x.options is options else x for x in items]
    if reading and items and all(reading.tags(item.path) is None for item in items):
        text = _("No file fits the pattern {pattern}, so none was imported. One is {file}")
        raise UserError(text.format(pattern=pattern, file=reading.compared(items[0].path)))
    imported = (
        import_items(items, library, tags, progress, pattern=pattern) if items else Imported()
    )
    imported.failures[:0] = [Failure(None, problem) for problem in found.problems]
    imported.notes[:0] = found.notes
    return imported


def import_files(
    files: list[Path],
    library: Path,
    options: ImportOptions = NO_OPTIONS,
    tags: dict[str, str] | None = None,
    progress: Progress = SILENT,
    cores: int = _MAX_CORES,
) -> Imported:
    """One session for each file. A file that fails does not stop the rest."""
    options = options.for_many() if len(files) > 1 else options
    return import_items([Item(path, options, {}) for path in files], library, tags, progress, cores)


def import_manifest(
    manifest: Path,
    library: Path,
    options: ImportOptions = NO_OPTIONS,
    tags: dict[str, str] | None = None,
    progress: Progress = SILENT,
    cores: int = _MAX_CORES,
) -> Imported:
    """One session for each row. What a row says goes before `options` and `tags`."""
    from acquisition.formats.manifest import read_manifest  # Arrow is slow to import.

    return import_items(read_manifest(manifest, options), library, tags, progress, cores)


def import_items(
    items: list[Item],
    library: Path,
    tags: dict[str, str] | None = None,
    progress: Progress = SILENT,
    cores: int = _MAX_CORES,
    pattern: str = "",
) -> Imported:
    """Many small files are shared among up to `cores` processes."""
    imported = Imported()
    if pattern:
        items, unfit = with_pattern_tags(items, reading := TagPattern(pattern), tags or {})
        imported.notes += [unfit_note(reading, unfit)] if unfit else []
    make_library(library)
    work = _Importer(library, tags or {})
    if (cores := min(cores, len(items) // _FILES_FOR_A_CORE)) > 1:
        cores = min(cores, usable_cores())
    if cores > 1 and all(map(_is_small, items)):
        batches = [items[first : first + _BATCH] for first in range(0, len(items), _BATCH)]
        crew = Crew(work, batches, _lost, is_long=True, writes=True)
        with closing(crew.results(cores, progress, _("Importing"))) as done:
            results = [result for batch in done for result in batch]
    else:
        results = work(items, progress)
    noted: dict[str, list[str]] = {}
    for item, result in zip(items, results, strict=True):
        if isinstance(result, Failure):
            if item.name:  # The file's name alone does not say which it is.
                result.message = f"{item.path.parent}: {result.message}"
            imported.failures.append(result)
            continue
        imported.sessions.append(result[0])
        for note in result[1]:
            noted.setdefault(note, []).append(item.name or item.path.name)
    for note, names in noted.items():
        where = _("{file} and {more} more") if len(names) > 1 else "{file}"
        imported.notes.append(f"{where.format(file=names[0], more=len(names) - 1)}: {note}")
    return imported


_Result = Failure | tuple[Path, list[str]]  # A session and its notes, or why there is none.


@dataclass(frozen=True)
class _Importer:
    library: Path
    tags: dict[str, str]

    def prepare(self) -> None:
        pass

    def __call__(self, items: list[Item], progress: Progress) -> list[_Result]:
        return _import_each(items, self.library, self.tags, progress)


def _lost(items: list[Item]) -> list[_Result]:
    problem = _("The worker process stopped unexpectedly. It may have run out of memory.")
    return [Failure(item.path, f"{item.path.name}: {problem}", item=item) for item in items]


def _is_small(item: Item) -> bool:
    with suppress(OSError, ValueError):  # Reading it will name the cause.
        return item.path.stat().st_size < _SMALL_BYTES
    return False


def _import_each(
    items: list[Item], library: Path, tags: dict[str, str], progress: Progress
) -> list[_Result]:
    """Small files are read a few at a time and then stored, which is quicker than taking turns."""
    results: list[_Result] = []
    last_read: dict[str, OpenedFile] = {}  # A manifest may cut one long file many times.
    while (first := len(results)) < len(items):
        batch = list(takewhile(_is_small, items[first : first + _BATCH])) or [items[first]]
        step = progress.part(first / len(items), (first + len(batch)) / len(items))
        opened = [
            _tried(item, partial(_read, item, last_read, own))
            for item, own in _shared(batch, step.part(0, _READING_SHARE))
        ]
        storing = _shared(batch, step.part(_READING_SHARE, 1))
        for whole, (item, own) in zip(opened, storing, strict=True):
            if isinstance(whole, Failure):
                results.append(whole)
            else:
                results.append(_tried(item, partial(_store, whole, item, library, tags, own)))
    return results


def _shared(items: list[Item], progress: Progress) -> Iterator[tuple[Item, Progress]]:
    for number, item in enumerate(items):
        yield item, progress.part(number / len(items), (number + 1) / len(items))


def _read(item: Item, last_read: dict[str, OpenedFile], progress: Progress) -> OpenedFile:
    progress(0.0, _("Importing {file}").format(file=item.path.name))
    key = f"{item.path} {item.options.model_dump(exclude={'start_s', 'end_s'})}"
    if key not in last_read:
        last_read.clear()
        last_read[key] = read_file(item.path, item.options, progress, item.where_present)
    return last_read[key]


def _tried[T](item: Item, work: Callable[[], T]) -> T | Failure:
    try:
        return work()
    except Cancelled:
        raise
    except Exception as error:
        needs = error.option if isinstance(error, NeedsOption) else None
        return Failure(item.path, explain(error), needs, item)


def _store(
    whole: OpenedFile, item: Item, library: Path, tags: dict[str, str], progress: Progress
) -> tuple[Path, list[str]]:
    start_s, end_s = item.options.start_s, item.options.end_s
    recording = cut(whole, start_s, end_s)
    metadata = recording.metadata
    metadata.tags = merged_tags(metadata.tags, tags, item.tags)
    metadata.name = item.name or metadata.name
    if start_s or end_s:
        metadata.name += f" {start_s or 0:g}-{end_s or whole.metadata.duration_s:g} s"
    activity = _("Storing {file}").format(file=item.path.name)
    total = sum(group.samples.count * len(group.channels) for group in recording.groups)

    def blocks() -> Iterator[Block]:
        done = 0
        for block in recording.blocks():
            progress(min(done / total, 1.0), activity)
            done += block.values.size
            yield block

    return store_session(library, metadata, blocks()), metadata.notes
