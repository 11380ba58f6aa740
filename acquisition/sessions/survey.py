"""One pass over a recording, which checks every sum and finds its statistics and gaps."""

from dataclasses import dataclass

import numpy as np

from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.metadata import Gap
from acquisition.sessions.recording import Recording
from resources.messages import _
from resources.progress import SILENT, Progress


@dataclass(frozen=True)
class ChannelSummary:
    name: str
    unit: str
    rate_hz: float
    samples: int
    min: float | None
    max: float | None
    mean: float | None


@dataclass(frozen=True)
class Survey:
    channels: list[ChannelSummary]
    gaps: list[Gap]


def survey(recording: Recording, progress: Progress = SILENT) -> Survey:
    streams, duration_s = recording.metadata.streams, recording.metadata.duration_s
    finder = GapFinder(streams)
    totals = [np.tile([[0.0], [0.0], [np.nan], [np.nan]], len(s.channels)) for s in streams]
    for block in recording.blocks():
        progress(streams[block.stream].span_of(block)[0] / duration_s, _("Checking samples"))
        finder.add(block)
        count, total, low, high = totals[block.stream]
        sums = block.values.sum(axis=1, dtype=np.float64)
        count += len(block)
        for row in np.flatnonzero(np.isnan(sums)):
            count[row] -= np.isnan(block.values[row]).sum()
            sums[row] = np.nansum(block.values[row], dtype=np.float64)
        total += sums
        np.fmin(low, np.fmin.reduce(block.values, axis=1), out=low)
        np.fmax(high, np.fmax.reduce(block.values, axis=1), out=high)
    channels = [
        ChannelSummary(channel.name, channel.unit, stream.rate_hz, int(n), low, high, total / n)
        if n
        else ChannelSummary(channel.name, channel.unit, stream.rate_hz, 0, None, None, None)
        for stream, table in zip(streams, totals, strict=True)
        for channel, (n, total, low, high) in zip(stream.channels, table.T.tolist(), strict=True)
    ]
    return Survey(channels, finder.gaps(duration_s))
