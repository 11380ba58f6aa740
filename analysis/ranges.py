"""Exact figures for the stretch between two cursors, from the samples themselves."""

import math
from dataclasses import dataclass

import numpy as np

from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Channel
from resources.progress import SILENT, Progress


@dataclass(frozen=True)
class RangeStatistics:
    """Missing values are skipped. A figure that no sample supports is None."""

    channel: Channel
    at_start: float | None
    at_end: float | None
    samples: int
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    deviation: float | None = (
        None  # Of the samples themselves: the sum of squares over their count.
    )
    rms: float | None = None

    @property
    def difference(self) -> float | None:
        return None if self.at_start is None or self.at_end is None else self.at_end - self.at_start


def range_statistics(
    recording: Recording, start_s: float, end_s: float, progress: Progress = SILENT
) -> list[RangeStatistics]:
    """For each channel: its samples from `start_s` up to, but not at, `end_s`."""
    streams = recording.metadata.streams
    totals = [[_Total() for _channel in stream.channels] for stream in streams]
    for block in recording.blocks(start_s, end_s):
        progress((streams[block.stream].span_of(block)[0] - start_s) / (end_s - start_s))
        for total, values in zip(totals[block.stream], block.values, strict=True):
            total.add(values)
    return [
        total.statistics(channel, at_start, at_end)
        for index, stream in enumerate(streams)
        for total, channel, at_start, at_end in zip(
            totals[index],
            stream.channels,
            values_at(recording, index, start_s),
            values_at(recording, index, end_s),
            strict=True,
        )
    ]


def values_at(recording: Recording, stream: int, time_s: float) -> list[float | None]:
    """Each channel's nearest sample, or None within a gap."""
    described = recording.metadata.streams[stream]
    reach_s = max(described.gap_limit_s / 2, 1.01 / described.rate_hz)
    block = recording.read(stream, time_s - reach_s, time_s + reach_s)
    if not len(block):
        return [None] * len(described.channels)
    nearest = block.values[:, np.abs(described.times_of(block) - time_s).argmin()]
    return [None if math.isnan(value) else value for value in nearest.tolist()]


class _Total:
    """Joins blocks by their means, so a small ripple on a large mean keeps its digits."""

    def __init__(self) -> None:
        self.count, self.mean, self.squares = 0, 0.0, 0.0
        self.low, self.high = math.inf, -math.inf

    def add(self, values: np.ndarray) -> None:
        values = values[~np.isnan(values)].astype(np.float64)
        if count := len(values):
            self.low, self.high = min(self.low, values.min()), max(self.high, values.max())
            mean = values.mean()
            values -= mean
            shift, share = mean - self.mean, count / (self.count + count)
            self.squares += np.einsum("i,i", values, values) + shift**2 * self.count * share
            self.mean += shift * share
            self.count += count

    def statistics(
        self, channel: Channel, at_start: float | None, at_end: float | None
    ) -> RangeStatistics:
        if not self.count:
            return RangeStatistics(channel, at_start, at_end, 0)
        deviation = math.sqrt(self.squares / self.count)
        figures = self.low, self.high, self.mean, deviation, math.hypot(self.mean, deviation)
        return RangeStatistics(channel, at_start, at_end, self.count, *map(float, figures))
