"""Channels, the streams that share a clock, and the blocks in which their samples travel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

# Stamped samples jitter, and loggers that write whole seconds skip one now and then.
_GAP_PERIODS = 3.5


def tidy(time_s: float) -> float:
    """A time without its rounding noise, and still exact enough to name any sample."""
    return float(f"{time_s:.13g}")


class Channel(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    unit: str = ""


class Clock(NamedTuple):
    """Even steps: sample `i` lies at `start_s + i / rate_hz`."""

    start_s: float
    rate_hz: float

    @classmethod
    def through(cls, index: float, time_s: float, rate_hz: float) -> Clock:
        return cls(time_s - index / rate_hz, rate_hz)

    @classmethod
    def spanning(cls, first: float, count: float, start_s: float, end_s: float) -> Clock:
        return cls.through(first, start_s, count / (end_s - start_s))

    def time_at(self, index: float) -> float:
        return self.start_s + index / self.rate_hz

    def index_at(self, time_s: float) -> int:
        """The first sample at or after `time_s`."""
        return math.ceil((time_s - self.start_s) * self.rate_hz - 1e-3)


@dataclass(frozen=True)
class Block:
    """Consecutive samples of one stream. A missing value is NaN."""

    stream: int
    values: np.ndarray  # (channels, samples)
    first: int = 0  # Index of the first sample. Only a clocked stream needs it.
    # A stamped stream has them, and so has a block joined from several clocks. They never decrease.
    times_s: np.ndarray | None = None
    clock: Clock | None = None  # Only a tracked stream has it. It overrides the stream's own.

    def __len__(self) -> int:
        return self.values.shape[1]

    def part(self, start: int, stop: int) -> Block:
        times_s = None if self.times_s is None else self.times_s[start:stop]
        values = self.values[:, start:stop]
        return Block(self.stream, values, self.first + start, times_s, self.clock)

    def counted_from(self, zero_s: float, first: int = 0) -> Block:
        """The same samples, with `zero_s` as time zero and `first` as index zero."""
        times_s = None if self.times_s is None else self.times_s - zero_s
        clock = self.clock and Clock(self.clock.time_at(first) - zero_s, self.clock.rate_hz)
        return Block(self.stream, self.values, self.first - first, times_s, clock)

    def clock_times_s(self, clock: Clock) -> np.ndarray:
        if self.times_s is not None:
            return self.times_s
        return clock.start_s + np.arange(self.first, self.first + len(self)) / clock.rate_hz


class Stream(BaseModel):
    """Channels sampled together.

    Sample `i` of a clocked stream lies at `start_s + i / rate_hz`. A stamped stream carries each
    sample's time, and its `rate_hz` is the usual rate.

    A tracked stream is clocked by hardware that drifts against the computer. Each of its blocks
    brings its own clock. `nominal_hz` is the rate that it was set to, and once it is stored,
    `start_s` and `rate_hz` give the even clock through its first and last samples.
    """

    model_config = ConfigDict(frozen=True)

    name: str
    rate_hz: float = Field(gt=0, allow_inf_nan=False)
    channels: tuple[Channel, ...] = Field(min_length=1)
    stamped: bool = False
    start_s: float = 0.0
    dtype: Literal["float32", "float64"] = "float64"
    nominal_hz: float | None = Field(
        default=None, gt=0, allow_inf_nan=False, exclude_if=lambda hz: hz is None
    )

    @property
    def is_tracked(self) -> bool:
        return self.nominal_hz is not None

    @property
    def stated_hz(self) -> float:
        """The rate that is the same in every run of a rig, and before and after a run is stored."""
        return self.nominal_hz or self.rate_hz

    @property
    def gap_limit_s(self) -> float:
        """Neighbouring samples further apart than this have a gap between them."""
        # A run that was cut short still states the rig's rate, however wrong that was.
        rate_hz = self.rate_hz if self.rate_hz < 0.9 * self.stated_hz else self.stated_hz
        return (_GAP_PERIODS if self.stamped else 1.5) / rate_hz

    def index_at(self, time_s: float) -> int:
        """The first sample of a clocked stream at or after `time_s`."""
        return Clock(self.start_s, self.rate_hz).index_at(time_s)

    def clock_of(self, block: Block) -> Clock:
        return block.clock or Clock(self.start_s, self.rate_hz)

    def times_of(self, block: Block) -> np.ndarray:
        return block.clock_times_s(self.clock_of(block))

    def span_of(self, block: Block) -> tuple[float, float]:
        """From a block's first sample to one period after its last."""
        if block.times_s is not None:
            return float(block.times_s[0]), float(block.times_s[-1]) + 1 / self.rate_hz
        clock = self.clock_of(block)
        return clock.time_at(block.first), clock.time_at(block.first + len(block))

    def place_of(self, block: Block) -> tuple[float, ...]:
        """Its first index, count, start time and end time."""
        return block.first, len(block), *self.span_of(block)

    def cut(self, block: Block, start_s: float, end_s: float) -> Block:
        """The samples from `start_s` up to, but not at, `end_s`. Either may be infinite."""
        if block.times_s is not None:
            slack_s = 1e-3 / self.stated_hz * self.is_tracked  # As in `index_at`.
            start, stop = np.searchsorted(block.times_s, [start_s - slack_s, end_s - slack_s])
            return block.part(int(start), int(stop))
        (begins_s, ends_s), index_at = self.span_of(block), self.clock_of(block).index_at
        start, stop = (
            min(max(index_at(min(max(time_s, begins_s), ends_s)) - block.first, 0), len(block))
            for time_s in (start_s, end_s)
        )
        return block.part(start, stop)

    def missing(self, index: int, first: int = 0, count: int = 0) -> Block:
        """A block of missing values; with no `count`, an empty one."""
        values = np.full((len(self.channels), count), np.nan, self.dtype)
        return Block(index, values, first, np.empty(0) if self.stamped else None)

    def missing_between(self, before: Block, after: Block) -> Block:
        """The samples of a clocked stream that these two blocks skip. There must be some."""
        first = before.first + len(before)
        block = self.missing(before.stream, first, after.first - first)
        if before.clock == after.clock:
            return replace(block, clock=before.clock)
        span_s = self.span_of(before)[1], self.span_of(after)[0]
        return replace(block, clock=Clock.spanning(first, len(block), *span_s))

    def measured(self, first: Sequence[float], last: Sequence[float]) -> Stream:
        """A tracked stream with its mean clock, from the places of its first and last blocks."""
        count = last[0] + last[1] - first[0]
        rate_hz = float(f"{count / (last[3] - first[2]):.10g}")
        start_s = round(float(first[2] - first[0] / rate_hz), 9) + 0.0
        return self.model_copy(update={"rate_hz": rate_hz, "start_s": start_s})


def join(blocks: list[Block]) -> Block:
    """One block from several that follow each other directly."""
    if len(blocks) == 1:
        return blocks[0]
    values = np.concatenate([block.values for block in blocks], axis=1)
    first = blocks[0]
    if all(block.times_s is None and block.clock == first.clock for block in blocks):
        return replace(first, values=values)
    times = [b.clock_times_s(b.clock) if b.clock else b.times_s for b in blocks]
    times_s = np.concatenate([own for own in times if own is not None])
    return Block(first.stream, values, first.first, times_s)
