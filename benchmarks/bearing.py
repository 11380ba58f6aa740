"""The bearing engine's accuracy beside its baselines, its cost, and the paper's comparisons.

python benchmarks/bearing.py [first70 loads speeds bearings simulated paper cost]
"""

import argparse
import csv
import json
import multiprocessing
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from scipy.signal import welch

from acquisition.formats.importing import import_manifest
from acquisition.sessions.library import session_paths, store_session
from acquisition.sessions.metadata import Label
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block
from analysis import actions
from analysis.channels import channels_of
from analysis.engines import engine_class, settings_class
from analysis.engines.protocol import Example
from resources.progress import SILENT, Progress

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))
WORK = Path()  # A temporary folder, once `main` has made it.
Folds = dict[str, Callable[[dict[str, str]], bool]]  # Whether a run's tags put it in the test.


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


def each(tag: str, *values: str) -> Folds:
    return {f"{tag}={value}": lambda tags, v=value: tags[tag] == v for value in values}


def baselines(training: list[Example], test: list[Example]) -> dict[str, np.ndarray]:
    """Whether each test window is right. Unlike the engine, these may use loudness."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def spectra(examples: list[Example]) -> tuple[np.ndarray, np.ndarray]:
        powers, truths = [], []
        for example in examples:
            run = example.signal
            samples = run.recording.read(0).values[0, : run.count * run.framing.length]
            powers.append(welch(samples.reshape(run.count, -1), nperseg=512)[1])
            truths += [example.labels[0].label] * run.count
        return np.concatenate(powers), np.array(truths)

    (x, y), (test_x, test_y) = spectra(training), spectra(test)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    forest = RandomForestClassifier(100, random_state=0)
    return {
        "log spectrum + logistic": logistic.fit(np.log(x), y).predict(np.log(test_x)) == test_y,
        "spectrum + forest": forest.fit(np.sqrt(x), y).predict(np.sqrt(test_x)) == test_y,
    }


def score(
    title: str, data: str, target: str, folds: Folds, speed: bool = True, **settings: Any
) -> dict[str, Any]:
    """The share of held-out windows that are right, by fold and in all."""
    sessions = [Session(path) for path in library(data)]
    tested = {name: [is_test(s.metadata.tags) for s in sessions] for name, is_test in folds.items()}
    for session in sessions if not speed else []:
        del session.metadata.tags["rpm"]
    described = [session.metadata for session in sessions]
    engine = engine_class("bearing")(
        settings_class("bearing")(**settings), channels_of(described[0]), described
    )
    examples = [
        Example(
            engine.read(s, SILENT), [Label(label=m.tags[target], start_s=0, end_s=m.duration_s)]
        )
        for s, m in zip(sessions, described, strict=True)
    ]
    classes = sorted({metadata.tags[target] for metadata in described})
    right: dict[str, list[np.ndarray]] = {}
    mistakes: Counter[str] = Counter()
    for held in tested.values():
        training = [e for e, is_test in zip(examples, held, strict=True) if not is_test]
        test = [e for e, is_test in zip(examples, held, strict=True) if is_test]
        began = time.perf_counter()
        model = engine.fit(training, classes, True, SILENT)
        fit_s = time.perf_counter() - began
        windows = [w for e in test for piece in e.signal.pieces() for w in piece]
        truths = np.repeat([e.labels[0].label for e in test], [e.signal.count for e in test])
        said = np.array([verdict.best for verdict in model.verdicts(windows)])
        mistakes.update(f"{t} as {s}" for t, s in zip(truths, said, strict=True) if t != s)
        found = {"engine": said == truths}
        if speed and not settings:
            opinions = model.opinions(windows)
            for part in ("network", "spectral", "physical"):
                chosen = np.array(classes)[getattr(opinions, part).argmax(axis=1)]
                found[f"  {part} part alone"] = chosen == truths
            found |= baselines(training, test)
        for name, outcomes in found.items():
            right.setdefault(name, []).append(outcomes)
    count = sum(map(len, right["engine"]))
    print(f"\n{title} ({count} windows of {model.description.framing.window_s:.3f} s)")
    print(f"  {'':28}{'all':>8}", *(f"{name:>14}" for name in folds))
    for name, outcomes in right.items():
        by_fold = (f"{fold.mean():14.2%}" for fold in outcomes)
        print(f"  {name:28}{np.concatenate(outcomes).mean():8.2%}", *by_fold)
    imaging, loss = model.description.imaging, model.loss.loss[-1]
    print(f"  last fit: K={imaging.n_modes}, α={imaging.alpha:.0f}, loss {loss:.3f}, {fit_s:.0f} s")
    print(f"  commonest mistakes: {dict(mistakes.most_common(4))}", flush=True)
    return {title: round(float(np.concatenate(right["engine"]).mean()), 4)}


def first70(title: str = "default", **settings: Any) -> dict[str, Any]:
    title = f"CWRU condition, first 70 % of each record trains, {title}"
    return score(title, "first70", "condition", each("part", "last"), **settings)


def loads() -> dict[str, Any]:
    return score("CWRU condition, unseen loads", "cwru", "condition", each("load_hp", *"0123"))


def speeds() -> dict[str, Any]:
    return score("UESTC fault, unseen speeds", "uestc", "fault", each("rpm", "800", "1000", "1400"))


def bearings() -> dict[str, Any]:
    title, protocol = (
        "CWRU fault, unseen bearings",
        ("cwru", "fault", each("size_fold", "7", "14", "21")),
    )
    return (
        score(title, *protocol)
        | score(f"{title}, bearing=6205", *protocol, bearing="6205")
        | score(f"{title}, no speed given", *protocol, speed=False)
    )


def simulated() -> dict[str, Any]:
    folds: Folds = {
        f"third {k + 1}": lambda tags, k=k: int(tags["bearing_id"]) % 3 == k for k in range(3)
    }
    return score("Simulated rig, fault, unseen bearings", "simulated", "fault", folds)


def paper() -> dict[str, Any]:
    figures = first70("method=paper", method="paper")
    figures |= first70("method=paper, uncut B0", method="paper", network="b0")
    for term in ("snr", "psd", "entropy"):
        figures |= first70(f"method=paper, modes by {term} alone", method="paper", ranking=term)
    return figures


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
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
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
    parts = {f.__name__: f for f in (first70, loads, speeds, bearings, simulated, paper, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {', '.join(unknown)}")
    if chosen != ["simulated"] and not (SHARED / "data").is_dir():
        parser.error(f"the public data sets are not in {SHARED / 'data'}; set RIGWATCH_SHARED")
    figures: dict[str, Any] = {}
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        WORK = Path(folder)
        for name in chosen:
            figures |= parts[name]()
    print(json.dumps(figures | {"benchmark_s": round(time.perf_counter() - began)}))


if __name__ == "__main__":
    main()
