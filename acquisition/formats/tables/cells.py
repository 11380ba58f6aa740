"""Cells, and how numbers and times are spelled in them. The patterns suit both `re` and Arrow."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

from acquisition.formats.names import SECONDS_IN
from resources.messages import UserError, _

SEPARATORS = "\t;|,，"
_CACHED_CELLS = 512  # Finding a layout asks about the same few cells many times.
_END = "\uffff"  # No text holds this.

PLAIN_NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
# A mark that may stand between thousands, or before decimals: 1,234 and 1.234.
EITHER_WAY = {mark: rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}" for mark in ".,"}
GROUPED = {
    decimal: rf"[+-]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{decimal}]\d*)?"
    for decimal, group in (".,", ",.")
}
# Unless it reads either way, a number like this shows which mark the file uses for decimals.
WITH_DECIMAL = {mark: rf"[+-]?\d*[{mark}]\d+(?:[eE][+-]?\d+)?|{GROUPED[mark]}" for mark in GROUPED}
SPACED_THOUSANDS = "[+-]?\\d{1,3}(?:[ '’\u00a0\u202f]\\d{3})+(?:[.,]\\d*)?"
ACCOUNTING_MINUS = r"^\(([\d.,' ]*\d)\)$|^([\d.,' ]*\d)-$"
MISSING = r"(?i:[+-]?(?:nan|inf|infinity)|n/?a|n\.a\.|null|none|err|error|ovf|over|#\S*|[-–—?*+]*)"

SPACED_SIGN = r"^([+-]) +([\d.,])"  # Some loggers pad between the sign and the digits.
TRUE, FALSE = "true|wahr|vrai", "false|falsch|faux"
HEXADECIMAL = r"0[xX][0-9a-fA-F]{1,13}"
WITH_UNIT = r"(?P<number>[+\-−]? *[\d.,]*\d(?:[eE][+-]?\d+)?) ?(?P<unit>[^\d\s.,:+\-/]\S*)"

_UNIT = re.compile(
    r"[°%‰℃Ω]\w*|[kM]Ω|[a-zµμNW]{1,4}[²³]?(?:[/·*.][a-z0-9^²³]{1,4})+|m[²³]|1/\w+|L/\w+"
    r"|[kMmµμunhcd]?(?:V|A|W|N|Nm|N·m|Pa|Hz|g|m|s|l|L|J|K|bar|rad|Ohm|Wh)|C|F|G|dBA?|pp[mb]"
    r"|(?i:rpm|psi|deg ?[cf]?|degrees?|volts?|amps?|amperes?|celsius|counts?|percent|kph|mph|lbf"
    r"|v[ad]c|k?hz)"
)
_SPELLED = re.compile(rf"(?i:{TRUE}|{FALSE})|{HEXADECIMAL}")
_WITH_UNIT = re.compile(WITH_UNIT)
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = (
    r"\d{1,4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,4}"
    rf"|\d{{1,2}}[a-z.]{{0,2}}[- /]?{_MONTH}[- /,]*\d{{2}}|{_MONTH}[- /]+\d|\d{{4}}[- /]{_MONTH}"
)
_STAMP = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DATE})|(?:\d{{8}}[T _]|[上下]午 ?)?\d+:\d\d|\d{{8}}[T _-]\d{{6}}",
    re.I,
)
_NUMBER = re.compile(
    "|".join([PLAIN_NUMBER, *WITH_DECIMAL.values(), SPACED_THOUSANDS, r"(?i:[+-]?(?:nan|inf))"])
    + r"|\(\d+[.,]\d+\)|[\d.,]*\d-"
)
_EITHER_WAY = re.compile("|".join(EITHER_WAY.values()))
_MISSING = re.compile(MISSING)


@lru_cache(maxsize=_CACHED_CELLS)
def is_number(cell: str) -> bool:
    cell = cell.replace("−", "-")
    return bool(_NUMBER.fullmatch(re.sub(SPACED_SIGN, r"\1\2", cell) if " " in cell else cell))


@lru_cache(maxsize=_CACHED_CELLS)
def is_stamp(cell: str) -> bool:
    """Whether the cell is a date, a clock time or both."""
    return bool(_STAMP.match(cell)) and not is_number(cell) and not re.search(r"[;|\t]", cell)


@lru_cache(maxsize=_CACHED_CELLS)
def is_value(cell: str) -> bool:
    return is_number(cell) or is_stamp(cell)


def shown_decimal(cells: Iterable[str]) -> str | None:
    """The decimal mark, if these cells show just one."""
    clear = [cell for cell in cells if not _EITHER_WAY.fullmatch(cell)]
    shown = [mark for mark in ".," if any(re.fullmatch(WITH_DECIMAL[mark], c) for c in clear)]
    return shown[0] if len(shown) == 1 else None


def is_unit(text: str) -> bool:
    return text in SECONDS_IN or (bool(_UNIT.fullmatch(text)) and not is_missing(text))


def unit_in(cell: str) -> str:
    """The unit in a cell such as "20.5 °C", or else ""."""
    match = _WITH_UNIT.fullmatch(cell)
    return match["unit"] if match and is_unit(match["unit"]) else ""


def is_spelled(cell: str) -> bool:
    """Whether the cell is a number in another form: TRUE, 0x1F or 20.5 °C."""
    return bool(_SPELLED.fullmatch(cell) or unit_in(cell))


def is_reading(cell: str) -> bool:
    return is_value(cell) or is_spelled(cell)


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def place_in(path: Path, line: int) -> str:
    return _("{file}, line {line}").format(file=path.name, line=line)


def split_rows(
    text: str, separator: str, first_line: int, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """Rows of any length, each with the line on which it begins."""
    line = first_line
    # Only a cell whose quotation mark is still open can take in the last line.
    lines = chain(io.StringIO(text), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                break
            yield line, cells
            line = first_line + reader.line_num
    raise UserError(
        _("{where}: a quotation mark is never closed. Remove it.").format(
            where=place_in(path, line)
        )
    )
