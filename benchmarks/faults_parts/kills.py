"""Killing the recorder, the window and the job worker at random moments.

A kill does not empty the system's cache of the disk. `damage` stands in for a power cut.
"""

import math
import os
import random
import shutil
import signal
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from acquisition.formats import open_recording
from acquisition.sessions.library import edit_session, list_sessions
from acquisition.sessions.session import Session
from acquisition.sources.simulators.stress import RATE_HZ
from analysis.jobs import Job, Outcome
from analysis.model_store import load_model

from .processes import MAIN, WINDOW, Started, queued_s, started
from .samples import lessons, trained_model
from .trial import MOST_LOSS_S, Fault, Trial, require, wait_for
from .truth import lost_s, proven_samples, runs_in, stored_session, stress_rig

_ROUND = ["recorder", "worker", "window", "recorder", "worker", "window's recorder"]
_ROUND += ["recorder", "worker", "recorder", "everything"]
_LANES = 2
_LATEST_KILL_S = 2.0
_TIMED_RUN_S = 1.2
_ATTEMPTS = 3
_JOB_INPUT_S = 2


class Starved(Fault):
    """Too much was lost, but no more than other programs had kept the recorder from its core."""


def run(trial: Trial) -> None:
    shared, losses_s, starved = trial.folder, [], []
    stored_session(shared / "session", _JOB_INPUT_S)
    stored_session(shared / "file", 0.75)
    trained_model(shared)

    def kill(number: int) -> None:
        victim, folder = _ROUND[number % len(_ROUND)], shared / str(number)
        if trial.options.only not in (name := f"kill {number}, {victim}"):
            return
        with trial.case(name):
            for attempt in range(1, _ATTEMPTS + 1):
                rng = trial.random(number)
                folder.mkdir()
                try:
                    if victim == "worker":
                        _kill_worker(shared, folder, rng)
                    elif victim == "recorder":
                        losses_s.append(_kill_recorder(folder, rng))
                    else:
                        losses_s.append(_kill_in_window(victim, folder, rng))
                    return
                except Starved as why:
                    starved.append(number)
                    print(f"kill {number} is repeated: {why}", flush=True)
                    if attempt == _ATTEMPTS:
                        raise
                finally:
                    shutil.rmtree(folder)

    with ThreadPoolExecutor(_LANES) as pool:
        list(pool.map(kill, range(trial.options.kills)))
    trial.figures = {
        "victims": dict(Counter(name.split(", ")[1] for name in trial.cases)),
        "median_loss_s": round(statistics.median(losses_s or [0]), 3),
        "worst_loss_s": round(max(losses_s, default=0), 3),
        "repeated_for_starvation": len(starved),
    }


def _kill_recorder(folder: Path, rng: random.Random) -> float:
    """One run in four is timed, and is killed about when it closes."""
    library, is_timed = folder / "runs", rng.random() < 0.25
    order = ["record", "--rig", stress_rig(folder), "--out", library, "--level", "outer"]
    wait_s = _TIMED_RUN_S + rng.uniform(-0.1, 0.1) if is_timed else rng.uniform(0, _LATEST_KILL_S)
    with started(MAIN, *order, *["--seconds", _TIMED_RUN_S] * is_timed) as recorder:
        path, starved_s = _let_it_record(library, recorder.pid, wait_s)
        killed_at = time.time()
        recorder.kill()
        recorder.ends()
    data = Session(path).metadata
    assert data.started_at is not None
    if is_timed:
        killed_at = min(killed_at, data.started_at.timestamp() + _TIMED_RUN_S)
    labels = [(label.label, label.end_s) for label in data.labels]
    require(labels == [("outer", data.duration_s)] * bool(data.duration_s), f"labels: {labels}")
    return _judge(path, killed_at, starved_s)


def _kill_in_window(victim: str, folder: Path, rng: random.Random) -> float:
    library, busy = folder / "runs", ["busy"] * (victim == "window" and rng.random() < 0.5)
    with started(WINDOW, stress_rig(folder), library, *busy, RIGWATCH_HOME=str(folder)) as window:
        wait_for(lambda: _recorders(window) or "Traceback" in window.said(), "the window")
        require(_recorders(window), f"the window did not start: {window.said()[-250:]}")
        [recorder] = _recorders(window)
        path, starved_s = _let_it_record(library, recorder, rng.uniform(0, _LATEST_KILL_S))
        killed_at = time.time()
        if victim == "window":
            window.kill()
        elif victim == "everything":
            window.kill_family()
        else:
            os.kill(recorder, signal.SIGKILL)
            wait_for(lambda: len(_recorders(window)) > 1, "the window to start a new recorder")
            window.terminate()
        code = window.ends()
    require(victim != "window's recorder" or code == 0, f"the window ended with {code}")
    require(victim != "window" or not Session(path).recovered, "the run was not closed")
    return _judge(path, killed_at, starved_s)


def _recorders(window: Started) -> list[int]:
    lines = window.said().splitlines(keepends=True)
    return [int(x.split()[1]) for x in lines if x.startswith("recorder ") and x.endswith("\n")]


def _let_it_record(library: Path, recorder: int, wait_s: float) -> tuple[Path, float]:
    wait_for(lambda: any(library.glob("*")), "the run's folder")
    before = queued_s(recorder)
    [path] = wait_for(lambda: runs_in(library), "the run")
    time.sleep(wait_s)
    waits_s = [s - before.get(thread, 0) for thread, s in queued_s(recorder).items()]
    return path, max(waits_s, default=0)


def _judge(path: Path, killed_at: float, starved_s: float) -> float:
    session = Session(path)
    require(not session.is_recording, "the run still counts as being recorded")
    require(session.recovered != session.metadata.closed, "the run does not say how it ended")
    loss_s = lost_s(path, killed_at)
    if loss_s > MOST_LOSS_S:
        kind = Starved if loss_s - starved_s <= MOST_LOSS_S else Fault
        raise kind(f"{loss_s:.2f} s lost, with {starved_s:.2f} s spent waiting for a core")
    edit_session(path, tags={"plot": "7"})
    return max(loss_s, 0.0)


def _kill_worker(shared: Path, folder: Path, rng: random.Random) -> None:
    """What a job makes is there whole or not at all, and what it was to replace is not harmed."""
    library, model, table = folder / "runs", folder / "a.rigmodel", folder / "out.tdms"
    shutil.copy(trained_model(shared), model)
    training = {"engine": "open-set", "sessions": lessons(shared), "out": model, "target": "fault"}
    importing = {"files": [shared / "file" / "samples-0001.tdms"] * 8, "library": library}
    exporting = {"session": shared / "session", "out": table}
    function, arguments, longest_s = rng.choice(
        [
            ("analysis.actions:train", training, 0.3),
            ("acquisition.formats.importing:import_files", importing, 0.3),
            ("acquisition.formats.export.exporting:export_session", exporting, 0.05),
        ]
    )
    wait_s = rng.uniform(0, longest_s)
    for hurry in (1, 4, 16, math.inf):  # A job that was quicker than the kill does not count.
        outcome = _killed(Job(function, arguments), wait_s / hurry)
        if outcome.problem:
            break
    require("stopped unexpectedly" in outcome.problem, f"the job said: {outcome.problem!r}")
    load_model(model)
    for entry in list_sessions(library):
        require(proven_samples(Session(entry.path)) == 0.75 * RATE_HZ, "half an import is listed")
    if table.exists():
        require(proven_samples(open_recording(table)) == _JOB_INPUT_S * RATE_HZ, "half an export")


def _killed(job: Job, wait_s: float) -> Outcome:
    try:
        wait_for(lambda: job.activity or job.outcome, "the job to begin its work")
        time.sleep(wait_s)
    finally:
        job._process.kill()
    outcome = job.wait()
    require(not job._process.is_alive(), "the worker is left behind")
    return outcome
