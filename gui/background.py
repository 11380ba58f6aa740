"""Reading from disk without freezing the window."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from resources.messages import explain
from resources.progress import Cancelled, Progress


class Reader(QObject):
    """Runs one function at a time in a thread. A new request cancels the one before."""

    done = Signal(object)
    failed = Signal(str)
    progressed = Signal(float)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._request: _Request | None = None
        # Polling means that the thread never touches Qt, which may be gone when it finishes.
        self._timer = QTimer(self, interval=3)
        self._timer.timeout.connect(self._poll)

    @property
    def is_busy(self) -> bool:
        return self._request is not None

    def start(self, function: Callable[[Progress], Any]) -> None:
        self.cancel()
        self._request = _Request(function)
        self._request.start()
        self._timer.start()

    def cancel(self) -> None:
        if self._request is not None:
            self._request.cancelled = True
        self._request = None
        self._timer.stop()

    def _poll(self) -> None:
        request = self._request
        if request is None:
            return
        if request.is_alive():
            self.progressed.emit(request.share)
            return
        self.cancel()
        if request.problem:
            self.failed.emit(request.problem)
        else:
            self.done.emit(request.result)


class _Request(threading.Thread):
    def __init__(self, function: Callable[[Progress], Any]) -> None:
        super().__init__(daemon=True)
        self._function = function
        self.cancelled, self.share, self.problem = False, 0.0, ""
        self.result: Any = None

    def run(self) -> None:
        try:
            self.result = self._function(Progress(self._report, lambda: self.cancelled))
        except Cancelled:
            pass
        except Exception as error:
            self.problem = explain(error)

    def _report(self, share: float, _activity: str) -> None:
        self.share = share
