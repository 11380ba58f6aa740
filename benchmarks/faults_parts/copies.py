"""Two copies of Rigwatch on one library."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier

from acquisition.sessions.history import History
from acquisition.sessions.library import edit_session, list_sessions
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.trash import move_to_trash

from .processes import WINDOW, started
from .samples import hum
from .trial import MOST_LOSS_S, Trial, refusal, require, wait_for
from .truth import lost_s, proven_samples, runs_in, stress_rig

_EDITS = 60


def run(trial: Trial) -> None:
    with trial.case("two windows record under one name"):
        _two_windows(trial.folder)
    with trial.case("two copies tag one session and store others"):
        _two_editors(trial.folder / "edited")


def _two_windows(folder: Path) -> None:
    library, rig = folder / "runs", stress_rig(folder)
    with started(WINDOW, rig, library) as first, started(WINDOW, rig, library) as second:
        wait_for(lambda: len(runs_in(library)) == 2, "both runs")
        time.sleep(1.5)
        for entry in list_sessions(library):
            require(entry.is_recording, "a run does not show as being recorded")
            refusal(lambda path=entry.path: edit_session(path, tags={}))
            require(move_to_trash([entry.path]).problems, "a run in progress was deleted")
            proven_samples(Session(entry.path))
        stopped_at = time.time()
        first.terminate()
        second.terminate()
        require(first.ends() == second.ends() == 0, "a window failed")
    for path in runs_in(library):
        require(lost_s(path, stopped_at) <= MOST_LOSS_S and not Session(path).recovered, "harmed")


def _two_editors(library: Path) -> None:
    session, context = hum(library, "sound", 50, 0), multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(2, context) as pool:
        together = manager.Barrier(2)
        problems = list(pool.map(_edit, "ab", [session] * 2, [together] * 2))
    require(not any(problems), f"edits were refused: {problems}")
    lost = 2 * _EDITS + 1 - len(load_metadata(session).tags)
    require(not lost, f"{lost} of {2 * _EDITS} tags were lost")
    stored = [Session(entry.path) for entry in list_sessions(library)]
    require(len(stored) == 21 and not any(s.recovered for s in stored), "a session was lost")


def _edit(who: str, session: Path, together: Barrier) -> list[str]:
    problems = []
    together.wait(60)
    for number in range(_EDITS):
        tag = {f"{who}{number}": "set"}
        edited = History().change([session], lambda _path, data, tag=tag: {"tags": data.tags | tag})
        problems += edited.problems
    together.wait(60)
    for seed in range(10):
        hum(session.parent, "same name", 50, seed)
    return problems
