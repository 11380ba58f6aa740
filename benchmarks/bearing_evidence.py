"""What the evidence without training names, for each whole record of the public bearing sets.

python benchmarks/bearing_evidence.py
"""

import csv
import math
import os
from collections import Counter
from pathlib import Path

from scipy.io import loadmat

from analysis.engines.bearing.evidence import examine

SHARED = Path(os.environ.get("RIGWATCH_SHARED", Path(__file__).resolve().parents[2] / "shared"))
SETS = ("cwru", "cwru_fan_end", "mfpt", "ims", "femto")
PARTS = ("outer", "inner", "ball", "cage")


def bearing_of(row: dict[str, str]) -> str:
    """A geometry that has the manifest's fault orders. CWRU's drive end lists none."""
    if "bpfo" not in row:
        return "6205"
    outer, inner, spin = (float(row[name]) for name in ("bpfo", "bpfi", "bsf"))
    ratio = (inner - outer) / (inner + outer)
    pitch = 2 * spin / (1 - ratio**2)
    angle_deg = math.degrees(math.acos(min(ratio * pitch, 1)))
    return f"{round(inner + outer)}, 1, {pitch:.5f}, {angle_deg:.3f}"


def outcomes(row: dict[str, str], folder: Path) -> dict[str, bool]:
    samples = loadmat(folder / row["file"])[row["channels"]].ravel()
    found = examine(samples, float(row["rate_hz"]), "g", float(row["rpm"]), bearing_of(row))
    fault, named = row["fault"], found.suspect
    result = {"more than one finding": sum(line.showing == "clear" for line in found.lines) > 1}
    if fault == "normal":
        return result | {"healthy blamed": named is not None}
    if fault not in PARTS:
        return result | {"worn out, some part named": named is not None}
    kind = "ball named" if fault == "ball" else "race named"
    return result | {kind: named == fault, "wrong part": named not in (None, fault)}


def main() -> None:
    hits: Counter[tuple[str, str]] = Counter()
    totals: Counter[tuple[str, str]] = Counter()
    for name in SETS:
        folder = SHARED / "data" / name
        for row in csv.DictReader((folder / "manifest.csv").read_text("utf-8").splitlines()):
            for what, happened in outcomes(row, folder).items():
                for key in ((what, name), (what, "all")):
                    hits[key] += happened
                    totals[key] += 1
    for what, name in sorted(totals):
        print(f"{what:28}{name:14}{hits[what, name]:4} of {totals[what, name]}")


if __name__ == "__main__":
    main()
