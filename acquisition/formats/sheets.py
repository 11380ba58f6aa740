"""Writing a table for a spreadsheet, as CSV or Excel. Text never becomes a formula."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import length_hint
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from acquisition.sessions.atomic import drafted
from acquisition.sessions.origins import remember_export
from acquisition.sessions.outputs import check_output
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

SUFFIXES = (".csv", ".xlsx")
_EXCEL_ROWS = 1_048_576
_EXCEL_COLUMNS = 16_384
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_ROWS_BETWEEN_REPORTS = 2000
_ROWS_FOR_WIDTHS = 200
_WIDEST_CHARS = 70

Cell = str | int | float | None


def check_sheet_path(path: Path, inputs: Iterable[Path | str] = ()) -> None:
    """Refuse a name that cannot be written, before any time is spent on the rows."""
    check_output(path, inputs)
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(_("{file}: end the name with .csv or .xlsx.").format(file=path.name))


def write_sheet(
    path: Path,
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    progress: Progress = SILENT,
    count: int | None = None,
    inputs: Iterable[Path | str] = (),
) -> None:
    """Stream `rows` to a file, which appears whole or not at all. The suffix gives the format.

    None, NaN and infinities are left empty. `count` is the number of rows, for the progress of a
    generator. Rows that one Excel sheet cannot hold go on to the next. `inputs` are what the
    rows were made from, which must not be written over.
    """
    check_sheet_path(path, inputs)
    path.parent.mkdir(parents=True, exist_ok=True)
    activity = _("Writing {file}").format(file=path.name)
    cells = _cells(rows, count or length_hint(rows), progress, activity)
    with drafted(path) as draft:
        (_write_csv if path.suffix.lower() == ".csv" else _write_excel)(draft, headers, cells)
    remember_export(path, [])


def _cells(
    rows: Iterable[Sequence[object]], count: int, progress: Progress, activity: str
) -> Iterator[list[Cell]]:
    for index, row in enumerate(rows):
        if index % _ROWS_BETWEEN_REPORTS == 0:
            progress(min(index / count, 1) if count else 0, activity)
        yield [_cell(value) for value in row]


def _cell(value: object) -> Cell:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)


def _write_csv(path: Path, headers: Sequence[str], rows: Iterator[list[Cell]]) -> None:
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(inert, row) for row in chain([headers], rows))


def inert(cell: Cell) -> Cell:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _write_excel(path: Path, headers: Sequence[str], rows: Iterator[list[Cell]]) -> None:
    from xlsxwriter import Workbook

    if len(headers) > _EXCEL_COLUMNS:
        message = _("Excel holds at most {count:,} columns. Export to CSV instead.")
        raise UserError(message.format(count=_EXCEL_COLUMNS))
    first = list(islice(rows, _ROWS_FOR_WIDTHS))
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, path.open("wb") as file:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold, rest = book.add_format({"bold": True}), chain(first, rows)
        pending: list[list[Cell]] = []
        while True:
            sheet, line = book.add_worksheet(), 0
            sheet.freeze_panes(1, 0)
            for place, header in enumerate(headers):
                texts = [c for row in first for c in row[place : place + 1] if isinstance(c, str)]
                width = max(10, len(header) + 2, *map(len, texts))
                sheet.set_column(place, place, min(width + 2, _WIDEST_CHARS))
                sheet.write_string(0, place, header, bold)
            for line, row in enumerate(islice(chain(pending, rest), _EXCEL_ROWS - 1), 1):
                for place, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(line, place, cell)
                    elif cell is not None:
                        sheet.write(line, place, cell)
            sheet.autofilter(0, 0, line, max(len(headers) - 1, 0))
            if not (pending := list(islice(rest, 1))):
                break
        book.close()
