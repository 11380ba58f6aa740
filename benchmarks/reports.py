"""Reports on a simulated run and a simulated campaign, at their usual size and at ten times that.

python benchmarks/reports.py [--seconds 60] [--runs 220]

Each is a whole `rigwatch report` command, start-up included. The peer, where Matplotlib is
installed, is the script that one would write instead: it reads the same files with npTDMS, takes
their checksums, and plots them, with a table of the runs.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
from start_up import keep_bytecode

RATE_HZ, CHANNELS = 12_800, 8
CYCLE_RATE_HZ, CYCLE_S = 100, 60
ROWS_A_PAGE = 50


def store(library: Path, name: str, rate_hz: int, seconds: int, seed: int) -> Path:
    import numpy as np

    from acquisition.sessions.library import store_session
    from acquisition.sessions.metadata import Metadata
    from acquisition.sessions.streams import Block, Channel, Stream

    channels = tuple(Channel(name=f"a{number}", unit="g") for number in range(CHANNELS))
    stream = Stream(name="card", rate_hz=rate_hz, channels=channels, dtype="float32")
    tags = {"state": ("normal", "worn")[seed % 2], "load": str(seed % 3)}
    data = Metadata(name=name, origin="generated", simulated=True, streams=[stream], tags=tags)
    random, count = np.random.default_rng(seed), min(rate_hz * seconds, RATE_HZ)
    blocks = (
        Block(0, random.standard_normal((CHANNELS, count), np.float32), first)
        for first in range(0, rate_hz * seconds, count)
    )
    return store_session(library, data, blocks)


def script(path: Path, out: Path) -> None:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure
    from nptdms import TdmsFile

    files, rows, series = sorted(path.rglob("*.tdms")), [], []
    for file in files:
        with file.open("rb") as handle:
            checksum = hashlib.file_digest(handle, "sha256").hexdigest()
        values = [channel[:] for channel in TdmsFile.read(file)["card"].channels()]
        rows.append([file.parent.name, checksum[:8]])
        series.append([channel.max() - channel.min() for channel in values])
    with PdfPages(out) as pages:
        page = Figure((8.3, 11.7))
        curves = values if len(files) == 1 else list(zip(*series, strict=True))
        for axes, curve in zip(page.subplots(CHANNELS), curves, strict=True):
            axes.plot(curve, linewidth=0.5)
        pages.savefig(page)
        for first in range(0, len(rows), ROWS_A_PAGE):
            page = Figure((8.3, 11.7))
            page.subplots().table(rows[first : first + ROWS_A_PAGE], loc="center")
            pages.savefig(page)


def measured(*arguments: object) -> dict[str, float]:
    started, peak, cpu_s = time.perf_counter(), 0, 0.0
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu_s = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.01)
    assert process.returncode == 0, arguments
    wall_s = time.perf_counter() - started
    return {"s": round(wall_s, 2), "cpu_s": round(cpu_s, 2), "peak_mb": round(peak / 1e6)}


def compare(path: Path, folder: Path) -> dict[str, dict[str, float]]:
    figures = {
        kind: measured("-m", "main", "report", path, "--out", folder / f"out.{kind}")
        for kind in ("pdf", "html")
    }
    if find_spec("matplotlib"):
        figures["matplotlib"] = measured(__file__, "--script", path, folder / "peer.pdf")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--runs", type=int, default=220)
    parser.add_argument("--script", type=Path, nargs=2, help=argparse.SUPPRESS)
    asked, results = parser.parse_args(), {}
    if asked.script:
        script(*asked.script)
        return
    keep_bytecode()
    with tempfile.TemporaryDirectory() as name:
        folder, stored = Path(name), 0
        for times in (1, 10):
            seconds, runs = times * asked.seconds, times * asked.runs
            run = store(folder / "runs", "long", RATE_HZ, seconds, 0)
            for number in range(stored, runs):
                store(folder / "campaign", f"cycle {number:04}", CYCLE_RATE_HZ, CYCLE_S, number)
            stored = runs
            for case, path in ((f"run_{seconds}_s", run), (f"{runs}_runs", folder / "campaign")):
                results[case] = compare(path, folder)
                print(case, results[case], flush=True)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
