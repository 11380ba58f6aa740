"""The open-set engine beside the paper's method and a local outlier factor.

Run `python benchmarks/open_set.py`. Every figure is by the verdict, with default settings.
"""

import csv
import json
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.signal import welch
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import StandardScaler

from acquisition.formats.importing import import_manifest
from acquisition.sessions.library import session_paths
from acquisition.sessions.session import Session
from acquisition.sources.simulators.rail_experiment import simulate_experiment
from analysis import actions
from analysis.assessment import assess
from analysis.results import Diagnosis

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))
SIZES = ("7", "14", "21")
RAIL_SEEDS = (0, 1, 2)
BASELINE = "log spectrum + LOF"
NEIGHBOURS = 10  # Fewer than any class has windows, or its neighbours would be of other classes.
Counts = dict[str, Counter[str]]  # By method.


def by_engine(
    training: list[Path], test: list[Path], target: str, method: str, model: Path
) -> tuple[Counter[str], list[Diagnosis]]:
    began = time.perf_counter()
    actions.train("open-set", training, model, target, {"method": method})
    counts = Counter(trainings=1, training_ms=round(1e3 * (time.perf_counter() - began)))
    result = assess(model, test, same_runs=True)  # CWRU is tested on the ends of trained records.
    for row in result.rows:
        kind = "known" if row.trained else "unknown"
        counts.update({kind: row.count, f"{kind} right": row.right_guarded})
        counts.update({"singular": row.singular, "singular right": row.singular_found})
        if row.trained:
            counts.update(ordinary=row.count - row.singular, flagged=row.flagged)
        else:
            counts.update({"unknown queued": row.right_guarded + row.flagged})
    return counts, result.diagnoses


def by_baseline(
    training: list[Path], test: list[Path], target: str, window_s: float
) -> Counter[str]:
    """The same windows. The outlier factor rejects, and logistic regression names the rest."""

    def spectra(paths: list[Path]) -> tuple[np.ndarray, np.ndarray]:
        powers, truths = [], []
        for session in map(Session, paths):
            samples = session.read(0).values[0].astype(float)
            length = round(window_s * session.metadata.streams[0].rate_hz)
            windows = samples[: len(samples) // length * length].reshape(-1, length)
            powers.append(np.log(welch(windows, nperseg=256)[1]))
            truths += [session.metadata.tags[target]] * len(windows)
        return np.concatenate(powers), np.array(truths)

    (x, y), (test_x, test_y) = spectra(training), spectra(test)
    scaler = StandardScaler().fit(x)
    named = LogisticRegression(max_iter=1000).fit(scaler.transform(x), y)
    rejected = LocalOutlierFactor(NEIGHBOURS, novelty=True).fit(x).predict(test_x) < 0
    right, known = named.predict(scaler.transform(test_x)) == test_y, np.isin(test_y, y)
    masks = {
        "known": known,
        "known right": known & right & ~rejected,
        "unknown": ~known,
        "unknown right": ~known & rejected,
        "unknown queued": ~known & rejected,
    }
    return Counter({name: int(mask.sum()) for name, mask in masks.items()})


def compare(
    counts: Counts,
    training: list[Path],
    test: list[Path],
    target: str,
    work: Path,
    methods: tuple[str, ...] = ("default", "paper"),
) -> None:
    for method in methods:
        found, diagnoses = by_engine(training, test, target, method, work / "model")
        counts.setdefault(method, Counter()).update(found)
    window_s = diagnoses[0].windows[0].end_s
    counts.setdefault(BASELINE, Counter()).update(by_baseline(training, test, target, window_s))


def cwru_parts(work: Path) -> list[Path]:
    """Each record whole, and as two sessions tagged `part`: its first 70 % and the rest."""
    folder = SHARED / "data" / "cwru"
    import_manifest(folder / "manifest.csv", work / "whole")
    rows = []
    for row in csv.DictReader((folder / "manifest.csv").read_text().splitlines()):
        cut_s = 0.7 * Session(work / "whole" / Path(row["file"]).stem).metadata.duration_s
        row["file"] = str(folder / row["file"])
        rows.append(row | {"start_s": 0, "end_s": cut_s, "part": "first"})
        rows.append(row | {"start_s": cut_s, "end_s": "", "part": "last"})
    with (work / "parts.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    import_manifest(work / "parts.csv", work / "parts")
    return session_paths(work / "parts") + session_paths(work / "whole")


def cwru(sessions: list[Path], loads: str, methods: tuple[str, ...], work: Path) -> Counts:
    counts: Counts = {}
    tagged = [(p, tags) for p in sessions if (tags := Session(p).metadata.tags)["load_hp"] in loads]
    for size in SIZES:
        training, test = [], []
        for path, tags in tagged:
            known = tags["fault"] == "normal" or tags["size_fold"] == size
            if known and tags.get("part") == "first":
                training.append(path)
            elif tags.get("part") == ("last" if known else None):
                test.append(path)
        compare(counts, training, test, "condition", work, methods)
    return counts


def cwru_new_load(sessions: list[Path], work: Path) -> Counts:
    """What tight limits cost: trained conditions, at a load that training never saw."""
    counts: Counts = {}
    whole = [(p, tags) for p in sessions if "part" not in (tags := Session(p).metadata.tags)]
    for load in "0123":
        training = [path for path, tags in whole if tags["load_hp"] != load]
        test = [path for path, tags in whole if tags["load_hp"] == load]
        compare(counts, training, test, "condition", work, ("default",))
    return counts


def rail(work: Path) -> Counts:
    counts: Counts = {}
    for seed in RAIL_SEEDS:
        compare(counts, *simulate_experiment(work / f"rail {seed}", seed), "state", work)
    return counts


def report(title: str, counts: Counts) -> dict[str, dict[str, float]]:
    print(title)
    figures: dict[str, dict[str, float]] = {}
    for method, own in counts.items():
        ratios = {
            "known right": (own["known right"], own["known"]),
            "unknown rejected": (own["unknown right"], own["unknown"]),
            "rejected or singular": (own["unknown queued"], own["unknown"]),
            "singular found": (own["singular right"], own["singular"]),
            "ordinary flagged": (own["flagged"], own["ordinary"]),
        }
        shown = {name: pair for name, pair in ratios.items() if pair[1]}
        figures[method] = {name: part / whole for name, (part, whole) in shown.items()}
        texts = [f"{name} {a / b:.2%} ({a}/{b})" for name, (a, b) in shown.items()]
        if own["trainings"]:
            figures[method]["training s"] = own["training_ms"] / own["trainings"] / 1e3
            texts.append(f"trained and scored in {figures[method]['training s']:.1f} s")
        print(f"  {method}: {', '.join(texts)}", flush=True)
    return figures


def main() -> None:
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        results["simulated rail"] = report(
            f"Simulated rail, the paper's 100 signals, {len(RAIL_SEEDS)} seeds "
            "(targets: known 98.75 %, unknown 95 %, singular 5 of 6)",
            rail(work),
        )
        if (SHARED / "data" / "cwru").is_dir():
            sessions = cwru_parts(work)
            results["cwru"] = report(
                "CWRU at 1 hp, each fault size known in turn, trained on the first 70 % of each "
                "record (targets: known 98.75 %, unknown 99 %)",
                cwru(sessions, "1", ("default", "paper"), work),
            )
            results["cwru, all loads"] = report(
                "The same with all four loads in one model (no target)",
                cwru(sessions, "0123", ("default",), work),
            )
            results["cwru, a new load"] = report(
                "All ten conditions, each load held out in turn (no target)",
                cwru_new_load(sessions, work),
            )
        else:
            print(f"CWRU is skipped: it is not in {SHARED / 'data'}. Set RIGWATCH_SHARED.")
    print(json.dumps(results))


if __name__ == "__main__":
    main()
