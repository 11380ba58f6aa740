"""The segments of an LVM file, handed to lvm_read some thousand rows at a time.

Only `read_lines` is used: `lvm_read.read` unpickles a file beside its input even when told not to.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from lvm_read import read_lines

from resources.messages import _

_BATCH_CHARS = 1 << 20
_KEYS = ("Samples", "Date", "Time", "Y_Unit_Label", "X_Dimension", "X0", "Delta_X")
_ABOUT = ("Operator", "Project", "Description", "Test_Name", "UUT_Name", "UUT_M/N", "UUT_S/N")
_HEADER_LINE = re.compile(r"(?!NaN|Inf)[A-Za-z*]")


@dataclass(frozen=True)
class Batch:
    names: list[str]  # Of every column, with `X_Value` and `Comment`.
    header: dict[str, Any]  # Of its segment. Each value is a list, for the columns from the second.
    is_first: bool  # In its segment.
    values: np.ndarray  # (columns, rows)
    comments: list[str]


def stated(header: dict[str, Any], key: str, column: int, default: Any = "") -> Any:
    values = header.get(key, [])
    is_given = column <= len(values) and values[column - 1] == values[column - 1] != ""
    return values[column - 1] if is_given else default


def start_of(header: dict[str, Any], column: int) -> datetime | None:
    text = f"{stated(header, 'Date', column)} {stated(header, 'Time', column)}"
    try:
        start = datetime.fromisoformat(text.replace("/", "-"))
    except ValueError:
        return None
    return start if start.year > 1904 else None  # LabVIEW's epoch stands for "no date".


def read_batches(
    lines: Iterable[str], notes: list[str], about: list[tuple[str, str]]
) -> Iterator[Batch]:
    """Who made the file, and what for, is added to `about`."""
    separator, heading, is_first = "\t", "", True
    header: dict[str, str] = {}
    rows: list[str] = []
    chars = 0
    for line in lines:
        if heading and not _HEADER_LINE.match(line):
            if not line.endswith("\n") and (
                line := _without_torn_cell(line, rows, separator, notes)
            ):
                line += "\n"
            if line.strip(separator + " \n"):
                rows.append(line)
                chars += len(line)
            if chars < _BATCH_CHARS:
                continue
        if rows:
            yield _parse(header, heading, rows, separator, is_first)
            rows, chars, is_first = [], 0, False
        if line.startswith("Separator"):
            separator = line[len("Separator")]
        key = line.partition(separator)[0]
        if key == "Channels":
            header, is_first = {}, True
        elif key in _KEYS:
            header[key] = line.rstrip(" \n") + "\n"
        elif key in _ABOUT:
            about.append((key, line.partition(separator)[2].strip(separator + " \n")))
        elif key == "X_Value":
            heading = line.rstrip(separator + " \n") + "\n"
    if rows:
        yield _parse(header, heading, rows, separator, is_first)


def _without_torn_cell(line: str, rows: list[str], separator: str, notes: list[str]) -> str:
    """A last line with fewer cells or digits than the one before it was cut off mid-write."""
    cells, before = line.rstrip("\0").split(separator), (rows or [line])[-1].split(separator)
    digits = [len(re.split(r"[.,]", row[-1].strip())[-1]) for row in (cells, before)]
    if len(cells) >= len(before) and digits[0] >= digits[1]:
        return separator.join(cells)
    notes.append(_("The file is cut short. What its last line lacks counts as missing."))
    return separator.join(cells[:-1])


def _parse(
    header: dict[str, str], heading: str, rows: list[str], separator: str, is_first: bool
) -> Batch:
    width = heading.count(separator) + 1
    # The library goes by the length of the `Channels` line, and by a decimal mark that old
    # writers do not state. Taking commas for points harms no file that is parted by tabs.
    opening = [f"Decimal_Separator{separator}{'.' if separator == ',' else ','}\n", "\n"]
    opening.append(separator.join(["Channels", "0", *[""] * (width - 2)]) + "\n")
    segment = read_lines([*opening, *header.values(), heading, *rows], separator)[0]
    values = np.full((width, len(rows)), np.nan)
    found = segment.pop("data").T
    values[: len(found)] = found
    return Batch(segment["Channel names"], segment, is_first, values, segment.pop("comments", []))
