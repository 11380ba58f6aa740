"""`verdicts.jsonl`: what models said while a session was recorded.

Lines are only ever added, so a crash can cost no more than the last one.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from acquisition.sessions.atomic import write_through
from acquisition.sessions.metadata import NewerFormat
from configs.class_order import ClassOrder
from resources.messages import _
from resources.vocabulary import label_of

FORMAT_VERSION = 1
FILE_NAME = "verdicts.jsonl"
_REST_NAME = "verdicts-2.jsonl"  # What the first file refused when the run ended.
NO_DATA = "no-data"
SKIPPED = "skipped"  # The computer was too slow to judge this stretch while it ran.


class Verdict(BaseModel):
    model_config = ConfigDict(frozen=True)

    start_s: float
    end_s: float
    verdict: str  # A class, "unknown", "no-data" or "skipped".
    best: str
    reason: str = ""
    singular: bool = False
    rule: int | None = None
    novelty: float | None = None
    position: dict[str, float] | None = None  # On the model's boundary map.
    unchecked: list[str] = Field(default_factory=list)  # Channels that it was given without.
    out_of_range: bool = False  # Of the healthy class, whatever its verdict.

    @property
    def label(self) -> str:
        return label_of(self.verdict, self.unchecked)


def skipped(start_s: float, end_s: float, reason: str) -> Verdict:
    return Verdict(start_s=start_s, end_s=end_s, verdict=SKIPPED, best=SKIPPED, reason=reason)


def stretches(windows: Iterable[Verdict]) -> list[Verdict]:
    """Neighbouring windows with one verdict, joined. Each keeps the reason of its first."""
    groups = (list(group) for _label, group in groupby(windows, lambda window: window.label))
    return [group[0].model_copy(update={"end_s": group[-1].end_s}) for group in groups]


class ModelIdentity(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    version: int  # 0, with no checksum, if the model could not be read.
    checksum: str  # The SHA-256 of the model's file.
    engine: str
    classes: list[str]
    # Format 1 has neither.
    order: ClassOrder | None = None
    tagged: bool = False  # Each of its training runs had one class.


class StoredVerdicts(ModelIdentity):
    windows: list[Verdict] = Field(default_factory=list)


class _Line(BaseModel):
    format_version: int = FORMAT_VERSION
    number: int  # Of the model, within this file.
    model: ModelIdentity | None = None  # Only in its first line.
    windows: list[Verdict]


def read_verdicts(folder: Path) -> list[StoredVerdicts]:
    """Each model's verdicts, in order of time. Empty if no model watched this run."""
    found: dict[int, StoredVerdicts] = {}
    for text in _lines(folder):
        try:
            line = _Line.model_validate_json(text)
        except ValidationError:
            continue  # Torn by a crash.
        if line.format_version > FORMAT_VERSION:
            message = _("{name} was stored by a newer Rigwatch. Update Rigwatch to open it.")
            raise NewerFormat(message.format(name=folder.name))
        if line.model is not None:
            found.setdefault(line.number, StoredVerdicts(**dict(line.model)))
        if line.number in found:
            _extend(found[line.number].windows, line.windows)
    return list(found.values())


def _lines(folder: Path) -> Iterator[bytes]:
    """A write that failed part of the way is repeated whole, so a line may come twice."""
    seen = set()
    for name in (FILE_NAME, _REST_NAME):
        with suppress(FileNotFoundError, NotADirectoryError), (folder / name).open("rb") as file:
            for text in map(bytes.strip, file):
                if hash(text) not in seen:
                    seen.add(hash(text))
                    yield text


def _extend(windows: list[Verdict], later: list[Verdict]) -> None:
    """A model that starts again may judge the end of what had been given up as skipped."""
    for window in later:
        while windows and windows[-1].verdict == SKIPPED and windows[-1].end_s > window.start_s:
            if (last := windows.pop()).start_s < window.start_s:
                windows.append(last.model_copy(update={"end_s": window.start_s}))
        windows.append(window)


class VerdictWriter:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._models: list[ModelIdentity] = []
        self._waiting: dict[int, _Line] = {}
        self._unwritten = b""

    def add(self, model: ModelIdentity, windows: list[Verdict]) -> None:
        is_new = model not in self._models
        self._models += [model] * is_new
        number = self._models.index(model)
        line = _Line(number=number, model=model if is_new else None, windows=[])
        self._waiting.setdefault(number, line).windows.extend(windows)

    def sync(self) -> None:
        """Write what has been added, and wait until it would survive a power cut."""
        lines = (line.model_dump_json(exclude_none=True) + "\n" for line in self._waiting.values())
        self._unwritten += "".join(lines).encode()
        self._waiting.clear()
        if self._unwritten:
            try:
                write_through(self._path, self._unwritten, "ab")
            except OSError:  # It may have torn a line, which must not spoil the next.
                self._unwritten = b"\n" + self._unwritten.lstrip()
                raise
            self._unwritten = b""

    def close(self) -> None:
        try:
            self.sync()
        except OSError:
            write_through(self._path.with_name(_REST_NAME), self._unwritten)
