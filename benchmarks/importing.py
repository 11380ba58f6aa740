"""Importing many small files and reading large ones, each beside its baseline.

python benchmarks/importing.py [--megabytes 200]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
from nptdms import ChannelObject, TdmsFile, TdmsWriter

from acquisition.formats import open_recording
from acquisition.formats.importing import import_manifest
from analysis.jobs import Job

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))
ROUNDS = 3
CHANNELS = 8


def best_s(**runs: Callable[[], object]) -> dict[str, float]:
    """Each run's quickest round. They take turns, so that a busy spell falls on all alike."""
    best = dict.fromkeys(runs, float("inf"))
    for _round in range(ROUNDS):
        for name, run in runs.items():
            began = time.perf_counter()
            run()
            best[name] = min(best[name], round(time.perf_counter() - began, 3))
    return best


def peak_megabytes(*arguments: object) -> int:
    """The most memory that a `rigwatch` command holds."""
    command = [sys.executable, "-m", "main", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    assert process.returncode == 0, command
    return round(peak / 1e6)


def many_small_files(folder: Path) -> dict[str, float]:
    cycles = folder / "cycles"
    subprocess.run([sys.executable, SHARED / "tools" / "hydraulic_cycles.py", cycles], check=True)
    files = sorted(cycles.glob("cycle_*.csv"))

    def read_and_sync() -> None:
        out = Path(tempfile.mkdtemp(dir=folder))
        for path in files:
            with (out / path.stem).open("wb") as file:
                file.write(np.loadtxt(path, delimiter=",", skiprows=1).tobytes())
                file.flush()
                os.fsync(file.fileno())

    def import_all() -> None:
        library = Path(tempfile.mkdtemp(dir=folder))
        imported = import_manifest(cycles / "manifest.csv", library)
        assert len(imported.sessions) == len(files), imported.failures

    def import_in_a_job() -> None:
        """As the window does, with the start of its process."""
        arguments = {
            "manifest": cycles / "manifest.csv",
            "library": Path(tempfile.mkdtemp(dir=folder)),
        }
        outcome = Job("acquisition.formats.importing:import_manifest", arguments).wait()
        assert len(outcome.result.sessions) == len(files), outcome.problem

    times = best_s(
        numpy_and_sync_s=read_and_sync,
        rigwatch_s=import_all,
        window_s=import_in_a_job,
    )
    ratios = {
        name: round(times[run] / times["numpy_and_sync_s"], 2)
        for name, run in (("times_baseline", "rigwatch_s"), ("window_times_baseline", "window_s"))
    }
    return {"files": len(files), **times, **ratios}


def large_table(folder: Path, megabytes: float) -> dict[str, float]:
    path = folder / "large.csv"
    noise = np.random.default_rng(0).normal(size=(10_000, CHANNELS))
    cells = [",".join(f"{value:.6f}" for value in row) for row in noise]
    with path.open("w") as file:
        file.write(",".join(["time (s)", *(f"a{n} (g)" for n in range(CHANNELS))]) + "\n")
        rows = 0
        while file.tell() < megabytes * 1e6:
            file.writelines(f"{(rows + n) / 12_000:.6f},{row}\n" for n, row in enumerate(cells))
            rows += len(cells)
    baselines = {"numpy_s": partial(np.loadtxt, path, delimiter=",", skiprows=1)}
    if find_spec("pandas"):
        import pandas

        baselines["pandas_s"] = partial(pandas.read_csv, path)
    times = best_s(**baselines, rigwatch_s=partial(open_recording, path))
    assert np.allclose(open_recording(path).read(0).values[:, -len(noise) :], noise.T, atol=1e-6)
    speedup = min(times[name] for name in baselines) / times["rigwatch_s"]
    peak = peak_megabytes("import", path, "--out", folder / "library")
    return {"megabytes": megabytes, **times, "speedup": round(speedup, 2), "peak_mb": peak}


def large_tdms(folder: Path, megabytes: float) -> dict[str, float]:
    """Rigwatch reads through npTDMS, so the figures show what its bounded memory costs."""
    path, noise = folder / "large.tdms", np.random.default_rng(0).normal(size=(CHANNELS, 12_800))
    channels = [
        ChannelObject("card", f"a{n}", row, {"wf_increment": 1 / 12_800})
        for n, row in enumerate(noise)
    ]
    with TdmsWriter(path) as writer:
        for _second in range(round(megabytes * 1e6 / noise.nbytes)):
            writer.write_segment(channels)
    times = best_s(nptdms_s=partial(TdmsFile.read, path), rigwatch_s=partial(open_recording, path))
    peak = peak_megabytes("import", path, "--out", folder / "library")
    return {"megabytes": megabytes, **times, "peak_mb": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200)
    megabytes = parser.parse_args().megabytes
    runs: dict[str, Callable[[Path], dict[str, float]]] = {
        "small_files": many_small_files,
        "table": partial(large_table, megabytes=megabytes),
        "tdms": partial(large_tdms, megabytes=3 * megabytes),
    }
    if not SHARED.is_dir():
        print(f"The small files are left out, since the public data is not in {SHARED}.")
        del runs["small_files"]
    results = {}
    for name, run in runs.items():
        with tempfile.TemporaryDirectory() as folder:
            results[name] = run(Path(folder))
        print(name, results[name], flush=True)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
