"""The log file, which all of Rigwatch's processes share. Logging never waits, and never fails."""

import logging
import math
import os
import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from resources.home import chosen_home

MAX_BYTES = 2_000_000
OLDER_FILES = 4
_WAITING_ENTRIES = 1000
_LONGEST_ENTRY = 20_000
_REPEAT_AFTER_S = 60.0  # A failing device is retried twice a second, perhaps all day.
_QUIET_START_S = 3.0  # Writing needs slow imports, which must not hold up the window.
_PATIENCE_S = 5.0
_RETRY_AFTER_S = 1.0

log = logging.getLogger("rigwatch")
log.setLevel(logging.INFO)
log.addHandler(logging.NullHandler())
log.propagate = False


def log_file() -> Path:
    from platformdirs import user_log_path

    home = chosen_home()
    return (home / "Logs" if home else user_log_path("Rigwatch", appauthor=False)) / "rigwatch.log"


def is_logging() -> bool:
    return any(isinstance(handler, _Writer) for handler in log.handlers)


@contextmanager
def logging_as(role: str) -> Iterator[None]:
    """Keep the log for this process. One that logs nothing does not touch the file."""
    writer, earlier_hook = _Writer(role), threading.excepthook

    def note_thread_error(failure: threading.ExceptHookArgs) -> None:
        log.error("A thread failed", exc_info=failure.exc_value)
        earlier_hook(failure)

    log.addHandler(writer)
    threading.excepthook = note_thread_error
    try:
        yield
    except Exception:
        log.exception("The process failed")
        raise
    finally:
        threading.excepthook = earlier_hook
        log.removeHandler(writer)
        writer.finish()


class _Writer(logging.Handler):
    """Writes from a thread of its own, so that a stalled disk cannot hold up a recording."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self.setFormatter(
            logging.Formatter(f"%(asctime)s {role} %(process)d %(levelname)s %(message)s")
        )
        self._start = logging.makeLogRecord({"levelname": "INFO"})
        self._entries: queue.Queue[str | None] = queue.Queue(_WAITING_ENTRIES)
        self._troubles_at: dict[str, float] = {}
        self._is_urgent = threading.Event()
        self._thread = threading.Thread(target=self._write_all, daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            if self._is_repeat(record.getMessage()):
                return
            self._is_urgent.set()
        text = self.format(record)
        if len(text) > _LONGEST_ENTRY:
            text = text[: _LONGEST_ENTRY // 2] + " … " + text[-_LONGEST_ENTRY // 2 :]
        with suppress(queue.Full):
            self._entries.put_nowait("\n    ".join(text.splitlines()))

    def finish(self) -> None:
        self._is_urgent.set()
        with suppress(queue.Full):
            self._entries.put(None, timeout=_PATIENCE_S)
            self._thread.join(_PATIENCE_S)

    def _is_repeat(self, message: str) -> bool:
        now = time.monotonic()
        if now - self._troubles_at.get(message, -math.inf) < _REPEAT_AFTER_S:
            return True
        if len(self._troubles_at) >= _WAITING_ENTRIES:
            self._troubles_at.clear()
        self._troubles_at[message] = now
        return False

    def _write_all(self) -> None:
        self._is_urgent.wait(_QUIET_START_S)
        refused: deque[str] = deque(maxlen=_WAITING_ENTRIES)
        is_first = True
        while True:
            with suppress(queue.Empty):
                entry = self._entries.get(timeout=_RETRY_AFTER_S if refused else None)
                if entry is None:
                    break
                if is_first:
                    self._start.msg, is_first = _versions(), False
                    entry = f"{self.format(self._start)}\n{entry}"
                refused.append(entry)
            _try_to_append(refused)
        _try_to_append(refused)


def _try_to_append(entries: deque[str]) -> None:
    with suppress(OSError):
        while entries:
            _append(entries[0])
            entries.popleft()


def _versions() -> str:
    import platform
    from importlib import metadata

    version = next((found.version for found in metadata.distributions(name="rigwatch")), "?")
    system = f"{sys.platform} {platform.release()}, {os.cpu_count()} cores"
    return f"Started Rigwatch {version}, Python {platform.python_version()}, {system}"


def _append(entry: str) -> None:
    """The file is open only under the lock: Windows cannot rename one that a process holds."""
    from filelock import FileLock

    file = log_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_suffix(".lock"), timeout=_PATIENCE_S):
        with suppress(OSError):  # While a viewer holds it, it grows on.
            if file.stat().st_size >= MAX_BYTES:
                _rotate(file)
        with file.open("a", encoding="utf-8", errors="backslashreplace") as stream:
            stream.write(entry + "\n")


def _rotate(file: Path) -> None:
    # The newest goes first, so that the older ones stay as they are if it cannot be moved.
    names = [file.with_suffix(f".{age}.log") for age in range(OLDER_FILES + 1)]
    file.replace(names[0])
    for age in reversed(range(OLDER_FILES)):
        if names[age].exists():
            names[age].replace(names[age + 1])
