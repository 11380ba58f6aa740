"""The lock that tells a session still being recorded from one whose recorder died."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_FILE_NAME = "recording.lock"


def hold(folder: Path) -> "BaseFileLock":
    lock = _lock(folder)
    lock.acquire(timeout=5)
    return lock


def release(lock: "BaseFileLock") -> None:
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


def _lock(folder: Path) -> "BaseFileLock":
    from filelock import FileLock  # Slow to import, and most commands meet no lock.

    return FileLock(folder / _FILE_NAME, thread_local=False)
