"""Starting a child process, whose pipes break when it ends."""

import multiprocessing
import sys
from collections.abc import Callable
from multiprocessing import connection
from multiprocessing.context import get_spawning_popen
from multiprocessing.process import BaseProcess
from typing import Any

if sys.platform == "win32":
    _PipeEnd = connection.PipeConnection
else:
    _PipeEnd = connection.Connection


def start_child(
    name: str, target: Callable[..., None], *arguments: object, daemon: bool = True
) -> BaseProcess:
    """Spawn `target(*arguments)`. Pipe ends among them become the child's, and are closed here."""
    ends = [each for each in arguments if isinstance(each, _PipeEnd)]
    if sys.platform == "win32":
        arguments = tuple(_Handed(a) if isinstance(a, _PipeEnd) else a for a in arguments)
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=target, args=arguments, name=name, daemon=daemon)
    try:
        process.start()
    finally:
        for end in ends:
            end.close()
    return process


class _Handed:
    """Unpickles as the pipe end. On Windows, multiprocessing would keep a copy here until the
    child had loaded and fetched it, so the pipe of a child killed sooner would never break."""

    def __init__(self, end: _PipeEnd) -> None:
        self._end = end

    def __reduce__(self) -> tuple[Any, ...]:
        starting: Any = get_spawning_popen()
        end = self._end
        return _PipeEnd, (starting.duplicate_for_child(end.fileno()), end.readable, end.writable)
