"""Files that another program holds open, as a backup or a virus scanner does on Windows.

There they are really held. Elsewhere, this process is given the refusals that Windows gives.
"""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

_SHARE_READ, _SHARE_BOTH, _AS_A_BACKUP = 1, 3, 0x02000000
_held: list[tuple[Path, bool]] = []


@contextmanager
def held(*files: Path, readable: bool = True) -> Iterator[None]:
    """Meanwhile they cannot be written, replaced or deleted, nor their folders renamed."""
    with ExitStack() as stack:
        for file in files:
            if sys.platform == "win32":
                import _winapi

                # The folder too: unlike Windows, Wine renames one in which a file is open.
                for path, shared in ((file, _SHARE_READ * readable), (file.parent, _SHARE_BOTH)):
                    how = _winapi.GENERIC_READ, shared, 0, _winapi.OPEN_EXISTING, _AS_A_BACKUP, 0
                    stack.callback(_winapi.CloseHandle, _winapi.CreateFile(str(path), *how))
            else:
                _listen()
                _held.append(entry := (file.absolute(), readable))
                stack.callback(_held.remove, entry)
        yield


@cache
def _listen() -> None:
    sys.addaudithook(_refuse)


def _refuse(event: str, arguments: tuple) -> None:
    if not _held or event not in ("open", "os.rename", "os.remove"):
        return
    for name in arguments[: 2 if event == "os.rename" else 1]:
        if isinstance(name, int):
            continue
        path = Path(os.fsdecode(name))
        if event == "os.remove" and arguments[1] not in (None, -1):  # Within an open folder.
            folder = os.fstat(arguments[1])
            path = next((f for f, _ in _held if _is_in(f, folder, path.name)), path)
        for file, readable in tuple(_held):
            is_reading = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            is_touched = file.is_relative_to(path) if event == "os.rename" else file == path
            if is_touched and not (is_reading and readable):
                raise PermissionError(errno.EACCES, "Another process is using the file", str(path))


def _is_in(file: Path, folder: os.stat_result, name: str) -> bool:
    return file.name == name and os.path.samestat(file.parent.stat(), folder)
