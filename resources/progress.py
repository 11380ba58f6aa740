"""Progress and cancellation, for any work that may take long."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """The user cancelled the work."""


@dataclass(frozen=True)
class Progress:
    """Call it with the share done. Every call is also a point at which the work may stop."""

    report: Callable[[float, str], None] = lambda share, activity: None
    is_cancelled: Callable[[], bool] = lambda: False
    show: Callable[[object], None] = lambda interim: None  # Results so far, for a view to draw.
    start: float = 0.0
    end: float = 1.0

    def __call__(self, share: float, activity: str = "") -> None:
        if self.is_cancelled():
            raise Cancelled
        self.report(self._overall(share), activity)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of one step, which fills this stretch of the whole."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def each(self, items: Sequence[T], activity: str = "") -> Iterator[T]:
        for index, item in enumerate(items):
            self(index / len(items), activity)
            yield item

    def _overall(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


SILENT = Progress()
