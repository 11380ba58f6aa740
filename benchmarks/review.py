"""Opening, panning and zooming a large session, and listing a large library. The data is simulated.

python benchmarks/review.py [--megabytes 2000] [--sessions 2205]

Each measurement has a process of its own, so that its memory is its own.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import psutil

ROUNDS = 5
FRAME_S = 1 / 60


def record(library: Path, megabytes: float) -> Path:
    """Through the recorder's own writer, with its half-second flushes."""
    from acquisition.sessions.library import new_session_folder
    from acquisition.sessions.metadata import Metadata
    from acquisition.sessions.writer import SessionWriter
    from acquisition.sources import build_sources
    from configs.rig import load_rig

    [source] = build_sources(load_rig("stress-sim"))
    folder = new_session_folder(library, "large")
    metadata = Metadata(name="large", origin="generated", simulated=True, streams=source.streams)
    writer, now_s = SessionWriter(folder, metadata), 0.0
    while writer.samples_written * 4 < megabytes * 1e6:
        now_s += 0.5
        for block in source.read(now_s):
            writer.append(block)
        writer.flush()
    writer.close()
    return folder


def fill_library(library: Path, count: int) -> list[Path]:
    """Copies of the demo combine's trials. Listing reads only their descriptions."""
    from acquisition.sessions.session import load_metadata
    from acquisition.sources.simulators.campaigns import simulate

    trials = simulate("combine-sim", library)
    described = [load_metadata(path) for path in trials]
    for number in range(len(trials), count):
        data, folder = described[number % len(trials)], library / f"run {number}"
        data.name, data.tags["plot"] = folder.name, str(number % 7)
        folder.mkdir()
        (folder / "session.json").write_text(data.model_dump_json(indent=1), encoding="utf-8")
    return trials


def nptdms_s(session: Path) -> float:
    from nptdms import TdmsFile

    def read() -> float:
        began = time.perf_counter()
        for file in session.glob("*.tdms"):
            TdmsFile.read(file)
        return time.perf_counter() - began

    return min(read() for _round in range(3))


def paint(app: Any) -> None:
    """A scene gathers its changes in one turn of the event loop, and paints them in the next."""
    for _turn in range(2):
        app.processEvents()


def open_review() -> tuple[Any, Any, Callable[[Callable[[], object]], float]]:
    """The real window on Review, and a function that times it until a condition holds."""
    from PySide6.QtWidgets import QApplication

    from acquisition.recording.process import RecorderProcess
    from configs.preferences import Preferences
    from gui.window import MainWindow

    app = QApplication([])
    window = MainWindow(RecorderProcess(), Preferences.load(), None)
    window.resize(1366, 768)
    window.show()

    def until(condition: Callable[[], object]) -> float:
        began = time.perf_counter()
        while not condition():
            time.sleep(0.0005)
            app.processEvents()
        paint(app)
        return time.perf_counter() - began

    until(lambda: window.shell.bench.status.sources)
    window.show_workspace("review")
    until(lambda: not window.shell.library.reader.is_busy)
    return app, window, until


def view(large: Path, small: Path) -> dict[str, float]:
    from PySide6.QtCore import QEvent, QObject

    app, window, until = open_review()
    review, chart, process = window.review, window.review.viewer.chart, psutil.Process()

    def open_s(path: Path) -> float:
        began = time.perf_counter()
        review.open(path)
        until(lambda: chart.session)
        return time.perf_counter() - began

    opens_s, cpu_s = [], []
    for _round in range(ROUNDS):
        open_s(small)
        began = time.process_time()
        opens_s.append(open_s(large))
        cpu_s.append(time.process_time() - began)
    frames_s, memory, painted = [], [], []

    class PaintCounter(QObject):
        def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
            if event.type() == QEvent.Type.Paint:
                painted.append(len(frames_s))
            return False

    chart.canvas.viewport().installEventFilter(counter := PaintCounter())

    def frame(move: Callable[[], None]) -> None:
        began = time.perf_counter()
        move()
        paint(app)
        frames_s.append(time.perf_counter() - began)
        memory.append(process.memory_info().rss)
        time.sleep(max(FRAME_S - frames_s[-1], 0))

    sharp_s, span_s = [], lambda: chart.view.end_s - chart.view.start_s
    while span_s() > 30 / 51_200:  # From the whole session down to single samples.
        for _step in range(8):
            frame(lambda: chart.zoom_by(0.84))
        for _step in range(30):
            frame(lambda: chart.pan(span_s() / 60))
        sharp_s.append(until(lambda: not chart.traces.reader.is_busy))
    chart.canvas.viewport().removeEventFilter(counter)
    assert set(painted) >= set(range(len(frames_s))), "a frame was not painted"
    assert not chart.lanes[0].trace.is_thinned and len(chart.lanes[0].trace) < 40
    (large / "overview.cache").unlink(missing_ok=True)
    rebuilt_s = (open_s(small), open_s(large))[1]
    memory.append(process.memory_info().rss)
    lanes = len(chart.lanes)
    window.close()
    return {
        "first_view_s": opens_s[0],
        "first_view_cpu_s": cpu_s[0],
        "median_view_s": statistics.median(opens_s),
        "view_without_cache_s": rebuilt_s,
        "lanes": lanes,
        "fps": len(frames_s) / sum(frames_s),
        "fps_slowest_twentieth": 1 / statistics.quantiles(frames_s, n=20)[-1],
        "longest_wait_for_detail_s": max(sharp_s),
        "memory_mb": max(memory) / 1e6,
    }


def list_and_filter(library: Path, count: int) -> dict[str, float]:
    _app, window, until = open_review()
    sessions, times_s, cpu_began = window.review.sessions, [], time.process_time()
    for _round in range(ROUNDS):
        sessions.query.clear()
        began = time.perf_counter()
        window.shell.library.open(library)
        until(lambda: len(sessions.entries) == count)
        sessions.query.setText("severe plot=3 scheme=1")
        until(lambda: 0 < len(sessions.entries) < count)
        times_s.append(time.perf_counter() - began)
    cpu_s = (time.process_time() - cpu_began) / ROUNDS
    window.close()
    return {
        "sessions": count,
        "list_and_filter_s": statistics.median(times_s),
        "list_and_filter_cpu_s": cpu_s,
    }


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=2000)
    parser.add_argument("--sessions", type=int, default=2205)
    chosen = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RIGWATCH_HOME"] = str(Path(folder) / "home")
        from configs.preferences import Preferences

        many, library = Path(folder) / "many", Preferences.load().library
        trials = fill_library(many, chosen.sessions)
        # Outside the library, since Review opens the newest session unasked.
        large = record(Path(folder) / "large", chosen.megabytes)
        small = Path(shutil.copytree(trials[0], library / "small"))
        figures = {"megabytes": chosen.megabytes, "nptdms_s": apart(nptdms_s, large)}
        figures |= apart(view, large, small) | apart(list_and_filter, many, chosen.sessions)
    figures["speedup"] = figures["nptdms_s"] / figures["first_view_s"]
    for name, value in figures.items():
        print(f"{name:28}{value:10.3f}")
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
