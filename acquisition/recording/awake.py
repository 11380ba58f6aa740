"""Keeping the computer and its screen from going to sleep."""

import threading
from contextlib import suppress


class Awake:
    def __init__(self) -> None:
        self._done: threading.Event | None = None

    def keep(self, wanted: bool) -> None:
        if wanted and self._done is None:
            self._done = threading.Event()
            # In a thread, since asking a Linux desktop may take a while.
            threading.Thread(target=_hold, args=(self._done,), daemon=True).start()
        elif not wanted and self._done is not None:
            self._done.set()
            self._done = None


def _hold(done: threading.Event) -> None:
    with suppress(Exception):  # A system that offers no way to ask is no reason to stop a run.
        from wakepy import keep

        with keep.presenting(on_fail="pass"):
            done.wait()
