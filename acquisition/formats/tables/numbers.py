"""Columns of text into numbers, whichever decimal mark the file uses."""

from collections.abc import Callable
from contextlib import suppress
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.options import NeedsOption
from acquisition.formats.tables import cells
from configs.units import conversion
from resources.messages import _

_FLOAT = pa.float64()
_MANY_CELLS = 1000


def matches(column: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(column, f"^(?:{pattern})$").fill_null(False)


def mask(column: pa.Array, pattern: str) -> np.ndarray:
    return matches(column, pattern).to_numpy(zero_copy_only=False)


def decimal_marks(
    columns: list[pa.Array], separator: str, where: Callable[[int], str]
) -> list[str] | None:
    """Each column's decimal mark: by its own cells, or else by the other columns'.

    None if no cell shows one.
    """
    columns = [_respelled(column) for column in columns]
    shown = [{mark for mark in ".," if _shows(column, mark)} for column in columns]
    in_file = set().union(*shown)
    # Semicolons are usual where points stand between thousands.
    doubtful = "|".join(cells.EITHER_WAY[mark] for mark in (".," if separator == ";" else ","))
    marks = []
    for column, own in zip(columns, shown, strict=True):
        candidates = own or in_file
        if len(candidates) != 1 and (row := pc.index(matches(column, doubtful), True).as_py()) >= 0:
            raise NeedsOption(
                _(
                    '{where}: the mark in "{cell}" may stand before decimals or between thousands. '
                    "Say whether the decimal mark is a point or a comma."
                ).format(where=where(row), cell=column[row].as_py()),
                "decimal",
            )
        marks.append("," if candidates == {","} else ".")
    return marks if in_file else None


def to_numbers(column: pa.Array, decimal: str) -> tuple[np.ndarray, np.ndarray | None]:
    """The numbers, with NaN for all else; and which cells held words, if any did.

    Each step costs more than the last, and is taken only for cells that are still unread.
    """
    if column.type == _FLOAT:
        return column.to_numpy(zero_copy_only=False), None
    if decimal == ".":
        with suppress(pa.ArrowInvalid):
            return _cast(column), None
    if len(column) > _MANY_CELLS and len(pc.unique(column[:_MANY_CELLS])) < _MANY_CELLS / 10:
        coded = column.fill_null("").dictionary_encode()  # Such as labels: read each word once.
        numbers, is_word = to_numbers(coded.dictionary, decimal)
        codes = coded.indices.to_numpy()
        return numbers[codes], None if is_word is None else is_word[codes]
    plain = _with_points(pc.ascii_trim_whitespace(column), decimal)
    with suppress(pa.ArrowInvalid):
        return _cast(plain), None
    numbers, unread = _read_plain(plain)
    odd = _respelled(column.filter(unread).fill_null(""))
    odd = _with_points(_without(odd, r"[^\d.,+-]", where=cells.SPACED_THOUSANDS), decimal)
    numbers[unread], still_unread = _read_plain(odd)
    is_word = np.zeros(len(column), bool)
    is_word[unread] = still_unread & ~mask(odd, cells.MISSING)
    return numbers, is_word if is_word.any() else None


def spelled_numbers(column: pa.Array, decimal: str, unit: str) -> np.ndarray:
    """From cells such as TRUE, 0x1F and 20.5 °C. One whose unit is not convertible gives NaN."""
    column = pc.utf8_trim_whitespace(column)
    parts = pc.extract_regex(column, f"^{cells.WITH_UNIT}$")
    own = pc.struct_field(parts, "unit").fill_null("").dictionary_encode()
    found = [
        (name == (unit or None) or (unit and cells.is_unit(name))) and conversion(name, unit)
        for name in own.dictionary.to_pylist()
    ]
    scales, offsets = np.array([one or (np.nan, 0.0) for one in found])[own.indices.to_numpy()].T
    numbers = to_numbers(pc.struct_field(parts, "number"), decimal)[0] * scales + offsets
    numbers[mask(column, f"(?i:{cells.TRUE})")] = 1
    numbers[mask(column, f"(?i:{cells.FALSE})")] = 0
    is_hexadecimal = mask(column, cells.HEXADECIMAL)
    numbers[is_hexadecimal] = column.filter(is_hexadecimal).cast(pa.int64())
    return numbers


def read_numbers(
    columns: list[list[str]], decimal: str | None, separator: str, where: Callable[[int], str]
) -> list[np.ndarray]:
    """For a few cells that are not part of a table's body."""
    arrays = [pa.array(column, pa.string()) for column in columns]
    marks = (not decimal and decimal_marks(arrays, separator, where)) or repeat(decimal or ".")
    return [to_numbers(array, mark)[0] for array, mark in zip(arrays, marks, strict=False)]


def _respelled(column: pa.Array) -> pa.Array:
    """With ordinary digits, blanks and minus signs."""
    column = pc.utf8_trim_whitespace(pc.utf8_normalize(column, "NFKC"))
    column = pc.replace_substring(column, "−", "-")
    column = pc.replace_substring_regex(column, cells.SPACED_SIGN, r"\1\2")
    return pc.replace_substring_regex(column, cells.ACCOUNTING_MINUS, r"-\1\2")


def _with_points(column: pa.Array, decimal: str) -> pa.Array:
    """With a decimal point, and no marks between thousands."""
    group = "," if decimal == "." else "."
    if pc.any(pc.match_substring(column, group)).as_py():
        column = _without(column, f"[{group}]", where=cells.GROUPED[decimal])
    elif decimal == ".":
        return column
    return pc.replace_substring(column, ",", ".")


def _read_plain(column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    is_plain = mask(column, cells.PLAIN_NUMBER)
    numbers = np.full(len(column), np.nan)
    numbers[is_plain] = _cast(column.filter(is_plain))
    return numbers, ~is_plain


def _shows(column: pa.Array, mark: str) -> bool:
    fitting = column.filter(matches(column, cells.WITH_DECIMAL[mark]))
    unclear = matches(fitting, rf"{cells.EITHER_WAY['.']}|{cells.EITHER_WAY[',']}|[+-]?\d+")
    return pc.all(unclear).as_py() is False


def _without(column: pa.Array, marks: str, where: str) -> pa.Array:
    chosen = matches(column, where)
    bare = pc.replace_substring_regex(column.filter(chosen), marks, "")
    return pc.replace_with_mask(column, chosen, bare)


def _cast(column: pa.Array) -> np.ndarray:
    return column.cast(_FLOAT).to_numpy(zero_copy_only=False)
