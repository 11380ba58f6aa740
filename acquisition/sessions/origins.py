"""Which sessions are one run: copied, cut, exported, imported or replayed from one recording.

A session's origins are short texts. Sessions that share one are the same run.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Protocol

from acquisition.sessions.checksum import quick_mark, quick_sha256
from acquisition.sessions.marks import sample_marks
from acquisition.sessions.metadata import FILE_NAME, Metadata
from acquisition.sessions.session import Session, is_session, load_metadata
from resources.home import settings_folder
from resources.messages import UserError
from resources.progress import SILENT, Progress

type _Describe = Callable[[Path], Metadata]

_marks: dict[str, list[str]] = {}


class Described(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def metadata(self) -> Metadata | None: ...


def runs_of(
    recordings: Iterable[Described], progress: Progress = SILENT, *, at_once: bool = False
) -> list[int]:
    """For each recording, the index of the first one of its run."""
    listed = list(recordings)
    known = {one.path: one.metadata for one in listed}

    def describe(path: Path) -> Metadata:
        return known.get(path) or load_metadata(path)

    return run_numbers(
        [
            origins_of(one.path, one.metadata, at_once=at_once, describe=describe)
            for one in progress.each(listed)
        ]
    )


def origins_of(
    path: Path,
    metadata: Metadata | None = None,
    *,
    at_once: bool = False,
    describe: _Describe = load_metadata,
) -> set[str]:
    """Of a session or an importable file. `at_once` reads no samples that were not read before."""
    path = path.parent if path.name == FILE_NAME else path
    try:
        if metadata is None and not is_session(path):
            return set(file_lineage(path.resolve()))
        metadata = metadata or describe(path)
    except UserError, OSError:
        return set()
    return {*_described(path, metadata, describe), *_marks_of(path, metadata, at_once)}


def run_numbers(origins: Sequence[set[str]]) -> list[int]:
    """For each session, the index of the first one of its run."""
    earlier, first_with = list(range(len(origins))), dict[str, int]()

    def first(index: int) -> int:
        while earlier[index] != index:
            earlier[index] = earlier[earlier[index]]
            index = earlier[index]
        return index

    overwritten = _overwritten(origin for own in origins for origin in own)
    for index, own in enumerate(origins):
        for origin in own:
            if (key := _key(origin)) in overwritten:
                key = "" if origin.endswith("/") else origin
            if key:
                pair = first(index), first(first_with.setdefault(key, index))
                earlier[max(pair)] = min(pair)
    return [first(index) for index in range(len(origins))]


class Runs:
    """Some runs, which can be asked whether a session is a part of one of them."""

    def __init__(self, origins: Iterable[Iterable[str]]) -> None:
        self._by_key = defaultdict(set)
        for own in origins:
            for origin in own:
                self._by_key[_key(origin)].add(origin)

    def __contains__(self, origins: set[str]) -> bool:
        near = {known for origin in origins for known in self._by_key.get(_key(origin), ())}
        return run_numbers([origins, near])[1] == 0


def lineage_of(path: Path, metadata: Metadata) -> list[str]:
    """The origins that go with a recording's samples into an export or a replay."""
    return sorted({*_described(path, metadata, load_metadata), *_as_imported(path, metadata)})


def file_lineage(file: Path) -> list[str]:
    """Of an importable file, by its resolved path. The first stands for what it holds now."""
    content = _content(file)
    return [content, _claim(str(file), "file", content), *(_recalled(content) or ())]


def remember_export(file: Path, lineage: list[str]) -> None:
    """A CSV file has no place for its lineage, so this computer keeps it."""
    with suppress(OSError):
        _remember(_content(file), lineage)


def is_remembered(file: Path) -> bool:
    """Whether this computer wrote it as an export or a result, and it has not changed since."""
    return _recalled(_content(file)) is not None


def origin_from(*parts: object) -> str:
    return hashlib.sha256(ascii(list(map(str, parts))).encode()).hexdigest()[:16]


def first_stored(path: Path, metadata: Metadata | None) -> str:
    """A name for a run. It does not tell runs apart, since a path may be used again."""
    return (metadata and metadata.source_file) or str(path.resolve())


def _content(file: Path) -> str:
    return quick_sha256(file)[:16]


def _described(path: Path, metadata: Metadata, describe: _Describe) -> set[str]:
    source = metadata.source_file
    found = {origin_from(metadata.stored_at.isoformat(), source), *metadata.lineage}
    if source and not metadata.lineage:  # Format 1 names only the path that it came from.
        original = _original(path, metadata, source, describe)
        found |= _described(*original, describe) if original else {_claim(source)}
    return found


def _original(
    path: Path, metadata: Metadata, source: str, describe: _Describe
) -> tuple[Path, Metadata] | None:
    """The session that a replay played. Its path is out of date in a library that has moved."""
    if metadata.origin == "replayed":
        # A Windows path takes either kind of slash.
        for original in (Path(source), path.parent / PureWindowsPath(source).name):
            with suppress(UserError, OSError):
                found = describe(original)
                if found.stored_at.timestamp() < metadata.stored_at.timestamp():
                    return original, found
    return None


def _claim(source: str, reading: str = "", content: str = "") -> str:
    """An origin that says what a path held, when read in a certain way.

    One path is one run, unless one reading of it has given two contents.
    """
    return f"{origin_from(source)}/{reading}/{content}"


def _as_imported(path: Path, metadata: Metadata) -> list[str]:
    """What an import stored, which is all that can be compared with a session of format 1."""
    source = metadata.source_file
    if metadata.origin != "imported" or not source or not (mark := quick_mark(path)):
        return []
    if not metadata.name.startswith(PureWindowsPath(source).stem):
        return [mark]  # Its name told its stretch, but has been changed.
    channels = [(s.rate_hz, [channel.name for channel in s.channels]) for s in metadata.streams]
    return [mark, _claim(source, origin_from(metadata.name, channels), mark[:16])]


def _key(origin: str) -> str:
    return origin.partition("/")[0]


def _overwritten(origins: Iterable[str]) -> set[str]:
    contents = defaultdict(set)
    for origin in origins:
        if "/" in origin:
            reading, _slash, content = origin.rpartition("/")
            contents[reading].add(content)
    return {_key(reading) for reading, found in contents.items() if len(found) > 1}


def _marks_of(path: Path, metadata: Metadata, at_once: bool) -> list[str]:
    """What the samples themselves tell. They are read once on each computer."""
    if not metadata.files:
        return []
    stored = metadata.stored_at.isoformat(), metadata.source_file, metadata.files
    key = origin_from(*stored, metadata.corrections)
    if key not in _marks:
        if (marks := _recalled(key)) is None:
            if at_once:
                return []
            try:
                marks = sample_marks(Session(path)) + _as_imported(path, metadata)
            except UserError, OSError:
                return []
            _remember(key, marks)
        _marks[key] = marks
    return _marks[key]


def _note(key: str) -> Path:
    return settings_folder() / "origins" / key


def _recalled(key: str) -> list[str] | None:
    with suppress(OSError, ValueError):
        if (text := _note(key).read_text("ascii")).endswith("\n"):  # Or it was cut short.
            return text.split()
    return None


def _remember(key: str, origins: list[str]) -> None:
    with suppress(OSError, ValueError):
        _note(key).parent.mkdir(parents=True, exist_ok=True)
        _note(key).write_text(" ".join(origins) + "\n", "ascii")
