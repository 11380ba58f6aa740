"""Opening a table: a CSV file, an Excel sheet, or a library of sessions."""

import csv
import io
import re
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, NamedTuple, TextIO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.names import made_unique
from acquisition.formats.options import NO_OPTIONS, ImportOptions
from acquisition.formats.tables.cells import is_number, place_in
from acquisition.formats.tables.layout import Layout, find_named_layout
from acquisition.formats.tables.numbers import mask
from acquisition.formats.tables.rows import Rows, read_chunks, split_chunk
from acquisition.sessions.streams import Channel
from analysis.quality.cells import Pieces, to_series
from analysis.quality.runs import table_of_runs
from analysis.quality.table import Series, Table
from configs.settings import suggest
from configs.text import encoding_of
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_FILE_BYTES = 1_000_000_000
MAX_COLUMNS = 2000
_HEAD_BYTES = 1 << 18
_HEAD_LINES = 300
_TOTALS = (
    r"\s*(?:合计|总计|平均值?|(?i:(?:grand |sub ?)?totals?|sum|summe|gesamt|mean|average)):?\s*"
)


class Sheets(NamedTuple):
    """Shown as a workbook is opened, so that another can be chosen if this one fails."""

    names: list[str]
    chosen: str


def open_table(
    path: Path,
    options: ImportOptions = NO_OPTIONS,
    sheet: str | None = None,
    progress: Progress = SILENT,
) -> Table:
    """Of `options`, the encoding and the decimal mark count. By default, the largest sheet."""
    if path.is_dir():
        return table_of_runs(path, progress)
    if not path.is_file():
        raise UserError(_("{path} does not exist.").format(path=path))
    if not 0 < (size := path.stat().st_size) <= MAX_FILE_BYTES:
        message = _("{file} is larger than 1 GB. Split it.") if size else _("{file} is empty.")
        raise UserError(message.format(file=path.name))
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            return _read_workbook(path, sheet, options, progress)
        with path.open("rb") as raw:
            encoding = options.encoding or encoding_of(_sample(raw), path)
        with path.open(encoding=encoding) as file:
            return _read(file, size, path, options, [], progress)
    except csv.Error, UnicodeError:
        message = _("{file} is not a table of text. Save it as CSV in UTF-8, or as Excel.")
        raise UserError(message.format(file=path.name)) from None


def _sample(raw: io.BufferedReader) -> bytes:
    """The start of the file or, if that is plain ASCII, the first part that is not."""
    head = part = raw.read(_HEAD_BYTES)
    while part and part.isascii() and b"\0" not in head:
        part = raw.read(_HEAD_BYTES) + raw.readline(_HEAD_BYTES)
    return part or head


def _read(
    file: TextIO,
    size: int,
    path: Path,
    options: ImportOptions,
    notes: list[str],
    progress: Progress,
) -> Table:
    head = list(islice(file, _HEAD_LINES))
    layout = _layout([line.strip("\ufeff\n") for line in head], path)
    # Only a column of plain numbers may be read as such at once: 007 is a name.
    coded = {p for row in layout.probed for p, cell in enumerate(row) if re.match(r"0\d", cell)}
    numeric = tuple(p for p, example in enumerate(layout.examples) if example and p not in coded)
    pieces: list[Pieces] = [[] for _column in layout.columns]
    lines, done = [np.empty(0, int)], 0
    for chunk in read_chunks("".join(head[layout.skipped_lines :]), file, layout, notes):
        progress(0.7 * min(done / size, 1), _("Reading {file}").format(file=path.name))
        done += len(chunk.text)
        plain = not chunk.has_doubtful_marks and options.decimal != ","
        rows = split_chunk(chunk, layout, numeric if plain else (), ".", path, notes)
        keep = _tests(rows, layout, path, notes)
        for own, column in zip(pieces, rows.columns, strict=True):
            own.append(column if keep.all() else column.filter(keep))
        lines.append(rows.lines[keep])
    if not len(places := np.concatenate(lines)):
        raise UserError(_("{file} has no rows below its names.").format(file=path.name))
    progress(0.7, _("Reading {file}").format(file=path.name))
    columns = made_unique(
        column if column.name else Channel(name=f"column {place + 1}")
        for place, column in enumerate(layout.columns)
    )
    series = to_series(
        columns,
        pieces,
        options.decimal,
        layout.separator,
        lambda row: place_in(path, places[row]),
        notes,
    )
    named = zip(series, layout.columns, strict=True)
    series = [own for own, column in named if column.name or not own.missing().all()]
    return Table(series, places, str(path.absolute()), notes=list(dict.fromkeys(notes)))


def _layout(lines: list[str], path: Path) -> Layout:
    layout = find_named_layout(lines)
    if not layout or not layout.header or not layout.probed:
        message = _(
            "{file} holds no table. It needs a row of names, then a row for each test, in two or "
            "more columns that commas, semicolons or tabs keep apart."
        )
        raise UserError(message.format(file=path.name))
    if len(layout.columns) > MAX_COLUMNS:
        message = _("{file} has more than {count:,} columns. Keep those that matter.")
        raise UserError(message.format(file=path.name, count=MAX_COLUMNS))
    names = list(compress(layout.header.names, layout.examples))
    if names and all(map(is_number, names)):
        message = _("{file} has no row of names. Put one above the first row of values.")
        raise UserError(message.format(file=path.name))
    return layout


def _tests(rows: Rows, layout: Layout, path: Path, notes: list[str]) -> np.ndarray:
    """Which rows are tests, and not empty, a remark, a total or the names again."""
    filled = np.sum([c.is_valid().to_numpy(zero_copy_only=False) for c in rows.columns], axis=0)
    keep = filled > 0
    if len(bare := np.flatnonzero(keep)) and all(c.type == pa.string() for c in rows.columns):
        joined = pc.binary_join_element_wise(*(c.fill_null("") for c in rows.columns), "")
        names = re.escape("".join(layout.header.names if layout.header else ()))
        keep[bare] = ~mask(joined.take(bare), rf"\s*|[-=_*]{{4,}}|{names}")
    first = next((c for c in rows.columns if c.null_count < len(c)), rows.columns[0])
    if first.type == pa.string():
        aside = mask(first, _TOTALS) & (any(layout.examples))
        if len(rows.columns) > 3:
            aside |= (filled == 1) & mask(first, r".*\pL.*[ :].*")
        if (aside := aside & keep).any():
            note = _("{where} is a total or a remark, and was left out.")
            notes.append(note.format(where=place_in(path, rows.lines[aside.argmax()])))
        keep &= ~aside
    return keep


def _read_workbook(
    path: Path, name: str | None, options: ImportOptions, progress: Progress
) -> Table:
    with TemporaryFile() as file:
        raw = cast(BinaryIO, file)
        sheets = _write_sheet(path, name, raw, progress.part(0, 0.7))
        note = _('The largest sheet was read: "{name}".').format(name=sheets.chosen)
        notes = [note] if name is None and len(sheets.names) > 1 else []
        size = raw.tell()
        raw.seek(0)
        table = _read(
            io.TextIOWrapper(raw, "utf-8"), size, path, options, notes, progress.part(0.7, 1)
        )
    return replace(table, series=[*map(_as_displayed, table.series)], sheet=sheets.chosen)


def _write_sheet(path: Path, name: str | None, raw: BinaryIO, progress: Progress) -> Sheets:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    from acquisition.formats.excel import write_as_text

    progress(0, _("Reading {file}").format(file=path.name))
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            if name is not None and name not in names:
                message = _('{file} has no sheet "{name}".').format(file=path.name, name=name)
                raise UserError(message + " " + suggest(name, names))
            wanted = [name] if name else names
            sheets = (book.get_sheet_by_name(one, load_merged_cells=False) for one in wanted)
            sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    except CalamineError, ValueError:
        message = _("{file} is damaged or locked by a password. Save it again from Excel.")
        raise UserError(message.format(file=path.name)) from None
    progress.show(found := Sheets(names, sheet.name))
    if sheet.start is not None:
        write_as_text(sheet, raw, path, progress)
    return found


def _as_displayed(series: Series) -> Series:
    """To the 15 digits that Excel shows, so that 0.1 + 0.2 is within a limit of 0.3."""
    if series.numbers is None:
        return series
    values, places = np.unique(series.numbers, return_inverse=True)
    return replace(series, numbers=np.array([float(f"{x:.15g}") for x in values.tolist()])[places])
