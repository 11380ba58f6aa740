"""Sharing many small pieces of work among processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from resources.progress import Progress

T = TypeVar("T")
R = TypeVar("R")
_BATCH = 32


def shared_out(
    work: Callable[[list[T]], list[R]],
    items: list[T],
    cores: int,
    progress: Progress,
    activity: str,
) -> list[R]:
    """As `work(items)`. If it is cancelled, the batches that have begun are still finished."""
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        batches = [pool.submit(work, items[n : n + _BATCH]) for n in range(0, len(items), _BATCH)]
        return [result for batch in progress.each(batches, activity) for result in batch.result()]
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops the work in good order.
    threading.Thread(target=end_with_parent, daemon=True).start()
