"""Work in a process of its own, whose memory and processor time are capped."""

import multiprocessing
import resource
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from .trial import Fault, Trial

MEMORY_BYTES = 2 << 30
_WHOLE_CPU_S = 600  # For a hang in compiled code, which `within` cannot interrupt.


class _TooSlow(BaseException):
    """No `except Exception` can take it for a mistake in the input."""


@contextmanager
def within(cpu_s: float) -> Iterator[None]:
    """Processor time, so that a busy machine fails nothing."""

    def interrupt(*_details: object) -> None:
        raise _TooSlow

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, cpu_s)
    try:
        yield
    except _TooSlow:
        raise Fault(f"it took over {cpu_s:g} s") from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def run_capped(trial: Trial, work: Callable[[Trial], None]) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        vars(trial).update(pool.submit(_capped, trial, work).result())


def _capped(trial: Trial, work: Callable[[Trial], None]) -> dict[str, Any]:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_WHOLE_CPU_S, _WHOLE_CPU_S))
    work(trial)
    trial.figures["peak_mb"] = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3)
    return vars(trial)
