"""A session's locks: one tells a live recorder from a dead one, and one has editors take turns."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.sessions.atomic import refused_as
from resources.messages import UserError, _

if TYPE_CHECKING:
    from filelock import BaseFileLock

_FILE_NAME = "recording.lock"
_EDITING_FILE_NAME = ".editing.lock"
_EDITING_WAIT_S = 10


def hold(folder: Path) -> BaseFileLock:
    lock = _lock(folder)
    lock.acquire(timeout=5)
    return lock


def release(lock: BaseFileLock) -> None:
    with suppress(OSError):
        lock.release()
        Path(lock.lock_file).unlink()


def is_held(folder: Path) -> bool:
    if not (folder / _FILE_NAME).exists():
        return False
    try:
        with _lock(folder).acquire(timeout=0):
            return False
    except TimeoutError:
        return True
    except OSError:  # Nothing can be recording onto a read-only disk.
        return False


@contextmanager
def editing(folder: Path) -> Iterator[None]:
    """Hold it from reading a description to saving it, or another Rigwatch's change may be lost."""
    from filelock import FileLock

    if not folder.is_dir():  # Locking would make the folder.
        raise UserError(_("{path} is not a Rigwatch session.").format(path=folder))
    try:
        # As a singleton, it can be taken again by the thread that holds it.
        with refused_as(unchangeable()):
            held = FileLock(folder / _EDITING_FILE_NAME, is_singleton=True).acquire(_EDITING_WAIT_S)
    except TimeoutError:
        raise UserError(_("Another Rigwatch is changing this session. Try again.")) from None
    with held:
        yield


def unchangeable() -> str:
    return _(
        "This session is read-only, or another program holds its files. Try again in a moment, "
        "or work on a copy that can be written."
    )


def _lock(folder: Path) -> BaseFileLock:
    from filelock import FileLock  # Slow to import, and most commands meet no lock.

    return FileLock(folder / _FILE_NAME, thread_local=False)
