"""Gathering a table's rows: numbers for every column, and text only for dates and clock times."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.names import TEXT_UNIT
from acquisition.formats.samples import Tape
from acquisition.formats.tables.cells import place_in
from acquisition.formats.tables.layout import Layout
from acquisition.formats.tables.numbers import decimal_marks, mask, to_numbers
from acquisition.formats.tables.rows import Chunk, Rows, split_chunk

_SUMMARY = (
    r"#[^A-Z#].*|合计|总计|平均值?"
    r"|(?i:totals?|sum|summe|mean|average|avg|min|max|minimum|maximum|std)\b.*"
)


@dataclass
class Body:
    path: Path
    layout: Layout
    stamp_columns: list[int]
    decimal: str | None
    values: Tape  # A channel for each column.
    lines: list[Sequence[int]] = field(default_factory=list)  # Each chunk's rows in the file.
    numeric: set[int] = field(default_factory=set)  # The columns that hold a number.
    stamps: list[pa.Array] = field(default_factory=list)
    first_words: dict[int, int] = field(default_factory=dict)  # A line, by column.
    left_out_lines: list[int] = field(default_factory=list)
    _marks: list[str] | None = None

    def add(self, chunk: Chunk, notes: list[str]) -> None:
        rows = self._split(chunk, notes)
        columns = rows.columns
        values = np.empty((len(columns), len(rows.lines)))
        words = {}
        for place, column in enumerate(columns):
            if place in self.stamp_columns or self.layout.columns[place].unit == TEXT_UNIT:
                values[place] = np.nan
                continue
            mark = self._marks[place] if self._marks else self.decimal or "."
            values[place], is_word = to_numbers(column, mark)
            if is_word is not None:
                words[place] = is_word
        keep = self._samples(rows, values, bool(words))
        for place, is_word in words.items():
            if (found := is_word & keep).any():
                self.first_words.setdefault(place, int(rows.lines[found.argmax()]))
        if not keep.any():
            return
        values, lines = (values, rows.lines) if keep.all() else (values[:, keep], rows.lines[keep])
        self.values.append(values)
        if len(self.numeric) < len(values):
            self.numeric.update(np.flatnonzero(~np.isnan(values).all(axis=1)).tolist())
        is_unbroken = lines[-1] - lines[0] == len(lines) - 1
        self.lines.append(range(lines[0], lines[-1] + 1) if is_unbroken else array("q", lines))
        if self.stamp_columns:
            parts = [pc.utf8_trim_whitespace(columns[place]) for place in self.stamp_columns]
            self.stamps.append(pc.binary_join_element_wise(*parts, " ").filter(keep))

    def column(self, place: int) -> np.ndarray:
        return self.values.samples().pick([place]).read()[0]

    def line_of(self, row: int) -> int:
        for lines in self.lines:
            if row < len(lines):
                break
            row -= len(lines)
        return lines[row]

    def _split(self, chunk: Chunk, notes: list[str]) -> Rows:
        layout, path = self.layout, self.path
        if chunk.has_doubtful_marks and not self.decimal and not self._marks:
            rows = split_chunk(chunk, layout, (), ".", path, notes)
            self._marks = decimal_marks(
                rows.columns, layout.separator, lambda row: place_in(path, rows.lines[row])
            )
            return rows
        marks = self._marks or [self.decimal or "."] * len(layout.columns)
        mark = max(".,", key=marks.count)
        numeric = tuple(
            place
            for place, example in enumerate(layout.examples)
            if example and marks[place] == mark and place not in self.stamp_columns
        )
        return split_chunk(chunk, layout, numeric, mark, path, notes)

    def _samples(self, rows: Rows, values: np.ndarray, has_words: bool) -> np.ndarray:
        """Which rows are samples, and not empty, a remark, a total or the header again."""
        keep = np.ones(len(rows.lines), bool)
        if len(bare := np.flatnonzero(np.isnan(values).all(axis=0))):
            cells = [column.take(bare).cast(pa.string()).fill_null("") for column in rows.columns]
            keep[bare] = ~mask(pc.binary_join_element_wise(*cells, ""), r"\s*|[-=_*]{4,}")
        if has_words and self.layout.examples[0] and rows.columns[0].type == pa.string():
            first = pc.utf8_trim_whitespace(rows.columns[0])
            headings = [re.escape(cells[0]) for cells in self.layout.header_rows if cells[0]]
            is_summary = mask(first, _SUMMARY)
            self.left_out_lines += rows.lines[is_summary].tolist()
            keep &= ~is_summary
            for heading in headings:
                keep &= ~mask(first, heading)
        return keep
