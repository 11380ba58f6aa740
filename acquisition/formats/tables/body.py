"""Gathering a table's rows: numbers for every column, and text only where it will be needed."""

import re
import unicodedata
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats import MAX_CHANNELS
from acquisition.formats.names import TEXT_UNIT, time_unit
from acquisition.formats.samples import Tape
from acquisition.formats.tables.cells import (
    is_number,
    is_spelled,
    is_value,
    place_in,
    shown_decimal,
    unit_in,
)
from acquisition.formats.tables.layout import Layout
from acquisition.formats.tables.numbers import decimal_marks, mask, spelled_numbers, to_numbers
from acquisition.formats.tables.rows import Chunk, Rows, split_chunk
from acquisition.formats.tables.sections import Section, find_sections
from acquisition.formats.tables.summaries import SUMMARY_WORDS, summary_rows
from acquisition.sessions.no_value import without_codes
from acquisition.sessions.streams import Channel
from resources.messages import _

_MAX_REMARKS = 1000
_SUMMARY = rf"#[^A-Z#].*|(?:{SUMMARY_WORDS}).*"


@dataclass
class Words:
    """A column of a few recurring words, such as the names of channels."""

    is_exact: bool = False  # As labels and units are: mOhm is not MOhm.
    codes: dict[str, int] = field(default_factory=dict)
    _spellings: dict[str, str] = field(default_factory=dict)
    _pieces: list[np.ndarray] = field(default_factory=list)

    def append(self, coded: pa.DictionaryArray, keep: np.ndarray) -> None:
        words = coded.dictionary.to_pylist()
        codes = [self.codes.setdefault(self._usual(word), len(self.codes)) for word in words]
        self._pieces.append(np.array(codes, np.int16)[coded.indices.to_numpy()[keep]])

    def _usual(self, word: str) -> str:
        """Its first spelling. Letter case tells only symbols apart, such as p and P."""
        if self.is_exact:
            return word.strip()
        word = unicodedata.normalize("NFC", word).strip(" \t.\0")
        key = unicodedata.normalize("NFKC", word)
        return self._spellings.setdefault(key.casefold() if len(key) > 3 else key, word)

    def rows(self) -> np.ndarray:
        """Each row's code."""
        return np.concatenate(self._pieces)


@dataclass
class Body:
    path: Path
    layout: Layout
    stamp_columns: list[int]
    decimal: str | None
    values: Tape  # A channel for each column.
    words: dict[int, Words]  # By column. One that holds too many is dropped.
    lines: list[Sequence[int]] = field(default_factory=list)  # Each chunk's rows in the file.
    numeric: set[int] = field(default_factory=set)  # The columns that hold a number.
    stamps: list[pa.Array] = field(default_factory=list)
    first_words: dict[int, int] = field(default_factory=dict)  # A line, by column.
    left_out_lines: list[int] = field(default_factory=list)
    header_rows: list[int] = field(default_factory=list)  # Those that follow a repeated header.
    remarks: dict[str, int] = field(default_factory=dict)  # Between the rows, with their lines.
    _marks: list[str] | None = None

    def __post_init__(self) -> None:
        layout = self.layout
        self._section = Section.first(layout)
        self._plain = [
            place
            for place, example in enumerate(layout.examples)
            if is_number(example) and place not in self.stamp_columns
            if layout.columns[place].unit != TEXT_UNIT
        ]
        self.columns = [
            column
            if column.unit or is_value(cell)
            else Channel(name=column.name, unit=unit_in(cell))
            for column, cell in zip(layout.columns, layout.examples, strict=True)
        ]

    def add(self, chunk: Chunk, notes: list[str]) -> None:
        rows = self._split(chunk, notes)
        coded = {
            place: rows.columns[place].cast(pa.string()).fill_null("").dictionary_encode()
            for place in self.words
        }
        values, words = self._numbers(rows, coded)
        suspects = self._suspects(rows, values)
        texts = chunk.text.split("\n")[:-1] if suspects else []
        headers = (
            list(find_sections(chunk, texts, suspects, self.layout, self.path)) if suspects else []
        )
        if any(section != self._section for _lines, section in headers):
            self._add_in_parts(chunk, texts, headers, notes)
            return
        aside = [line for lines, _section in headers for line in lines]
        for line in suspects:
            if (text := texts[line - chunk.first_line]) and text in self.layout.title:
                aside.append(line)
            elif len(self.remarks) < _MAX_REMARKS and text.lstrip('#" ')[:1].isalpha():
                self.remarks.setdefault(text, line)
        keep = self._samples(rows, values, bool(words))
        if aside:
            keep &= ~np.isin(rows.lines, aside)
            self.left_out_lines = sorted(set(self.left_out_lines).difference(aside))
            below = np.searchsorted(rows.lines[keep], [lines[0] for lines, _section in headers])
            self.header_rows += (self.values.count + below).tolist()
        if suspects or (not self.layout.header and rows.columns[0].type == pa.string()):
            is_summary = self._summaries(chunk, rows, values, aside)
            self.left_out_lines += rows.lines[keep & is_summary].tolist()
            keep &= ~is_summary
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
            parts = [pc.utf8_trim_whitespace(rows.columns[place]) for place in self.stamp_columns]
            self.stamps.append(pc.binary_join_element_wise(*parts, " ").filter(keep))
        for place, own in coded.items():
            if len(self.words[place].codes) + len(own.dictionary) > 2 * MAX_CHANNELS:
                del self.words[place]
            else:
                self.words[place].append(own, keep)

    @property
    def title_decimal(self) -> str | None:
        """The mark by which to read a number in the title."""
        cells = (cell for row in self.layout.probed for cell in row)
        return self.decimal or (shown_decimal(cells) if self.layout.title else None)

    def column(self, place: int) -> np.ndarray:
        return without_codes(self.values.samples().pick([place]).read()[0])

    def where(self, row: int) -> str:
        return place_in(self.path, self.line_of(row))

    def line_of(self, row: int) -> int:
        for lines in self.lines:
            if row < len(lines):
                break
            row -= len(lines)
        return lines[row]

    def _add_in_parts(
        self,
        chunk: Chunk,
        lines: list[str],
        headers: list[tuple[list[int], Section]],
        notes: list[str],
    ) -> None:
        start = 0
        for own, section in headers:
            if section == self._section:
                continue
            if (stop := min(own) - chunk.first_line) > start:
                self.add(chunk.of_lines(lines, start, stop), notes)
            self._section, start = section, stop
            text = _("A repeated header changes the columns. They were matched by name and unit.")
            notes.append(text)
        self.add(chunk.of_lines(lines, start, len(lines)), notes)

    def _split(self, chunk: Chunk, notes: list[str]) -> Rows:
        if chunk.has_doubtful_marks and not self.decimal and not self._marks:
            rows = self._in_first_order(chunk, [], ".", notes)
            cells = [
                pc.replace_substring_regex(column, r"\D+$", "") if unit_in(example) else column
                for column, example in zip(rows.columns, self.layout.examples, strict=True)
            ]
            self._marks = decimal_marks(
                cells, self.layout.separator, lambda row: place_in(self.path, rows.lines[row])
            )
            return rows
        marks = self._marks or [self.decimal or "."] * len(self.columns)
        mark = max(".,", key=marks.count)
        return self._in_first_order(
            chunk, [p for p in self._plain if marks[p] == mark], mark, notes
        )

    def _in_first_order(
        self, chunk: Chunk, numeric: list[int], mark: str, notes: list[str]
    ) -> Rows:
        layout, section = self.layout, self._section
        if section.places == tuple(range(len(layout.columns))):
            return split_chunk(chunk, layout, tuple(numeric), mark, self.path, notes)
        moved = [Channel(name="?")] * section.width, ["0"] * section.width
        layout = replace(layout, columns=moved[0], examples=moved[1], cells_in_row=section.width)
        rows = split_chunk(chunk, layout, (), mark, self.path, notes)
        absent = pa.nulls(len(rows.lines), pa.string())
        return Rows([absent if p is None else rows.columns[p] for p in section.places], rows.lines)

    def _numbers(
        self, rows: Rows, coded: dict[int, pa.DictionaryArray]
    ) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """Each column's numbers; and for the columns that hold words, which rows do."""
        values, words = np.empty((len(rows.columns), len(rows.lines))), {}
        for place, column in enumerate(rows.columns):
            unit, example = self.columns[place].unit, self.layout.examples[place]
            if place in self.stamp_columns or unit == TEXT_UNIT:
                values[place] = np.nan
                continue
            mark = self._marks[place] if self._marks else self.decimal or "."
            each: np.ndarray | slice = slice(None)
            if place in coded and column.type == pa.string():  # Each word is read once.
                column, each = coded[place].dictionary, coded[place].indices.to_numpy()
            numbers, is_word = to_numbers(column, mark)
            if is_word is not None and example and (unit or is_spelled(example)):
                found = spelled_numbers(column.filter(is_word), mark, unit)
                numbers[is_word], is_word[is_word] = found, np.isnan(found)
            values[place] = numbers[each]
            if is_word is not None:
                words[place] = is_word[each]
        for place, (scale, offset) in self._section.conversions.items():
            values[place] = values[place] * scale + offset
        return values, words

    def _suspects(self, rows: Rows, values: np.ndarray) -> list[int]:
        """The lines that may be a header. None can be where Arrow read only numbers."""
        is_suspect = np.zeros(len(rows.lines), bool)
        for place, example in enumerate(self.layout.examples):
            column = rows.columns[place]
            if not example or column.type != pa.string() or not self.layout.header:
                continue
            if place in self.stamp_columns[:1]:
                found = pc.starts_with(column, self.columns[place].name or "?").fill_null(True)
                is_suspect |= found.to_numpy(zero_copy_only=False)
            elif place in self._plain[:2] or is_spelled(example):
                is_suspect |= np.isnan(values[place])
        return rows.lines[is_suspect].tolist()

    def _summaries(
        self, chunk: Chunk, rows: Rows, values: np.ndarray, aside: list[int]
    ) -> np.ndarray:
        if not (is_bare := np.isnan(values).all(axis=0)).any():
            return is_bare
        lines = chunk.text.split("\n")
        for line in aside:  # A header that comes again is no caption.
            lines[line - chunk.first_line] = "#"
        texts = [lines[index] for index in (rows.lines - chunk.first_line).tolist()]
        is_timed = self.stamp_columns or any(time_unit(c) is not None for c in self.columns)
        return summary_rows(texts, is_bare, chunk.ends_file and not is_timed)

    def _samples(self, rows: Rows, values: np.ndarray, has_words: bool) -> np.ndarray:
        """Which rows are samples, and not empty, a remark, a total or the header again."""
        keep = np.ones(len(rows.lines), bool)
        if len(bare := np.flatnonzero(np.isnan(values).all(axis=0))):
            cells = [column.take(bare).cast(pa.string()).fill_null("") for column in rows.columns]
            keep[bare] = ~mask(pc.binary_join_element_wise(*cells, ""), r"\s*|[-=_*]{4,}")
        if has_words and self.layout.examples[0] and rows.columns[0].type == pa.string():
            first = pc.utf8_trim_whitespace(rows.columns[0])
            is_summary = mask(first, _SUMMARY)
            self.left_out_lines += rows.lines[is_summary].tolist()
            keep &= ~is_summary
            for _line, heading in self.layout.header.rows if self.layout.header else ():
                if heading[0] and not is_number(heading[0]):
                    keep &= ~mask(first, re.escape(heading[0]))
        return keep
