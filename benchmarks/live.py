"""The live chart beside pyqtgraph's peak downsampling, and `stress-sim` recorded under load.

python benchmarks/live.py [--minutes 10]

The chart is 1600 × 1000 pixels and shows ten seconds of all 32 channels. The recording runs in
the real window, beside a bearing model that is trained over and over.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

from acquisition.sessions.streams import Block, join
from acquisition.sources.simulators.simulator import SimulatorSettings
from acquisition.sources.simulators.stress import RAMP_PERIOD, RATE_HZ, StressSimulator

SIZE = 1600, 1000
SPAN_S = 10
FRAME_S = 1 / 30


def median_ms(frame: Callable[[int], None], count: int) -> float:
    taken_s = []
    for number in range(count + 3):
        began = time.perf_counter()
        frame(number)
        taken_s.append(time.perf_counter() - began)
    return 1000 * statistics.median(taken_s[3:])


def signal(frames: int) -> tuple[StressSimulator, Block, list[Block]]:
    """Ten seconds of samples, and those that arrive for each frame after them."""
    source = StressSimulator(SimulatorSettings(seed=0))
    past = join(source.read(SPAN_S))
    return source, past, [join(source.read(SPAN_S + FRAME_S * (n + 1))) for n in range(frames + 3)]


def our_frame_ms(frames: int = 120) -> float:
    from PySide6.QtWidgets import QApplication

    from gui.live.history import History
    from gui.plots.strip_chart import StripChart

    source, past, arrivals = signal(frames)
    history = History(source.streams[0])
    history.add(past)
    chart = StripChart({"Recorded": ""}, readout_px=190)
    chart.resize(*SIZE)
    chart.set_streams(source.streams)
    chart.show()
    QApplication.processEvents()
    assert len(chart.lanes) == len(past.values)

    def frame(number: int) -> None:
        history.add(arrivals[number])
        now_s = SPAN_S + FRAME_S * (number + 1)
        chart.set_range(now_s - SPAN_S, now_s, zero_s=now_s)
        chart.draw(lambda _stream: history.trace(now_s - SPAN_S, now_s, chart.column_s))
        chart.canvas.viewport().repaint()

    taken_ms = median_ms(frame, frames)
    chart.close()
    return taken_ms


def pyqtgraph_frame_ms(frames: int = 12) -> float:
    """At its best: fixed ranges, thin pens, and new samples that cost no copy."""
    import pyqtgraph as pg
    from PySide6.QtWidgets import QApplication

    _source, past, arrivals = signal(frames)
    values, count = join([past, *arrivals]).values, len(past)
    times_s = np.linspace(-SPAN_S, 0, count)
    view, curves = pg.GraphicsLayoutWidget(size=SIZE), []
    view.ci.setSpacing(0)
    for row, samples in enumerate(values):
        plot = view.addPlot(row, 0)
        plot.hideAxis("bottom")
        plot.setRange(xRange=(-SPAN_S, 0), yRange=(float(samples.min()), float(samples.max())))
        curves.append(curve := plot.plot(pen="c", skipFiniteCheck=True))
        curve.setDownsampling(auto=True, method="peak")
        curve.setClipToView(True)
    view.show()
    QApplication.processEvents()

    def frame(number: int) -> None:
        first = int(RATE_HZ * FRAME_S) * (number + 1)
        for curve, samples in zip(curves, values, strict=True):
            curve.setData(times_s, samples[first : first + count])
        view.viewport().repaint()

    taken_ms = median_ms(frame, frames)
    view.close()
    return taken_ms


def lost_samples(folder: Path, seconds: float) -> int:
    """How many of the ramp's values are absent or wrong."""
    from acquisition.sessions.session import Session

    start, right = None, 0
    for block in Session(folder).blocks():
        start = int(block.values[0, 0]) - block.first if start is None else start
        due = (start + block.first + np.arange(len(block))) % RAMP_PERIOD
        right += int((block.values[0] == due).sum())
    return round(seconds * RATE_HZ) - right


def soak(home: Path, seconds: float) -> dict[str, float]:
    from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

    from acquisition.recording.messages import StartRun
    from acquisition.recording.process import RecorderProcess
    from acquisition.sessions.library import session_paths
    from acquisition.sources.simulators.campaigns import simulate
    from configs.preferences import Preferences
    from gui.window import MainWindow

    def wait(until: Callable[[], object]) -> None:
        loop, timer = QEventLoop(), QTimer(interval=100)
        timer.timeout.connect(lambda: until() and loop.quit())
        timer.start()
        loop.exec()

    class Paints(QObject):
        def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
            if event.type() == QEvent.Type.Paint:
                painted_s.add(window.live.chart.view.end_s)
            return False

    def train(outcome: object = None) -> None:
        if problem := getattr(outcome, "problem", ""):
            print("Training failed:", problem)
            os._exit(1)
        shell.jobs.start("train", "Training", "analysis.actions:train", training, train)

    def note_memory() -> bool:
        memory_mb.append(sum(process.memory_info().rss for process in processes) / 1e6)
        return bool(ended)

    lessons = simulate("bearing-sim", home / "lessons")
    training = {"engine": "bearing", "sessions": lessons, "out": home / "model", "target": "fault"}
    window = MainWindow(RecorderProcess(), Preferences.load(), "stress-sim")
    shell, chart = window.shell, window.live.chart
    window.show()
    wait(lambda: shell.bench.status.sources)
    window.resize(
        window.width() + SIZE[0] - chart.width(), window.height() + SIZE[1] - chart.height()
    )
    window.live.tools.span.setCurrentIndex(window.live.tools.span.findData(float(SPAN_S)))
    train()
    wait(lambda: window.live.now_s > SPAN_S)
    processes = [psutil.Process(), psutil.Process(shell.bench.process.pid)]
    painted_s, memory_mb, ended, paints = set(), [], [], Paints()
    chart.canvas.viewport().installEventFilter(paints)
    shell.bench.run_ended.connect(ended.append)
    began = time.perf_counter()
    shell.bench.start_run(StartRun(home / "runs", seconds=seconds))
    wait(note_memory)
    fps = len(painted_s) / (time.perf_counter() - began)
    window.close()
    quarter = len(memory_mb) // 4
    return {
        "fps": round(fps, 1),
        "lost_samples": lost_samples(session_paths(home / "runs")[0], seconds),
        "recorded_s": seconds,
        "second_quarter_mb": round(statistics.median(memory_mb[quarter : 2 * quarter])),
        "last_quarter_mb": round(statistics.median(memory_mb[-quarter:])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0.5, help="how long to record")
    minutes = parser.parse_args().minutes
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

    from PySide6.QtWidgets import QApplication

    from gui.theme import theme

    _app = QApplication([])
    theme.apply("dark")
    ours_ms, theirs_ms = our_frame_ms(), pyqtgraph_frame_ms()
    print(f"One frame: {ours_ms:.1f} ms; with pyqtgraph's peak downsampling {theirs_ms:.0f} ms")
    with tempfile.TemporaryDirectory() as home:
        os.environ["RIGWATCH_HOME"] = home
        figures = soak(Path(home), 60 * minutes)
    frames = {"frame_ms": round(ours_ms, 1), "pyqtgraph_frame_ms": round(theirs_ms, 1)}
    print(json.dumps({"speedup": round(theirs_ms / ours_ms, 1)} | figures | frames))


if __name__ == "__main__":
    main()
