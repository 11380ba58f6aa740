"""The body of a table, a few megabytes at a time, as columns of text."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from acquisition.formats.tables.cells import is_value, split_rows
from acquisition.formats.tables.layout import Layout, too_many_cells
from resources.messages import _

CHUNK_CHARS = 1 << 21
_MAX_LINES_IN_CELL = 100


@dataclass(frozen=True)
class Rows:
    columns: list[pa.Array]  # An empty cell is null.
    lines: np.ndarray  # Where each row stands in the file, counted from 1.
    marks_in_doubt: bool  # Whether a point or comma in a cell may be other than a decimal point.


def read_rows(
    head: str, file: TextIO, layout: Layout, path: Path, notes: list[str]
) -> Iterator[Rows]:
    """`head` is the start of the body, which has been read already."""
    line = layout.skipped_lines + 1
    while text := head + file.read(CHUNK_CHARS) + file.readline(CHUNK_CHARS):
        head = ""
        if '"' in text and text.count('"') % 2:  # The chunk may end inside a quoted cell.
            for _extra in range(_MAX_LINES_IN_CELL):
                text += (more := file.readline(CHUNK_CHARS))
                if more.count('"') % 2:
                    break
        if not text.endswith("\n"):
            text = _without_torn_end(text, layout, notes)
        separator = layout.separator
        if separator == " ":
            text = "".join(" ".join(row.split()) + "\n" for row in text.split("\n")[:-1])
        elif not separator.isascii():
            text, separator = text.replace(separator, "\t"), "\t"
        content = text.encode()
        count = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
        marks_in_doubt = ('"' if separator == "," else ",") in text or (
            separator == ";" and "." in text
        )
        table = None
        # Arrow takes only even rows, and reads a quotation mark after a blank as text.
        if count and not ('"' in text and f'{separator} "' in text):
            with suppress(pa.ArrowInvalid):
                options = _arrow_options(separator, layout.cells_in_row)
                table = arrow_csv.read_csv(pa.BufferReader(content), *options)
        if table is not None and table.num_rows == count:
            columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table]
            for _absent in range(len(layout.columns) - len(columns)):
                columns.append(pa.nulls(count, pa.string()))
            yield Rows(columns, np.arange(line, line + count), marks_in_doubt)
        elif count:
            yield Rows(*_uneven_rows(text, separator, line, layout, path, notes), marks_in_doubt)
        line += count


@lru_cache(maxsize=16)
def _arrow_options(separator: str, width: int) -> tuple[object, ...]:
    names = [str(place) for place in range(width)]
    return (
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=8 * CHUNK_CHARS),
        arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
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
        return body + newline + last + "\n"
    notes.append(_("The file is cut short. What its last line lacks counts as missing."))
    whole = cells if last.endswith(" ") else cells[:-1]
    if len(whole) < 2 or separator == " " or '"' in last:
        return body + newline
    return body + newline + separator.join(whole + [""] * (layout.cells_in_row - len(whole))) + "\n"


def _uneven_rows(
    text: str, separator: str, first_line: int, layout: Layout, path: Path, notes: list[str]
) -> tuple[list[pa.Array], np.ndarray]:
    width = len(layout.columns)
    needed = 1 + max(
        p for p in range(layout.cells_in_row) if layout.examples[p] or layout.columns[p].name
    )
    rows, lines, short = [], [], []
    for line, cells in split_rows(text, separator, first_line, path):
        if not needed <= len(cells) <= width:
            if not any(is_value(cell.strip()) for cell in cells) or cells[0].startswith("#"):
                cells = []  # A remark between the rows.
            elif "".join(cells[width:]).strip() or separator == " ":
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
    return [pa.array(cells, pa.string()) for cells in columns], np.array(lines)
