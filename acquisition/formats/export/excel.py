"""Excel: a sheet for each stream, and one that describes the session.

XlsxWriter makes the workbook. The rows of samples are put into it afterwards, because it takes
them a cell at a time, and rounds off their last digit.
"""

import io
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.description import KEY
from acquisition.formats.export import columns
from acquisition.formats.export.excerpt import Excerpt, Part
from acquisition.formats.names import ABOUT_SHEET, made_unique
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

MAX_ROWS = 1_048_576
_MAX_CELLS = 30_000_000  # More would take a sheet past 2 GB, and Excel many minutes to open.
_CELL_CHARS = 30_000
_SHEET_NAME_CHARS = 27


def write_excel(excerpt: Excerpt, path: Path, progress: Progress) -> None:
    parts = excerpt.parts
    if max(part.count for part in parts) >= MAX_ROWS or excerpt.values > _MAX_CELLS:
        raise UserError(
            _(
                "{name} is too large for Excel, which takes {rows:,} rows and here {cells:,} "
                "values. Choose a stretch, a lower rate, or another format."
            ).format(name=excerpt.description.name, rows=MAX_ROWS - 1, cells=_MAX_CELLS)
        )
    sheets = {f"xl/worksheets/sheet{number + 1}.xml": number for number in range(len(parts))}
    with (
        ZipFile(_empty_workbook(excerpt)) as empty,
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in empty.namelist():
            if (number := sheets.get(name)) is None:
                book.writestr(name, empty.read(name))
                continue
            head, end, tail = empty.read(name).partition(b"</sheetData>")
            last_row = str(parts[number].count + 1).encode()
            step = progress.part(number / len(parts), (number + 1) / len(parts))
            with book.open(name, "w") as sheet:
                sheet.write(
                    re.sub(rb'(?<=<dimension ref="A1:)([A-Z]+)1', rb"\g<1>" + last_row, head)
                )
                sheet.writelines(_rows(excerpt, parts[number], step))
                sheet.write(end + tail)


def _empty_workbook(excerpt: Excerpt) -> io.BytesIO:
    from xlsxwriter import Workbook

    content, about = io.BytesIO(), excerpt.description
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(content, options) as book:
        bold = book.add_format({"bold": True})
        names = [ABOUT_SHEET, KEY, *(_sheet_name(part) for part in excerpt.parts)]
        unique = made_unique(Channel(name=name.lower()) for name in names)[2:]
        for part, named in zip(excerpt.parts, unique, strict=True):
            sheet = book.add_worksheet(named.name)
            sheet.freeze_panes(1, 1)
            for place, heading in enumerate(columns.headings([part], about.labels)):
                sheet.set_column(place, place, max(len(heading) + 3, 12))
                sheet.write_string(0, place, heading, bold)
        rows: list[tuple[object, ...]] = [
            (_("Session"), about.name),
            (_("Time zero"), about.started_at.isoformat(" ") if about.started_at else None),
            (_("Simulated"), _("yes") if about.simulated else _("no")),
            *((_("Tag"), *tag) for tag in about.tags.items()),
            *((_("Label, from and to (s)"), x.label, x.start_s, x.end_s) for x in about.labels),
            *((_("Marker, at (s)"), marker.text, marker.time_s) for marker in about.markers),
        ]
        sheet = book.add_worksheet(ABOUT_SHEET)
        sheet.set_column(0, 0, 24, bold)
        sheet.set_column(1, 3, 32)
        for line, row in enumerate(rows):
            for place, cell in enumerate(row):
                # `write` takes "{=…}" for a formula, whatever the workbook's options.
                (sheet.write_string if isinstance(cell, str) else sheet.write)(line, place, cell)
        sheet = book.add_worksheet(KEY)
        sheet.hide()
        text = about.model_dump_json()
        for line, start in enumerate(range(0, len(text), _CELL_CHARS)):
            sheet.write_string(line, 0, text[start : start + _CELL_CHARS])
    return content


def _sheet_name(part: Part) -> str:
    name = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", part.stream.name)
    return name[:_SHEET_NAME_CHARS].strip() or "signals"


def _rows(excerpt: Excerpt, part: Part, progress: Progress) -> Iterator[pa.Buffer]:
    from xlsxwriter.utility import xl_col_to_name

    def numbered() -> Iterator[tuple[int, list[pa.Array]]]:
        line = 2
        for batch in columns.batches(excerpt, [part], _xml_text, progress):
            yield line, batch
            line += len(batch[0])

    def xml(numbered_batch: tuple[int, list[pa.Array]]) -> pa.Buffer:
        line, batch = numbered_batch
        lines = pa.array(np.arange(line, line + len(batch[0]))).cast(pa.string())
        cells = []
        for place, column in enumerate(batch):
            if column.type == pa.string():
                content = '" t="inlineStr"><is><t>', column, "</t></is></c>"
            else:
                content = '"><v>', columns.spelled(column), "</v></c>"
            # A missing value makes the whole cell null, and so leaves it out.
            opening = f'<c r="{xl_col_to_name(place)}'
            cells.append(pc.binary_join_element_wise(opening, lines, *content, ""))
        return columns.as_bytes(columns.joined('<row r="', lines, '">', *cells, "</row>"))

    return columns.in_threads(xml, numbered())


def _xml_text(text: str) -> str:
    return escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text))
