"""How numbers and times are spelled in a cell. The patterns suit both `re` and Arrow."""

import math
import re

from acquisition.formats.options import NeedsOption
from resources.messages import UserError, _

SEPARATORS = "\t;|,，"

PLAIN_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
# A mark that may stand between thousands, or before decimals: 1,234 and 1.234.
EITHER_WAY = {mark: rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}" for mark in ".,"}
GROUPED = {
    decimal: rf"[+-]?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{decimal}]\d*)?"
    for decimal, group in (".,", ",.")
}
# Unless it reads either way, a number like this shows which mark the file uses for decimals.
WITH_DECIMAL = {mark: rf"[+-]?\d*[{mark}]\d+(?:[eE][+-]?\d+)?|{GROUPED[mark]}" for mark in GROUPED}
SPACED_THOUSANDS = "[+-]?\\d{1,3}(?:[ '’\u00a0\u202f]\\d{3})+(?:[.,]\\d*)?"
MISSING = r"(?i:[+-]?(?:nan|inf|infinity)|n/?a|n\.a\.|null|none|err|error|ovf|over|#\S*|[-–—?*]*)"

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
    "|".join([PLAIN_NUMBER, *WITH_DECIMAL.values(), SPACED_THOUSANDS, "(?i:[+-]?(?:nan|inf))"])
)
_MISSING = re.compile(MISSING)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.replace("−", "-")))


def is_stamp(cell: str) -> bool:
    """Whether the cell is a date, a clock time or both."""
    return bool(_STAMP.match(cell)) and not is_number(cell) and not re.search(r"[;|\t]", cell)


def is_value(cell: str) -> bool:
    return is_number(cell) or is_stamp(cell)


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def unclear_decimal(cell: str, where: str) -> NeedsOption:
    return NeedsOption(
        _(
            '{where}: the mark in "{cell}" may stand before decimals or between thousands. '
            "Say whether the decimal mark is a point or a comma."
        ).format(where=where, cell=cell),
        "decimal",
    )


def read_number(cell: str, decimal: str | None, where: str) -> float:
    """One number that stands alone, with no column to show its decimal mark."""
    if decimal is None:
        if re.fullmatch(EITHER_WAY[","], cell):
            raise unclear_decimal(cell, where)
        decimal = "," if "," in cell and not re.fullmatch(GROUPED["."], cell) else "."
    plain = cell
    if re.fullmatch(GROUPED[decimal], cell) or re.fullmatch(SPACED_THOUSANDS, cell):
        plain = re.sub(
            rf"[^\d{decimal}+-]" if re.search(r"[^\d.,+-]", cell) is None else r"[^\d.,+-]",
            "",
            cell,
        )
    plain = plain.replace(",", ".")
    if not re.fullmatch(PLAIN_NUMBER, plain) or not math.isfinite(float(plain)):
        raise UserError(_('{where}: "{cell}" is not a number.').format(where=where, cell=cell))
    return float(plain)
