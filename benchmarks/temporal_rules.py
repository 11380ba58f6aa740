"""Held-out accuracy, rule counts and times of temporal rules, beside a random forest.

    python benchmarks/temporal_rules.py [hydraulic] [combine] [ceiling] [skab]

The public data sets are read from RIGWATCH_SHARED, or from a folder `shared` beside the project.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from acquisition.formats.importing import import_files, import_manifest
from acquisition.sessions.library import edit_session, session_paths
from acquisition.sessions.metadata import Label
from acquisition.sessions.session import Session
from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import train
from analysis.cases import Selection
from analysis.engines.temporal_rules.model import RuleModel
from analysis.engines.temporal_rules.training_set import TrainingSet
from analysis.folds import split
from analysis.metrics import share_right
from analysis.model_store import load_model
from analysis.results import NO_DATA, Evaluation
from resources.progress import SILENT

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))
SETTLE_S = 2.0
VERDICT_DELAY_S = 1.24  # The combine's window, and 12 samples at 50 Hz.
STALLING_CHANNEL = "cylinder speed"
COMBINE_SEEDS = (0, 1, 2)
CEILING_SEEDS = range(200, 228)  # Apart from the above. The last six are the test.
EARLY_STEPS = 20
Row = dict[str, float]


def compare(
    library: Path, target: str | None = None, hold_out: str | None = None
) -> dict[str, Row]:
    rows = {}
    for method in ("default", "paper"):
        out = library.parent / f"{method}.rigmodel"
        started = time.perf_counter()
        card = train("temporal-rules", [library], out, target, {"method": method}, hold_out)
        seconds = time.perf_counter() - started
        model = load_model(out)[1]
        assert card.evaluation and isinstance(model, RuleModel)
        settled = settled_seconds(card.evaluation)
        rows[method] = {
            "accuracy": card.evaluation.accuracy,
            "settled": share_right(settled) or 0.0,
            "severe missed": settled["severe", "slight"] + settled["severe", "normal"],
            "rules": len(model.rules),
            "conditions": max((sum(map(len, rule.pattern)) for rule in model.rules), default=0),
            "seconds": seconds,
        }
        if warnings_s := stall_warnings_s(card.evaluation):
            rows[method] |= {
                "stalls": len(warnings_s),
                "median warning": float(np.median(warnings_s)),
                "least warning": min(warnings_s),
            }
        if method == "default":
            rows["forest"] = forest(library, model, target, hold_out)
    return rows


def settled_seconds(evaluation: Evaluation) -> Counter[tuple[str, str]]:
    """Held-out seconds by truth and verdict, without those just after a change of label."""
    paths = {stretch.session for stretch in evaluation.stretches}
    labels = {path: Session(Path(path)).metadata.labels for path in paths}
    seconds: Counter[tuple[str, str]] = Counter()
    for stretch in evaluation.stretches:
        changes_s = [x.start_s for x in labels[stretch.session] if 0 < x.start_s <= stretch.start_s]
        start_s = max([stretch.start_s, *(change_s + SETTLE_S for change_s in changes_s)])
        seconds[stretch.truth, stretch.verdict] += round(max(stretch.end_s - start_s, 0))
    return seconds


def stall_warnings_s(evaluation: Evaluation) -> list[float]:
    """For each held-out stall: how long before it the verdicts had last turned to severe.

    A verdict is known once its window and look-ahead have passed. No-data ends no warning.
    """
    warnings_s = []
    for path in sorted({stretch.session for stretch in evaluation.stretches}):
        if (stall_s := stall_time_s(Session(Path(path)))) is None:
            continue
        since_s: float | None = None
        for stretch in (s for s in evaluation.stretches if s.session == path):
            known_s = stretch.start_s + VERDICT_DELAY_S
            if known_s > stall_s or stretch.verdict == NO_DATA:
                continue
            since_s = (since_s or known_s) if stretch.verdict == "severe" else None
        warnings_s.append(stall_s - (since_s or stall_s))
    return warnings_s


def stall_time_s(session: Session) -> float | None:
    for number, stream in enumerate(session.metadata.streams):
        names = [channel.name for channel in stream.channels]
        if STALLING_CHANNEL in names:
            block = session.read(number)
            stopped = np.flatnonzero(block.values[names.index(STALLING_CHANNEL)] == 0)
            return float(stream.times_of(block)[stopped[0]]) if len(stopped) else None
    return None


def forest(library: Path, model: RuleModel, target: str | None, hold_out: str | None) -> Row:
    """A forest on the same cleaned steps, windows and folds. Windows with no data are left out."""
    selection = Selection([library], target, [], SILENT)
    cases = selection.read(model, SILENT)
    examples, framing = [case.example for case in cases], model.framing
    groups = split(cases, hold_out).groups.values()
    fold_of = {case.path: number for number, group in enumerate(groups) for case in group}
    windows = TrainingSet.of(examples, model.levels, framing, model.cleaning.step_s, SETTLE_S)
    frames = windows.frames(examples, framing, np.arange(len(windows.truths)))
    folds = np.array([fold_of[case.path] for case in cases])[windows.sessions]
    said = cross_val_predict(
        RandomForestClassifier(100, random_state=0),
        frames.values.reshape(frames.count, -1),
        windows.truths,
        cv=PredefinedSplit(folds),
    )
    right = said == windows.truths
    return {"accuracy": right.mean(), "settled": right[windows.settled].mean()}


def hydraulic(folder: Path) -> Iterator[tuple[str, dict[str, Row]]]:
    writer = SHARED / "tools" / "hydraulic_cycles.py"
    subprocess.run([sys.executable, writer, folder / "cycles"], check=True)
    import_manifest(folder / "cycles" / "manifest.csv", folder / "library")
    for target in ("cooler", "valve", "pump", "accumulator"):
        yield f"hydraulic, {target}", compare(folder / "library", target, "fold")


def combine(folder: Path) -> Iterator[tuple[str, dict[str, Row]]]:
    for seed in COMBINE_SEEDS:
        simulate("combine-sim", folder / str(seed), seed)
        yield f"SIMULATED combine, seed {seed}", compare(folder / str(seed))


def ceiling(folder: Path) -> Iterator[tuple[str, dict[str, Row]]]:
    """What the channels allow, as far as a neural network that need not be readable can show."""
    libraries = [folder / str(seed) for seed in CEILING_SEEDS]
    for library, seed in zip(libraries, CEILING_SEEDS, strict=True):
        simulate("combine-sim", library, seed)
    train("temporal-rules", libraries[:1], folder / "model")
    model = load_model(folder / "model")[1]
    assert isinstance(model, RuleModel)
    rows: dict[str, Row] = {}
    *test, test_truths, seconds = observed(libraries[-6:], model)
    for count in (1, len(libraries) - 6):
        *known, truths, _seconds = observed(libraries[:count], model)
        for name, x, test_x in zip(("as read", "relative"), known, test, strict=True):
            network = MLPClassifier(48, alpha=0.05, max_iter=1000, tol=1e-3, random_state=0)
            said = make_pipeline(StandardScaler(), network).fit(x, truths).predict(test_x)
            trials = count * len(session_paths(libraries[0]))
            rows.setdefault(name, {})[f"{trials} trials"] = (said == test_truths).sum() / seconds
    yield "SIMULATED combine, a neural network's settled accuracy on new trials", rows


def observed(
    libraries: list[Path], model: RuleModel
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Settled windows: means; those with their ratios to the trial's start; and truths.

    Last come the settled seconds in all, so that no-data counts as wrong, as it does for rules.
    """
    cases = Selection(libraries, None, [], SILENT).read(model, SILENT)
    examples, framing = [case.example for case in cases], model.framing
    windows = TrainingSet.of(examples, model.levels, framing, model.cleaning.step_s, SETTLE_S)
    chosen = np.flatnonzero(windows.settled)
    frames, now = windows.frames(examples, framing, chosen), np.array([framing.span - 1])
    means = np.array(
        [
            [frames.means(channel, now, steps)[0] for channel in range(frames.channels)]
            for steps in (1, 2, 4, 6, 8, framing.span)
        ]
    ).T
    early = np.array([np.nanmean(e.signal.means[:, :EARLY_STEPS], axis=1) for e in examples])
    both = np.hstack([means, means / early[windows.sessions[chosen], :, None]])
    seconds = sum(
        max(int(label.end_s) - label.start_s - SETTLE_S * (label.start_s > 0), 0)
        for example in examples
        for label in example.labels
    )
    count = len(chosen)
    return means.reshape(count, -1), both.reshape(count, -1), windows.truths[chosen], seconds


def skab(folder: Path) -> Iterator[tuple[str, dict[str, Row]]]:
    skab_sessions(folder / "library")
    yield "SKAB, valve 1", compare(folder / "library")


def skab_sessions(library: Path) -> list[Path]:
    """Each run has one anomaly, which its publishers marked in a column."""
    files = sorted((SHARED / "data" / "skab" / "valve1").glob("*.csv"))
    paths = import_files(files, library).sessions
    for file, path in zip(files, paths, strict=True):
        session = Session(path)
        marked = np.flatnonzero(np.genfromtxt(file, delimiter=";", names=True)["anomaly"])
        times_s = session.metadata.streams[0].times_of(session.read(0))
        edges_s = [0, times_s[marked[0]], times_s[marked[-1]] + 1, session.metadata.duration_s]
        labels = [
            Label(label=name, start_s=edges_s[k], end_s=edges_s[k + 1])
            for k, name in enumerate(["normal", "anomaly", "normal"])
        ]
        edit_session(path, labels=labels)
    return paths


def show(title: str, rows: dict[str, Row]) -> None:
    print(title)
    for method, row in rows.items():
        figures = "  ".join(f"{name} {round(value, 3):g}" for name, value in row.items())
        print(f"  {method:8} {figures}", flush=True)


def main() -> None:
    sets = {"hydraulic": hydraulic, "combine": combine, "ceiling": ceiling, "skab": skab}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(sets))
    names = parser.parse_args().sets or list(sets)
    if unknown := set(names) - set(sets):
        parser.error(f"no such set: {', '.join(sorted(unknown))}")
    if set(names) - {"combine", "ceiling"} and not (SHARED / "data").is_dir():
        parser.error(f"the public data sets are not in {SHARED}; set RIGWATCH_SHARED")
    print(f"settled: accuracy without the {SETTLE_S:g} s after each change of label")
    print("severe missed: settled seconds of severe that were called slight or normal")
    print("warning: seconds of unbroken severe verdicts before the cylinder stands still")
    print("seconds: reading, held-out scoring, fitting and storing\n")
    figures = {}
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            results = []
            for title, rows in sets[name](Path(folder)):
                show(title, rows)
                results.append(rows)
        figures[name] = {
            method: {
                key: round(float(np.mean([r[method][key] for r in results])), 4) for key in row
            }
            for method, row in results[0].items()
        }
        if len(results) > 1:
            show("mean of the above", figures[name])
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
