"""A file's numbers while it is open: in memory if they are few, and else in a temporary file."""

import tempfile
import threading
import weakref
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import IO

import numpy as np

MEMORY_BYTES = 64_000_000  # For each file.
_PIECE_VALUES = 1 << 14


@dataclass(frozen=True)
class Samples:
    """Channels of one length, of which any stretch can be read."""

    count: int
    rows: Sequence[int]
    dtype: str
    fetch: Callable[[int, int, Sequence[int]], np.ndarray]  # From, to and rows, into a new array.

    @classmethod
    def of(cls, values: np.ndarray) -> Samples:
        """From one channel, or from (channels, samples)."""
        values = np.atleast_2d(values)
        return cls(
            values.shape[1],
            range(len(values)),
            float_type(values.dtype),
            lambda start, stop, rows: values[list(rows), start:stop],
        )

    def read(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        stop = self.count if stop is None else min(stop, self.count)
        if start >= stop:
            return np.empty((len(self.rows), 0), self.dtype)
        return self.fetch(start, stop, self.rows).astype(self.dtype, copy=False)

    def pick(self, places: Sequence[int]) -> Samples:
        return replace(self, rows=[self.rows[place] for place in places])

    def part(self, first: int, end: int) -> Samples:
        def fetch(start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
            return self.fetch(first + start, first + stop, rows)

        return replace(self, count=end - first, fetch=fetch)

    def where(self, wanted: np.ndarray) -> Samples:
        count = int(np.count_nonzero(wanted))
        if wanted[:count].all():
            return replace(self, count=count)
        kept = np.flatnonzero(wanted)

        def fetch(start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
            some = kept[start:stop]
            return self.fetch(some[0], some[-1] + 1, rows)[:, some - some[0]]

        return replace(self, count=count, fetch=fetch)


def float_type(dtype: np.dtype) -> str:
    """The smaller of the two types that holds such values exactly."""
    return "float32" if np.can_cast(dtype, np.float32) else "float64"


def stacked(parts: list[Samples]) -> Samples:
    if len(parts) == 1:
        return parts[0]
    owners = [(number, row) for number, part in enumerate(parts) for row in part.rows]

    def fetch(start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
        runs = groupby((owners[row] for row in rows), key=lambda owner: owner[0])
        return np.concatenate(
            [parts[number].fetch(start, stop, [row for _n, row in run]) for number, run in runs]
        )

    return Samples(parts[0].count, range(len(owners)), max(part.dtype for part in parts), fetch)


class Spool:
    """The room that one file's tapes share."""

    def __init__(self) -> None:
        self._free_bytes = MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def keep(self, values: np.ndarray) -> Samples:
        if values.nbytes <= self._free_bytes:
            self._free_bytes -= values.nbytes
            return Samples.of(values)
        if self._file is None:
            self._file = tempfile.TemporaryFile(prefix="rigwatch-")  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        values = np.ascontiguousarray(np.atleast_2d(values))
        file, dtype, (channels, count) = self._file, values.dtype, values.shape
        with self._lock:
            offset = file.seek(0, 2)
            file.write(values.data)

        def fetch(start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
            found = np.empty((len(rows), stop - start), dtype)
            with self._lock:
                for row, place in zip(rows, found, strict=True):
                    file.seek(offset + (row * count + int(start)) * dtype.itemsize)
                    file.readinto(place)  # type: ignore[attr-defined]
            return found

        return Samples(count, range(channels), float_type(dtype), fetch)


class Tape:
    """Channels that grow as a file is read."""

    def __init__(self, spool: Spool) -> None:
        self.count = 0
        self._spool = spool
        self._pieces: list[Samples] = []
        self._edges = [0]
        self._waiting: list[np.ndarray] = []

    def append(self, values: np.ndarray) -> None:
        """One channel's next values, or (channels, samples)."""
        values = np.atleast_2d(values)
        if values.size:
            self._waiting.append(values)
            self.count += values.shape[1]
        if (self.count - self._edges[-1]) * len(values) >= _PIECE_VALUES:
            self._flush()

    def samples(self) -> Samples:
        """All that was appended, which must be something."""
        self._flush()
        if len(self._pieces) == 1:
            return self._pieces[0]
        return replace(self._pieces[0], count=self.count, fetch=self._fetch)

    def _flush(self) -> None:
        if waiting := self._waiting:
            # A view would keep all of the array that it looks into.
            is_own = len(waiting) == 1 and waiting[0].base is None
            self._pieces.append(self._spool.keep(waiting[0] if is_own else np.hstack(waiting)))
            self._edges.append(self.count)
            self._waiting = []

    def _fetch(self, start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
        found = []
        for number in range(
            bisect_right(self._edges, start) - 1, bisect_right(self._edges, stop - 1)
        ):
            piece, edge = self._pieces[number], self._edges[number]
            found.append(piece.fetch(max(start - edge, 0), min(stop - edge, piece.count), rows))
        return found[0] if len(found) == 1 else np.hstack(found)
