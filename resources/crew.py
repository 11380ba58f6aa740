"""Work that begins in this process, and is joined by others once they would pay their way."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Protocol, TypeVar

from resources.children import start_child
from resources.progress import SILENT, Progress

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)
START_UP_S = 1.5  # A process is started for each such stretch of work that is left.
_PORTION_S = 0.2  # So much is handed over at a time, to keep messages few.
_AHEAD_EACH = 64  # Results that may wait for an earlier one, for each process.
_POLL_S = 0.1


class Work(Protocol[R_co]):
    """It is pickled for each process."""

    def prepare(self) -> None: ...

    def __call__(self, item: Any, progress: Progress, /) -> R_co: ...


def usable_cores() -> int:
    import psutil

    if multiprocessing.current_process().daemon:  # Such a process may have no children.
        return 1
    me = psutil.Process()
    return len(me.cpu_affinity()) if hasattr(me, "cpu_affinity") else os.cpu_count() or 1


class Crew[R]:
    """`lost` gives the result for an item over which a process died.

    Work that `is_long` is joined at once. Work that `writes` is never stopped within an item.
    """

    def __init__(
        self,
        work: Work[R],
        items: Sequence[Any],
        lost: Callable[[Any], R],
        is_long: bool = False,
        writes: bool = False,
    ) -> None:
        self._work, self._items, self._lost = work, items, lost
        self._is_long, self._writes = is_long, writes
        self._untaken = deque(range(len(items)))
        self._results: dict[int, R] = {}
        self._given = self._finished = self._reach = 0
        self._change = threading.Condition()
        self._is_over = False
        self._began = 0.0
        self._processes: list[BaseProcess] = []
        self._threads: list[threading.Thread] = []

    def results(self, cores: int, progress: Progress, activity: str) -> Generator[R]:
        """In the order of the items. Closing it ends every process."""
        self._work.prepare()
        self._began, self._reach, count = time.perf_counter(), _AHEAD_EACH * cores, len(self._items)
        try:
            for rank in range(1, min(cores, count)):
                self._threads.append(threading.Thread(target=self._lead, args=(rank,), daemon=True))
                self._threads[-1].start()
            while self._given < count:
                part = progress.part(self._finished / count, min(self._finished + 1, count) / count)
                part(0, activity)
                if self._given in self._results:
                    with self._change:
                        result = self._results.pop(self._given)
                        self._given += 1
                        self._change.notify_all()
                    yield result
                elif taken := self._take(1):
                    self._deliver(taken[0], self._work(self._items[taken[0]], part))
        finally:
            with self._change:
                self._is_over = True
                self._change.notify_all()
            for process in [] if self._writes else self._processes:
                process.kill()
            for thread in self._threads:
                thread.join()

    @property
    def _each_s(self) -> float:
        return (time.perf_counter() - self._began) / max(self._finished, 1)

    def _take(self, most: int) -> list[int]:
        """Or else nothing, after a wait for something to change."""
        with self._change:
            taken: list[int] = []
            while self._untaken and len(taken) < most:
                if self._untaken[0] >= self._given + self._reach:
                    break
                taken.append(self._untaken.popleft())
            if not taken and not self._is_over:
                self._change.wait(_POLL_S)
            return taken

    def _deliver(self, index: int, result: R) -> None:
        with self._change:
            self._results[index] = result
            self._finished += 1
            self._change.notify_all()

    def _pays(self, rank: int) -> bool:
        # The first item is slow for once-only reasons, and so tells little of the others.
        is_known = time.perf_counter() - self._began >= START_UP_S / (
            3 if self._finished > 4 else 1
        )
        return is_known and self._each_s * len(self._untaken) > START_UP_S * (rank + 1)

    def _lead(self, rank: int) -> None:
        """Start one process when it pays, and keep it fed. If it fails, the rest go on."""
        while not (self._is_over or self._is_long or self._pays(rank)):
            with self._change:
                self._change.wait_for(lambda: self._is_over, _POLL_S)
        if self._is_over or not _has_memory_for(rank):
            return
        pipe, far_end = multiprocessing.Pipe()
        process = None
        owed: deque[int] = deque()
        with pipe, suppress(EOFError, OSError):
            with far_end, self._change:
                if self._is_over:
                    return
                process = start_child("helper", _help, far_end)
                self._processes.append(process)
            pipe.send(self._work)
            pipe.recv()  # It is ready. Until now, no item has had to wait for it.
            while not self._is_over:
                fair = len(self._untaken) // (2 * len(self._processes) + 2)
                most = min(int(_PORTION_S / self._each_s), fair, _AHEAD_EACH // 4)
                owed.extend(self._take(max(most, 1)))
                pipe.send([self._items[index] for index in owed])
                while owed:
                    self._deliver(owed[0], pipe.recv())
                    owed.popleft()
        if owed:
            index = owed.popleft()
            with self._change:
                self._untaken.extendleft(reversed(owed))
                self._deliver(index, self._lost(self._items[index]))
        if process is not None:
            process.kill()
            process.join()


def _has_memory_for(processes: int) -> bool:
    """Each will need about what this one does. Half of what is free stays free."""
    import psutil

    return processes * psutil.Process().memory_info().rss < psutil.virtual_memory().available / 2


def _help(pipe: Connection) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops the work in good order.
    threading.Thread(target=end_with_parent, daemon=True).start()
    with suppress(Exception):  # The parent learns of it when the pipe closes.
        work = pipe.recv()
        work.prepare()
        pipe.send(None)
        while True:
            for item in pipe.recv():
                pipe.send(work(item, SILENT))
