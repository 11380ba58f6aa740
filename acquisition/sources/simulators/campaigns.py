"""Demo campaigns: whole labelled experiments on the simulated rigs, faster than real time."""

import itertools
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.streams import Block
from acquisition.sources import build_sources
from acquisition.sources.simulators import bearing, rail
from acquisition.sources.simulators.combine_driver import step_seconds
from acquisition.sources.simulators.simulator import Simulator
from configs.rig import Rig, load_rig
from configs.settings import suggest
from configs.trial_schemes import Scheme, load_scheme
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

_READ_S = 1.0
_AFTER_STALL_S = 1.5


@dataclass(frozen=True)
class Run:
    """The plan of one session."""

    name: str
    tags: dict[str, str]
    steps: list[tuple[str | None, float]]  # A level, and its seconds.
    scheme: Scheme | None = None
    settings: dict[str, float] = field(default_factory=dict)
    labelled: bool = True


def _combine_runs(rng: np.random.Generator) -> Iterator[Run]:
    for scheme, trials in ((load_scheme("combine-1"), 10), (load_scheme("combine-2"), 4)):
        for trial in range(1, trials + 1):
            yield Run(
                _("Demo combine, scheme {scheme}, trial {trial:02d}").format(
                    scheme=scheme.tag, trial=trial
                ),
                {"scheme": scheme.tag, "trial": str(trial)},
                [(step.level, round(step_seconds(step, rng))) for step in scheme.steps],
                scheme,
            )


def _bearing_runs(rng: np.random.Generator) -> Iterator[Run]:
    specimens = itertools.product(("normal", *bearing.FAULTS), bearing.DEFECTS_MM)
    batch = 100 * int(rng.integers(10, 100))  # Another seed brings other bearings.
    for number, (fault, defect_mm) in enumerate(specimens, start=batch + 1):
        for rpm, load_kn in itertools.product((1200, 1500, 1800), (1, 2)):
            yield Run(
                _("Demo bearing {number}, {fault}, {rpm} rpm, {load} kN").format(
                    number=number, fault=fault, rpm=rpm, load=load_kn
                ),
                {
                    "fault": fault,
                    "bearing_id": str(number),
                    "rpm": str(rpm),
                    "load": f"{load_kn} kN",
                },
                [(fault, 4.0)],
                settings={
                    "bearing_id": number,
                    "defect_mm": defect_mm,
                    "rpm": rpm,
                    "load_kn": load_kn,
                },
            )


def _rail_runs(rng: np.random.Generator) -> Iterator[Run]:
    for state in ("normal", rail.DELAYED, rail.RAIL_LEAK, rail.INJECTOR_LEAK, rail.WORN_PLUNGER):
        trained = state != rail.WORN_PLUNGER
        for capture in range(1, 41 if trained else 11):
            yield Run(
                _("Demo rail, {state}, capture {capture:02d}").format(state=state, capture=capture),
                {"state" if trained else "untrained": state, "capture": str(capture)},
                [(state, 1.0)],
                labelled=trained,
            )


def _stress_runs(rng: np.random.Generator) -> Iterator[Run]:
    for run in (1, 2):
        yield Run(_("Demo stress, run {run}").format(run=run), {"run": str(run)}, [(None, 3.0)])


CAMPAIGNS: dict[str, Callable[[np.random.Generator], Iterator[Run]]] = {
    "combine-sim": _combine_runs,
    "bearing-sim": _bearing_runs,
    "rail-sim": _rail_runs,
    "stress-sim": _stress_runs,
}


def simulate(name: str, library: Path, seed: int = 0, progress: Progress = SILENT) -> list[Path]:
    """Store a rig's whole demo campaign in `library`, or none of it."""
    rig_name = name.strip().lower().removesuffix("-sim") + "-sim"
    if rig_name not in CAMPAIGNS:
        problem = _('There is no demo campaign "{name}".').format(name=name)
        raise UserError(f"{problem} {suggest(rig_name, CAMPAIGNS)}")
    if seed < 0:
        raise UserError(_("The seed must be zero or more."))
    rig, rng = load_rig(rig_name), np.random.default_rng(seed)
    runs = list(CAMPAIGNS[rig_name](rng))
    stored = []
    try:
        for run in progress.each(runs, _("Simulating")):
            source = {**rig.sources[0], **run.settings, "seed": int(rng.integers(2**31))}
            stored.append(_store(run, rig.model_copy(update={"sources": [source]}), library))
        progress(1.0)
    except BaseException:
        for path in stored:
            shutil.rmtree(path, ignore_errors=True)
        raise
    return stored


def _store(run: Run, rig: Rig, library: Path) -> Path:
    [simulator] = build_sources(rig)
    assert isinstance(simulator, Simulator)
    metadata = Metadata(
        name=run.name,
        origin="generated",
        simulated=True,
        streams=simulator.streams,
        tags=run.tags,
        rig=rig.model_dump(),
    )
    return store_session(library, metadata, _act_out(run, simulator, metadata))


def _act_out(run: Run, simulator: Simulator, metadata: Metadata) -> Iterator[Block]:
    now_s = 0.0
    for level, seconds in run.steps:
        simulator.set_condition(run.scheme, level)
        start_s, end_s = now_s, now_s + seconds
        while now_s < end_s and simulator.stalled_for_s < _AFTER_STALL_S:
            now_s = min(now_s + _READ_S, end_s)
            yield from simulator.read(now_s)
        if run.labelled and level is not None and now_s > start_s:
            metadata.labels.append(Label(label=level, start_s=start_s, end_s=now_s, origin="plan"))
