"""The body of a table, a few megabytes at a time, as columns of text."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from acquisition.formats.tables.cells import is_value
from acquisition.formats.tables.layout import Layout, too_many_cells
from resources.messages import UserError, _

CHUNK_CHARS = 1 << 21
_MAX_LINES_IN_CELL = 100


@dataclass(frozen=True)
class Rows:
    columns: list[pa.Array]  # An empty cell is null.
    lines: np.ndarray  # Where each row stands in the file, counted from 1.
    has_commas: bool  # Whether a cell may hold one.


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
        has_commas = ('"' if separator == "," else ",") in text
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
            yield Rows(columns, np.arange(line, line + count), has_commas)
        elif count:
            yield Rows(*_uneven_rows(text, separator, line, layout, path, notes), has_commas)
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
    cells = last.split(None if layout.separator == " " else layout.separator)
    is_short = any(layout.examples[len(cells) :]) and any(is_value(c.strip()) for c in cells)
    if is_short or "\0" in last:
        notes.append(_("The file is cut short. Its unfinished last line was left out."))
        return body + newline
    return body + newline + last + "\n"


def _uneven_rows(
    text: str, separator: str, first_line: int, layout: Layout, path: Path, notes: list[str]
) -> tuple[list[pa.Array], np.ndarray]:
    width = len(layout.columns)
    needed = max(place for place, example in enumerate(layout.examples) if example) + 1
    reader = csv.reader(io.StringIO(text + "\n"), delimiter=separator, skipinitialspace=True)
    rows, lines, short = [], [], []
    line = first_line
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\n\n"):
                raise csv.Error
            if not needed <= len(cells) <= width:
                if not any(is_value(cell.strip()) for cell in cells) or cells[0].startswith("#"):
                    cells = []  # A remark between the rows.
                elif "".join(cells[width:]).strip() or separator == " ":
                    raise too_many_cells(path, line)
                elif len(cells) < needed:
                    short.append(line)
            rows.append(cells[:width] + [""] * (width - len(cells)))
            lines.append(line)
            line = first_line + reader.line_num
    except csv.Error:
        raise UserError(
            _("{file}, line {line}: a quotation mark is never closed. Remove it.").format(
                file=path.name, line=line
            )
        ) from None
    if short:
        notes.append(
            _("Rows such as line {line} end early. Their last cells count as missing.").format(
                line=short[0]
            )
        )
    columns = [[cell or None for cell in cells] for cells in zip(*rows, strict=True)]
    return [pa.array(cells, pa.string()) for cells in columns], np.array(lines)
