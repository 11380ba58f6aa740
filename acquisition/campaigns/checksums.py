"""The list of checksums that a copy carries, and checking the copy against it."""

import hashlib
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from pydantic import BaseModel, Field, ValidationError

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.description import NAME_START
from acquisition.sessions.library import session_paths
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

FORMAT_VERSION = 1
FILE_NAME = "checksums.json"
_CHUNK_BYTES = 1 << 22


class _Version(BaseModel):
    format_version: int


class Checksums(_Version):
    sha256: dict[str, str] = Field(default_factory=dict)  # By the path within the copy.
    unfinished: list[str] = Field(default_factory=list)  # What the last copying has yet to bring.

    def save(self, folder: Path) -> None:
        replace_file(folder / FILE_NAME, self.model_dump_json(indent=1).encode())


@dataclass
class Verified:
    folder: Path
    sessions: int = 0
    files: int = 0
    bytes: int = 0
    problems: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)  # Sessions that came there some other way.


class Meter:
    """Progress by bytes."""

    def __init__(self, progress: Progress, total_bytes: int) -> None:
        self._progress, self._total_bytes = progress, max(total_bytes, 1)
        self.done_bytes, self.activity = 0, ""

    def add(self, count: int) -> None:
        self.done_bytes += count
        self._progress(min(self.done_bytes / self._total_bytes, 1.0), self.activity)


def load_checksums(folder: Path) -> Checksums:
    path = folder / FILE_NAME
    content, damaged = path.read_bytes(), UserError(_("{file} is damaged.").format(file=path))
    try:
        if _Version.model_validate_json(content).format_version > FORMAT_VERSION:
            raise UserError(
                _("{file} was made for a newer Rigwatch. Update Rigwatch.").format(file=path)
            )
        checksums = Checksums.model_validate_json(content)
    except ValidationError:
        raise damaged from None
    if any(name.anchor or ".." in name.parts for name in map(PureWindowsPath, checksums.sha256)):
        raise damaged
    return checksums


def checksum(path: Path, meter: Meter, copy_to: BinaryIO | None = None) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        if sys.platform == "linux":  # Read the disk, not the system's memory of it.
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
            if copy_to is not None:
                copy_to.write(chunk)
            meter.add(len(chunk))
    return digest.hexdigest()


def verify_copy(folder: Path, progress: Progress = SILENT) -> Verified:
    """Read every file of a copy, and compare it with the checksum of its original."""
    if not (folder / FILE_NAME).is_file():
        problem = _("{path} is not a copy made by Rigwatch: it has no {file}.")
        raise UserError(problem.format(path=folder, file=FILE_NAME))
    checksums, result = load_checksums(folder), Verified(folder)
    present = {name for name in checksums.sha256 if (folder / name).is_file()}
    meter = Meter(progress, sum((folder / name).stat().st_size for name in present))
    meter.activity = _("Verifying")
    for name in checksums.unfinished:
        result.problems.append(_("{name} has not been copied. Copy again.").format(name=name))
    for name, expected in checksums.sha256.items():
        try:
            if name not in present:
                result.problems.append(_("{name} is missing.").format(name=name))
            elif checksum(folder / name, meter) == expected:
                result.files += 1
            elif f"/{NAME_START}" in name:
                problem = _("{name} has been edited or damaged since it was copied.")
                result.problems.append(problem.format(name=name))
            else:
                result.problems.append(_("{name} differs from its original.").format(name=name))
        except OSError as error:
            result.problems.append(explain(error))
    listed = {name.partition("/")[0] for name in checksums.sha256 if "/" in name}
    known = listed | set(checksums.unfinished)
    result.sessions, result.bytes = len(listed), meter.done_bytes
    result.unlisted = [path.name for path in session_paths(folder) if path.name not in known]
    return result
