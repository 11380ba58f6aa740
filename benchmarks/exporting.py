"""Exporting one simulated session in each format, beside the usual way to write the same file.

python benchmarks/exporting.py [--seconds 20]

Rigwatch's times include reading and checking the session, and syncing the file. The peers start
with the samples in memory, and sync their files too.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from importing import best_s, peak_megabytes
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat
from scipy.signal import resample_poly

from acquisition.formats.export import ExportOptions
from acquisition.formats.export.exporting import export_session
from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Channel, Stream

RATE_HZ = 12_800
CHANNELS = 8
EXCEL_S = 2.0
LOW_RATE_HZ = 1000


def make_session(library: Path, seconds: int) -> Path:
    channels = tuple(Channel(name=f"a{number}", unit="g") for number in range(CHANNELS))
    stream = Stream(name="card", rate_hz=RATE_HZ, channels=channels)
    metadata = Metadata(name="noise", origin="generated", simulated=True, streams=[stream])
    random = np.random.default_rng(0)
    blocks = (
        Block(0, random.normal(size=(CHANNELS, RATE_HZ)), n * RATE_HZ) for n in range(seconds)
    )
    return store_session(library, metadata, blocks)


def peers(values: np.ndarray) -> dict[str, dict[str, Callable[[Path], object]]]:
    columns = {"time": np.arange(values.shape[1]) / RATE_HZ}
    columns |= {f"a{number}": row for number, row in enumerate(values)}

    def tdms(path: Path, rows: np.ndarray = values) -> None:
        with TdmsWriter(path) as writer:
            writer.write_segment(
                [ChannelObject("card", f"a{n}", row) for n, row in enumerate(rows)]
            )

    found: dict[str, dict[str, Callable[[Path], object]]] = {
        "csv": {"numpy": lambda p: np.savetxt(p, np.array([*columns.values()]).T, "%.17g", ",")},
        "xlsx": {},
        "tdms": {"nptdms": tdms},
        "mat": {"scipy": lambda path: savemat(path, columns)},
        "parquet": {},
        "resampled.tdms": {
            "scipy": lambda path: tdms(path, resample_poly(values, LOW_RATE_HZ, RATE_HZ, axis=1))
        },
    }
    if find_spec("pandas"):
        import pandas

        table = pandas.DataFrame(columns)
        found["csv"]["pandas"] = partial(table.to_csv, index=False)
        found["xlsx"]["pandas"] = partial(table[: int(EXCEL_S * RATE_HZ)].to_excel, index=False)
        found["parquet"]["pandas"] = table.to_parquet
    return found


def synced(write: Callable[[Path], object], path: Path) -> None:
    write(path)
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20)
    seconds, results = parser.parse_args().seconds, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        session = make_session(folder, seconds)
        for kind, writers in peers(Session(session).read(0).values).items():
            out = folder / f"out.{kind}"
            options = ExportOptions(
                end_s=EXCEL_S if kind == "xlsx" else None,
                rate_hz=LOW_RATE_HZ if "resampled" in kind else None,
            )
            runs = {f"{peer}_s": partial(synced, write, out) for peer, write in writers.items()}
            times = best_s(**runs, rigwatch_s=partial(export_session, session, out, options))
            if runs:
                times["speedup"] = round(min(times[run] for run in runs) / times["rigwatch_s"], 2)
            print(kind, times, flush=True)
            results[kind] = times
        longer = make_session(folder, 10 * seconds)
        for kind in ("csv", "tdms", "mat", "parquet"):
            peak = peak_megabytes("export", longer, "--out", folder / f"out.{kind}")
            print(kind, f"at ten times the length: {peak} MB at most", flush=True)
            results[kind]["ten_times_peak_mb"] = peak
    print(json.dumps(results))


if __name__ == "__main__":
    main()
