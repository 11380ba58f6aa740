"""A session's thinned signals, kept beside its samples so that a long one opens at once.

The file is a cache: a zip of fine columns in pieces, a coarse whole, and an index. Zip checks
each member's sum. A file that is missing, damaged or stale is only a reason to make it anew.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from pydantic import BaseModel

from acquisition.sessions.atomic import rename
from acquisition.sessions.metadata import Gap
from acquisition.sessions.streams import Block, Stream
from acquisition.sessions.traces import Trace, join_traces

FILE_NAME = "overview.cache"
# What zipfile raises depends on which byte is damaged.
UNREADABLE = (OSError, BadZipFile, KeyError, ValueError, EOFError, RuntimeError)
_VERSION = 1
_FINE_SAMPLES, _LONGEST_FINE_S = 256, 0.1
_COARSE_COLUMNS = 8192
_PIECE_VALUES, _PIECE_BLOCKS = 1 << 17, 256
_SMALL_VALUES = 1 << 21  # A session with fewer is as quickly read from its samples.


class _Piece(BaseModel):
    member: str
    stream: int
    start_s: float
    end_s: float
    is_thinned: bool
    step_s: float
    gap_limit_s: float


class Index(BaseModel):
    signature: str
    gaps: list[Gap]
    recovered: bool
    coarse: list[_Piece]
    fine: list[_Piece]


def fine_width_s(streams: list[Stream]) -> float:
    return min([_LONGEST_FINE_S, *(_FINE_SAMPLES / stream.stated_hz for stream in streams)])


class OverviewBuilder:
    """Thins blocks as they pass, in bounded memory. A failing disk costs only the file."""

    def __init__(self, folder: Path | None, streams: list[Stream]) -> None:
        self._folder, self._streams = folder, streams
        self._fine_s = fine_width_s(streams)
        self._coarse = [Trace.of(s, s.missing(index)) for index, s in enumerate(streams)]
        self._coarse_s = [self._fine_s] * len(streams)
        self._waiting: list[list[Trace]] = [[] for _stream in streams]
        self._waiting_values = self._values = 0
        self._pieces: list[_Piece] = []
        self._zip: ZipFile | None = None

    def add(self, block: Block) -> None:
        trace = Trace.of(self._streams[block.stream], block).thinned(self._fine_s)
        self._waiting[block.stream].append(trace)
        self._waiting_values += trace.low.size
        self._values += block.values.size
        if self._waiting_values > _PIECE_VALUES or len(self._waiting[block.stream]) > _PIECE_BLOCKS:
            self._gather(store=True)

    def finish(
        self, files: dict[str, int], gaps: list[Gap], recovered: bool, basis: str = ""
    ) -> list[Trace]:
        """Store the file, if the session is long enough to need one, and give the coarse whole.

        `basis` names whatever the traces depend on besides the stored samples.
        """
        replaces = self._folder is not None and (self._folder / FILE_NAME).exists()
        self._gather(store=replaces or bool(self._pieces) or self._values > _SMALL_VALUES)
        if self._zip is not None and self._folder is not None:
            signature = _signature(self._folder, files, self._streams) + basis
            coarse = [self._store(f"coarse-{n}", n, trace) for n, trace in enumerate(self._coarse)]
            index = Index(
                signature=signature,
                gaps=gaps,
                recovered=recovered,
                coarse=coarse,
                fine=self._pieces,
            )
            self._write("index.json", index.model_dump_json().encode())
        if self._zip is not None and self._folder is not None:
            with suppress(OSError):
                self._zip.close()
                rename(Path(str(self._zip.filename)), self._folder / FILE_NAME)
                for left_by_a_crash in self._folder.glob(".overview-*.partial"):
                    left_by_a_crash.unlink()
        self.abandon()
        return self._coarse

    def abandon(self) -> None:
        file, self._zip, self._folder = self._zip, None, None
        if file is not None:
            with suppress(OSError, ValueError):
                file.close()
            with suppress(OSError):
                Path(str(file.filename)).unlink()

    def _gather(self, store: bool) -> None:
        for stream, waiting in enumerate(self._waiting):
            if not waiting:
                continue
            fine = join_traces(waiting)
            if store:
                self._pieces.append(self._store(f"fine-{len(self._pieces)}", stream, fine))
            coarse = join_traces([self._coarse[stream], fine.thinned(self._coarse_s[stream])])
            while len(coarse) > _COARSE_COLUMNS:
                self._coarse_s[stream] *= 2
                coarse = coarse.thinned(self._coarse_s[stream])
            self._coarse[stream] = coarse
            waiting.clear()
        self._waiting_values = 0

    def _store(self, member: str, stream: int, trace: Trace) -> _Piece:
        values = [trace.low, trace.high] if trace.is_thinned else [trace.low]
        content = np.array(values, self._streams[stream].dtype).tobytes()
        self._write(member, trace.times_s.astype(np.float64).tobytes() + content)
        start_s, end_s = trace.times_s[[0, -1]] if len(trace) else (0.0, 0.0)
        return _Piece(
            member=member,
            stream=stream,
            start_s=start_s,
            end_s=end_s + trace.step_s,
            is_thinned=trace.is_thinned,
            step_s=trace.step_s,
            gap_limit_s=trace.gap_limit_s,
        )

    def _write(self, member: str, content: bytes) -> None:
        if self._folder is None:
            return
        try:
            if self._zip is None:
                draft = self._folder / f".overview-{uuid.uuid4().hex[:8]}.partial"
                self._zip = ZipFile(draft, "w")
            with self._zip.open(member, "w") as file:
                file.write(content)
        except OSError:
            self.abandon()


class OverviewFile:
    """Every method raises one of `UNREADABLE` if the file cannot be trusted."""

    def __init__(
        self, folder: Path, files: dict[str, int], streams: list[Stream], basis: str
    ) -> None:
        self._path, self._streams = folder / FILE_NAME, streams
        with ZipFile(self._path) as file:
            self.index = Index.model_validate_json(file.read("index.json"))
            if self.index.signature != _signature(folder, files, streams) + basis:
                raise ValueError("made from other samples")
            self.coarse = [self._read(file, piece) for piece in self.index.coarse]

    def fine(self, start_s: float, end_s: float) -> Iterator[tuple[int, Trace]]:
        with ZipFile(self._path) as file:
            for piece in self.index.fine:
                if piece.start_s < end_s and piece.end_s > start_s:
                    yield piece.stream, self._read(file, piece).between(start_s, end_s)

    def _read(self, file: ZipFile, piece: _Piece) -> Trace:
        stream, content = self._streams[piece.stream], file.read(piece.member)
        shape = 1 + piece.is_thinned, len(stream.channels)
        count = len(content) // (8 + shape[0] * shape[1] * np.dtype(stream.dtype).itemsize)
        values = list(np.frombuffer(content[8 * count :], stream.dtype).reshape(*shape, count))
        times_s = np.frombuffer(content, np.float64, count)
        return Trace(times_s, values[0], values[-1], piece.step_s, piece.gap_limit_s)


def _signature(folder: Path, files: dict[str, int], streams: list[Stream]) -> str:
    """Timed runs have files of one size. The checksum that ends each file tells them apart."""
    ends = [_last_bytes(folder / name) for name in sorted(files)]
    clocks = [
        (float(s.stated_hz), 0.0 if s.is_tracked else float(s.start_s), len(s.channels), s.dtype)
        for s in streams
    ]
    return repr((_VERSION, sorted(files.items()), ends, clocks))


def _last_bytes(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        return file.read()
    return b""
