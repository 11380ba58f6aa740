"""What the decoders of lines, frames and records have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Reject = Callable[[bytes, str], None]  # What was not stored, and why.


@dataclass(frozen=True)
class Rows:
    values: np.ndarray  # (channels, samples)
    steps: np.ndarray  # Sample periods since the row before: 1, unless something was lost.

    def __len__(self) -> int:
        return len(self.steps)


class Decoder(ABC):
    """Takes bytes in pieces of any size, in bounded memory."""

    @abstractmethod
    def restart(self, mid_stream: bool) -> None:
        """A new connection begins; with `mid_stream`, perhaps in the middle of a sample."""

    @abstractmethod
    def feed(self, data: bytes) -> None: ...

    def feed_packet(self, data: bytes) -> None:
        """Take a datagram, which shares no sample with those before and after it."""
        self.feed(data)
        self.finish()

    def pause(self) -> None:  # noqa: B027
        """The sender is quiet, so decide what was waiting for more bytes to confirm it."""

    @abstractmethod
    def finish(self) -> None:
        """Nothing follows, so what is incomplete is rejected."""

    @abstractmethod
    def take(self) -> Rows:
        """The samples decoded since the last call."""
