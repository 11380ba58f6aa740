"""Verdicts kept beside a model, so that an interrupted campaign goes on where it stopped."""

import hashlib
import json
import sqlite3
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import acquisition
import analysis
from acquisition.sessions.metadata import FILE_NAME
from acquisition.sessions.session import sample_files
from analysis.results import Diagnosis
from resources.messages import _
from resources.progress import Progress

_CHUNK_BYTES = 1 << 20
_TABLE = "CREATE TABLE IF NOT EXISTS verdicts_1 (path BLOB PRIMARY KEY, checksum TEXT, said BLOB)"


def cache_file(model: Path) -> Path:
    return model.with_name(f".{model.name}.verdicts")


def judge_checksum(model: Path, options: str) -> str:
    """Of all that a diagnosis depends on, but for the session. Its reasons are in a language."""
    with model.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update((_program() + options + _("Diagnosing")).encode())
    return digest.hexdigest()


def session_checksum(path: Path, judge: str, progress: Progress) -> str:
    """Of its samples and its description, which holds its tags and corrections."""
    folder = path.parent if path.name == FILE_NAME else path
    described = sorted(folder.glob("session*.json"))  # Its copies may stand in for it.
    files = [*described, *sample_files(folder)] if folder.is_dir() else [path]
    digest = hashlib.sha256(judge.encode())
    for each in files:
        digest.update(f"{each.name!a} {each.stat().st_size}".encode())
        with each.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
                progress(0, _("Diagnosing"))
    return digest.hexdigest()


class Cache:
    """One row for each session. A cache that is damaged or cannot be written costs only time."""

    def __init__(self, model: Path) -> None:
        self._file = cache_file(model)
        self._database = self._open() or self._open()  # The first try removes a damaged one.

    def checksum(self, path: Path) -> str | None:
        row = self._run("SELECT checksum FROM verdicts_1 WHERE path = ?", _key(path))
        return row[0] if row else None

    def get(self, path: Path, checksum: str) -> Diagnosis | None:
        query = "SELECT said FROM verdicts_1 WHERE path = ? AND checksum = ?"
        if row := self._run(query, _key(path), checksum):
            with suppress(zlib.error, ValueError, TypeError):
                values = json.loads(zlib.decompress(row[0]))
                return Diagnosis.model_validate(values | {"session": str(path)})
        return None

    def put(self, path: Path, checksum: str, diagnosis: Diagnosis) -> None:
        said = zlib.compress(json.dumps(diagnosis.model_dump()).encode(), 1)
        self._run("REPLACE INTO verdicts_1 VALUES (?, ?, ?)", _key(path), checksum, said)

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _open(self) -> sqlite3.Connection | None:
        self._database = None
        with suppress(sqlite3.Error):
            self._database = sqlite3.connect(self._file, timeout=2, isolation_level=None)
        self._run("PRAGMA synchronous = OFF")
        self._run(_TABLE)
        return self._database

    def _run(self, query: str, *values: object) -> tuple | None:
        try:
            return self._database.execute(query, values).fetchone() if self._database else None
        except sqlite3.Error as error:
            self.close()
            self._database = None
            if not isinstance(error, sqlite3.OperationalError):  # That is full, locked or barred.
                with suppress(OSError):
                    self._file.unlink()
            return None


def _key(path: Path) -> bytes:
    return bytes(path.absolute())


@cache
def _program() -> str:
    """Another version of Rigwatch may judge otherwise."""
    folders = [Path(package.__path__[0]) for package in (acquisition, analysis)]
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    return " ".join(f"{status.st_size}:{status.st_mtime_ns}" for status in map(Path.stat, files))
