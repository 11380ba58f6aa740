"""The bearing engine's accuracy beside its baselines, and its cost.

python benchmarks/bearing.py [first70 loads speeds bearings untrained simulated cost]
python benchmarks/bearing.py comparisons    (the paper's: the uncut B0, and each score term alone)
"""

import argparse
import csv
import json
import multiprocessing
import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from bearing_folds import Fold, Protocol, run_fold

from acquisition.formats.importing import import_manifest
from acquisition.sessions.library import session_paths, store_session
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block
from analysis import actions
from analysis.results import UNKNOWN
from resources.progress import Progress

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))
WORK = Path()  # A temporary folder, once `main` has made it.
SPAWN = multiprocessing.get_context("spawn")


@cache
def library(name: str) -> list[Path]:
    if name == "simulated":
        from acquisition.sources.simulators.campaigns import simulate

        return simulate("bearing-sim", WORK / name)
    manifest = first_70_manifest() if name == "first70" else SHARED / "data" / name / "manifest.csv"
    imported = import_manifest(manifest, WORK / name)
    if imported.failures:
        raise SystemExit(imported.failures[0].message)
    return session_paths(WORK / name)


def first_70_manifest() -> Path:
    """Each CWRU record as two sessions, tagged `part`: its first 70 % and the rest."""
    folder = SHARED / "data" / "cwru"
    durations_s = {path.name: Session(path).metadata.duration_s for path in library("cwru")}
    rows = []
    for row in csv.DictReader((folder / "manifest.csv").read_text().splitlines()):
        cut_s = 0.7 * durations_s[Path(row["file"]).stem]
        row["file"] = str(folder / row["file"])
        rows.append(row | {"start_s": 0, "end_s": cut_s, "part": "first"})
        rows.append(row | {"start_s": cut_s, "end_s": "", "part": "last"})
    with (WORK / "first70.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return WORK / "first70.csv"


def protocols(part: str) -> Iterator[Protocol]:
    def first70(variant: str, goal: str, **settings: str) -> Protocol:
        title = f"CWRU condition, first 70 % of each record trains, {variant}"
        return Protocol(title, goal, library("first70"), "condition", "part", ["last"], settings)

    if part == "first70":
        yield first70("default", "99.8 %")
        yield first70("method=paper", "97.3 %", method="paper")
    elif part == "comparisons":
        yield first70("method=paper, six blocks, whole score", "", method="paper")
        yield first70("method=paper, uncut B0", "", method="paper", network="b0")
        for term in ("snr", "psd", "entropy"):
            yield first70(f"method=paper, modes by {term} alone", "", method="paper", ranking=term)
    elif part == "loads":
        title, goal = "CWRU condition, unseen loads", "99.5 %; by verdict 95 %"
        yield Protocol(title, goal, library("cwru"), "condition", "load_hp", [*"0123"])
    elif part == "speeds":
        title, speeds = "UESTC fault, unseen speeds", ["800", "1000", "1400"]
        yield Protocol(title, "99 %", library("uestc"), "fault", "rpm", speeds)
    elif part == "bearings":
        title, goal = "CWRU fault, unseen bearings", "75 %; by verdict 40 % right, 10 % wrong"
        plain = Protocol(title, goal, library("cwru"), "fault", "size_fold", ["7", "14", "21"])
        yield plain
        yield plain._replace(title=f"{title}, bearing=6205", settings={"bearing": "6205"})
        yield plain._replace(title=f"{title}, no speed given", goal="", has_speed=False)
    elif part == "untrained":
        title, kinds = "CWRU fault, a kind never trained", ["inner", "outer", "ball"]
        yield Protocol(title, "none called normal", library("cwru"), "fault", "fault", kinds)
    elif part == "simulated":
        paths = library("simulated")
        numbers = sorted({Session(path).metadata.tags["bearing_id"] for path in paths})
        thirds = [";".join(numbers[first::3]) for first in range(3)]
        yield Protocol("Simulated rig, unseen bearings", "", paths, "fault", "bearing_id", thirds)


def accuracy(chosen: list[Protocol]) -> dict[str, Any]:
    """Training keeps to one core, so two folds run at once."""
    with ProcessPoolExecutor(2, SPAWN) as pool:
        jobs = [[pool.submit(run_fold, p, held) for held in p.held_out] for p in chosen]
        return {
            protocol.title: reported(protocol, [job.result() for job in own])
            for protocol, own in zip(chosen, jobs, strict=True)
        }


def reported(protocol: Protocol, folds: list[Fold]) -> dict[str, float]:
    """Shares of the held-out windows, in all and by fold."""
    rows = [
        {name: said == fold.truths for name, said in fold.best.items()}
        | {
            "verdict right": fold.verdicts == fold.truths,
            "verdict wrong": (fold.verdicts != fold.truths) & (fold.verdicts != UNKNOWN),
            "verdict unknown": fold.verdicts == UNKNOWN,
            "fault called normal": (fold.verdicts == "normal") & (fold.truths != "normal"),
        }
        for fold in folds
    ]
    shares = {name: float(np.concatenate([row[name] for row in rows]).mean()) for name in rows[0]}
    if protocol.tag == protocol.target:  # Nothing held out can be named rightly.
        shares = dict(list(shares.items())[-3:])
    count = sum(len(fold.truths) for fold in folds)
    print(
        f"\n{protocol.title} ({count} windows)" + (protocol.goal and f". Target: {protocol.goal}")
    )
    print(f"  {protocol.tag:26}{'all':>8}", *(f"{held[:9]:>9}" for held in protocol.held_out))
    for name, share in shares.items():
        print(f"  {name:26}{share:8.2%}", *(f"{row[name].mean():9.2%}" for row in rows))
    mistakes = Counter(
        f"{truth} as {said}"
        for fold in folds
        for truth, said in zip(fold.truths, fold.best["engine"], strict=True)
        if truth != said
    )
    print(f"  last fit: {folds[-1].about}")
    print(f"  commonest mistakes: {dict(mistakes.most_common(4))}", flush=True)
    return {name: round(share, 4) for name, share in shares.items()}


def measured(action: str, *arguments: Any) -> dict[str, float]:
    """Time, imports included, and the most memory seen at a report of progress."""
    process, resident = psutil.Process(), [0]

    def report(_share: float, _activity: str) -> None:
        resident[0] = max(resident[0], process.memory_info().rss)

    began = time.perf_counter()
    getattr(actions, action)(*arguments, progress=Progress(report))
    return {
        "wall_s": round(time.perf_counter() - began, 1),
        "cpu_s": round(time.process_time(), 1),
        "memory_mb": round(resident[0] / 1e6),
    }


def afresh(action: str, *arguments: Any) -> dict[str, float]:
    with ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(measured, action, *arguments).result()


def cost() -> dict[str, Any]:
    figures, model = {}, WORK / "cwru.rigmodel"
    for method in ("paper", "default"):
        figures[f"CWRU trained and scored, {method}"] = afresh(
            "train", "bearing", library("cwru"), model, "condition", {"method": method}
        )
    record = Session(library("cwru")[-1])
    values = record.read(0, 0, 10).values
    for minutes in (6, 60):
        blocks = (Block(0, values, k * values.shape[1]) for k in range(6 * minutes))
        metadata = record.metadata.model_copy(update={"files": {}, "name": f"{minutes} min"})
        taken = afresh("diagnose", model, [store_session(WORK, metadata, blocks)])
        taken["times_real_time"] = round(60 * minutes / taken["wall_s"])
        figures[f"{minutes} minutes diagnosed (one record, repeated)"] = taken
    print("", *(f"{name}: {taken}" for name, taken in figures.items()), sep="\n", flush=True)
    return figures


def main() -> None:
    global WORK
    usual = ["first70", "loads", "speeds", "bearings", "untrained", "simulated", "cost"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="by default all but comparisons")
    chosen = parser.parse_args().parts or usual
    if unknown := set(chosen) - {*usual, "comparisons"}:
        parser.error(f"there is no part {', '.join(unknown)}")
    if chosen != ["simulated"] and not (SHARED / "data").is_dir():
        parser.error(f"the public data sets are not in {SHARED / 'data'}; set RIGWATCH_SHARED")
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        WORK = Path(folder)
        figures = accuracy([protocol for part in chosen for protocol in protocols(part)])
        if "cost" in chosen:
            figures |= cost()
    print(json.dumps(figures | {"benchmark_s": round(time.perf_counter() - began)}))


if __name__ == "__main__":
    main()
