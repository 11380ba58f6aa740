"""Replacing a file so that a crash leaves the old one or the new one, never a part."""

import errno
import itertools
import os
import re
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from resources.messages import UserError, _

# Windows refuses a rename for as long as a backup or a virus scanner holds either path open.
PATIENCE_S = 0.75
_DRAFT = re.compile(r"\..+\.(\d{1,10})\.partial")
_SWEEPING_SHARE = 0.01
_next_sweep = Path(), 0.0


class WriteRefused(UserError, PermissionError):
    """The place is read-only, or another program holds the file."""


@contextmanager
def drafted(path: Path, patience_s: float = PATIENCE_S) -> Iterator[Path]:
    """Write to the path that this gives. When the block ends well, that file becomes `path`."""
    _sweep_if_due(path.parent)
    draft = path.with_name(f".{path.name[:50]}.{os.getpid()}.partial")
    text = _("{path} cannot be written. Close it if it is open, or choose another place.")
    try:
        with refused_as(text.format(path=path)):
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            rename(draft, path, patience_s)
    finally:
        with suppress(OSError):
            draft.unlink()


def replace_file(path: Path, content: bytes, patience_s: float = PATIENCE_S) -> None:
    with drafted(path, patience_s) as draft:
        draft.write_bytes(content)


def write_through(path: Path, content: bytes, mode: str = "wb") -> None:
    """Write in place, and wait until it would survive a power cut."""
    with path.open(mode) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def keep_aside(path: Path, reason: str = "damaged") -> Path:
    """Copy a file that is about to be replaced to a numbered name beside it."""
    content = path.read_bytes()
    for number in itertools.count(1):
        if not (kept := path.with_name(f"{path.name}.{reason}-{number}")).exists():
            write_through(kept, content, "xb")
        if kept.read_bytes() == content:
            break
    return kept


def rename(source: Path, target: Path, patience_s: float = PATIENCE_S) -> None:
    deadline, wait_s = time.monotonic() + patience_s, 0.005
    while True:
        try:
            source.replace(target)
            return
        except PermissionError:
            # A folder in the way, as Windows reports it, does not go away by waiting.
            if time.monotonic() >= deadline or target.is_dir():
                raise
            time.sleep(wait_s := min(2 * wait_s, 0.1))


@contextmanager
def refused_as(text: str) -> Iterator[None]:
    """Put the system's refusal to write into these words."""
    try:
        yield
    except OSError as error:
        if isinstance(error, PermissionError) or error.errno == errno.EROFS:
            raise WriteRefused(text) from error
        raise


def remove_folder(folder: Path) -> None:
    """With all that it holds, read-only or not. What a link points to is left as it is."""
    if folder.is_symlink() or folder.is_junction():
        folder.unlink()
        return
    try:
        shutil.rmtree(folder)
    except PermissionError:
        for path in (folder, *folder.rglob("*")):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)


def clear_drafts(folder: Path) -> None:
    """Remove the hidden drafts that killed processes have left, which may take up gigabytes."""
    with suppress(OSError):
        for found in filter(None, map(_DRAFT.fullmatch, os.listdir(folder))):  # noqa: PTH208
            with suppress(OSError):
                if not _is_being_written(draft := folder / found[0], int(found[1])):
                    draft.unlink()


def _sweep_if_due(folder: Path) -> None:
    """Not before every file, or filling a folder would take quadratic time."""
    global _next_sweep
    began = time.perf_counter()
    if folder != _next_sweep[0] or began >= _next_sweep[1]:
        clear_drafts(folder)
        _next_sweep = folder, began + min((time.perf_counter() - began) / _SWEEPING_SHARE, 1.0)


def _is_being_written(draft: Path, pid: int) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        # The number may have passed to a later process. The margin is for a drive's coarse clock.
        is_older = process.create_time() < draft.stat().st_mtime + 60
        return bool(is_older and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess, OverflowError:
        return False
    except psutil.Error:
        return True
