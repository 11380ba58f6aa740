"""What every source of live samples provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from acquisition.sessions.streams import Block, Stream
from configs.settings import Settings
from configs.trial_schemes import Scheme


class Source(ABC):
    """Built from its settings, then read over and over by one thread.

    Times are seconds on the rig's timeline, which starts at zero.
    """

    settings_class: ClassVar[type[Settings]]
    streams: list[Stream]
    simulated: bool = False
    replayed: bool = False
    source_file: str | None = None  # Where replayed samples were first stored.
    lineage: Sequence[str] = ()  # The recordings that they came from.
    speed: float = 1.0  # Seconds of signal in one second of real time.
    end_s: float | None = None  # When it runs out, if it ever does.

    @abstractmethod
    def __init__(self, settings: Settings) -> None: ...

    @abstractmethod
    def read(self, until_s: float) -> list[Block]:
        """The samples from before `until_s` that have not been returned yet, in no empty block.

        `Block.stream` counts within this source's own `streams`.
        """

    def set_condition(self, scheme: Scheme | None, level: str | None) -> None:  # noqa: B027
        """The operator chose a trial scheme or a fault level. A simulator acts it out."""
