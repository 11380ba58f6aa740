"""The library: a folder with one subfolder for each session."""

import itertools
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathvalidate import FileNameSanitizer

from acquisition.sessions import lock
from acquisition.sessions.atomic import rename
from acquisition.sessions.corrections import streams_under
from acquisition.sessions.metadata import FILE_NAME, Correction, Label, Metadata, save_metadata
from acquisition.sessions.session import Session, is_session, load_metadata
from acquisition.sessions.streams import Block
from acquisition.sessions.writer import SessionWriter
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_MAX_NAME_BYTES = 80  # Leaves room within the 260 characters that Windows allows a path.
_SAFE_NAMES = FileNameSanitizer(max_len=_MAX_NAME_BYTES)
_ABANDONED_AFTER_S = 3600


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
            return Entry(path, metadata, stamp=stamp)
        session = Session(path)
        return Entry(path, session.metadata, is_recording=session.is_recording)
    except (UserError, OSError) as error:
        return Entry(path, None, explain(error))


def list_sessions(
    library: Path, progress: Progress = SILENT, known: Iterable[Entry] = ()
) -> list[Entry]:
    """Entries of an earlier listing that are still true are not read again."""
    before = {entry.path: entry for entry in known}
    paths = session_paths(library) if library.exists() else []
    _remove_abandoned_drafts(library)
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
        for folder in free_folders(library, metadata.name):
            try:
                rename(draft, folder)
                break
            except OSError:
                if not folder.exists():
                    raise
    except BaseException:
        writer.abandon()
        shutil.rmtree(draft, ignore_errors=True)
        raise
    return folder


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
    safe = _SAFE_NAMES.sanitize(name, "-").strip(". ") or "session"
    for number in itertools.count(1):
        folder = library / (safe if number == 1 else f"{safe} ({number})")
        if not folder.exists():
            yield folder


def _remove_abandoned_drafts(library: Path) -> None:
    """A killed import leaves a hidden folder, which may take up gigabytes."""
    for draft in library.glob(f".{'[0-9a-f]' * 12}.partial"):
        with suppress(OSError):
            touched = max(path.stat().st_mtime for path in (draft, *draft.iterdir()))
            if time.time() - touched > _ABANDONED_AFTER_S:
                shutil.rmtree(draft)


def _stamp(session: Path) -> tuple[int, ...]:
    try:
        status = (session / FILE_NAME).stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
