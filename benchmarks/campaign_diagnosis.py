"""A simulated campaign diagnosed on all cores, beside one session after another on one core.

python benchmarks/campaign_diagnosis.py

Each figure is from a new process, start-up included. Memory is the peak of all its processes.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import diagnose, train
from analysis.batch.cache import cache_file
from resources.crew import usable_cores

CAMPAIGNS = {"rail-sim": "open-set", "combine-sim": "temporal-rules"}
JUDGE = """
import hashlib, sys
from pathlib import Path
from analysis.batch.judging import diagnose_each
digest = hashlib.sha256()
for one in diagnose_each(Path(sys.argv[1]), [Path(sys.argv[2])], cores=int(sys.argv[3])):
    digest.update(one.model_dump_json().encode())
print(digest.hexdigest())
"""


def measured(model: Path, library: Path, cores: int) -> tuple[dict[str, float], bytes]:
    """Its seconds and megabytes, and a checksum of all its verdicts."""
    began, peak = time.perf_counter(), 0
    command = [sys.executable, "-c", JUDGE, str(model), str(library), str(cores)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                first = psutil.Process(child.pid)
                peak = max(peak, sum(p.memory_info().rss for p in [first, *first.children(True)]))
            time.sleep(0.05)
        said = child.communicate()[0]
    assert child.returncode == 0
    return {"s": round(time.perf_counter() - began, 2), "mb": round(peak / 1e6)}, said


def compare(model: Path, library: Path) -> dict[str, dict[str, float]]:
    ways = {"one core": 1, "all cores": usable_cores(), "resumed at its end": usable_cores()}
    figures, checksums = {}, set()
    for way, cores in ways.items():
        if not way.startswith("resumed"):
            cache_file(model).unlink(missing_ok=True)
        figures[way], checksum = measured(model, library, cores)
        checksums.add(checksum)
    assert len(checksums) == 1, "the verdicts differ"
    return figures


def main() -> None:
    results = {}
    for rig, engine in CAMPAIGNS.items():
        with tempfile.TemporaryDirectory() as folder:
            library, model = Path(folder) / "library", Path(folder) / "model.rigmodel"
            sessions = simulate(rig, library)
            train(engine, sessions, model)
            diagnose(model, sessions[:1])  # So that nothing is compiled while it is timed.
            for times in (1, 10):
                for copy in range(1, times):
                    for session in sessions:
                        shutil.copytree(session, library / f"{session.name} {copy}")
                name = f"{engine}, {times * len(sessions)} simulated sessions"
                results[name] = figures = compare(model, library)
                said = (f"{way} {one['s']} s, {one['mb']} MB" for way, one in figures.items())
                print(f"{name}: {'; '.join(said)}", flush=True)
    print(json.dumps({"cores": usable_cores(), "same_verdicts": True, **results}))


if __name__ == "__main__":
    main()
