"""Channels, the streams that share a clock, and the blocks in which their samples travel."""

import math
from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True)
class Block:
    """Consecutive samples of one stream. A missing value is NaN."""

    stream: int
    values: np.ndarray  # (channels, samples)
    first: int = 0  # Index of the first sample. Only a clocked stream needs it.
    times_s: np.ndarray | None = None  # Only a stamped stream has them; they never decrease.

    def __len__(self) -> int:
        return self.values.shape[1]

    def part(self, start: int, stop: int) -> Block:
        times_s = None if self.times_s is None else self.times_s[start:stop]
        return Block(self.stream, self.values[:, start:stop], self.first + start, times_s)


class Stream(BaseModel):
    """Channels sampled together.

    Sample `i` of a clocked stream lies at `start_s + i / rate_hz`. A stamped stream carries each
    sample's time, and its `rate_hz` is the usual rate.
    """

    model_config = ConfigDict(frozen=True)

    name: str
    rate_hz: float = Field(gt=0, allow_inf_nan=False)
    channels: tuple[Channel, ...] = Field(min_length=1)
    stamped: bool = False
    start_s: float = 0.0
    dtype: Literal["float32", "float64"] = "float64"

    @property
    def gap_limit_s(self) -> float:
        """Neighbouring samples further apart than this have a gap between them."""
        return (_GAP_PERIODS if self.stamped else 1.5) / self.rate_hz

    def index_at(self, time_s: float) -> int:
        """The first sample of a clocked stream at or after `time_s`."""
        return math.ceil((time_s - self.start_s) * self.rate_hz - 1e-3)

    def times_of(self, block: Block) -> np.ndarray:
        if block.times_s is not None:
            return block.times_s
        return self.start_s + np.arange(block.first, block.first + len(block)) / self.rate_hz

    def span_of(self, block: Block) -> tuple[float, float]:
        """From a block's first sample to one period after its last."""
        if block.times_s is not None:
            return float(block.times_s[0]), float(block.times_s[-1]) + 1 / self.rate_hz
        return (
            self.start_s + block.first / self.rate_hz,
            self.start_s + (block.first + len(block)) / self.rate_hz,
        )

    def cut(self, block: Block, start_s: float, end_s: float) -> Block:
        """The samples from `start_s` up to, but not at, `end_s`. Either may be infinite."""
        if block.times_s is not None:
            start, stop = np.searchsorted(block.times_s, [start_s, end_s])
            return block.part(int(start), int(stop))
        begins_s, ends_s = self.span_of(block)
        start, stop = (
            min(max(self.index_at(min(max(time_s, begins_s), ends_s)) - block.first, 0), len(block))
            for time_s in (start_s, end_s)
        )
        return block.part(start, stop)

    def missing(self, index: int, first: int = 0, count: int = 0) -> Block:
        """A block of missing values; with no `count`, an empty one."""
        values = np.full((len(self.channels), count), np.nan, self.dtype)
        return Block(index, values, first, np.empty(0) if self.stamped else None)


def join(blocks: list[Block]) -> Block:
    """One block from several that follow each other directly."""
    if len(blocks) == 1:
        return blocks[0]
    values = np.concatenate([block.values for block in blocks], axis=1)
    times = [block.times_s for block in blocks if block.times_s is not None]
    return Block(
        blocks[0].stream, values, blocks[0].first, np.concatenate(times) if times else None
    )
