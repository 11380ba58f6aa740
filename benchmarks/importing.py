"""Importing many small files and reading one large one, each beside its baseline.

python benchmarks/importing.py [--megabytes 300]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from acquisition.formats import open_recording
from acquisition.formats.importing import import_manifest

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
        imported = import_manifest(cycles / "manifest.csv", Path(tempfile.mkdtemp(dir=folder)))
        assert len(imported.sessions) == len(files), imported.failures

    times = best_s(numpy_and_sync_s=read_and_sync, rigwatch_s=import_all)
    ratio = times["rigwatch_s"] / times["numpy_and_sync_s"]
    return {"files": len(files), **times, "times_baseline": round(ratio, 2)}


def one_large_file(folder: Path, megabytes: float) -> dict[str, float]:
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
    return {"megabytes": megabytes, **times, "speedup": round(speedup, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=300)
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(many_small_files(Path(folder))))
        print(json.dumps(one_large_file(Path(folder), megabytes)))


if __name__ == "__main__":
    main()
