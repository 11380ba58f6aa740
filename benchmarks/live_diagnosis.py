"""From a window's end to its verdict, for each engine, on the simulated rigs in real time.

python benchmarks/live_diagnosis.py

The delay runs from the moment on the rig's clock at which the window ends, until the verdict has
come through the recorder's process to where the window would read it. No peer diagnoses live, so
the figures stand beside the target.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from acquisition.recording import messages as said
from acquisition.recording.process import RecorderProcess
from acquisition.sessions.verdicts import read_verdicts
from acquisition.sources.simulators.campaigns import simulate
from analysis.live import DIAGNOSER
from configs.rig import load_rig
from configs.trial import AttachedModel

TARGET_S = 0.5
# A rig, which of its demo sessions are learnt, the tag, settings that only shorten training, and
# the seconds recorded.
CASES = {
    "temporal-rules": ("combine-sim", slice(None), None, {}, 30),
    "bearing": ("bearing-sim", slice(None, None, 6), "fault", {"epochs": 1, "cycles": 1}, 15),
    "open-set": ("rail-sim", slice(0, 160, 2), "state", {}, 20),
}


def measure(rig: str, model: Path, library: Path, seconds: float) -> dict[str, float]:
    from analysis.actions import diagnose

    recorder, began = RecorderProcess(), time.perf_counter()
    watched = load_rig(rig).watched_by([AttachedModel(file=str(model))])
    recorder.send(said.OpenRig(watched, diagnoser=DIAGNOSER))
    zero_at, ready_s, run, arrivals = np.inf, None, None, []
    while run is None:
        time.sleep(0.002)
        now = time.perf_counter()
        for event in recorder.take_events():
            if isinstance(event, said.Samples):
                zero_at = min(zero_at, now - event.until_s)
            elif isinstance(event, said.Verdicts) and ready_s is not None:
                arrivals += [(window.end_s, now) for window in event.windows]
            elif isinstance(event, said.Verdicts):
                ready_s = now - began
                recorder.send(said.StartRun(library, seconds=seconds))
            elif isinstance(event, said.RunEnded):
                run = event.run
    recorder.close()
    delays_s = [at - zero_at - end_s for end_s, at in arrivals if end_s > run.start_s]
    [stored], [later] = read_verdicts(run.folder), diagnose(model, [run.folder], review=False)
    keys = {"start_s", "end_s", "verdict", "best", "reason"}
    live = [window.model_dump(include=keys) for window in stored.windows]
    return {
        "windows": len(later.windows),
        "equal_to_later": sum(window.model_dump(include=keys) in live for window in later.windows),
        "median_s": round(float(np.median(delays_s)), 3),
        "worst_s": round(max(delays_s), 3),
        "first_verdict_s": round(ready_s, 1),
    }


def main() -> None:
    from analysis.actions import train

    figures = {}
    with tempfile.TemporaryDirectory() as name:
        for engine, (rig, learnt, tag, settings, seconds) in CASES.items():
            folder = Path(name) / engine
            model = folder / f"{engine}.rigmodel"
            train(engine, simulate(rig, folder / "demo")[learnt], model, tag, settings)
            figures[engine] = found = measure(rig, model, folder / "runs", seconds)
            print(
                f"{engine:15} median {found['median_s']:.3f} s, worst {found['worst_s']:.3f} s "
                f"(target {TARGET_S} s); {found['equal_to_later']} of {found['windows']} windows "
                f"equal a later diagnosis; first verdict {found['first_verdict_s']} s after opening"
            )
    print(json.dumps({"simulated": True, "target_s": TARGET_S, **figures}))


if __name__ == "__main__":
    main()
