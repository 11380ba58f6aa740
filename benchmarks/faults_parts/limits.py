"""The limits of docs/limits.md, under a memory cap: at one it works, and past it is refused."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from acquisition.campaigns.plan import make_plan, planned_runs
from acquisition.formats import open_recording
from acquisition.formats.manifest import read_manifest
from acquisition.formats.options import NO_OPTIONS, ImportOptions
from acquisition.recording.feed import Feed
from acquisition.sources.decoding.splitter import LineSplitter
from analysis.quality.mining import mine
from analysis.quality.reading import open_table
from analysis.quality.settings import MiningSettings
from configs.rig import Rig, load_rig
from configs.settings import validate
from configs.trial_schemes import Scheme
from resources.messages import UserError

from .capped import run_capped, within
from .trial import Trial, refusal, require

_WORKS_S, _REFUSED_S = 20, 5


def run(trial: Trial) -> None:
    run_capped(trial, _try_all)


def _try_all(trial: Trial) -> None:
    file = trial.folder.joinpath
    # What is tried with a size; the size that works, if that is cheap; one past; and the refusal.
    limits: dict[str, tuple[Callable[[int], object], int | None, int, str]] = {
        "file size": (partial(_sized, file("a.wav"), open_recording), None, 8 * 10**9 + 1, "8 GB"),
        "workbook": (partial(_sized, file("a.xlsx"), open_recording), None, 500_000_001, "500"),
        "manifest": (partial(_sized, file("m.csv"), _manifest), None, 50_000_001, "too large"),
        "table size": (partial(_sized, file("t.csv"), open_table), None, 10**9 + 1, "1 GB"),
        "rig file": (partial(_sized, file("a.toml"), load_rig), None, 5_000_001, "too large"),
        "file channels": (partial(_columns, file("b.csv"), _import), 4096, 4097, "4096"),
        "file line": (partial(_long_line, file("c.csv")), 10**6, 300_000_000, "not a table"),
        "table columns": (partial(_columns, file("d.csv"), open_table), 2000, 2001, "columns"),
        "rig channels": (_channels, 1024, 1025, "1,024"),
        "rig sources": (_sources, 64, 65, "64"),
        "sample rate": (lambda hz: _feed(rate_hz=hz), 10**7, 10**7 + 1, "rate_hz"),
        "fields": (lambda count: _feed(fields=count), 1024, 1025, "fields"),
        "frame": (lambda count: _feed(samples_per_frame=count), 8192, 8193, "samples_per_frame"),
        "expression": (_expression, 1000, 1001, "1000"),
        "wire line": (_wire_line, 16_384, 16_385, "too long"),
        "scheme steps": (lambda steps: _plan(steps, 1), 100, 101, "100"),
        "runs": (lambda subjects: _plan(1, subjects), 5000, 5001, "5,000"),
        "rules": (partial(_rules, file("e.csv")), 8, 150, "support"),
    }
    for name, (attempt, most, past, words) in limits.items():
        if trial.options.only not in name:
            continue
        if most is not None:
            with trial.case(f"{name}, at {most:,}"), within(_WORKS_S):
                attempt(most)
        # Only the search itself can show that there are too many rules.
        with trial.case(f"{name}, at {past:,}"), within(60 if name == "rules" else _REFUSED_S):
            said = refusal(partial(attempt, past))
            require(words in said, f"the refusal reads: {said}")


def _sized(file: Path, read: Callable[[Path], object], size: int) -> None:
    file.touch()
    os.truncate(file, size)  # Sparse, so it takes no room.
    read(file)


def _manifest(file: Path) -> None:
    read_manifest(file, NO_OPTIONS)


def _import(file: Path) -> None:
    open_recording(file, ImportOptions(rate_hz=10))


def _columns(file: Path, read: Callable[[Path], object], count: int) -> None:
    rows = [[f"c{n}" for n in range(count)], *([f"{row}.5"] * count for row in (3, 1, 2))]
    file.write_text("".join(",".join(row) + "\n" for row in rows))
    read(file)


def _long_line(file: Path, length: int) -> None:
    """Long numbers in 4,000 columns or, if those would be absurd, a line that never ends."""
    row = b",".join([b"1.5".ljust(250, b"0")[:-1]] * 4000) + b"\n"
    names = b",".join(b"c%d" % n for n in range(4000)) + b"\n"
    file.write_bytes(names + (row * 3 if length <= len(row) else b"1" * length))
    _import(file)


def _udp(number: int, channels: int = 1, **settings: object) -> dict[str, object]:
    named = [{"name": f"c{number}-{n}", "column": 0} for n in range(channels)]
    return {"kind": "udp", "port": 50_000 + number, "channels": named, **settings}


def _build(sources: list[dict[str, object]], **more: object) -> None:
    """Its sources are built, and never opened."""
    Feed(validate(Rig, {"name": "Large", "sources": sources, **more}, "rig"))


def _feed(**settings: object) -> None:
    _build([_udp(0, 1, **settings)])


def _channels(count: int) -> None:
    _build([_udp(0, count)])


def _sources(count: int) -> None:
    _build([_udp(number) for number in range(count)])


def _expression(length: int) -> None:
    text = ("[c0-0]" + " + [c0-0]" * 110).ljust(length, "\n")
    _build([_udp(0)], derived=[{"name": "sum", "expression": text}])


def _wire_line(length: int) -> None:
    def reject(_line: bytes, why: str) -> None:
        raise UserError(why)

    require(LineSplitter(reject).split(b"1" * length + b"\n"), "the line is lost")


def _plan(steps: int, subjects: int) -> None:
    values = {"tag": "t", "name": "T", "asks": ["plot"]}
    scheme = validate(Scheme, values | {"steps": [{"level": "a", "seconds": 1}] * steps}, "scheme")
    planned_runs(make_plan("Trial", scheme, [{"plot": str(n)} for n in range(subjects)], 1))


def _rules(file: Path, columns: int) -> None:
    """Columns that all agree: every combination of them makes a rule."""
    rows = [[f"c{n}" for n in range(columns)], *([word] * columns for word in ["up", "down"] * 50)]
    file.write_text("".join(",".join(row) + "\n" for row in rows))
    mine(open_table(file), MiningSettings(min_support=0.1, method="paper"))
