"""An importable file as a recording."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from acquisition.formats.clock import Clock
from acquisition.formats.samples import Samples
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.no_value import without_codes
from acquisition.sessions.recording import BLOCK_VALUES, Recording
from acquisition.sessions.streams import Block, Channel, Stream

_MAX_FILLED_SAMPLES = 16  # A longer gap parts two blocks, and so takes no memory.


@dataclass(frozen=True)
class Signals:
    """Channels that share a clock."""

    channels: list[Channel]
    samples: Samples
    clock: Clock
    start_s: float = 0.0  # Of the first sample.
    origin: datetime | None = None  # The moment that `start_s` counts from.
    group: str = ""  # Tells these channels from others of the same names.

    def offset_s(self, row: int) -> float:
        """How long after the first sample this one was taken."""
        if self.clock.times_s is not None:
            return float(self.clock.times_s[row])
        indexes = self.clock.indexes
        return (row if indexes is None else int(indexes[row])) / self.clock.rate_hz

    def row_at(self, time_s: float) -> int:
        """The first sample at or after `time_s`, or else their count."""
        clock, since_s = self.clock, time_s - self.start_s
        if clock.times_s is not None:
            # The sum decides, because that is the time which a block shows.
            return bisect_left(clock.times_s, time_s, key=lambda own_s: own_s + self.start_s)
        index = math.ceil(min(max(since_s * clock.rate_hz - 1e-3, 0), 1e18))
        if clock.indexes is None:
            return min(index, self.samples.count)
        return int(np.searchsorted(clock.indexes, index))

    def part(self, first: int, stop: int) -> Signals:
        clock = self.clock
        if first >= stop:
            return replace(self, samples=self.samples.part(0, 0))
        if clock.times_s is not None:
            clock = replace(clock, times_s=clock.times_s[first:stop] - clock.times_s[first])
        elif clock.indexes is not None:
            clock = replace(clock, indexes=clock.indexes[first:stop] - clock.indexes[first])
        start_s = self.start_s + self.offset_s(first)
        return replace(self, samples=self.samples.part(first, stop), clock=clock, start_s=start_s)


class OpenedFile(Recording):
    def __init__(self, path: Path, metadata: Metadata, groups: list[Signals]) -> None:
        """The streams and the duration in `metadata` are set from `groups`."""
        self.path, self.metadata, self.groups = path, metadata, groups
        metadata.streams = [
            Stream.model_validate(
                {
                    "name": f"signals {number + 1}" if number else "signals",
                    "rate_hz": group.clock.rate_hz,
                    "channels": group.channels,
                    "stamped": group.clock.times_s is not None,
                    "start_s": group.start_s if group.clock.times_s is None else 0.0,
                    "dtype": group.samples.dtype,
                }
            )
            for number, group in enumerate(groups)
        ]
        metadata.duration_s = max(map(_end_s, groups))

    def blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        for number, group in enumerate(self.groups):
            if stream not in (None, number):
                continue
            clock, step = group.clock, max(BLOCK_VALUES // len(group.channels), 1)
            stop = min(group.row_at(end_s), group.samples.count)
            for start in range(group.row_at(start_s), stop, step):
                rows = slice(start, min(start + step, stop))
                values = without_codes(group.samples.read(rows.start, rows.stop))
                if clock.times_s is not None:
                    yield Block(number, values, start, clock.times_s[rows] + group.start_s)
                elif clock.indexes is not None:
                    yield from _placed(number, values, clock.indexes[rows])
                else:
                    yield Block(number, values, start)


def _end_s(group: Signals) -> float:
    clock, count = group.clock, group.samples.count
    if not count:
        return 0.0
    if clock.times_s is not None:
        return group.start_s + group.offset_s(count - 1) + 1 / clock.rate_hz
    return (
        group.start_s
        + (count if clock.indexes is None else int(clock.indexes[-1]) + 1) / clock.rate_hz
    )


def _placed(stream: int, values: np.ndarray, indexes: np.ndarray) -> Iterator[Block]:
    breaks = np.flatnonzero(np.diff(indexes) > _MAX_FILLED_SAMPLES) + 1
    for start, stop in pairwise([0, *breaks, len(indexes)]):
        part, places = values[:, start:stop], indexes[start:stop] - indexes[start]
        if places[-1] >= len(places):
            part = np.full((len(values), places[-1] + 1), np.nan, values.dtype)
            part[:, places] = values[:, start:stop]
        yield Block(stream, part, int(indexes[start]))
