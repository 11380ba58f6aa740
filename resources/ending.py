"""Being ended by the system, with time to close a run first."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def ending_in_order(stop: Callable[[], None]) -> Iterator[None]:
    """Within the block, SIGTERM calls `stop` and does not end the process. On Windows, so do
    Ctrl+Break, a closed console and a shutdown, the last two for the seconds that it allows."""
    with ExitStack() as stack:
        before = signal.signal(signal.SIGTERM, lambda *_details: stop())
        stack.callback(signal.signal, signal.SIGTERM, before)
        if sys.platform == "win32":
            import ctypes

            is_left = threading.Event()

            @ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)
            def hear(event: int) -> bool:
                if event == signal.CTRL_C_EVENT:
                    return False
                stop()
                return is_left.wait()  # Windows ends the process as soon as this returns.

            set_handler = ctypes.windll.kernel32.SetConsoleCtrlHandler
            set_handler(hear, True)
            stack.callback(set_handler, hear, False)
            stack.callback(is_left.set)
        yield
