"""Deciding whether a column holds numbers or words."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.tables.cells import MISSING, is_missing, is_number
from acquisition.formats.tables.numbers import decimal_marks, mask, matches, to_numbers
from acquisition.sessions.no_value import without_codes
from acquisition.sessions.streams import Channel
from analysis.quality.table import Series
from resources.messages import _

_PROBED_CELLS = 500
_NUMBER_SHARE = 0.8
_SIGN = r"[%$€£¥‰]|°[CF]?"
# "None" and "error" are states like any other where a column holds words.
_NO_WORD = r"(?i:nan|n/a|null|#N/A|[-–—?]*)"

Pieces = list[pa.Array]  # Each of numbers or of text.


def to_series(
    columns: list[Channel],
    pieces: list[Pieces],
    decimal: str | None,
    separator: str,
    where: Callable[[int], str],
    notes: list[str],
) -> list[Series]:
    """`pieces` is emptied as it goes, to save memory. `where` names a row's place."""
    numeric = {place for place, column in enumerate(pieces) if _holds_numbers(column)}
    texts = {
        place: _unsigned(_as_text(pieces[place]))
        for place in sorted(numeric)
        if any(piece.type == pa.string() for piece in pieces[place])
    }
    found = None if decimal else _decimal_marks(list(texts.values()), separator, where)
    marks = dict(zip(texts, found or [decimal or "."] * len(texts), strict=True))
    series = []
    for place, column in enumerate(columns):
        own, pieces[place] = pieces[place], []
        if place not in numeric:
            series.append(Series(column.name, column.unit, words=_words(_as_text(own))))
            continue
        cells = texts.pop(place) if place in texts else pa.concat_arrays(own)
        numbers, is_word = to_numbers(cells, marks.get(place, "."))
        if is_word is not None:
            row = int(is_word.argmax())
            note = _(
                '{where}: "{cell}" in "{name}" is not a number. Such cells count as missing: '
                "{count} in all."
            )
            notes.append(
                note.format(
                    where=where(row), cell=cells[row], name=column.name, count=is_word.sum()
                )
            )
        series.append(Series(column.name, column.unit, without_codes(numbers)))
        pa.default_memory_pool().release_unused()
    return series


def _decimal_marks(
    columns: list[pa.Array], separator: str, where: Callable[[int], str]
) -> list[str] | None:
    """Judged by the first rows in which each column shows each mark."""
    marked = [
        pc.indices_nonzero(pc.match_substring(column, mark))[:_PROBED_CELLS].to_numpy()
        for column in columns
        for mark in ".,"
    ]
    if not marked:
        return None
    rows = np.unique(np.concatenate(marked))
    return decimal_marks([c.take(rows) for c in columns], separator, lambda row: where(rows[row]))


def _holds_numbers(pieces: Pieces) -> bool:
    if any(piece.type != pa.string() and piece.null_count < len(piece) for piece in pieces):
        return True
    cells = _as_text(pieces).drop_null()
    probe = _unsigned(cells.take(np.arange(0, len(cells), len(cells) // _PROBED_CELLS + 1)))
    filled = [cell.strip() for cell in probe.to_pylist() if not is_missing(cell.strip())]
    is_code = mask(probe, r"0\d+").any()
    return sum(map(is_number, filled)) >= _NUMBER_SHARE * len(filled) > 0 and not is_code


def _as_text(pieces: Pieces) -> pa.Array:
    return pa.concat_arrays([piece.cast(pa.string()) for piece in pieces])


def _unsigned(cells: pa.Array) -> pa.Array:
    """Without the percent and currency signs that a spreadsheet's formats add."""
    if not mask(cells.drop_null()[:_PROBED_CELLS], rf".*(?:{_SIGN}).*").any():
        return cells
    bare = pc.replace_substring_regex(cells, rf"\s*(?:{_SIGN})\s*", "")
    return pc.if_else(matches(cells, MISSING), cells, bare)


def _words(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(matches(cells, _NO_WORD), None, cells)
