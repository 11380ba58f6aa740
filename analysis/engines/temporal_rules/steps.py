"""From a recording to clean means over equal steps, whatever its rates and clocks."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Block, Stream
from analysis.channels import Place, locate
from analysis.methods.hampel import hampel
from analysis.methods.lagrange import NODES_EACH_SIDE, fill_gaps
from analysis.methods.sax import piecewise_means
from analysis.other_channels import SPREAD_SAMPLES, has_like_spread, spread_of
from analysis.results import ExpectedChannel
from configs.settings import Settings
from resources.messages import UserError, _
from resources.progress import Progress

SAMPLES_PER_STEP = 25  # Faster streams are averaged down to this as they are read.
SPIKE_SAMPLES = 3
# With fewer samples in a step, one odd sample is as likely an event as a spike.
_MIN_SAMPLES_TO_FILTER = 5
_MAX_VALUES = 30_000_000
_CHUNK_VALUES = 1_000_000


@dataclass(frozen=True)
class Steps:
    """Each array is (channels, steps)."""

    means: np.ndarray  # NaN where samples are lacking.
    flat_s: np.ndarray  # For how long the reading had not changed at all, by the step's end.
    spreads: np.ndarray  # Within each step. NaN where it cannot be compared with training's.

    @classmethod
    def blank(cls, channels: int, count: int) -> Steps:
        means, spreads = np.full((2, channels, count), np.nan)
        return cls(means, np.zeros((channels, count), np.float32), spreads)

    def __getitem__(self, steps: slice) -> Steps:
        return Steps(*(array[:, steps] for array in vars(self).values()))

    def __len__(self) -> int:
        return self.means.shape[1]


class Cleaning(Settings):
    channels: list[ExpectedChannel] = Field(min_length=1)
    step_s: float = Field(ge=1e-9, le=1e9)
    spike_samples: int | None = Field(ge=0, le=25)
    fill_samples: int = Field(ge=0, le=25)
    bounded_fill: bool

    @property
    def look_ahead_samples(self) -> int:
        """The most samples beyond its end on which a step can depend."""
        spike = SPIKE_SAMPLES if self.spike_samples is None else self.spike_samples
        return spike + (self.fill_samples - 1 + NODES_EACH_SIDE if self.fill_samples else 0)

    def read(
        self, recording: Recording, progress: Progress, needed: Collection[int] | None = None
    ) -> Steps:
        """A channel that is not `needed` may be absent."""
        metadata = recording.metadata
        rows = self.by_stream(metadata, needed)
        count = math.floor(metadata.duration_s / self.step_s + 1e-6)
        self._check_size([metadata.streams[s] for s, own in rows.items() for _row in own], count)
        grids = {
            stream: Grid(metadata.streams[stream], [*wanted.values()], self, metadata.duration_s)
            for stream, wanted in rows.items()
        }
        steps = Steps.blank(len(self.channels), count)
        if not count:
            return steps
        for block in recording.blocks():
            start_s = metadata.streams[block.stream].span_of(block)[0]
            progress(0.7 * min(max(start_s / metadata.duration_s, 0), 1), _("Reading sessions"))
            if block.stream in grids:
                grids[block.stream].add(block)
        for stream, grid in grids.items():
            channels, stride = [*rows[stream]], max(_CHUNK_VALUES // grid.length, 1)
            edges = self.edges(np.arange(count + 1), grid.rate_hz)
            ends = (edges[1:] - 1).clip(0, grid.length - 1)
            for start in range(0, len(channels), stride):
                progress(0.7 + 0.3 * channels[start] / len(self.channels), _("Reading sessions"))
                part = slice(start, start + stride)
                raw, own = grid.samples(part), channels[part]
                self.fill(steps, {row: rows[stream][row] for row in own}, raw, edges, grid.rate_hz)
                steps.flat_s[own] = unchanged_samples(raw)[:, ends] / grid.rate_hz
        return steps

    def by_stream(
        self, metadata: Metadata, needed: Collection[int] | None
    ) -> dict[int, dict[int, Place]]:
        rows: dict[int, dict[int, Place]] = {}
        for channel, place in locate(self.channels, metadata, needed).items():
            rows.setdefault(place.stream, {})[channel] = place
        return rows

    def fill(
        self,
        steps: Steps,
        places: dict[int, Place],
        raw: np.ndarray,
        edges: np.ndarray,
        rate_hz: float,
    ) -> None:
        """The means and spreads of these channels, from their cells."""
        cleaned = hampel(raw, self.half_width(rate_hz))
        for row in np.flatnonzero(np.isnan(cleaned).any(axis=1)):
            cleaned[row] = fill_gaps(cleaned[row], self.fill_samples, self.bounded_fill)
        steps.means[[*places]] = means = piecewise_means(cleaned, edges)
        if rate_hz * self.step_s >= SPREAD_SAMPLES:
            alike = [[has_like_spread(place, self.channels[row])] for row, place in places.items()]
            spreads = spread_of(means, piecewise_means(np.square(cleaned), edges))
            steps.spreads[[*places]] = np.where(alike, spreads, np.nan)

    def grid_rate_hz(self, stream: Stream) -> float:
        return min(stream.stated_hz, SAMPLES_PER_STEP / self.step_s)

    def _check_size(self, streams: list[Stream], count: int) -> None:
        per_step = sum(max(self.grid_rate_hz(stream) * self.step_s, 1) for stream in streams)
        if count * per_step > _MAX_VALUES:
            message = _(
                "The session is too long for steps of {step:g} s: the limit is {minutes:.0f} "
                "minutes. Import it in parts, or train with a longer step or fewer channels."
            )
            minutes = _MAX_VALUES / per_step * self.step_s / 60
            raise UserError(message.format(step=self.step_s, minutes=minutes))

    def half_width(self, rate_hz: float) -> int:
        if self.spike_samples is not None:
            return self.spike_samples
        return SPIKE_SAMPLES if rate_hz * self.step_s >= _MIN_SAMPLES_TO_FILTER else 0

    def edges(self, steps: np.ndarray, rate_hz: float) -> np.ndarray:
        """The first cell of each of these steps."""
        return np.ceil(steps * self.step_s * rate_hz - 1e-6).astype(np.int64)


class Grid:
    """Some channels of one stream, gathered into even cells that count from time zero."""

    def __init__(
        self, stream: Stream, places: list[Place], how: Cleaning, until_s: float, first: int = 0
    ) -> None:
        self._stream, self._places, self.first = stream, places, first
        self.rate_hz = how.grid_rate_hz(stream)
        self.length = max(math.ceil(until_s * self.rate_hz - 1e-6) - first, 1)
        # A stamp that jitters about its proper time must still land in its own cell.
        is_even = not (stream.stamped or stream.is_tracked)
        self.slack = 1e-6 if is_even else 0.5 * self.rate_hz / stream.stated_hz
        self._sums = np.zeros((len(places), self.length))
        self._counts = np.zeros((len(places), self.length), np.float32)

    def add(self, block: Block) -> None:
        cells = np.floor(self._stream.times_of(block) * self.rate_hz + self.slack).astype(np.int64)
        cells -= self.first
        first, stop = np.searchsorted(cells, [0, self.length])
        if first == stop:
            return
        cells, block = cells[first:stop], block.part(int(first), int(stop))
        values = np.array([place.values(block) for place in self._places])
        starts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1]))
        known = ~np.isnan(values)
        values[~known] = 0
        self._sums[:, cells[starts]] += np.add.reduceat(values, starts, axis=1, dtype=np.float64)
        self._counts[:, cells[starts]] += np.add.reduceat(known, starts, axis=1, dtype=np.int32)

    def samples(self, rows: slice) -> np.ndarray:
        return self._sums[rows] / np.where(self._counts[rows] > 0, self._counts[rows], np.nan)


def unchanged_samples(samples: np.ndarray) -> np.ndarray:
    """How many samples ago each reading last changed. A missing sample is no change."""
    index = np.arange(samples.shape[1])
    missing = np.isnan(samples)
    if missing.any():
        latest = np.maximum.accumulate(np.where(missing, 0, index), axis=1)
        samples = np.take_along_axis(samples, latest, axis=1)
    same = np.zeros(samples.shape, bool)
    # Averaging equal samples in unequal numbers leaves differences in the last digits.
    same[:, 1:] = np.abs(samples[:, 1:] - samples[:, :-1]) <= 1e-13 * np.abs(samples[:, 1:])
    return index - np.maximum.accumulate(np.where(same, 0, index), axis=1)
