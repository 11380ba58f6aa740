"""Reading through another project's library: its absence and its errors, put into plain words."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from resources.messages import UserError, _
from resources.progress import Cancelled


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except UserError, Cancelled, MemoryError:
        raise
    except Exception as error:  # Damage surfaces as almost any kind of error.
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ENOSPC):
            raise
        text = _("{file} is not {kind}, or is damaged or cut short ({error}).")
        raise UserError(text.format(file=path.name, kind=kind, error=error)) from None


def extra(module: str, name: str, path: Path) -> Any:
    """A library that is installed only on request."""
    try:
        return import_module(module)
    except ImportError:
        text = _(
            '{file} needs the "{name}" extra, which is not installed. In Rigwatch\'s folder, run: '
            '"{python}" -m pip install -e ".[{name}]"'
        )
        raise UserError(text.format(file=path.name, name=name, python=sys.executable)) from None
