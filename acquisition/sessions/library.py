"""The library: a folder with one subfolder for each session."""

import itertools
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathvalidate import FileNameSanitizer

from acquisition.sessions import lock
from acquisition.sessions.atomic import remove_folder, rename
from acquisition.sessions.corrections import streams_under
from acquisition.sessions.description import save_metadata
from acquisition.sessions.metadata import FILE_NAME, Correction, Label, Metadata
from acquisition.sessions.session import Session, is_session, load_metadata
from acquisition.sessions.streams import Block
from acquisition.sessions.writer import SessionWriter
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_MAX_NAME_BYTES = 80  # Leaves room within the 260 characters that Windows allows a path.
_SAFE_NAMES = FileNameSanitizer(max_len=_MAX_NAME_BYTES)
_ABANDONED_AFTER_S = 3600
_HELD_PATIENCE_S = 3.0
_FINISHED = ".finished"  # In a draft that is whole, and waits only to be given its name.
_last_numbers: dict[Path, int] = {}  # Of names that have been used more than once.


@dataclass(frozen=True)
class Entry:
    """A row of the session list. One that cannot be read has a problem in place of metadata."""

    path: Path
    metadata: Metadata | None
    problem: str = ""
    is_recording: bool = False
    stamp: tuple[int, ...] = ()  # Of a finished session's description, to tell if it has changed.


def session_paths(library: Path) -> list[Path]:
    if not library.is_dir():
        raise UserError(_("{path} is not a folder of sessions.").format(path=library))
    names = sorted(path.name for path in library.iterdir() if not path.name.startswith("."))
    return [path for name in names if is_session(path := library / name)]


def read_entry(path: Path, known: Entry | None = None) -> Entry:
    try:
        stamp = _stamp(path)
        if known is not None and stamp and known.stamp == stamp:
            return known
        metadata = load_metadata(path)
        if metadata.closed:
            return Entry(path, metadata, stamp=() if metadata.restored else stamp)
        session = Session(path)
        return Entry(path, session.metadata, is_recording=session.is_recording)
    except (UserError, OSError) as error:
        return Entry(path, None, explain(error))


def list_sessions(
    library: Path, progress: Progress = SILENT, known: Iterable[Entry] = ()
) -> list[Entry]:
    """Entries of an earlier listing that are still true are not read again."""
    before = {entry.path: entry for entry in known}
    _tidy_drafts(library)
    paths = session_paths(library) if library.exists() else []
    return [read_entry(path, before.get(path)) for path in progress.each(paths)]


def make_library(library: Path) -> None:
    if library.exists() and not library.is_dir():
        raise UserError(_("{path} is a file. Name a folder for the sessions.").format(path=library))
    library.mkdir(parents=True, exist_ok=True)


def new_session_folder(library: Path, name: str) -> Path:
    make_library(library)
    for folder in free_folders(library, name):
        try:
            folder.mkdir()
            break
        except FileExistsError:  # Another process was quicker.
            continue
    return folder


def store_session(library: Path, metadata: Metadata, blocks: Iterable[Block]) -> Path:
    """Write a whole session. It appears in the library complete, or not at all.

    `blocks` may add labels to `metadata` as it goes.
    """
    make_library(library)
    draft = library / f".{uuid.uuid4().hex[:12]}.partial"
    draft.mkdir()
    writer = SessionWriter(draft, metadata)
    try:
        for block in blocks:
            writer.append(block)
        writer.close()
    except BaseException:
        writer.abandon()
        shutil.rmtree(draft, ignore_errors=True)
        raise
    try:
        return _publish(draft, metadata.name, _HELD_PATIENCE_S)
    except OSError:
        pass
    try:
        return _publish_a_copy(draft, metadata.name)
    except OSError:
        (draft / _FINISHED).touch()
        text = _(
            "{name} is stored, but another program holds its folder. "
            "It will appear when the window next lists this library."
        )
        raise UserError(text.format(name=metadata.name)) from None


def edit_session(
    path: Path,
    name: str | None = None,
    tags: dict[str, str] | None = None,
    labels: list[Label] | None = None,
    proposals: list[Label] | None = None,
    corrections: list[Correction] | None = None,
) -> None:
    """Replace these parts of a session's description. Its samples are never touched."""
    if lock.is_held(path):
        raise UserError(_("This session is still being recorded. Stop the run first."))
    with lock.editing(path):
        metadata = load_metadata(path)
        if name is not None:
            if not name.strip():
                raise UserError(_("A session needs a name."))
            metadata.name = name.strip()
        if tags is not None:
            metadata.tags = tags
        if labels is not None:
            metadata.labels, metadata.last_label_open = labels, False
        if proposals is not None:
            metadata.proposals = proposals
        if corrections is not None:
            metadata.streams = streams_under(metadata, corrections)
            metadata.corrections = corrections
        save_metadata(path, metadata)


def free_folders(library: Path, name: str) -> Iterator[Path]:
    first = library / (_SAFE_NAMES.sanitize(name, "-").strip(". ") or "session")
    if not first.exists():
        yield first
    # Going on from the last one keeps thousands of files of one name from taking quadratic time.
    last = _last_numbers.get(first, 2)
    for number in itertools.count(last if _numbered(first, last - 1).exists() else 2):
        if not (folder := _numbered(first, number)).exists():
            _last_numbers[first] = number
            yield folder


def _numbered(folder: Path, number: int) -> Path:
    return folder.with_name(f"{folder.name} ({number})")


def _publish(draft: Path, name: str, patience_s: float) -> Path:
    for folder in free_folders(draft.parent, name):
        try:
            rename(draft, folder, patience_s)
            break
        except OSError:
            if not folder.exists():  # Or another process was quicker.
                raise
    return folder


def _publish_a_copy(draft: Path, name: str) -> Path:
    """Windows renames no folder in which a file is open, but that file can usually be read."""
    folder = new_session_folder(draft.parent, name)
    try:
        # With the description first, a copy that is cut short opens as a recovered session.
        for file in sorted(draft.iterdir(), key=lambda file: file.name != FILE_NAME):
            with shutil.copyfile(file, folder / file.name).open("r+b") as copy:
                os.fsync(copy.fileno())
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(draft, ignore_errors=True)
    return folder


def _tidy_drafts(library: Path) -> None:
    """A killed import leaves a hidden folder, which may take up gigabytes."""
    for draft in library.glob(f".{'[0-9a-f]' * 12}.partial"):
        with suppress(UserError, OSError):
            touched = max(path.stat().st_mtime for path in (draft, *draft.iterdir()))
            if (draft / _FINISHED).exists():
                (_publish(draft, load_metadata(draft).name, 0) / _FINISHED).unlink()
            elif time.time() - touched > _ABANDONED_AFTER_S:
                remove_folder(draft)


def _stamp(session: Path) -> tuple[int, ...]:
    try:
        status = (session / FILE_NAME).stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
