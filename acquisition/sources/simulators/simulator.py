"""What the simulated rigs share: a seed, and samples that do not depend on how they are read."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from acquisition.sessions.streams import Block, join
from acquisition.sources.source import Source
from configs.settings import Settings
from resources.messages import _


class SimulatorSettings(Settings):
    seed: int | None = Field(
        None, ge=0, title=_("Seed"), description=_("Without one, every run differs.")
    )


class Simulator(Source):
    """Works ahead in chunks of a fixed length, so that random draws come in a fixed order."""

    settings_class: ClassVar[type[Settings]] = SimulatorSettings
    simulated = True

    def __init__(self, settings: SimulatorSettings) -> None:
        self._rng = np.random.default_rng(settings.seed)
        self._unread = [stream.missing(index) for index, stream in enumerate(self.streams)]

    @property
    def stalled_for_s(self) -> float:
        """How long a fault has kept the machine from turning."""
        return 0.0

    def read(self, until_s: float) -> list[Block]:
        wanted = [
            max(stream.index_at(until_s) - unread.first, 0)
            for stream, unread in zip(self.streams, self._unread, strict=True)
        ]
        queues = [[unread] for unread in self._unread]
        owed = [count - len(unread) for count, unread in zip(wanted, self._unread, strict=True)]
        while max(owed) > 0:
            for index, values in enumerate(self._next_chunk()):
                queues[index].append(Block(index, values))
                owed[index] -= values.shape[1]
        ready = [(join(queue), count) for queue, count in zip(queues, wanted, strict=True)]
        self._unread = [block.part(count, len(block)) for block, count in ready]
        return [block.part(0, count) for block, count in ready if count]

    @abstractmethod
    def _next_chunk(self) -> list[np.ndarray]:
        """The next (channels, samples) of every stream."""


class Wander:
    """A quantity that drifts about zero and forgets its past (an Ornstein-Uhlenbeck process).

    `memory` and the steps share a unit, which may be seconds or metres.
    """

    def __init__(self, rng: np.random.Generator, deviation: float, memory: float) -> None:
        self._normal, self._deviation, self._memory = rng.standard_normal, deviation, memory
        self._value = deviation * self._normal()

    def advance(self, step: float) -> float:
        kept = math.exp(-step / self._memory)
        self._value = kept * self._value + self._deviation * math.sqrt(1 - kept**2) * self._normal()
        return self._value


def scatter(rng: np.random.Generator, limit: float) -> float:
    """A factor within 1 ± `limit`, most often near 1."""
    return 1 + limit * rng.triangular(-1, 0, 1)
