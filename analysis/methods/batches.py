"""Checks a stack of signals, and shares its rows out among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike


def checked_signals(values: ArrayLike, shortest: int, ndim: int | None = None) -> np.ndarray:
    """Finite real signals along the last axis, as contiguous float32 or else float64."""
    signals = np.asarray(values)
    if signals.dtype.kind not in "biuf":
        raise ValueError(f"a signal must hold real numbers, not {signals.dtype}")
    if not signals.ndim or ndim not in (None, signals.ndim):
        raise ValueError(f"expected a {ndim or 1}-dimensional array, not shape {signals.shape}")
    if signals.shape[-1] < shortest:
        raise ValueError(f"a signal needs at least {shortest} samples, not {signals.shape[-1]}")
    if signals.size and not (np.isfinite(signals.min()) and np.isfinite(signals.max())):
        raise ValueError("a signal has missing or infinite values")
    return np.ascontiguousarray(signals, np.float32 if signals.dtype == np.float32 else np.float64)


def check_counts(least: int, **counts: int) -> None:
    for name, count in counts.items():
        if not isinstance(count, Integral) or count < least:
            raise ValueError(f"{name} must be a whole number of at least {least}, not {count!r}")


def in_batches(work: Callable[[slice], None], count: int, batch_size: int) -> None:
    """Call `work` on slices that cover `range(count)`. It must release the GIL to gain by it."""
    size = max(batch_size, 1)
    starts = range(0, count, size)
    waiting = iter(starts)

    def take_batches() -> None:
        try:
            for start in waiting:
                work(slice(start, min(start + size, count)))
        finally:
            list(waiting)  # After an error or an interrupt the other threads stop too.

    extra_threads = min(os.cpu_count() or 1, len(starts)) - 1
    if extra_threads < 1:
        take_batches()
        return
    with ThreadPoolExecutor(extra_threads) as pool:
        others = [pool.submit(take_batches) for _ in range(extra_threads)]
        take_batches()
    for other in others:
        other.result()
