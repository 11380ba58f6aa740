"""One model's process. Nothing that it does, or fails to do, can hold up the recorder."""

import multiprocessing
import os
import queue
import signal
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block
from acquisition.sessions.verdicts import ModelIdentity, Verdict
from resources.children import start_child
from resources.log import logging_as
from resources.messages import UserError, explain

_MAX_UNTAKEN_BYTES = 256_000_000
_ORDER_BYTES = 1000


class Diagnoser(Protocol):
    """What the name that the recorder is handed must stand for. It is made from a model's path."""

    identity: ModelIdentity
    file: Path  # Of the version in use.
    window_s: float
    problem: str  # Why these channels give only no-data.

    def begin(
        self, metadata: Metadata, from_s: float, held_from_s: float, patience_s: float
    ) -> None: ...

    def add(self, blocks: Sequence[Block], complete_s: Sequence[float]) -> None: ...

    def finish(self, duration_s: float) -> None: ...

    def work(self) -> list[Verdict]:
        """Some more verdicts, or none if none is due."""


@dataclass(frozen=True)
class Begin:
    """Turn to a new recording, with its own time zero. Replies carry its `turn`."""

    turn: int
    metadata: Metadata
    from_s: float
    held_from_s: float
    patience_s: float


@dataclass(frozen=True)
class Add:
    blocks: list[Block]
    complete_s: list[float]  # For each stream.

    @property
    def size_bytes(self) -> int:
        return _ORDER_BYTES + sum(block.values.nbytes for block in self.blocks)


@dataclass(frozen=True)
class Finish:
    duration_s: float


@dataclass(frozen=True)
class Ready:
    identity: ModelIdentity
    file: Path
    window_s: float
    problem: str


@dataclass(frozen=True)
class Judged:
    turn: int
    windows: list[Verdict]
    taken_bytes: int
    is_idle: bool  # Every window that was due has been judged.
    is_finished: bool


@dataclass(frozen=True)
class Failed:
    problem: str
    is_hopeless: bool  # Starting again would not help.


Order = Begin | Add | Finish
Reply = Ready | Judged | Failed


class Worker:
    """The recorder's end. No method waits for the process."""

    def __init__(self, diagnoser: str, file: Path) -> None:
        orders, self._orders = multiprocessing.Pipe(duplex=False)
        self._replies, replies = multiprocessing.Pipe(duplex=False)
        self._process = start_child("model", _serve, diagnoser, file, orders, replies)
        self.untaken_bytes = self._largest_bytes = 0
        self._unsent: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
        self._received: deque[Reply] = deque()
        self._receiver = threading.Thread(target=self._receive, daemon=True)
        self._receiver.start()
        threading.Thread(target=self._send_all, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        """False once the process has ended and its last reply has been taken."""
        return self._receiver.is_alive() or bool(self._received)

    @property
    def is_swamped(self) -> bool:
        # A run's pre-trigger time comes all at once, however long it is.
        return self.untaken_bytes > _MAX_UNTAKEN_BYTES + self._largest_bytes

    def send(self, order: Order) -> None:
        if isinstance(order, Add):
            self.untaken_bytes += order.size_bytes
            self._largest_bytes = max(self._largest_bytes, order.size_bytes)
        self._unsent.put(order)

    def take_replies(self) -> list[Reply]:
        replies = [self._received.popleft() for _count in range(len(self._received))]
        self.untaken_bytes -= sum(r.taken_bytes for r in replies if isinstance(r, Judged))
        return replies

    def stop(self, wait_s: float = 0.0) -> None:
        self._unsent.put(None)
        self._process.kill()  # It stores nothing, so it has nothing to tidy.
        self._receiver.join(wait_s)

    def _send_all(self) -> None:
        with self._orders, suppress(OSError):
            while (order := self._unsent.get()) is not None:
                self._orders.send(order)

    def _receive(self) -> None:
        with self._replies, suppress(EOFError, OSError):
            while True:
                self._received.append(self._replies.recv())
        self._process.join()


def _serve(name: str, file: Path, orders: Connection, replies: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # One window is too little work to share out, and the other cores belong to the recorder.
    os.environ["OMP_NUM_THREADS"] = "1"
    inbox: queue.SimpleQueue[Order] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                inbox.put(orders.recv())
        os._exit(0)  # The recorder has gone.

    threading.Thread(target=listen, daemon=True).start()
    with logging_as("model"):
        try:
            _obey(resolve_name(name)(file), inbox, replies)
        except Exception as error:
            failed = Failed(explain(error), isinstance(error, UserError))
    with suppress(OSError):  # Only once it is logged, since the recorder may answer with a kill.
        replies.send(failed)


def _obey(diagnoser: Diagnoser, inbox: queue.SimpleQueue[Order], replies: Connection) -> None:
    turn, is_idle, is_finishing = 0, True, False
    while True:
        taken_bytes = 0
        for _count in range(max(inbox.qsize(), is_idle)):
            match order := inbox.get():
                case Begin():
                    turn, is_finishing = order.turn, False
                    diagnoser.begin(
                        order.metadata, order.from_s, order.held_from_s, order.patience_s
                    )
                    replies.send(
                        Ready(
                            diagnoser.identity,
                            diagnoser.file,
                            diagnoser.window_s,
                            diagnoser.problem,
                        )
                    )
                case Add():
                    diagnoser.add(order.blocks, order.complete_s)
                    taken_bytes += order.size_bytes
                case Finish():
                    diagnoser.finish(order.duration_s)
                    is_finishing = True
        windows = diagnoser.work()
        is_idle = not windows
        replies.send(Judged(turn, windows, taken_bytes, is_idle, is_idle and is_finishing))
