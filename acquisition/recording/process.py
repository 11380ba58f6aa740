"""The recorder in a process of its own, where nothing that the window does can hold it up."""

import atexit
import multiprocessing
import os
import queue
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from resources.children import start_child
from resources.ending import ending_in_order
from resources.log import logging_as

if TYPE_CHECKING:  # The process starts first, and loads while the window does.
    from acquisition.recording.messages import Command, Event

_INBOX_EVENTS = 200


class RecorderProcess:
    """The window's end of the recorder."""

    def __init__(self) -> None:
        commands, self._commands = multiprocessing.Pipe(duplex=False)
        self._events, events = multiprocessing.Pipe(duplex=False)
        # Not a daemon: if the window dies, this process must live long enough to close the run.
        self._process = start_child("recorder", _serve, commands, events, daemon=False)
        self._received: queue.Queue[Event] = queue.Queue(_INBOX_EVENTS)
        self._receiver = threading.Thread(target=self._receive, daemon=True)
        self._receiver.start()
        atexit.register(self.close)

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def is_alive(self) -> bool:
        """False once the process has ended and its last event has been taken."""
        return self._receiver.is_alive() or not self._received.empty()

    def send(self, command: Command) -> None:
        with suppress(OSError):  # `is_alive` tells of a dead recorder.
            self._commands.send(command)

    def take_events(self) -> list[Event]:
        return [self._received.get() for _count in range(self._received.qsize())]

    def close(self) -> None:
        """Wait while the recorder closes any run and ends."""
        atexit.unregister(self.close)
        self._commands.close()
        while self._receiver.is_alive():
            self.take_events()
            self._receiver.join(0.02)
        self._process.join()

    def kill(self) -> None:
        self._process.kill()
        self.close()

    def _receive(self) -> None:
        with self._events, suppress(EOFError, OSError):
            while True:
                self._received.put(self._events.recv())


@logging_as("recorder")
def _serve(commands: Connection, events: Connection) -> None:
    # NumPy's threads would spin as it loads, on the core that the window needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Ctrl+C reaches every process in the terminal. The window decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    from acquisition.recording.logbook import Logbook
    from acquisition.recording.messages import Quit
    from acquisition.recording.outbox import Outbox
    from acquisition.recording.recorder import Recorder

    outbox = Outbox(events.send)
    recorder = Recorder(Logbook(outbox.put).publish)

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                recorder.submit(commands.recv())
        recorder.submit(Quit())  # The window has closed its end, or died.

    threading.Thread(target=listen, daemon=True).start()
    terminated = threading.Event()
    with ending_in_order(terminated.set):
        recorder.serve(terminated.is_set)
        outbox.drain(timeout_s=1)
