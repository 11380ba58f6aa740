"""Sending events to a window that may be slow, hung or gone, without ever waiting for it."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from acquisition.recording.messages import Event, Samples, Status

_MAX_BYTES = 64_000_000  # Ten seconds of the fastest rig.
_EVENT_BYTES = 2000


class Outbox:
    """When too much is waiting, previews and status reports are dropped. Other events never are."""

    def __init__(self, send: Callable[[Event], None]) -> None:
        self._send = send
        self._waiting: deque[tuple[Event, int]] = deque()
        self._bytes = 0
        self._changed = threading.Condition()
        threading.Thread(target=self._send_all, daemon=True).start()

    def put(self, event: Event) -> None:
        size = _EVENT_BYTES
        if isinstance(event, Samples):
            size += sum(block.values.nbytes for block in event.blocks)
        with self._changed:
            if self._bytes < _MAX_BYTES or not isinstance(event, Samples | Status):
                self._waiting.append((event, size))
                self._bytes += size
                self._changed.notify_all()

    def drain(self, timeout_s: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, timeout_s)

    def _send_all(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                event, size = self._waiting[0]
            with suppress(OSError):
                self._send(event)
            with self._changed:
                self._waiting.popleft()
                self._bytes -= size
                self._changed.notify_all()
