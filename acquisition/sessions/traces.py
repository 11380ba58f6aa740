"""Signals thinned for drawing. Thinning keeps minima and maxima, so no spike is lost."""

from dataclasses import dataclass

import numpy as np

from acquisition.sessions.streams import Block, Stream


@dataclass(frozen=True)
class Trace:
    times_s: np.ndarray  # (points,)
    low: np.ndarray  # (channels, points)
    high: np.ndarray
    step_s: float  # The usual time from one point to the next.
    gap_limit_s: float  # Points further apart than this must not be joined by a line.

    @classmethod
    def of(cls, stream: Stream, block: Block) -> Trace:
        values = block.values
        return cls(stream.times_of(block), values, values, 1 / stream.rate_hz, stream.gap_limit_s)

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def is_thinned(self) -> bool:
        return self.high is not self.low

    def extent(self) -> tuple[float, float] | None:
        """The lowest and the highest value, if there is any."""
        low = float(np.fmin.reduce(self.low, axis=None, initial=np.inf))
        high = float(np.fmax.reduce(self.high, axis=None, initial=-np.inf))
        return (low, high) if low <= high else None

    def part(self, points: slice, channels: slice = slice(None)) -> Trace:
        low = self.low[channels, points]
        high = self.high[channels, points] if self.is_thinned else low
        return Trace(self.times_s[points], low, high, self.step_s, self.gap_limit_s)

    def between(self, start_s: float, end_s: float) -> Trace:
        """The points in this stretch and one to each side, so that a line reaches both edges."""
        start, stop = np.searchsorted(self.times_s, [start_s, end_s])
        return self.part(slice(max(start - 1, 0), stop + 1))

    def thinned(self, width_s: float) -> Trace:
        """One point for each column of `width_s`.

        Columns are counted from time zero, so a scrolling trace does not shimmer, and pieces that
        were thinned apart can be joined and thinned again.
        """
        if width_s < 2 * self.step_s or not len(self):
            return self
        first, last = self.times_s[[0, -1]] // width_s
        if last - first < len(self):
            edges = np.searchsorted(self.times_s, np.arange(first + 1, last + 1) * width_s)
            starts = np.unique(np.append(0, edges[edges < len(self)]))
        else:
            starts = np.unique(self.times_s // width_s, return_index=True)[1]
        return Trace(
            self.times_s[starts],
            np.fmin.reduceat(self.low, starts, axis=1),
            np.fmax.reduceat(self.high, starts, axis=1),
            width_s,
            self.gap_limit_s + width_s,
        )


def join_traces(traces: list[Trace]) -> Trace:
    if len(traces) == 1:
        return traces[0]
    high = low = np.concatenate([trace.low for trace in traces], axis=1)
    if any(trace.is_thinned for trace in traces):
        high = np.concatenate([trace.high for trace in traces], axis=1)
    return Trace(
        np.concatenate([trace.times_s for trace in traces]),
        low,
        high,
        max(trace.step_s for trace in traces),
        max(trace.gap_limit_s for trace in traces),
    )
