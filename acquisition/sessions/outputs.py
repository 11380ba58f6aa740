"""The guard that every command and window action passes before it writes a file for the user."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Literal

from acquisition.sessions.library import session_paths
from acquisition.sessions.metadata import FILE_NAME, Damaged
from acquisition.sessions.raw_files import is_raw_data
from acquisition.sessions.session import is_session, load_metadata, salvage_metadata
from resources.messages import UserError, _

Kind = Literal["result", "model", "rig", "limits"]
_OWN_FILES = ("samples-*.tdms", "session.*json*", "verdicts*.jsonl", "overview.cache", "*.lock")
_STORED_WORK = ("*.campaign.json", "review.json", "checksums.json", "preferences.json")
_MODEL_START = b'{"__metadata__"'  # After the header's length, in eight bytes.


class HoldsData(UserError):
    """The file is not known as a source, but nothing shows that Rigwatch wrote it."""


def check_output(out: Path, inputs: Iterable[Path | str] = (), kind: Kind = "result") -> None:
    """Refuse a name under which raw data or stored work would be lost.

    `inputs` are the files, sessions and libraries being read. Files are compared as the system
    sees them, so a link or another letter case hides nothing. An earlier result may be replaced.
    """
    if out.is_dir():
        raise UserError(_("{path} is a folder. Name a file.").format(path=out))
    if problem := _problem(out, [Path(path) for path in inputs if path], kind):
        raise UserError(problem.format(path=out))
    if out.is_file() and _kind_of(out) == "result" and is_raw_data(out):
        problem = _("{path} holds data that may exist nowhere else. Choose another name.")
        raise HoldsData(problem.format(path=out))


def check_not_a_source(out: Path, sources: Iterable[str | None]) -> None:
    """For one who has the sessions' descriptions at hand."""
    if out.is_file() and _is_among(out, sources):
        raise UserError(_is_a_source().format(path=out))


def _problem(out: Path, inputs: list[Path], kind: Kind) -> str:
    real = out.resolve()
    own = _("{path} is one of a session's own files. Choose another name.")
    if any(_is_named(path, _OWN_FILES) and is_session(path.parent) for path in (out, real)):
        return own
    if not out.is_file():
        return ""
    if _is_among(out, inputs):
        return _("{path} is being read for this, and would be lost. Choose another name.")
    if (found := _kind_of(real)) not in (kind, "result"):
        if found == "model":
            return _("{path} is a model. Choose another name.")
        return _("{path} holds a rig or other settings. Choose another name.")
    sessions = list(_sessions_around(inputs))
    if _is_among(out, map(_source_of, sessions)):
        return _is_a_source()
    if out.stat().st_nlink > 1:
        files = (file for folder in sessions for name in _OWN_FILES for file in folder.glob(name))
        return own if _is_among(out, files) else ""
    return ""


def _is_a_source() -> str:
    return _("{path} is the file that a session's samples came from. Choose another name.")


def _kind_of(file: Path) -> str:
    start = b""
    with suppress(OSError), file.open("rb") as handle:
        start = handle.read(1 << 16)
    if file.suffix.lower() == ".rigmodel" or start.startswith(_MODEL_START, 8):
        return "model"
    if start and file.suffix.lower() == ".toml":  # By its keys, which outlast a slip in typing.
        for kind, key in (("rig", b"sources"), ("limits", b"columns"), ("scheme", b"steps")):
            if re.search(rb"^\W*%b\b" % key, start, re.MULTILINE):
                return kind
        return "rig"
    return "settings" if _is_named(file, _STORED_WORK) else "result"


def _sessions_around(inputs: list[Path]) -> Iterator[Path]:
    """Every session of each library that is involved: one name is easily typed for another."""
    folders = (path.parent if path.name == FILE_NAME else path for path in inputs)
    homes = {path.absolute().parent if is_session(path) else path for path in folders}
    yield from filter(is_session, inputs)
    for library in homes:
        with suppress(UserError, OSError):
            yield from session_paths(library)


def _source_of(session: Path) -> str | None:
    with suppress(UserError, OSError):
        try:
            return load_metadata(session).source_file
        except Damaged:
            return salvage_metadata(session).source_file
    return None


def _is_named(file: Path, patterns: Iterable[str]) -> bool:
    return any(fnmatch(file.name.lower(), pattern) for pattern in patterns)


def _is_among(file: Path, others: Iterable[Path | str | None]) -> bool:
    status = file.stat()
    for other in set(filter(None, others)):
        with suppress(OSError, ValueError):
            if os.path.samestat(status, Path(other).stat()):
                return True
    return False
