"""A seeded campaign of faults: what is lost, wrong or left running when things break.

python benchmarks/faults.py [kills damage disk devices clock drift held copies fuzz limits soak]

With no part named, all run but the soak, which writes 12 GB in its 30 minutes. It needs Linux.
`disk` needs the right to mount a tmpfs and `clock` needs libfaketime; without, they say so.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
import time
from pathlib import Path
from pkgutil import resolve_name

PARTS = [
    "kills",
    "damage",
    "disk",
    "devices",
    "clock",
    "drift",
    "held",
    "copies",
    "fuzz",
    "limits",
    "soak",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--cases", type=int, default=300, help="for each fuzzed reader")
    parser.add_argument("--only", default="", help="the kills, readers, drifts or limits so named")
    parser.add_argument("--minutes", type=float, default=30, help="of the soak")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Like Ctrl+C, so that no recorder goes on filling the disk.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    from faults_parts.trial import Trial

    results = {}
    for part in options.parts or PARTS[:-1]:
        began = time.perf_counter()
        with tempfile.TemporaryDirectory(prefix="rigwatch-faults-") as folder:
            os.environ["RIGWATCH_HOME"] = str(Path(folder, "home"))
            trial = Trial(Path(folder), options)
            with trial.case("the part as a whole", counts=False):
                resolve_name(f"faults_parts.{part}:run")(trial)
        results[part] = trial.summary() | {"seconds": round(time.perf_counter() - began)}
        print(f"{part}: {results[part]}", flush=True)
    failures = sum(result["failures"] for result in results.values())
    skipped = [part for part, result in results.items() if "skipped" in result]
    print(json.dumps({"failures": failures, "skipped": skipped, "seed": options.seed} | results))
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
