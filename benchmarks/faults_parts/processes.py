"""Starting Rigwatch's processes, and watching them. Only these are ever signalled."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from .trial import require, wait_for

MAIN = Path(__file__).resolve().parents[2] / "main.py"
WINDOW = Path(__file__).with_name("operated_window.py")


class Started(subprocess.Popen):
    """It leads a process group, by which its descendants are known even once orphaned."""

    def __init__(self, script: Path, arguments: tuple[object, ...], env: dict[str, str]) -> None:
        self._output = tempfile.TemporaryFile("a+")  # noqa: SIM115
        super().__init__(
            [sys.executable, script, *map(str, arguments)],
            stdout=self._output,
            stderr=self._output,
            env=os.environ | env,
            process_group=0,
        )

    def said(self) -> str:
        return os.pread(self._output.fileno(), 1 << 20, 0).decode(errors="replace")

    def family(self) -> list[int]:
        living = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.pid and psutil.Process(pid).status() != "zombie":
                    living.append(pid)
        return living

    def ends(self) -> int:
        wait_for(lambda: self.poll() is not None, "the process to end")
        wait_for(lambda: not self.family(), "the processes left behind to end", 30)
        require("Traceback" not in self.said(), f"a traceback: {self.said()[-250:]}")
        return self.returncode

    def kill_family(self) -> None:
        if self.family():
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)


@contextmanager
def started(script: Path, *arguments: object, **env: str) -> Iterator[Started]:
    process = Started(script, arguments, env)
    try:
        yield process
    finally:
        process.kill_family()
        process.wait()


def queued_s(pid: int) -> dict[str, float]:
    """How long each thread has so far been ready to run, and had no core."""
    waits = {}
    for thread in Path(f"/proc/{pid}/task").glob("*"):
        with suppress(OSError, IndexError):
            waits[thread.name] = int((thread / "schedstat").read_text().split()[1]) / 1e9
    return waits
