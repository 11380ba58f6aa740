"""Keeping `session.json` safe: its last good copy, and what happens when it is damaged.

Reading never replaces the file. Whatever does replace it first keeps the bytes that would be lost.
"""

import time
from contextlib import suppress
from pathlib import Path

from acquisition.sessions import lock
from acquisition.sessions.atomic import keep_aside, refused_as, replace_file, write_through
from acquisition.sessions.metadata import FILE_NAME, Damaged, Metadata, parse_metadata
from acquisition.sessions.salvage import holds_more
from resources.messages import UserError, _

COPY_NAME = "session.copy.json"  # Written before `session.json`, with the same bytes.
# Later than the copy: another program's edit, or the end of a run that nothing else could take.
LATER_COPY_NAME = "session.copy-2.json"
NAME_START = "session."  # Of the description, its copies, and what is kept of damaged ones.


def read_description(folder: Path) -> Metadata:
    """`session.json`, or else its last good copy, which is then said in `restored`."""
    text = b""
    try:
        metadata = parse_metadata(text := (folder / FILE_NAME).read_bytes(), folder)
    except Damaged as error:
        damaged = error
    except FileNotFoundError, NotADirectoryError:
        damaged = Damaged(_("{file} is missing.").format(file=Path(folder.name, FILE_NAME)))
    except OSError:  # Most often another program holds it, which is no damage.
        if copy := last_good_copy(folder):
            return copy
        raise
    else:
        # The recorder's last saves may have reached only a copy.
        return metadata if metadata.closed else max([metadata, *_copies(folder)], key=_progress)
    if (copy := last_good_copy(folder)) is None or holds_more(text, copy):
        raise damaged
    restored = _("{file} was lost or damaged, so its last good copy is used.")
    copy.restored = restored.format(file=FILE_NAME)
    return copy


def last_good_copy(folder: Path) -> Metadata | None:
    return next(iter(_copies(folder)), None)


def save_metadata(folder: Path, metadata: Metadata) -> Path | None:
    """Replace a stored description. If it was damaged, give the file that keeps its bytes."""
    file, copy, kept = folder / FILE_NAME, folder / COPY_NAME, None
    with refused_as(lock.unchangeable()):
        before, copied = _content(file), _content(copy)
        stored = _parsed(before, folder)
        if before is not None and stored is None:
            kept = keep_aside(file)
        elif stored and stored.closed and _parsed(copied, folder) not in (None, stored):
            keep_aside(copy, "replaced")
        if (later := _content(folder / LATER_COPY_NAME)) is not None:
            copied = later
        try:
            replace_file(copy, content := _text(metadata))
            (folder / LATER_COPY_NAME).unlink(missing_ok=True)
            replace_file(file, content)
        except OSError:
            with suppress(OSError):  # The change was refused, so the copy must not hold it.
                copy.unlink() if copied is None else replace_file(copy, copied)
            raise
    return kept


def save_first(folder: Path, metadata: Metadata) -> None:
    """In a folder that nothing reads yet. One wait for the disk is enough for two copies."""
    (folder / COPY_NAME).write_bytes(content := _text(metadata))
    write_through(folder / FILE_NAME, content)


def save_while_recording(folder: Path, metadata: Metadata) -> None:
    """It never waits for another program. If one file is refused, the other is still written."""
    content = _text(metadata)
    try:
        replace_file(folder / COPY_NAME, content, patience_s=0)
    finally:
        replace_file(folder / FILE_NAME, content, patience_s=0)


def save_at_stop(folder: Path, metadata: Metadata) -> bool:
    """Tell whether it is in place. If not, readers still find it, and `catch_up` finishes."""
    try:
        save_while_recording(folder, metadata)
    except OSError:
        # No other program can be holding a file that did not exist.
        write_through(folder / LATER_COPY_NAME, _text(metadata))
        return False
    return True


def catch_up(folder: Path, patience_s: float) -> None:
    """Put into `session.json` the end of a run that was refused at the time."""
    deadline = time.monotonic() + patience_s
    while time.monotonic() < deadline:
        with suppress(UserError, OSError), lock.editing(folder):
            save_metadata(folder, read_description(folder))
            return
        time.sleep(0.2)


def reconcile(folder: Path) -> list[str]:
    """Bring on whichever of a finished session's files lags, if it can be written.

    It gives the parts that another program has changed since Rigwatch last saved.
    """
    with suppress(OSError):
        copied = _content(folder / COPY_NAME)
        is_alone = not (folder / LATER_COPY_NAME).exists()
        if copied is None or (is_alone and copied == _content(folder / FILE_NAME)):
            return []
    with suppress(UserError, OSError), lock.editing(folder):  # It may be a save under way.
        text = _content(folder / FILE_NAME)
        stored, latest = _parsed(text, folder), last_good_copy(folder)
        if stored and not stored.closed and latest and latest.closed:
            save_metadata(folder, latest)
        elif text and stored and stored != latest:
            replace_file(folder / LATER_COPY_NAME, text, patience_s=0)
    with suppress(OSError):
        stored, copy = (_parsed(_content(folder / n), folder) for n in (FILE_NAME, COPY_NAME))
        if stored and copy and stored.closed and copy.closed:
            return [name for name, value in stored if value != getattr(copy, name)]
    return []


def _copies(folder: Path) -> list[Metadata]:
    """Those that can be read, the latest first."""
    found = []
    for name in (LATER_COPY_NAME, COPY_NAME):
        with suppress(OSError):
            found.append(_parsed(_content(folder / name), folder))
    return [copy for copy in found if copy is not None]


def _progress(metadata: Metadata) -> tuple[bool, float]:
    return metadata.closed, metadata.duration_s


def _text(metadata: Metadata) -> bytes:
    return metadata.model_dump_json(indent=1).encode()


def _content(file: Path) -> bytes | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return file.read_bytes()
    return None


def _parsed(text: bytes | None, folder: Path) -> Metadata | None:
    with suppress(Damaged):
        return None if text is None else parse_metadata(text, folder)
    return None
