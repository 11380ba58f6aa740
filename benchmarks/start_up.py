"""From a new process to live traces, beside a bare pyqtgraph window; and `--help`.

python benchmarks/start_up.py
"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BARE = """
import pyqtgraph as pg
window = pg.plot([0, 1, 0])
pg.QtWidgets.QApplication.processEvents()
print(flush=True)
"""
# The real command, told to speak up when it has painted its first trace.
LIVE = """
import sys
from acquisition.recording.process import RecorderProcess
start = RecorderProcess.__init__

def start_and_watch(self):
    start(self)
    from gui.plots import lane
    paint = lane.paint_trace

    def paint_and_quit(painter, area, trace, *details):
        paint(painter, area, trace, *details)
        from PySide6.QtWidgets import QApplication
        print(flush=True)
        QApplication.exit()

    lane.paint_trace = paint_and_quit

RecorderProcess.__init__ = start_and_watch
from main import main
main()
"""


def seconds_to_first_line(*arguments: str) -> float:
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, cwd=ROOT) as child:
        assert child.stdout.readline(), "it ended without a word"
        taken_s = time.perf_counter() - began
        child.stdout.read()
    return taken_s


def keep_bytecode() -> None:
    """As set-up does, and as pip did for the peers, even where Python is told to write none."""
    for file in ROOT.glob("*/__init__.py"):
        compileall.compile_dir(file.parent, quiet=1)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    keep_bytecode()
    commands = {"bare_s": ("-c", BARE), "live_s": ("-c", LIVE), "help_s": ("main.py", "--help")}
    with tempfile.TemporaryDirectory() as home:
        os.environ["RIGWATCH_HOME"] = home
        rounds = [[seconds_to_first_line(*c) for c in commands.values()] for _round in range(8)]
    medians_s = map(statistics.median, zip(*rounds[1:], strict=True))
    figures = {name: round(s, 3) for name, s in zip(commands, medians_s, strict=True)}
    print(json.dumps(figures | {"times_bare": round(figures["live_s"] / figures["bare_s"], 2)}))


if __name__ == "__main__":
    main()
