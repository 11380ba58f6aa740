"""Times itemsets beside pyfim and classical Apriori, and quality rules on real and large tables.

Run `python benchmarks/quality_rules.py`. The data sets are in `RIGWATCH_SHARED`, or else in
../shared.
"""

import json
import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import combinations
from math import ceil
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

import fim  # type: ignore[import-not-found]
import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv

from analysis.methods.apriori import TooManyItemsets, frequent_itemsets
from analysis.methods.apriori_levels import Levels, count_rows, pack
from analysis.quality.flags import flag_rows
from analysis.quality.mining import TooManyRules, mine
from analysis.quality.reading import open_table
from analysis.quality.settings import MiningSettings
from analysis.quality.table import Series, Table

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("RIGWATCH_SHARED", ROOT.parent / "shared")) / "data"
SUPPORTS = {"chess": 0.7, "mushroom": 0.15, "retail": 0.001}
PEERS = {
    "apriori": fim.apriori,
    "eclat": fim.eclat,
    "fpgrowth": fim.fpgrowth,
    "sam": fim.sam,
    "relim": fim.relim,
}


def best_time(run: Callable[[], Any], repeats: int = 5) -> tuple[float, Any]:
    """The shortest time, and the result. What is slow is not repeated."""
    times: list[float] = []
    while len(times) < repeats and (len(times) < 2 or min(times) < 0.5):
        start = perf_counter()
        result = run()
        times.append(perf_counter() - start)
    return min(times), result


def transactions(name: str) -> list[list[int]]:
    lines = (DATA / "itemsets" / f"{name}.dat").read_text().splitlines()
    return [[int(item) for item in line.split()] for line in lines]


def beside_pyfim() -> dict[str, float]:
    print("Itemsets from lists, beside the fastest of pyfim's", ", ".join(PEERS))
    speedups = {}
    for name, support in SUPPORTS.items():
        rows = transactions(name)
        count = ceil(support * len(rows))
        ours_s, ours = best_time(partial(frequent_itemsets, rows, count))
        times = {k: best_time(partial(peer, rows, supp=-count))[0] for k, peer in PEERS.items()}
        fastest = min(times, key=times.__getitem__)
        theirs = {tuple(sorted(items)): n for items, n in fim.eclat(rows, supp=-count)}
        # pyfim omits the itemsets that every row holds.
        if {items: n for items, n in ours if n < len(rows)} != theirs:
            sys.exit(f"{name}: the itemsets differ from pyfim's")
        words_s, _all = best_time(partial(list, ours), 2)
        tracemalloc.start()
        frequent_itemsets(rows, count)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        tenfold_s, _same = best_time(partial(frequent_itemsets, rows * 10, count * 10), 2)
        speedups[name] = times[fastest] / ours_s
        print(
            f"  {name} at {support:.1%}: {len(ours):,} itemsets in {ours_s * 1e3:.1f} ms and "
            f"{peak_mb:.0f} MB; {fastest} {times[fastest] * 1e3:.1f} ms; {speedups[name]:.1f}x. "
            f"All as tuples: {words_s * 1e3:.0f} ms more. Ten times the rows: "
            f"{tenfold_s * 1e3:.0f} ms"
        )
    return speedups


def classical_apriori(bits: np.ndarray, min_count: int) -> tuple[int, int]:
    """As the paper describes it: unite every pair, then drop duplicates, then prune.

    Returns the numbers of frequent itemsets, and of the unions of the right size that it made.
    """
    candidates, made, found = [(item,) for item in range(len(bits))], len(bits), 0
    while candidates:
        counts = count_rows(bits, np.array(candidates))
        level = {items for items, n in zip(candidates, counts, strict=True) if n >= min_count}
        size, found = len(candidates[0]), found + len(level)
        unions = (a | b for a, b in combinations(map(frozenset, level), 2))
        joined = [union for union in unions if len(union) == size + 1]
        made += len(joined)
        unique = sorted(tuple(sorted(union)) for union in set(joined))
        candidates = [items for items in unique if level.issuperset(combinations(items, size))]
    return found, made


def beside_classical() -> list[dict[str, float]]:
    print("Candidates on mushroom, beside classical Apriori (in Python, with the same counting)")
    rows = transactions("mushroom")
    table = np.zeros((1 + max(map(max, rows)), len(rows)), bool)
    for number, row in enumerate(rows):
        table[row, number] = True
    bits, results = np.array([pack(column) for column in table]), []
    for support in (0.5, 0.4, 0.35, 0.3, 0.25):
        count = ceil(support * len(rows))
        ours_s, levels = best_time(partial(Levels, bits, len(rows), count, len(bits), 10**7))
        theirs_s, (found, made) = best_time(partial(classical_apriori, bits, count), 1)
        if found != len(levels):
            sys.exit(f"the two disagree at {support}")
        print(
            f"  {support:.0%}: {found:,} itemsets from {levels.candidates:,} candidates in "
            f"{ours_s * 1e3:.1f} ms; classical {made:,} in {theirs_s * 1e3:.0f} ms"
        )
        results.append({"support": support, "candidates": levels.candidates, "classical": made})
    return results


def known_causes() -> dict[str, bool]:
    print("Known causes in ai4i2020.csv (synthetic), at support 0.002 and confidence 0.5")
    table, found = open_table(DATA / "quality" / "ai4i2020.csv"), {}
    for result, causes in {
        "OSF": {"Torque", "Tool wear"},
        "HDF": {"Air temperature", "Process temperature", "Rotational speed"},
    }.items():
        settings = MiningSettings(min_support=0.002, min_confidence=0.5, consequents=[result])
        rules = mine(table, settings)
        used = ({s for item in rules.sides(n)[0] for s in item.sources} for n in range(len(rules)))
        rule = next((n for n, columns in enumerate(used) if columns == causes), None)
        found[result] = rule is not None
        if rule is not None:
            words = " -> ".join(rules.words(rule))
            print(f"  rule {rule + 1} of {len(rules)}: {words} ({rules.confidence[rule]:.2f})")
    return found


def held_out_flags(name: str) -> float:
    """Default rules from a random half of the rows, applied to the other half."""
    table = open_table(DATA / "quality" / name)
    halves = np.array_split(np.random.default_rng(0).permutation(len(table)), 2)
    known, new = (
        Table([_part(series, rows) for series in table.series], table.lines[rows])
        for rows in halves
    )
    flags = flag_rows(mine(known, MiningSettings()).fit_to_flag(), new)
    assert flags.came_true is not None
    right, flagged = flags.came_true.sum(), len(flags.at_risk)
    print(f"  {name}: {len(flags.rules)} rules flag {flagged} of {len(new)} rows, {right} rightly")
    return right / flagged


def _part(series: Series, rows: np.ndarray) -> Series:
    if series.numbers is None:
        return Series(series.name, series.unit, words=series.words.take(rows))  # type: ignore[union-attr]
    return Series(series.name, series.unit, series.numbers[rows])


def million_rows() -> dict[str, float]:
    print("The whole command on a million rows (ai4i2020.csv resampled, with noise)")
    rng, small = np.random.default_rng(0), csv.read_csv(DATA / "quality" / "ai4i2020.csv")
    big = small.take(rng.integers(0, len(small), 1_000_000))
    big = big.set_column(0, "UDI", pa.array(np.arange(len(big))))
    big = big.set_column(1, "Product ID", pa.array([f"P{n}" for n in range(len(big))]))
    for place in range(3, 8):
        values = big.column(place).to_numpy()
        noisy = np.round(values + rng.normal(0, values.std() / 100, len(big)), 2)
        big = big.set_column(place, big.column_names[place], pa.array(noisy))
    figures = {}
    with TemporaryDirectory() as folder:
        csv.write_csv(big, path := Path(folder, "big.csv"), csv.WriteOptions(quoting_style="none"))
        for name, more in {"osf": ["--consequent", "OSF"], "all": []}.items():
            command = [sys.executable, ROOT / "main.py", "mine", path, "--min-support", "0.002"]
            command += ["--min-confidence", "0.5", *more]
            start, peak = perf_counter(), 0
            process = psutil.Popen(command, stdout=subprocess.DEVNULL)
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                sleep(0.02)
            if process.returncode:
                sys.exit("the command failed")
            figures[f"{name}_s"], figures[f"{name}_mb"] = perf_counter() - start, peak / 1e6
            print(f"  {name} results: {figures[f'{name}_s']:.1f} s, {peak / 1e6:.0f} MB")
    return figures


def explosions() -> float:
    print("Thresholds that would explode")
    rows, steel = transactions("chess"), open_table(DATA / "quality" / "steel_plates.csv")
    slowest_s = 0.0
    for name, run in {
        "chess at 1 row": partial(frequent_itemsets, rows, 1),
        "steel_plates.csv at 0.0005": partial(mine, steel, MiningSettings(min_support=0.0005)),
    }.items():
        start = perf_counter()
        try:
            run()
            sys.exit(f"{name} was not stopped")
        except (TooManyItemsets, TooManyRules) as error:
            slowest_s = max(slowest_s, taken_s := perf_counter() - start)
            print(f"  {name}, after {taken_s:.1f} s: {error}")
    return slowest_s


def main() -> None:
    speedups = beside_pyfim()
    figures: dict[str, Any] = {"speedup": geometric_mean(speedups.values()), "speedups": speedups}
    print(f"  geometric mean {figures['speedup']:.1f}x; the target is 2x")
    figures |= {"candidates": beside_classical(), "known_causes": known_causes()}
    print("Flags on held-out rows")
    names = "ai4i2020.csv", "steel_plates.csv"
    figures["flag_precision"] = {name: held_out_flags(name) for name in names}
    figures |= {"million_rows": million_rows(), "explosion_s": explosions()}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
