"""The body of a table, a few megabytes at a time, as columns of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from acquisition.formats.tables.cells import PLAIN_NUMBER, is_value, split_rows
from acquisition.formats.tables.layout import Layout, too_many_cells
from resources.messages import _

CHUNK_CHARS = 1 << 22
_THREAD_BYTES = 1 << 19
_MAX_LINES_IN_CELL = 100
_COMPARED_ROWS = 20
_END_CHARS = 4096


@dataclass(frozen=True)
class Chunk:
    """Whole lines of the body."""

    text: str
    separator: str
    first_line: int
    line_count: int
    content: bytes
    ends_file: bool = False

    def of_lines(self, lines: list[str], start: int, stop: int) -> Chunk:
        """A part, from the lines into which its text was split."""
        text = "".join(line + "\n" for line in lines[start:stop])
        return Chunk(text, self.separator, self.first_line + start, stop - start, text.encode())

    @property
    def has_doubtful_marks(self) -> bool:
        """Whether a cell may hold a point or a comma that is not a decimal point."""
        if self.separator == ",":
            return '"' in self.text
        return "," in self.text or (self.separator == ";" and "." in self.text)


@dataclass(frozen=True)
class Rows:
    columns: list[pa.Array]  # Of numbers or of text. An empty cell is null.
    lines: np.ndarray  # Where each row stands in the file, counted from 1.


def read_chunks(head: str, file: TextIO, layout: Layout, notes: list[str]) -> Iterator[Chunk]:
    """`head` is the start of the body, which has been read already."""
    line = layout.skipped_lines + 1
    ahead, end_chars = "", min(_END_CHARS, CHUNK_CHARS)
    while text := head or "".join([ahead, file.read(CHUNK_CHARS), file.readline(CHUNK_CHARS)]):
        head = ""
        if '"' in text and text.count('"') % 2:  # The chunk may end inside a quoted cell.
            for _extra in range(_MAX_LINES_IN_CELL):
                text += (more := file.readline(CHUNK_CHARS))
                if more.count('"') % 2:
                    break
        # The last lines are judged by those above them, and so never make a chunk of their own.
        if ends_file := len(ahead := file.read(end_chars)) < end_chars:
            text, ahead = text + ahead, ""
        text = without_stray_zeros(text)
        if layout.monitor:
            text = "\n".join(map(layout.monitor.row, text.split("\n")))
        if not text.endswith("\n"):
            text = _without_torn_end(text, layout, notes)
        separator = layout.separator
        if separator == " ":
            text = "".join(" ".join(row.split()) + "\n" for row in text.split("\n")[:-1])
        elif not separator.isascii():
            text, separator = text.replace(separator, "\t"), "\t"
        content = text.encode()
        if count := int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n"))):
            yield Chunk(text, separator, line, count, content, ends_file)
        line += count


def without_stray_zeros(text: str) -> str:
    """Some programs write the zero that ends a string. A run of them is damage, and stays."""
    return re.sub(r"(?m)^\x00(?!\x00)|(?<!\x00)\x00$", "", text) if "\0" in text else text


def split_chunk(
    chunk: Chunk,
    layout: Layout,
    numeric: tuple[int, ...],
    decimal: str,
    path: Path,
    notes: list[str],
) -> Rows:
    """The `numeric` columns come as numbers if all their cells are plain, and else as text."""
    # Arrow takes only even rows, and reads a quotation mark after a blank as text.
    if not ('"' in chunk.text and f'{chunk.separator} "' in chunk.text):
        threads = len(chunk.content) > 2 * _THREAD_BYTES
        for typed in dict.fromkeys([numeric, ()]):
            options = _arrow_options(chunk.separator, layout.cells_in_row, typed, decimal, threads)
            try:
                table = arrow_csv.read_csv(pa.BufferReader(chunk.content), *options)
            except pa.ArrowInvalid:
                continue
            if table.num_rows == chunk.line_count:
                columns = table.combine_chunks().to_batches()[0].columns
                for _absent in range(len(layout.columns) - len(columns)):
                    columns.append(pa.nulls(table.num_rows, pa.string()))
                return Rows(columns, np.arange(table.num_rows) + chunk.first_line)
    return _uneven_rows(chunk, layout, path, notes)


@lru_cache(maxsize=16)
def _arrow_options(
    separator: str, width: int, numeric: tuple[int, ...], decimal: str, threads: bool
) -> tuple[object, ...]:
    types = {str(place): pa.string() for place in range(width)}
    types |= {str(place): pa.float64() for place in numeric}
    return (
        arrow_csv.ReadOptions(
            column_names=list(types), use_threads=threads, block_size=_THREAD_BYTES
        ),
        arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types=types,
            decimal_point=decimal,
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _without_torn_end(text: str, layout: Layout, notes: list[str]) -> str:
    """A logger that loses power leaves part of a line, or zero bytes."""
    body, newline, last = text.rstrip("\x1a").rpartition("\n")
    separator = layout.separator
    cells = last.split(None if separator == " " else separator)
    is_short = any(layout.examples[len(cells) :]) and any(is_value(c.strip()) for c in cells)
    if not is_short and "\0" not in last:
        above = [row.split(None if separator == " " else separator) for row in _last_rows(body)]
        before = [row[-1].strip() for row in above if len(row) == len(cells) > 0]
        if not before or not _is_cut(cells[-1].strip(), before):
            return body + newline + last + "\n"
        notes.append(_("The file ends within a number, so its last line was left out."))
        return body + newline
    notes.append(_("The file is cut short. What its last line lacks counts as missing."))
    whole = cells if last.endswith(" ") else cells[:-1]
    if len(whole) < 2 or separator == " " or '"' in last:
        return body + newline
    return body + newline + separator.join(whole + [""] * (layout.cells_in_row - len(whole))) + "\n"


def _last_rows(text: str) -> list[str]:
    return text.rsplit("\n", _COMPARED_ROWS)[-_COMPARED_ROWS:]


def _is_cut(cell: str, before: list[str]) -> bool:
    """Whether it is only the start of a number like those before it, and so has the wrong size."""
    cell, *before = (text.replace(",", ".").lower() for text in (cell, *before))
    before = [text for text in before if re.fullmatch(PLAIN_NUMBER, text)]
    if len(before) < 2 or not cell:
        return False
    if re.fullmatch(r"[+-]?\d+\.", cell) and not any(text.endswith(".") for text in before):
        return True
    if len(cell) >= min(map(len, before)):
        return False
    if all("e" in text for text in before):
        return bool(re.fullmatch(r"[+-]?\d*\.\d*(?:e[+-]?\d?)?", cell))
    if not re.fullmatch(PLAIN_NUMBER, cell):
        return False
    known, value = [float(text) for text in before], float(cell)
    low, high = 2 * min(known) - max(known), 2 * max(known) - min(known)
    if low <= value <= high:
        return False
    if any(text.startswith(cell) for text in before):
        return True
    return "." not in cell and any(low <= value * 10**power <= high for power in range(1, 10))


def _uneven_rows(chunk: Chunk, layout: Layout, path: Path, notes: list[str]) -> Rows:
    width = len(layout.columns)
    needed = 1 + max(
        p for p in range(layout.cells_in_row) if layout.examples[p] or layout.columns[p].name
    )
    rows, lines, short = [], [], []
    for line, cells in split_rows(chunk.text, chunk.separator, chunk.first_line, path):
        if not needed <= len(cells) <= width:
            if not any(is_value(cell.strip()) for cell in cells) or cells[0].startswith("#"):
                cells = []  # A remark between the rows.
            elif "".join(cells[width:]).strip() or chunk.separator == " ":
                raise too_many_cells(path, line)
            elif len(cells) < needed:
                short.append(line)
        rows.append(cells[:width] + [""] * (width - len(cells)))
        lines.append(line)
    if short:
        notes.append(
            _("Rows such as line {line} end early. Their last cells count as missing.").format(
                line=short[0]
            )
        )
    columns = [[cell or None for cell in cells] for cells in zip(*rows, strict=True)]
    return Rows([pa.array(cells, pa.string()) for cells in columns], np.array(lines))
