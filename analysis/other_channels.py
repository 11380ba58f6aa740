"""The channels beside a waveform. No verdict is made of them, but a healthy one must fit them."""

from dataclasses import dataclass

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Stream
from analysis.channels import Place, locate
from analysis.healthy_range import LEVEL, SPREAD
from analysis.results import ExpectedChannel

SPREAD_SAMPLES = 10  # Fewer show no spread worth comparing.


def has_like_spread(place: Place, expected: ExpectedChannel) -> bool:
    """At another rate a channel holds other frequencies, and so more or less noise."""
    return 0.8 <= place.rate_hz / expected.rate_hz <= 1.25


@dataclass(frozen=True)
class OtherChannels:
    channels: list[ExpectedChannel]
    places: dict[int, Place]
    streams: list[Stream]

    @classmethod
    def of(cls, channels: list[ExpectedChannel], metadata: Metadata) -> OtherChannels:
        return cls(channels, locate(channels, metadata, needed=()), metadata.streams)

    @property
    def back_s(self) -> float:
        return 2 * max(
            (self.streams[p.stream].gap_limit_s for p in self.places.values()), default=0
        )

    def needed_s(self, end_s: float) -> dict[int, float]:
        """A window is not kept waiting for a slow channel's next sample."""
        return {place.stream: end_s - 1 / place.rate_hz for place in self.places.values()}

    def figures(self, recording: Recording, starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        """(windows, channels, 2), for windows in order of time."""
        figures = np.full((len(starts_s), len(self.channels), 2), np.nan)
        for number in {place.stream for place in self.places.values()} if len(starts_s) else ():
            stream = self.streams[number]
            own = {row: place for row, place in self.places.items() if place.stream == number}
            # Half a period aside, so that no sample lies on an edge, where rounding would decide.
            until_s = ends_s - 1.5 / stream.stated_hz
            edges_s = np.array(
                [until_s - np.maximum(ends_s - starts_s, stream.gap_limit_s), until_s]
            )
            totals = np.zeros((3, len(own), len(starts_s)))
            for block in recording.blocks(edges_s[0, 0], edges_s[1, -1], number):
                values = np.array([place.values(block) for place in own.values()], np.float64)
                known = ~np.isnan(values)
                values[~known] = 0
                first, stop = np.searchsorted(stream.times_of(block), edges_s)
                for window in np.flatnonzero(stop > first):
                    part = values[:, first[window] : stop[window]]
                    counts = known[:, first[window] : stop[window]].sum(axis=1)
                    totals[..., window] += counts, part.sum(axis=1), np.vecdot(part, part)
            counts = np.where(totals[0] > 0, totals[0], np.nan)
            means = totals[1] / counts
            spreads = spread_of(means, totals[2] / counts)
            for index, (row, place) in enumerate(own.items()):
                figures[:, row, LEVEL] = means[index]
                if has_like_spread(place, self.channels[row]):
                    enough = counts[index] >= SPREAD_SAMPLES
                    figures[:, row, SPREAD] = np.where(enough, spreads[index], np.nan)
        return figures


def spread_of(means: np.ndarray, mean_squares: np.ndarray) -> np.ndarray:
    """The standard deviation, and exactly zero where only rounding would give one."""
    variances = mean_squares - np.square(means)
    return np.sqrt(np.where(variances < 1e-12 * mean_squares, 0, variances))
