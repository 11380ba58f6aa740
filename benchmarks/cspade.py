"""Times cSPADE beside effspm's BTMiner, and shows how its time and memory grow with the data.

Run `python benchmarks/cspade.py`. The data sets are in `RIGWATCH_SHARED`, or else in ../shared.
"""

import os
import sys
import tracemalloc
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from math import ceil
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from effspm import BTMiner  # type: ignore[import-untyped]

from analysis.methods.cspade import SequenceDatabase, frequent_sequences, occurrences

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))
DATA = SHARED / "data" / "sequences"
TARGET_SPEEDUP = 3
SETTINGS: dict[str, dict[str, Any]] = {
    "no limits": {},
    "max_gap 2, window 4": {"max_gap": 2, "window": 4},
}

Events = list[tuple[int, list[int]]]


def best_time(run: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The shortest time after a warm-up, and the result."""
    result = run()
    times = []
    for _ in range(repeats):
        start = perf_counter()
        run()
        times.append(perf_counter() - start)
    return min(times), result


def peak_megabytes(run: Callable[[], Any]) -> float:
    # The kernels allocate nothing, so tracing Python and numpy sees all that is used.
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare_on_sign() -> None:
    lines = (DATA / "sign.txt").read_text().splitlines()
    rows = [[item for item in map(int, line.split()) if item >= 0] for line in lines]
    sequences = [[(time, [item]) for time, item in enumerate(row)] for row in rows]
    mine = partial(frequent_sequences, sequences, ceil(len(rows) / 10))
    ours, found = best_time(mine)
    with_tuples, _ = best_time(lambda: list(mine()))
    theirs, peer = best_time(lambda: BTMiner(rows, minsup=0.1))
    print("sign.txt at 10 %, from lists")
    print(f"  BTMiner  {theirs:6.3f} s  {len(peer['patterns']):,} patterns")
    print(f"  cSPADE   {ours:6.3f} s  {len(found):,} patterns; {with_tuples:.3f} s with all tuples")
    print(f"  speed-up {theirs / ours:.1f}x (target {TARGET_SPEEDUP}x)")


def read_quest() -> list[Events]:
    sequences = defaultdict(list)
    for line in (DATA / "quest_10k.txt").read_text().splitlines():
        sequence, time, _, *items = map(int, line.split())
        sequences[sequence].append((time, items))
    return list(sequences.values())


def show_growth_on_quest() -> None:
    sequences = read_quest()
    for name, limits in SETTINGS.items():
        print(f"quest_10k.txt at 2 %, from lists, {name}")
        for copies in 1, 10:
            min_count = copies * ceil(len(sequences) / 50)
            mine = partial(frequent_sequences, sequences * copies, min_count, **limits)
            seconds, found = best_time(mine, repeats=1)
            print(
                f"  {copies * len(sequences):7,} sequences  {seconds:6.2f} s"
                f"  {peak_megabytes(mine):5.0f} MB  {len(found):,} patterns"
            )


def time_matching() -> None:
    """Dense made-up data, like coded signals: every channel has a letter at every step."""
    n_sequences, n_steps, n_channels, n_letters, n_patterns = 30_000, 10, 10, 4, 3000
    rng = np.random.default_rng(0)
    ids, times, channels = np.indices((n_sequences, n_steps, n_channels)).reshape(3, -1)
    items = channels * n_letters + rng.integers(n_letters, size=len(ids))
    seconds, database = best_time(
        lambda: SequenceDatabase.from_arrays(ids, times, items, n_sequences), repeats=1
    )
    print(f"{n_patterns:,} random patterns of 4 items in {n_sequences:,} random sequences")
    print(f"  database of {len(ids):,} rows  {seconds:.2f} s")
    drawn = rng.integers(n_channels * n_letters, size=(n_patterns, 4)).tolist()
    patterns = [((a,), (b, c), (d,)) for a, b, c, d in drawn]
    for name, limits in SETTINGS.items():
        seconds, _ = best_time(partial(occurrences, database, patterns, **limits), repeats=1)
        print(f"  occurrences, {name}  {seconds:.2f} s")


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit(f"The data sets are not in {DATA}; set RIGWATCH_SHARED.")
    compare_on_sign()
    show_growth_on_quest()
    time_matching()
