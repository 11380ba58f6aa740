"""The wall clock jumps, as when a laptop finds a time server. Only the recorder sees it jump."""

import time
from itertools import pairwise
from pathlib import Path

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.session import Session

from .processes import MAIN, started
from .trial import Trial, require, wait_for
from .truth import runs_in, stress_rig, unbroken_s

_RUNS, _RUN_S = 4, 1.5
_JUMPS = ["-1h", "+400d", "-30", "-20y", "+2h", "+3"]


def run(trial: Trial) -> None:
    shim = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if shim is None:
        trial.figures["skipped"] = "libfaketime is not installed"
        return
    offset, library, rng = trial.folder / "offset", trial.folder / "runs", trial.random()
    offset.write_text("+0")
    rig = stress_rig(trial.folder, f"mode = 'repeated'\nseconds = {_RUN_S}\ncount = {_RUNS}")
    faked = {"LD_PRELOAD": str(shim), "FAKETIME_TIMESTAMP_FILE": str(offset)}
    faked |= {"FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    with started(MAIN, "record", "--rig", rig, "--out", library, **faked) as recorder:
        wait_for(lambda: runs_in(library) or recorder.poll() is not None, "the run")
        jumps = 0
        while recorder.poll() is None and jumps < 200:
            time.sleep(rng.uniform(0.1, 0.6))
            replace_file(offset, _JUMPS[jumps % len(_JUMPS)].encode())
            jumps += 1
        require(recorder.ends() == 0, f"the recorder failed: {recorder.said()[-200:]}")
    folders = runs_in(library)
    require(len(folders) == _RUNS, f"{len(folders)} runs were made")
    for number, folder in enumerate(folders):
        with trial.case(f"run {number}"):
            require(unbroken_s(folder) == _RUN_S and not Session(folder).recovered, "it is harmed")
    dates = [Session(folder).metadata.stored_at.timestamp() for folder in folders]
    require(any(abs(b - a) > 1000 for a, b in pairwise(dates)), "the clock never jumped")
    trial.figures["jumps"] = jumps
