"""CSV, as a spreadsheet expects it."""

import codecs
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.export import columns
from acquisition.formats.export.excel import MAX_ROWS
from acquisition.formats.export.excerpt import Excerpt
from acquisition.formats.sheets import inert
from resources.messages import _
from resources.progress import Progress


def write_csv(excerpt: Excerpt, path: Path, progress: Progress) -> None:
    decimal, parts = excerpt.options.decimal, excerpt.parts
    separator = "," if decimal == "." else ";"

    def spell(column: pa.Array) -> pa.Array:
        if column.type == pa.string():
            return column
        numbers = columns.spelled(column)
        return numbers if decimal == "." else pc.replace_substring(numbers, ".", decimal)

    def lines(batch: list[pa.Array]) -> pa.Buffer:
        *cells, last = map(spell, batch)
        ended = columns.joined(last, "\r\n")
        return columns.as_bytes(columns.joined(*cells, ended, separator=separator))

    header = separator.join(map(_cell, columns.headings(parts, excerpt.description.labels)))
    with path.open("wb") as file:
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        file.write(codecs.BOM_UTF8 + header.encode() + b"\r\n")
        file.writelines(columns.in_threads(lines, columns.batches(excerpt, parts, _cell, progress)))
    if max(part.count for part in parts) >= MAX_ROWS:
        text = _("Excel shows only the first {rows:,} rows of a file this long.")
        excerpt.notes.append(text.format(rows=MAX_ROWS))


def _cell(text: str) -> str:
    text = str(inert(" ".join(text.split())))
    # Both separators are quoted, since a spreadsheet splits at the one that its country uses.
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;"') else text
