"""Every action, by command line and in the real window, at its usual size and at ten times that.

python benchmarks/everything.py [--only WORD...] [--size SIZE] [--seed N]

All inputs are simulated afresh. Times include starting each process. Memory is the peak of all of
an action's processes together: for the window, that takes in the recorder. A stall is the longest
that the window left a timer waiting, with live traces coming in.
"""

import argparse
import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from everything_window import Action, Operator, measured, run_command
from start_up import keep_bytecode

SIZES = {"usual": 1, "ten times": 10}
EXPORTS = {"csv": "", "tdms": "", "mat": "", "parquet": "", "xlsx": "200", "resampled.tdms": "1000"}
# Each engine's rig, its usual number of sessions, and settings. bearing.py times a full training.
ENGINES: dict[str, tuple[str, int, dict[str, Any]]] = {
    "temporal-rules": ("combine-sim", 7, {}),
    "open-set": ("rail-sim", 32, {}),
    "bearing": ("bearing-sim", 4, {"epochs": 1, "cycles": 1, "bees": 2}),
}
COMPILE = """
import json, sys, time
import numba
from analysis.warm_up import STEPS
times_s = {}
for step in STEPS:
    began = time.process_time()
    step()
    times_s[step.__name__.strip("_")] = round(time.process_time() - began, 2)
open(sys.argv[1], "w").write(json.dumps(times_s))
"""


def first_uses(folder: Path) -> dict[str, Any]:
    """Each kernel's CPU time with an empty cache, and after `rigwatch prepare`."""
    found, file = {}, folder / "times.json"
    for state, cache in (("cold_s", "empty"), ("prepared_s", "prepared")):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / cache)}
        if cache == "prepared":
            found["prepare"] = run_command(["-m", "main", "prepare"], environment)
        run_command(["-c", COMPILE, file], environment)
        found[state] = json.loads(file.read_text())
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "prepared")
    return found


def campaign(rig: str, count: int, folder: Path, seed: int) -> Path:
    """So many sessions, taken evenly from as many demo campaigns as that needs."""
    from acquisition.sessions.library import session_paths
    from acquisition.sources.simulators.campaigns import simulate

    pool, library = folder.parent / f"all {rig}", folder / rig
    while True:
        found = sorted(session_paths(pool)) if pool.exists() else []
        labelled = [path for path in found if "worn plunger" not in path.name]
        if len(labelled) >= count:
            break
        simulate(rig, pool, seed + len(found))
    for place in np.linspace(0, len(labelled), count, endpoint=False).astype(int):
        shutil.copytree(labelled[place], library / labelled[place].name)
    return library


def write_inputs(folder: Path, scale: int, random: np.random.Generator) -> None:
    (folder / "files").mkdir(parents=True)
    for number in range(200 * scale):
        rows = np.column_stack([np.arange(60), random.normal(size=(60, 4))])
        header = "time (s),a (bar),b (bar),c (V),d (V)"
        np.savetxt(folder / "files" / f"{number}.csv", rows, "%g", ",", header=header, comments="")
    causes = random.integers(0, 4, (10_000 * scale, 10))
    is_faulty = ((causes[:, 0] == 1) & (causes[:, 1] == 2)) | (random.random(len(causes)) < 0.01)
    cells = np.column_stack([np.array([*"wxyz"])[causes], np.where(is_faulty, "fail", "pass")])
    header = ",".join([*(f"station {number}" for number in range(10)), "result"])
    np.savetxt(folder / "table.csv", cells, "%s", ",", header=header, comments="")


def actions(folder: Path, scale: int, seed: int) -> Iterator[Action]:
    """Each as a command, and as what the operator does. Later ones use what earlier ones made."""
    from exporting import make_session  # Not at the top, since each job imports this file again.

    write_inputs(folder, scale, np.random.default_rng(seed))
    run = make_session(folder / "runs", 5 * scale)
    yield Action("open a run", ["info", run], run.parent, lambda o: o.review(run))
    for kind, rate in EXPORTS.items():
        out = folder / f"out.{kind}"
        command = ["export", run, "--out", out, *["--rate", rate] * bool(rate)]
        yield Action(
            f"export {kind}", command, run.parent, lambda o, a=(out, rate): o.export(run, *a)
        )
    for name in ("out.csv", "out.tdms", "files"):
        path = folder / name
        command = ["import", *(sorted(path.iterdir()) if path.is_dir() else [path]), "--out"]
        if path.is_dir():  # A command line holds only so many names.
            listing = folder / "list.csv"
            listing.write_text("file\n" + "".join(f"files/{p.name}\n" for p in path.iterdir()))
            command = ["import", "--manifest", listing, "--out"]
        title, library = f"import {name.removeprefix('out.')}", folder / f"from {name}"
        yield Action(title, [*command, folder / "imported"], library, lambda o, p=path: o.bring(p))
    for suffix in ("pdf", "html"):
        out = folder / f"run.{suffix}"
        command = ["report", run, "--out", out]
        yield Action(
            f"report a run, {suffix}", command, run.parent, lambda o, p=out: o.report(run, p)
        )
    for engine, (rig, count, settings) in ENGINES.items():
        library, model = campaign(rig, count * scale, folder, seed), folder / f"{engine}.rigmodel"
        options = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
        command = ["train", engine, library, "--out", model, *options]
        yield Action(
            f"train {engine}", command, library, lambda o, a=(engine, settings): o.train(*a)
        )
        yield Action(f"diagnose {engine}", ["diagnose", model, library], library, Operator.diagnose)
    library, model = folder / "combine-sim", folder / "temporal-rules.rigmodel"
    for title, path in (("report a model", model), ("report a campaign", library)):
        out = folder / f"{title}.pdf"
        command = ["report", path, "--out", out]
        yield Action(title, command, library, lambda o, a=(path, out): o.report(*a))
    table = folder / "table.csv"
    command = ["mine", table, "--min-support", "0.01", "--min-confidence", "0.8"]
    yield Action("mine a table", command, library, lambda o: o.mine(table))


def print_table(results: dict[str, dict[str, Any]]) -> None:
    headings = "Command, s", "CPU, s", "MB", "Window, s", "MB", "Stall, ms"
    print("\nEach cell: usual size / ten times that.\n")
    print("| Action | " + " | ".join(headings) + " |\n|---" + "|---:" * len(headings) + "|")
    columns = [("command", key) for key in ("s", "cpu_s", "peak_mb")]
    columns += [("window", key) for key in ("s", "peak_mb", "stall_ms")]
    for title, sizes in results.items():
        cells = (" / ".join(f"{one[way][key]:g}" for one in sizes.values()) for way, key in columns)
        print(f"| {title} | " + " | ".join(cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=[""], nargs="+", help="words of the actions to time")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--size", choices=SIZES, help="time only this size")
    arguments, results = parser.parse_args(), dict[str, dict[str, Any]]()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    keep_bytecode()
    with tempfile.TemporaryDirectory() as name:
        os.environ["RIGWATCH_HOME"] = str(Path(name) / "home")
        kernels = first_uses(Path(name)) if arguments.only == [""] else {}
        for size in [arguments.size] if arguments.size else SIZES:
            with Operator() as operator:
                for action in actions(Path(name) / size, SIZES[size], arguments.seed):
                    if any(word in action.title for word in arguments.only):
                        figures = measured(action, operator)
                        results.setdefault(action.title, {})[size] = figures
                        print(action.title, size, figures, file=sys.stderr, flush=True)
    if kernels:
        print("| Kernels | First use, CPU s | After set-up, CPU s |\n|---|---:|---:|")
        for kernel, cold_s in kernels["cold_s"].items():
            print(f"| {kernel} | {cold_s} | {kernels['prepared_s'][kernel]} |")
        print(f"\n`rigwatch prepare` takes {kernels['prepare']['s']} s.")
    print_table(results)
    print(json.dumps({"seed": arguments.seed, "kernels": kernels, "actions": results}))


if __name__ == "__main__":
    main()
