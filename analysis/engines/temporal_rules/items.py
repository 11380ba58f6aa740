"""Items, the conditions that rules are made of, and where they hold."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from analysis.engines.temporal_rules.frames import MAX_FRAME_STEPS, Frames, Framing
from analysis.methods.cspade import SequenceDatabase, occurrences
from configs.settings import Settings

_Step = Annotated[int, Field(ge=0, lt=MAX_FRAME_STEPS)]
_Length = Annotated[int, Field(ge=1, le=MAX_FRAME_STEPS)]


class Band(Settings):
    """From `low` up to, but not at, `high`. None leaves that side open."""

    low: float | None = None
    high: float | None = None

    def holds(self, values: np.ndarray) -> np.ndarray:
        low = -np.inf if self.low is None else self.low
        return (values >= low) & (values < (np.inf if self.high is None else self.high))


class Reading(Settings):
    """A channel's mean over `length` steps that end at any step from `first` to `last`."""

    channel: int = Field(ge=0)
    plus: int | None = Field(None, ge=0)  # Another channel, of the same unit, that is added to it.
    first: _Step
    last: _Step
    length: _Length = 1
    # If given, the mean of another stretch is subtracted, which ends `base_lag` steps earlier.
    base_length: _Length | None = None
    base_lag: int = Field(0, ge=-MAX_FRAME_STEPS, le=MAX_FRAME_STEPS)

    @property
    def channels(self) -> list[int]:
        return [self.channel] if self.plus is None else [self.channel, self.plus]

    def values(self, frames: Frames, lag: int = 0) -> np.ndarray:
        """(steps from first to last, frames)."""
        steps = np.arange(self.first, self.last + 1) - lag
        means = self._means(frames, steps, self.length)
        if self.base_length is None:
            return means
        return means - self._means(frames, steps - self.base_lag, self.base_length)

    def _means(self, frames: Frames, steps: np.ndarray, length: int) -> np.ndarray:
        means = frames.means(self.channel, steps, length)
        return means if self.plus is None else means + frames.means(self.plus, steps, length)


class Item(Settings):
    reading: Reading
    band: Band
    before: Band | None = None  # Where the reading must have stood one step earlier.
    code: str = ""  # The paper's name for it, such as 3B3C.

    def holds(self, frames: Frames) -> np.ndarray:
        holds = self.band.holds(self.reading.values(frames))
        if self.before is not None:
            holds &= self.before.holds(self.reading.values(frames, lag=1))
        return holds


Pattern = tuple[tuple[Item, ...], ...]  # Events in order of time; an event's items hold at once.
NumberedPattern = tuple[tuple[int, ...], ...]


class Events:
    """Where each of `items` holds in each frame, as the sequences that cSPADE works on."""

    def __init__(self, items: Sequence[Item], frames: Frames, framing: Framing) -> None:
        self.items, self.framing, self._count = items, framing, frames.count
        found = [np.empty((3, 0), np.int64)]
        for number, item in enumerate(items):
            steps, sequences = np.nonzero(item.holds(frames))
            times = steps + item.reading.first
            found.append(np.stack([sequences, times, np.full(len(steps), number)]))
        self._sequences, self._times, self._numbers = np.concatenate(found, axis=1)

    def database(self, chosen: np.ndarray | None = None) -> SequenceDatabase:
        """The sequences of all frames, or of those that the mask chooses."""
        chosen = np.ones(self._count, bool) if chosen is None else chosen
        kept, renumbered = chosen[self._sequences], np.cumsum(chosen) - 1
        return SequenceDatabase.from_arrays(
            renumbered[self._sequences[kept]],
            self._times[kept],
            self._numbers[kept],
            int(chosen.sum()),
        )

    def matches(self, patterns: list[NumberedPattern]) -> np.ndarray:
        """(patterns, frames)."""
        limits = self.framing
        return occurrences(
            self.database(),
            patterns,
            min_gap=limits.min_gap,
            max_gap=limits.max_gap,
            window=limits.reach,
        )

    def named(self, pattern: NumberedPattern) -> Pattern:
        return tuple(tuple(self.items[number] for number in event) for event in pattern)


def matches(patterns: list[Pattern], frames: Frames, framing: Framing) -> np.ndarray:
    """Which patterns occur in which frames, as (patterns, frames)."""
    numbers: dict[Item, int] = {}
    numbered = [
        tuple(tuple(numbers.setdefault(item, len(numbers)) for item in event) for event in pattern)
        for pattern in patterns
    ]
    return Events(list(numbers), frames, framing).matches(numbered)
