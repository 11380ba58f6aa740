"""The last minutes of a stream, thinned on arrival, so a frame costs the same at any rate."""

import math

import numpy as np

from acquisition.sessions.streams import Block, Stream
from acquisition.sessions.traces import Trace, join_traces

LONGEST_S = 600.0
_POINTS = 32_768
_COARSER = 8  # So the level that suits a screen 4,096 pixels wide still covers all of it.


class History:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.last_seen_s = np.full(len(stream.channels), -math.inf)
        self.last_values = np.full(len(stream.channels), math.nan)
        self._levels = [_Level(stream, 1 / stream.rate_hz, thinned=False)]
        self._last_shown: tuple[Trace | None, float] = None, 0.0
        while (step_s := self._levels[-1].step_s) * _POINTS < LONGEST_S:
            self._levels.append(_Level(stream, step_s * _COARSER, thinned=True))

    def add(self, block: Block) -> None:
        trace = Trace.of(self.stream, block)
        present = np.isfinite(block.values)
        rows = np.flatnonzero(present.any(axis=1))
        newest = len(block) - 1 - present[rows, ::-1].argmax(axis=1)
        self.last_seen_s[rows] = trace.times_s[newest]
        self.last_values[rows] = block.values[rows, newest]
        for level in self._levels:
            trace = trace.thinned(level.step_s)
            level.append(trace)

    def trace(self, start_s: float, end_s: float, column_s: float) -> Trace:
        """This stretch from the coarsest level that is fine enough, or that reaches back so far."""
        fine = sum(level.step_s <= column_s for level in self._levels[1:])
        level = next((x for x in self._levels[fine:] if x.reaches(start_s)), self._levels[-1])
        trace, (last, last_start_s) = level.trace().between(start_s, end_s), self._last_shown
        if last is None or last_start_s > start_s or not math.isclose(last.step_s, column_s):
            trace = trace.thinned(column_s)
        else:  # Only the newest columns have changed.
            settled = last.between(start_s, end_s).part(slice(-2))
            cut_s = last.between(start_s, end_s).times_s[len(settled)]
            fresh = trace.part(slice(np.searchsorted(trace.times_s, cut_s), None))
            trace = join_traces([settled, fresh.thinned(last.step_s)])
        is_copy = len(trace) > 2 and trace.step_s > level.step_s
        self._last_shown = trace if is_copy else None, start_s
        return trace

    def samples(self) -> Trace:
        """All the raw samples that are still held."""
        return self._levels[0].trace()

    def recent(self, seconds: float) -> np.ndarray:
        """The newest samples themselves, as (channels, samples)."""
        trace = self.samples()
        newest_s = trace.times_s[-1] if len(trace) else 0.0
        return trace.low[:, np.searchsorted(trace.times_s, newest_s - seconds, "right") :]


class _Level:
    """The newest points at one resolution, always in one piece."""

    def __init__(self, stream: Stream, step_s: float, thinned: bool) -> None:
        self.step_s = step_s
        self._kept = min(_POINTS, math.ceil(2 * LONGEST_S / step_s) + 2)
        size = self._kept * 3 // 2
        low = np.empty((len(stream.channels), size), stream.dtype)
        gap_limit_s = stream.gap_limit_s + (step_s * 1.2 if thinned else 0.0)
        self._store = Trace(
            np.empty(size), low, low.copy() if thinned else low, step_s, gap_limit_s
        )
        self._count = 0
        self._has_dropped = False

    def trace(self) -> Trace:
        return self._store.part(slice(self._count))

    def reaches(self, time_s: float) -> bool:
        return not self._has_dropped or self._store.times_s[0] <= time_s

    def append(self, trace: Trace) -> None:
        store, last = self._store, self._count - 1
        if store.is_thinned and self._count:
            columns = np.array([store.times_s[last], trace.times_s[0]]) // self.step_s
            if columns[0] == columns[1]:
                store.low[:, last] = np.fmin(store.low[:, last], trace.low[:, 0])
                store.high[:, last] = np.fmax(store.high[:, last], trace.high[:, 0])
                trace = trace.part(slice(1, None))
        if self._count + len(trace) > len(store):
            trace = trace.part(slice(-self._kept, None))
            staying = store.part(slice(self._count - (self._kept - len(trace)), self._count))
            self._count, self._has_dropped = 0, True
            self._put(staying)
        self._put(trace)

    def _put(self, trace: Trace) -> None:
        place = self._store.part(slice(self._count, self._count + len(trace)))
        place.times_s[:], place.low[:] = trace.times_s, trace.low
        if place.is_thinned:
            place.high[:] = trace.high
        self._count += len(trace)
