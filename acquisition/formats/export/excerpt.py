"""What goes into a file: the chosen channels and stretch, at their own rates or on one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from acquisition.formats.assembly import choose_channels
from acquisition.formats.description import Description
from acquisition.formats.export import ExportOptions
from acquisition.sessions.labels import within
from acquisition.sessions.origins import lineage_of
from acquisition.sessions.recording import BLOCK_VALUES, Recording
from acquisition.sessions.streams import Block, Clock, Stream, join
from resources.messages import UserError, _
from resources.progress import Progress

_EVEN_S = 0.025
_FIRST_TAIL_S = 0.25  # Where the search for a stream's last sample begins.


@dataclass(frozen=True)
class Part:
    """One stream of the file. If it is clocked, its blocks leave no index out: a gap is NaN."""

    stream: Stream
    first: int
    count: int
    first_s: float
    _read: Callable[[], Iterator[Block]]

    def blocks(self, rows: int = 0) -> Iterator[Block]:
        """Blocks of `rows` samples, but for the last."""
        rows = rows or max(BLOCK_VALUES // len(self.stream.channels), 1)
        held: list[Block] = []
        count = 0
        for block in self._read():
            while len(block):
                held.append(taken := block.part(0, rows - count))
                block, count = block.part(len(taken), len(block)), count + len(taken)
                if count == rows:
                    yield join(held)
                    held, count = [], 0
        if held:
            yield join(held)


class Excerpt:
    """Times stay those of the session, so that they match its labels, reports and plots."""

    def __init__(self, recording: Recording, options: ExportOptions) -> None:
        self.options, self.notes = options, list[str]()
        self._recording, metadata = recording, recording.metadata
        self._start_s = start_s = options.start_s or 0.0
        self._end_s = end_s = min(options.end_s or math.inf, metadata.duration_s)
        places = [
            (n, row) for n, s in enumerate(metadata.streams) for row in range(len(s.channels))
        ]
        rows: dict[int, list[int]] = {}
        for place in choose_channels(metadata.channels, options.channels, recording.path):
            rows.setdefault(places[place][0], []).append(places[place][1])
        if start_s >= end_s:
            parts = []
        elif options.rate_hz:
            parts = [self._resampled(rows, options.rate_hz)]
        else:
            parts = [self._native(number, chosen) for number, chosen in rows.items()]
        self.parts = [part for part in parts if part.count]
        if not self.parts:
            raise UserError(
                _("{name} has no samples in the chosen stretch. It lasts {seconds:g} s.").format(
                    name=metadata.name, seconds=metadata.duration_s
                )
            )
        if silent := [c.name for part in parts if not part.count for c in part.stream.channels]:
            text = _("Left out, since they have no samples here: {names}.")
            self.notes.append(text.format(names=", ".join(silent)))
        self.description = Description(
            name=metadata.name,
            simulated=metadata.simulated,
            started_at=metadata.started_at,
            first_s=min(part.first_s for part in self.parts),
            tags=metadata.tags,
            labels=sorted(within(metadata.labels, start_s, end_s), key=lambda x: x.start_s),
            markers=[marker for marker in metadata.markers if start_s <= marker.time_s <= end_s],
            lineage=lineage_of(recording.path, metadata),
        )

    @property
    def values(self) -> int:
        return sum(part.count * (len(part.stream.channels) + 1) for part in self.parts)

    def blocks(self, progress: Progress) -> Iterator[tuple[int, Block]]:
        """Every block of one part after another, each with its part's number."""
        done, total = 0, self.values
        for number, part in enumerate(self.parts):
            for block in part.blocks():
                progress(done / total)
                done += block.values.size + len(block)
                yield number, block

    def _native(self, number: int, rows: list[int]) -> Part:
        whole = self._recording.metadata.streams[number]
        stream = whole.model_copy(update={"channels": tuple(whole.channels[row] for row in rows)})
        is_all = rows == list(range(len(whole.channels)))

        def read(start_s: float = self._start_s) -> Iterator[Block]:
            for block in self._recording.blocks(start_s, self._end_s, number):
                values = block.values if is_all else block.values[rows]
                times_s = whole.times_of(block) if stream.stamped else None
                yield Block(0, values.astype(stream.dtype, copy=False), block.first, times_s)

        if whole.is_tracked:
            blocks = self._recording.blocks(self._start_s, self._end_s, number)
            stream = _untracked(stream, [whole.place_of(block) for block in blocks])
        if stream.stamped:
            spans = [(len(block), stream.span_of(block)[0]) for block in read()]
            count = sum(length for length, _start_s in spans)
            return Part(stream, 0, count, spans[0][1] if spans else 0.0, read)
        # From the first sample to the last. Silence before and after them needs no rows.
        first = stop = next((block.first for block in read()), 0)
        tail_s = _FIRST_TAIL_S
        while stop == first and tail_s / 4 < self._end_s - self._start_s + _FIRST_TAIL_S:
            for block in read(max(self._end_s - tail_s, self._start_s)):
                stop = block.first + len(block)
            tail_s *= 4
        filled = partial(_filled, stream, read, first)
        return Part(stream, first, stop - first, stream.start_s + first / stream.rate_hz, filled)

    def _resampled(self, rows: dict[int, list[int]], rate_hz: float) -> Part:
        from acquisition.formats.export.resampling import resample  # numba is slow to import.

        streams = self._recording.metadata.streams
        channels = tuple(streams[n].channels[row] for n, chosen in rows.items() for row in chosen)
        stream = Stream(name="signals", rate_hz=rate_hz, channels=channels)
        first, stop = stream.index_at(self._start_s), stream.index_at(self._end_s)
        # Each block takes in a bounded number of samples too, so that it can soon be cancelled.
        taken_in = max(streams[n].rate_hz * len(streams[n].channels) / rate_hz for n in rows)
        step = max(int(min(BLOCK_VALUES / len(channels), 16 * BLOCK_VALUES / taken_in)), 256)

        def read() -> Iterator[Block]:
            for start in range(first, stop, step):
                end = min(start + step, stop)
                values = [
                    resample(self._recording, *one, rate_hz, start, end) for one in rows.items()
                ]
                yield Block(0, np.concatenate(values), start)

        return Part(stream, first, stop - first, first / rate_hz, read)


def _untracked(stream: Stream, places: list[tuple[float, ...]]) -> Stream:
    """On one even clock if that keeps the samples in their places, and else with their times."""
    if places:
        stream = stream.measured(places[0], places[-1])
    clock = Clock(stream.start_s, stream.rate_hz)
    is_even = all(
        max(abs(clock.time_at(first) - start_s), abs(clock.time_at(first + count) - end_s))
        <= _EVEN_S
        for first, count, start_s, end_s in places
    )
    return stream.model_copy(update={"nominal_hz": None, "stamped": not is_even})


def _filled(stream: Stream, read: Callable[[], Iterator[Block]], first: int) -> Iterator[Block]:
    step = max(BLOCK_VALUES // len(stream.channels), 1)
    for block in read():
        for index in range(first, block.first, step):
            yield stream.missing(0, index, min(step, block.first - index))
        yield block
        first = block.first + len(block)
