"""For everything.py: an operator at the real window, and the watch that is kept on each action."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parents[1]
PATIENCE_S = 300
SETTLE_S = 0.15  # What an action leaves to be painted belongs to it.


@dataclass(frozen=True)
class Action:
    title: str
    command: list[Any]
    library: Path  # That the window has open.
    operate: Callable[[Operator], None]


@contextmanager
def watched(process: psutil.Process) -> Iterator[dict[str, float]]:
    """Gives the time taken, and the CPU time and peak memory of a process with its children."""
    figures, cpu_s, is_over = {"s": 0.0, "peak_mb": 0}, {}, threading.Event()

    def watch() -> None:
        while not is_over.wait(0.05):
            held = 0
            with suppress(psutil.Error):
                for one in [process, *process.children(recursive=True)]:
                    held += one.memory_info().rss
                    cpu_s[one.pid] = sum(one.cpu_times()[:2])
            figures["peak_mb"] = max(figures["peak_mb"], round(held / 1e6))

    began, watcher = time.perf_counter(), threading.Thread(target=watch, daemon=True)
    watcher.start()
    yield figures
    figures["s"] = round(time.perf_counter() - began, 1)
    is_over.set()
    watcher.join()
    figures["cpu_s"] = round(sum(cpu_s.values()), 1)


def run_command(arguments: Sequence[Any], environment: Mapping[str, str]) -> dict[str, float]:
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile() as said:
        process = psutil.Popen(command, cwd=ROOT, env=environment, stdout=said, stderr=said)
        with watched(process) as figures:
            code = process.wait(PATIENCE_S)
        said.seek(0)
        assert code == 0, said.read()[-1000:]
    return figures


def measured(action: Action, operator: Operator) -> dict[str, dict[str, float]]:
    command = run_command(["-m", "main", *action.command], os.environ)
    operator.use_library(action.library)
    with watched(psutil.Process()) as window:
        action.operate(operator)
        operator.wait()
    operator.rest()
    del window["cpu_s"]  # It would count all that the window did before.
    return {"command": command, "window": window | operator.stalls()}


class Operator:
    def __enter__(self) -> Operator:
        # Jobs import this file again, and must not pay for Qt.
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication

        from acquisition.recording.process import RecorderProcess
        from configs.preferences import Preferences
        from gui.window import MainWindow

        self._app = QApplication.instance() or QApplication([])
        self.window = MainWindow(RecorderProcess(), Preferences(), "combine-sim")
        self.window.resize(1366, 768)
        self.window.show()
        self.shell = self.window.shell
        self._timer = QTimer(interval=5, timeout=self._tick)
        self._timer.start()
        self._forget_stalls()
        self.wait(lambda: self.shell.bench.status.sources)
        return self

    def __exit__(self, *_details: object) -> None:
        self._timer.stop()
        self.window.close()
        self.window.deleteLater()

    def wait(self, is_done: Callable[[], Any] = lambda: True) -> None:
        """Until that holds, and no job or reading is left."""
        from PySide6.QtCore import QEventLoop

        from gui.background import Reader

        deadline = time.perf_counter() + PATIENCE_S
        while (
            not is_done()
            or self._has_jobs()
            or self.shell.library.reader.is_busy
            or any(reader.is_busy for reader in self.window.findChildren(Reader))
        ):
            assert time.perf_counter() < deadline, "the window never finished"
            for _turn in range(4):
                self._app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def rest(self) -> None:
        until = time.perf_counter() + SETTLE_S
        self.wait(lambda: time.perf_counter() > until)

    def stalls(self) -> dict[str, float]:
        """On a busy machine, the CPU time that the window's own thread took tells more."""
        return {"stall_ms": round(self._stall_s * 1e3), "stall_cpu_ms": round(self._cpu_s * 1e3)}

    def use_library(self, library: Path) -> None:
        """Listing it, which every workspace that is open hears of, counts towards the stall."""
        self._forget_stalls()
        if library != self.shell.library.folder:
            self.shell.library.open(library)
            self.wait()

    def review(self, session: Path) -> None:
        self.shell.review_wanted.emit(session, None)
        self.wait(lambda: self.window.review.viewer.draft.session)

    def export(self, session: Path, out: Path, rate_hz: str) -> None:
        from gui.exporting import ask_export

        out.unlink()
        dialog = ask_export(self.shell, [session])
        dialog.rate.setText(rate_hz)
        dialog.export_to(out)
        self.wait()
        assert out.exists(), self.shell.banners.text("export")

    def bring(self, path: Path) -> None:
        self.window.intake.offer([path])
        go = self.window.intake.dialog.go
        while not (go.isVisible() and go.isEnabled()):  # Nobody waits for every preview.
            assert self._has_jobs(), self.shell.banners.text("import")
            self._app.processEvents()
            time.sleep(0.005)
        go.click()
        self.wait()
        assert len(self.shell.library.entries) == (len([*path.iterdir()]) if path.is_dir() else 1)

    def report(self, path: Path, out: Path) -> None:
        from gui.reports import ask_report

        out.unlink()
        ask_report(self.shell, [path]).report_to(out)
        self.wait()
        assert out.exists(), self.shell.banners.text("report")

    def train(self, engine: str, settings: dict[str, Any]) -> None:
        self.window.tabs["diagnose"].click()
        self.wait()
        space = self.window.diagnose
        before = space.model.card
        space.trainer.use_settings(engine, settings)
        space.trainer.train.click()
        self.wait()
        assert space.model.card is not before, self.shell.banners.text("train")
        assert space.model.card.engine == engine

    def diagnose(self) -> None:
        view = self.window.diagnose.model.open("campaign")
        view.scope.setCurrentIndex(view.scope.count() - 1)
        view.run.click()
        self.wait()
        assert len(view.runs) == len(self.shell.library.entries), len(view.runs)

    def mine(self, table: Path) -> None:
        self.window.tabs["diagnose"].click()
        miner = self.window.diagnose.open_miner()
        miner.source.open(table)
        self.wait(lambda: miner.source.current)
        miner.search.form.show_values({"min_support": 1, "min_confidence": 80})
        miner.search.mine.click()
        self.wait()
        assert miner.rules

    def _has_jobs(self) -> bool:
        return bool(self.shell.jobs._running)

    def _forget_stalls(self) -> None:
        self._stall_s = self._cpu_s = 0.0
        self._ticked = time.perf_counter(), time.thread_time()

    def _tick(self) -> None:
        before, self._ticked = self._ticked, (time.perf_counter(), time.thread_time())
        self._stall_s = max(self._stall_s, self._ticked[0] - before[0])
        self._cpu_s = max(self._cpu_s, self._ticked[1] - before[1])
