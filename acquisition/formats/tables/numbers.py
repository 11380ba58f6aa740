"""Columns of text into numbers, whichever decimal mark the file uses."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.tables import cells

_FLOAT = pa.float64()


def matches(column: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(column, f"^(?:{pattern})$").fill_null(False)


def decimal_marks(columns: list[pa.Array], where: Callable[[int], str]) -> list[str] | None:
    """Each column's decimal mark: by its own cells, or else by the other columns'.

    None if no cell shows one.
    """
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    shown = [{mark for mark in ".," if _shows(column, mark)} for column in columns]
    in_file = set().union(*shown)
    marks = []
    for column, own in zip(columns, shown, strict=True):
        candidates = own or in_file
        if len(candidates) != 1:
            row = pc.index(matches(column, cells.EITHER_WAY[","]), True).as_py()
            if row >= 0:
                raise cells.unclear_decimal(column[row].as_py(), where(row))
        marks.append("," if candidates == {","} else ".")
    return marks if in_file else None


def to_numbers(column: pa.Array, decimal: str) -> tuple[np.ndarray, np.ndarray | None]:
    """The numbers, with NaN for all else; and which cells held words, if any may have."""
    if decimal == ".":
        with suppress(pa.ArrowInvalid):
            return _cast(column), None
    column = pc.utf8_trim_whitespace(column)
    group = "," if decimal == "." else "."
    if pc.any(pc.match_substring(column, group)).as_py():
        column = _without(column, f"[{group}]", where=cells.GROUPED[decimal])
    column = pc.replace_substring(column, ",", ".")
    with suppress(pa.ArrowInvalid):
        return _cast(column), None
    column = pc.replace_substring(column, "−", "-")
    column = _without(column, r"[^\d.+-]", where=cells.SPACED_THOUSANDS)
    is_number = matches(column, cells.PLAIN_NUMBER)
    is_word = pc.invert(pc.or_(is_number, matches(column.fill_null(""), cells.MISSING)))
    return _cast(pc.if_else(is_number, column, None)), is_word.to_numpy(zero_copy_only=False)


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
