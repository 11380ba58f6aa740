"""Reading through another project's library: its absence, errors and warnings, in plain words."""

import errno
import logging
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from textwrap import shorten
from typing import Any

from resources.messages import UserError, _
from resources.progress import Cancelled

_MAX_NOTES = 5
_NOT_ABOUT_THE_FILE = DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning


@contextmanager
def reading(
    path: Path, kind: str, notes: list[str] | None = None, logger: str = ""
) -> Iterator[None]:
    """What the library warns of, by `warnings` or in its `logger`, is added to `notes`."""
    try:
        with nullcontext() if notes is None else _noting_warnings(notes, logger):
            yield
    except UserError, Cancelled, MemoryError:
        raise
    except Exception as error:  # Damage surfaces as almost any kind of error.
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.ENOSPC):
            raise
        text = _("{file} is not {kind}, or is damaged or cut short ({error}).")
        raise UserError(text.format(file=path.name, kind=kind, error=error)) from None


class _Listener(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.heard: dict[str, None] = {}
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.heard[record.getMessage()] = None


@contextmanager
def _noting_warnings(notes: list[str], logger: str) -> Iterator[None]:
    listener, log = _Listener(), logging.getLogger(logger or __name__)
    log.addHandler(listener)
    try:
        with warnings.catch_warnings(record=True, action="default") as caught:
            yield
    finally:
        log.removeHandler(listener)
    said = list(listener.heard)
    for warning in caught:
        if issubclass(warning.category, _NOT_ABOUT_THE_FILE):
            warnings.warn(warning.message, stacklevel=1)
        else:
            said.append(str(warning.message))
    text = _("The file's reader warns: {warning}")
    notes += [text.format(warning=shorten(one, 200, placeholder="…")) for one in said[:_MAX_NOTES]]
    if len(said) > _MAX_NOTES:
        notes.append(_("And {count} more.").format(count=len(said) - _MAX_NOTES))


def encoding_note(encoding: str) -> str:
    text = _("Names and units were read as {encoding}. If they look wrong, give the encoding.")
    return text.format(encoding=encoding)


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
