"""Replacing a file so that a crash leaves the old one or the new one, never a part."""

import os
import time
from contextlib import suppress
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        rename(draft, path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def rename(source: Path, target: Path) -> None:
    # Windows refuses for as long as a reader or a virus scanner holds either path open.
    for wait_s in (0.01, 0.05, 0.2, 0.5):
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(wait_s)
    source.replace(target)
