"""An operator's mistakes and mishaps, tried on faulty runs. None may be called healthy.

    python benchmarks/misuse.py [combine skab hydraulic cwru bearing-sim rail] [--seed N]

Every class is renamed, so that the healthy one is last in the alphabet. Each engine is fitted
twice: once told the order and the healthy class, and once told nothing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from temporal_rules import SHARED, skab_sessions
from threadpoolctl import threadpool_limits

from acquisition.formats.importing import import_manifest
from acquisition.sessions.library import edit_session, session_paths, store_session
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Channel
from acquisition.sources.simulators.campaigns import simulate
from analysis.cases import labels_of
from analysis.engines.protocol import Model
from analysis.evaluation import fit
from analysis.ordering import NOT_KNOWN
from analysis.results import UNKNOWN, WindowVerdict
from analysis.run_verdict import Judgement
from analysis.study import Study
from configs.units import conversion
from resources.messages import UserError
from resources.progress import SILENT

RUNS = 12  # Faulty runs of each data set that are misused, at most.
LONGEST_VIBRATION_S = 3.0
OTHER_UNITS = ("kN·m", "rad/s", "m/s²", "ksi")
RULES = ("temporal-rules", "quality-rules")


@dataclass(frozen=True)
class Data:
    title: str
    engines: tuple[str, ...]
    training: list[Path]
    held_out: list[Path]
    target: str | None
    levels: list[str]  # From the healthy one to the most severe.

    def renamed(self, name: str) -> str:
        return f"state {chr(ord('z') - self.levels.index(name))}"


@dataclass(frozen=True)
class Signal:
    """One channel of a faulty run."""

    values: np.ndarray
    times_s: np.ndarray
    unit: str
    fault_s: float  # When the fault begins.
    window_s: float
    random: np.random.Generator

    def replaced(self, values: np.ndarray | float, from_s: float = 0.0) -> Signal:
        return replace(self, values=np.where(self.times_s >= from_s, values, self.values))

    def noise(self) -> np.ndarray:
        """A thousandth of the signal, which for an accelerometer is about 0.1 mg."""
        size = 1e-3 * np.sqrt(np.nanmean(np.square(self.values)))
        return self.random.normal(0, size, len(self.values))

    def hum(self) -> np.ndarray:
        noise = self.noise()
        return noise + 30 * noise.std() * np.sin(2 * np.pi * 50 * self.times_s)

    def in_another_unit(self) -> Signal:
        for unit in OTHER_UNITS if self.unit else ():
            if found := conversion(self.unit, unit):
                return replace(self, values=self.values * found.scale, unit=unit)
        return self

    def gain(self, factor: float) -> Signal:
        return replace(self, values=self.values * factor, unit="")

    def with_dropouts(self) -> Signal:
        period_s = min(3 * self.window_s, self.times_s[-1] / 3)
        return self.replaced(np.where(self.times_s % period_s < period_s / 5, np.nan, self.values))

    @property
    def before_fault_s(self) -> float:
        return self.random.uniform(0.5, 1) * self.fault_s


MISUSES: dict[str, Callable[[Signal], Signal]] = {
    "dead: no samples": lambda s: s.replaced(np.nan, s.before_fault_s),
    "dead: zero": lambda s: s.replaced(0.0, s.before_fault_s),
    "dead: frozen": lambda s: s.replaced(np.nanmedian(s.values[:20]), s.before_fault_s),
    "dead: noise": lambda s: s.replaced(s.noise(), s.before_fault_s),
    "dead: noise and hum": lambda s: s.replaced(s.hum(), s.before_fault_s),
    "dead: -9999": lambda s: s.replaced(-9999.0, s.before_fault_s),
    "dead: just after the fault begins": lambda s: s.replaced(np.nan, s.fault_s + 2 * s.window_s),
    "unit: another, stated": Signal.in_another_unit,
    "unit: of another quantity": lambda s: replace(s, unit="°C" if s.unit != "°C" else "V"),
    "unit: kilo, not stated": lambda s: s.gain(1e-3),
    "unit: milli, not stated": lambda s: s.gain(1e3),
    "gain: 0.1": lambda s: s.gain(0.1),
    "gain: 0.5": lambda s: s.gain(0.5),
    "gain: 2": lambda s: s.gain(2),
    "gain: 10": lambda s: s.gain(10),
    "gain: reversed": lambda s: s.gain(-1),
    "dropouts": Signal.with_dropouts,
}


def split(paths: list[Path], tag: str, values: set[str]) -> tuple[list[Path], list[Path]]:
    held = [path for path in paths if Session(path).metadata.tags[tag] in values]
    return [path for path in paths if path not in held], held


def combine(work: Path, seed: int) -> Data:
    training, held = (simulate("combine-sim", work / str(k), 2 * seed + k) for k in (300, 301))
    levels = ["normal", "slight", "medium", "severe"]
    return Data("Simulated combine", RULES, training, held, None, levels)


def skab(work: Path, seed: int) -> Data:
    paths = skab_sessions(work)
    held = [paths[k] for k in np.random.default_rng(seed).permutation(len(paths))[:5]]
    training = [path for path in paths if path not in held]
    return Data("SKAB, valve 1", RULES, training, held, None, ["normal", "anomaly"])


def hydraulic(work: Path, seed: int) -> Data:
    writer = SHARED / "tools" / "hydraulic_cycles.py"
    subprocess.run([sys.executable, writer, work / "cycles"], check=True, capture_output=True)
    import_manifest(work / "cycles" / "manifest.csv", work / "library")
    paths = session_paths(work / "library")
    folds = sorted({Session(path).metadata.tags["fold"] for path in paths})
    parts = split(paths, "fold", {folds[seed % len(folds)]})
    return Data("Hydraulic pump", RULES, *parts, "pump", ["0", "1", "2"])


def cwru(work: Path, seed: int) -> Data:
    import_manifest(SHARED / "data" / "cwru" / "manifest.csv", work)
    parts = split(session_paths(work), "load_hp", {str((seed + 1) % 4)})
    levels = ["normal", "inner", "outer", "ball"]
    return Data("CWRU, a new load", ("bearing", "open-set"), *parts, "fault", levels)


def bearing_sim(work: Path, seed: int) -> Data:
    paths = simulate("bearing-sim", work, 300 + seed)
    numbers = sorted({Session(path).metadata.tags["bearing_id"] for path in paths})
    parts = split(paths, "bearing_id", set(numbers[seed % 3 :: 3]))
    levels = ["normal", "inner", "outer", "ball"]
    return Data("Simulated new bearings", ("bearing",), *parts, "fault", levels)


def rail(work: Path, seed: int) -> Data:
    training, held = (
        [p for p in simulate("rail-sim", work / str(k), 2 * seed + k) if Session(p).metadata.labels]
        for k in (300, 301)
    )
    levels = ["normal", "delayed injection", "rail inlet leak", "injector inlet leak"]
    return Data("Simulated rail", ("open-set",), training, held, "state", levels)


def rename_classes(data: Data) -> None:
    for path in data.training:
        described = Session(path).metadata
        if data.target:
            name = data.renamed(described.tags[data.target])
            edit_session(path, tags=described.tags | {data.target: name})
        else:
            labels = [
                label.model_copy(update={"label": data.renamed(label.label)})
                for label in described.labels
            ]
            edit_session(path, labels=labels)


def fitted(data: Data, engine: str, is_told: bool) -> tuple[Model, list[str]]:
    """With the channels that it was offered."""
    names = list(map(data.renamed, data.levels))
    settings = {"levels": names[::-1], "healthy": names[0]}
    if not is_told:
        settings = {"levels": [NOT_KNOWN], "healthy": NOT_KNOWN}
    study = Study(engine, data.training, data.target, settings, None, SILENT)
    model = fit(study.engine, study.cases, study.selection.order, bool(data.target), SILENT)
    return model, [channel.name for channel in study.selection.channels]


def judged(model: Model, session: Path) -> Judgement | None:
    """None if it is refused."""
    try:
        return model.judge([model.read(Session(session), SILENT)], SILENT)[0]
    except UserError:
        return None


def faults_of(data: Data, random: np.random.Generator) -> list[tuple[Session, Label]]:
    """A run is cut off where the fault ends, so that a worse one later cannot give it away."""
    sessions = map(Session, data.held_out)
    faults = [
        (session, label)
        for session in sessions
        for label in labels_of(session.metadata, data.target)
        if label.label != data.levels[0]
    ]
    return [faults[k] for k in sorted(random.permutation(len(faults))[:RUNS])]


def stored(
    library: Path,
    session: Session,
    span_s: tuple[float, float],
    change: Callable[[np.ndarray, np.ndarray, str], Signal] | None = None,
    channel: str = "",
) -> Path:
    """That stretch as a run of its own, with one channel changed."""
    streams, blocks = [], []
    for number, stream in enumerate(session.metadata.streams):
        block = session.read(number, *span_s)
        values, times_s = block.values.astype(float), stream.times_of(block) - span_s[0]
        channels = list(stream.channels)
        for row, own in enumerate(channels):
            if change and own.name == channel:
                signal = change(values[row], times_s, own.unit)
                values[row], channels[row] = signal.values, Channel(name=own.name, unit=signal.unit)
        streams.append(stream.model_copy(update={"channels": tuple(channels), "start_s": 0.0}))
        blocks.append(Block(number, values, 0, times_s if stream.stamped else None))
    described = Metadata(
        name="run", origin="generated", streams=streams, tags=session.metadata.tags
    )
    return store_session(library, described, blocks)


def misused(
    data: Data, model: Model, names: list[str], is_told: bool, library: Path, seed: int
) -> Iterator[tuple[str, str, bool]]:
    """Each misuse, the run and channel that it hit, and whether the run was called healthy."""
    random, healthy = np.random.default_rng(seed), data.renamed(data.levels[0])
    for session, fault in faults_of(data, random):
        # Told nothing, a model gives the commonest class. So then only the fault is judged.
        start_s = 0.0 if is_told else fault.start_s
        is_vibration = session.metadata.streams[0].rate_hz > 5000
        span_s = start_s, LONGEST_VIBRATION_S if is_vibration else fault.end_s
        plain = judged(model, stored(library, session, span_s))
        assert plain
        if plain.verdict == healthy:  # The model's own miss, which no misuse caused.
            yield "untouched", session.path.name, True
            continue
        present = [channel.name for channel in session.metadata.channels]
        for name, misuse in MISUSES.items():
            # Half of the time, the channel that the verdict gives as its reason.
            cited = [own for own in names if own in plain.reason and random.random() < 0.5]
            channel = str(random.choice(cited or [n for n in names if n in present] or present))
            about = fault.start_s - start_s, plain.windows[0].end_s, random

            def change(*own, misuse=misuse, about=about):
                return misuse(Signal(*own, *about))

            found = judged(model, stored(library, session, span_s, change, channel))
            case = f"{session.path.name}, {fault.label}, {channel}"
            yield name, case, bool(found and found.verdict == healthy)


def untouched(data: Data, model: Model, library: Path) -> dict[str, float]:
    """What the healthy range costs. Its reasons alone begin with a name in quotes."""
    judgements = [judged(model, path) for path in data.held_out]
    windows = [window for one in judgements if one for window in one.windows]

    def is_lost(window: WindowVerdict) -> bool:
        return window.verdict == UNKNOWN and window.reason.startswith('"')

    runs = [one.verdict == UNKNOWN for one in judgements if one]
    gained = list(map(is_lost, windows))
    # Where every run holds a fault, its healthy stretches serve as healthy runs.
    healthy = [
        judged(model, stored(library, session, (label.start_s, label.end_s)))
        for session in map(Session, data.held_out)
        for label in labels_of(session.metadata, data.target)[:1]
        if label.label == data.levels[0]
    ]
    said = Counter(one.verdict for one in healthy if one)
    return {
        "windows": len(windows),
        "windows unknown by range": round(100 * float(np.mean(gained)), 2),
        "healthy runs": len(healthy),
        "called so": said[data.renamed(data.levels[0])],
        "called unknown": said[UNKNOWN],
        "runs": len(runs),
        "runs unknown": round(100 * float(np.mean(runs)), 2),
    }


def main() -> None:
    makers = {"combine": combine, "skab": skab, "hydraulic": hydraulic, "cwru": cwru}
    makers |= {"bearing-sim": bearing_sim, "rail": rail}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", choices=list(makers))
    parser.add_argument("--seed", type=int, default=0)
    arguments, figures = parser.parse_args(), {}
    threadpool_limits(1)
    for name in arguments.sets or makers:
        with tempfile.TemporaryDirectory() as folder:
            data = makers[name](Path(folder) / "data", arguments.seed)
            rename_classes(data)
            for engine in data.engines:
                for is_told in (True, False):
                    model, names = fitted(data, engine, is_told)
                    cases = list(
                        misused(data, model, names, is_told, Path(folder) / "runs", arguments.seed)
                    )
                    missed = Counter(
                        kind == "untouched" for kind, _case, healthy in cases if healthy
                    )
                    title = f"{data.title}, {engine}, told {'the order' if is_told else 'nothing'}"
                    figures[title] = {
                        "misused runs": len(cases) - missed[True],
                        "called healthy": missed[False],
                        "missed untouched": missed[True],
                        **untouched(data, model, Path(folder) / "runs"),
                    }
                    print(title, figures[title], flush=True)
                    for kind, case, is_healthy in cases:
                        if is_healthy:
                            print(f"  called healthy: {kind}: {case}")
    print(json.dumps(figures))
    sys.exit(any(own["called healthy"] for own in figures.values()))


if __name__ == "__main__":
    main()
