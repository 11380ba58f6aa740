"""Progress and cancellation, for any work that may take long."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from resources.messages import _

T = TypeVar("T")
compile_watchers: list[Callable[[bool], None]] = []  # Each is told whether a kernel is compiling.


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

    def part(self, start: float, end: float) -> Progress:
        """The progress of one step, which fills this stretch of the whole."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def each(self, items: Sequence[T], activity: str = "") -> Iterator[T]:
        for index, item in enumerate(items):
            self(index / len(items), activity)
            yield item

    def _overall(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


SILENT = Progress()


def compiling_text() -> str:
    return _("Preparing for first use (once only)")


@contextmanager
def noting_compiles(progress: Progress) -> Iterator[Progress]:
    """The same progress, but that it says so while a kernel is being compiled."""
    last, is_compiling = (0.0, ""), False

    def report(share: float, activity: str) -> None:
        nonlocal last
        last = share, activity
        progress.report(share, compiling_text() if is_compiling else activity)

    def watch(is_now: bool) -> None:
        nonlocal is_compiling
        is_compiling = is_now
        report(*last)

    compile_watchers.append(watch)
    try:
        yield replace(progress, report=report)
    finally:
        compile_watchers.remove(watch)
