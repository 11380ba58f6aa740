"""Long work in a low-priority process of its own, with progress and cancel."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from acquisition.formats.options import NeedsOption
from resources.children import start_child
from resources.log import log, logging_as
from resources.messages import _, explain
from resources.progress import Cancelled, Progress, compiling_text, noting_compiles

_REPORT_EVERY_S = 0.05
_PATIENCE_S = 3.0  # A cancelled job gets this long to tidy up, and is then killed.


@dataclass(frozen=True)
class Outcome:
    result: Any = None
    problem: str = ""  # Errors travel as text, because not every exception can be unpickled.
    needs: str | None = None  # The import option that would settle the problem.
    cancelled: bool = False


class Job:
    """Runs `function(**arguments, progress=...)`.

    The function is named as "module:name", so that only the worker pays for importing it.
    """

    def __init__(self, function: str, arguments: dict[str, Any]) -> None:
        self.share, self.activity = 0.0, ""
        self.interim: deque[object] = deque(maxlen=1000)  # What the work has passed to `show`.
        self.outcome: Outcome | None = None
        self._pipe, far_end = multiprocessing.Pipe()
        self._process = start_child("job", _work, far_end)
        self._cancelled = threading.Event()
        self._watcher = threading.Thread(
            target=self._watch, args=(function, arguments), daemon=True
        )
        self._watcher.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> Outcome:
        self._watcher.join()
        assert self.outcome is not None
        return self.outcome

    def _watch(self, function: str, arguments: dict[str, Any]) -> None:
        outcome, kill_at = None, None
        with self._pipe, suppress(EOFError, OSError):
            self._pipe.send((function, arguments))
            while outcome is None:
                if self._cancelled.is_set() and kill_at is None:
                    kill_at = time.perf_counter() + _PATIENCE_S
                    with suppress(OSError):  # It may have finished just now.
                        self._pipe.send(None)
                if kill_at is not None and time.perf_counter() > kill_at:
                    self._process.kill()
                if self._pipe.poll(0.05):
                    message = self._pipe.recv()
                    if isinstance(message, Outcome):
                        outcome = message
                    elif isinstance(message, list):
                        self.interim += message
                    else:
                        self.share, self.activity = message
        if outcome is None and self._cancelled.is_set():
            outcome = Outcome(cancelled=True)
        self.outcome = outcome or Outcome(
            problem=_("The worker process stopped unexpectedly. It may have run out of memory.")
        )
        self._process.join()


@logging_as("job")
def _work(pipe: Connection) -> None:
    import psutil

    # Its parent still ends it on leaving. This only lets it start helpers, which end with it.
    multiprocessing.current_process().daemon = False
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(psutil.Error):
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10)
    function, arguments = pipe.recv()
    log.info("Began %s", function)
    cancelled = threading.Event()
    sending = threading.Lock()
    reported_at, was_compiling, compiling = 0.0, False, compiling_text()

    def listen() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        cancelled.set()  # Asked to, or the window is gone.
        time.sleep(_PATIENCE_S)
        os._exit(1)

    def send(message: object) -> None:
        with sending, suppress(OSError):
            pipe.send(message)

    def report(share: float, activity: str) -> None:
        nonlocal reported_at, was_compiling
        is_compiling = activity == compiling
        if time.perf_counter() - reported_at >= _REPORT_EVERY_S or is_compiling != was_compiling:
            reported_at, was_compiling = time.perf_counter(), is_compiling
            send((share, activity))

    threading.Thread(target=listen, daemon=True).start()
    try:
        progress = Progress(report, cancelled.is_set, lambda interim: send([interim]))
        with noting_compiles(progress) as noting:
            outcome = Outcome(resolve_name(function)(**arguments, progress=noting))
    except Cancelled:
        outcome = Outcome(cancelled=True)
    except Exception as error:
        needs = error.option if isinstance(error, NeedsOption) else None
        outcome = Outcome(problem=explain(error), needs=needs)
    send(outcome)
    log.info("Ended: %s", outcome.problem or ("cancelled" if outcome.cancelled else "done"))
