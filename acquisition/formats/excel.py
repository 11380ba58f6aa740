"""Workbooks. Each sheet is read as a table of text would be, so both follow the same rules."""

import csv
import datetime
import io
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

from python_calamine import CalamineWorkbook, SheetTypeEnum

from acquisition.formats.description import KEY, restore
from acquisition.formats.libraries import reading
from acquisition.formats.names import ABOUT_SHEET
from acquisition.formats.opened import OpenedFile
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.formats.samples import Spool
from acquisition.formats.tables.reader import assemble_tables, read_contents
from resources.messages import UserError, _
from resources.progress import Progress

MAX_WORKBOOK_BYTES = 500_000_000
_ROWS_BETWEEN_REPORTS = 5000


def read_excel(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        text = _("{file} is larger than {limit:g} MB. Save its sheets as CSV files.")
        raise UserError(text.format(file=path.name, limit=MAX_WORKBOOK_BYTES / 1e6))
    tables, problems, notes, spool = [], [], list[str](), Spool()
    options, description = options.model_copy(update={"encoding": "utf-8"}), ""
    with (
        reading(path, _("a workbook")),
        CalamineWorkbook.from_path(path) as book,
    ):
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if KEY in names:
            description = "".join(
                str(row[0])
                for row in book.get_sheet_by_name(KEY, load_merged_cells=False).to_python()
            )
            names = [name for name in names if name not in (KEY, ABOUT_SHEET)]
        for number, name in enumerate(names):
            step = progress.part(number / len(names), (number + 1) / len(names))
            shown = Path(f"{path.name} [{name}]" if len(names) > 1 else path.name)
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).start is None:
                continue
            with tempfile.TemporaryFile() as file:
                raw, own = cast(BinaryIO, file), list[str]()
                write_as_text(sheet, raw, path, step.part(0, 0.8))
                del sheet
                try:
                    found = read_contents(raw, shown, options, spool, step.part(0.8, 1), own)
                except UserError as error:
                    problems.append(error)
                    continue
            tables.append(replace(found, groups=[replace(g, group=name) for g in found.groups]))
            notes += own
    # A sheet of remarks or totals has no rate, and is no reason to refuse those that have one.
    for problem in sorted(problems, key=lambda one: not isinstance(one, NeedsOption)):
        if not tables or getattr(problem, "option", "rate_hz") not in ("rate_hz", "time_column"):
            raise problem
    notes += [_("A sheet was left out. {problem}").format(problem=one) for one in problems]
    recording = assemble_tables(path, tables, options, notes)
    restore(recording.metadata, description)
    return recording


def write_as_text(sheet: Any, raw: BinaryIO, path: Path, progress: Progress) -> None:
    activity, last = _("Reading {file}").format(file=path.name), max(sheet.end[0], 1)
    file = io.TextIOWrapper(raw, "utf-8", newline="")
    writer = csv.writer(file, delimiter="\t", lineterminator="\n")
    for line, row in enumerate(sheet.iter_rows()):
        if not line % _ROWS_BETWEEN_REPORTS:
            progress(min(line / last, 1.0), activity)
        writer.writerow(map(_spelled, row))
    file.detach()


def _spelled(cell: object) -> object:
    if isinstance(cell, float):
        if cell.is_integer():
            return int(cell)
        # With an exponent, 1.234 cannot be taken for thousands beside text such as "2,5".
        return text + "e0" if (text := repr(cell))[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, str):
        return " ".join(cell.split())
    if isinstance(cell, datetime.timedelta):
        return _spelled(cell.total_seconds())
    return int(cell) if isinstance(cell, bool) else cell
