"""Files that a backup, a sync tool or a virus scanner holds open while Rigwatch writes.

On Windows they are really held. Elsewhere, this process is given the refusals that Windows gives.
"""

import json
import random
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from acquisition.recording import messages as said
from acquisition.recording.recorder import Recorder
from acquisition.recording.run_check import check_run
from acquisition.sessions.history import History
from acquisition.sessions.library import list_sessions, store_session
from acquisition.sessions.metadata import FILE_NAME
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.streams import Block
from acquisition.sessions.trash import move_to_trash
from configs.rig import load_rig

from .holding import held
from .trial import Trial, require, wait_for
from .truth import stored_session, stress_rig, unbroken_s

_HELD_S = 2.0
_FILES = {"session.json": FILE_NAME, "every description": "session*.json"}


def run(trial: Trial) -> None:
    for name, pattern in _FILES.items():
        for is_readable in (True, False):
            for at_stop in (False, True):
                case = f"{name}, {'shared' if is_readable else 'locked'}{', at Stop' * at_stop}"
                with trial.case(case):
                    _record(trial.folder / case, pattern, is_readable, at_stop, trial.random(case))
    for file in sorted(stored_session(trial.folder / "sample", 2).iterdir()):
        with trial.case(f"{file.name}, while editing and deleting"):
            _edit(stored_session(trial.folder / file.name / "run", 2), file.name)
    with trial.case("a file in the folder of an import"):
        _import(Session(trial.folder / "sample"), trial.folder / "imported")


def _record(folder: Path, pattern: str, readable: bool, at_stop: bool, rng: random.Random) -> None:
    ended: list[said.RunEnded] = []
    recorder = Recorder(lambda e: ended.append(e) if isinstance(e, said.RunEnded) else None)
    recorder.open(said.OpenRig(load_rig(stress_rig(folder)), (said.StartRun(folder / "runs"),)))
    (thread := threading.Thread(target=recorder.serve)).start()
    try:
        run = wait_for(lambda: list(folder.glob("runs/*/samples-*")), "the run")[0].parent
        time.sleep(rng.random())
        with ExitStack() as backup:
            backup.enter_context(held(*run.glob(pattern), readable=readable))
            recorder.submit(said.SetCondition(None, "severe"))
            recorder.submit(said.AddMarker("stone"))
            time.sleep(_HELD_S)
            require(not ended, "the run ended")
            if not at_stop:
                backup.close()
            recorder.submit(said.StopRun())
            [end] = wait_for(lambda: ended, "the end of the run")
    finally:
        recorder.submit(said.Quit())
        thread.join()
    require(not end.problem, end.problem)
    require(end.run and check_run(end.run).is_intact, "the run check fails")
    require(unbroken_s(run) > _HELD_S, "the run is short")
    stored = json.loads((run / FILE_NAME).read_bytes())
    require(stored["closed"], "session.json never caught up")
    require(stored["labels"] and stored["markers"], "a label or a marker is lost")


def _edit(run: Path, name: str) -> None:
    with held(run / name):
        edited = History().change([run], lambda _path, _data: {"tags": {"plot": "8"}})
        problems = edited.problems + move_to_trash([run]).problems
    require(all("another program holds" in text for text in problems), f"unclear: {problems}")
    require(load_metadata(run).tags["plot"] == ("8" if edited.paths else "7"), "a wrong tag")
    require(unbroken_s(run) == 2 and not Session(run).metadata.notes, "it is not as it was")


def _import(source: Session, library: Path) -> None:
    def blocks() -> Iterator[Block]:
        yield from source.blocks()
        [draft] = library.glob(".*.partial")
        (draft / "desktop.ini").touch()  # As a sync tool leaves, and holds.
        scanner.enter_context(held(draft / "desktop.ini"))

    described = source.metadata.model_copy(update={"files": {}})
    with ExitStack() as scanner:
        store_session(library, described, blocks())
    [entry] = list_sessions(library)
    require(unbroken_s(entry.path) == 2, "samples are lost")
