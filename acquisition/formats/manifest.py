"""Manifests: tables that list the files to import, each with its options and tags."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.formats.tables.cells import SEPARATORS, read_number
from configs.settings import validate
from configs.text import read_text
from resources.messages import UserError, _

MAX_MANIFEST_BYTES = 50_000_000
_NUMBERS = ("rate_hz", "start_s", "end_s")
_OWN_COLUMNS = {name.replace("_", ""): name for name in ("file", "channels", *_NUMBERS)}
_MAX_TITLE_LINES = 100
_MAX_LISTED_PROBLEMS = 10


@dataclass(frozen=True)
class Item:
    path: Path
    options: ImportOptions
    tags: dict[str, str]


def read_manifest(manifest: Path, options: ImportOptions) -> list[Item]:
    """Every row's item, or one error that names the rows to put right."""
    (_line, names), *rows = _read_rows(manifest, options.encoding)
    header = [_column_name(name) for name in names]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise UserError(
            _('{file} has more than one column "{name}". Rename or remove one.').format(
                file=manifest.name, name=repeated[0]
            )
        )
    items, problems = [], []
    for line, cells in rows:
        if cells == names:
            continue
        try:
            where = _("{file}, line {line}").format(file=manifest.name, line=line)
            items.append(_item(header, cells, manifest.parent, options, where))
        except UserError as error:
            problems.append(error)
    if problems:
        messages = [str(problem) for problem in problems[:_MAX_LISTED_PROBLEMS]]
        if more := len(problems) - len(messages):
            messages.append(_("{count} more rows have mistakes.").format(count=more))
        if all(isinstance(problem, NeedsOption) for problem in problems):
            raise NeedsOption("\n".join(messages), "decimal")
        raise UserError("\n".join(messages))
    if not items:
        raise UserError(_("{file} lists no files.").format(file=manifest.name))
    return items


def _read_rows(manifest: Path, encoding: str | None) -> list[tuple[int, list[str]]]:
    """The header and the filled rows below it, each with its line number."""
    if not manifest.is_file():
        raise UserError(_("{path} does not exist, or is not a file.").format(path=manifest))
    if manifest.stat().st_size > MAX_MANIFEST_BYTES:
        raise UserError(_("{file} is too large to be a manifest.").format(file=manifest.name))
    lines = io.StringIO(read_text(manifest, encoding), newline=None).readlines()
    for above, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for separator in sorted(SEPARATORS, key=lambda separator: separator != ","):
            if "file" not in map(_column_name, line.split(separator)):
                continue
            reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
            try:
                rows = [(above + reader.line_num, [c.strip() for c in row]) for row in reader]
            except csv.Error as error:
                raise UserError(
                    _("{file} cannot be read as a table: {error}.").format(
                        file=manifest.name, error=error
                    )
                ) from None
            return [(number, cells) for number, cells in rows if any(cells)]
    raise UserError(
        _('{file} has no column "file". A manifest lists its files under that name.').format(
            file=manifest.name
        )
    )


def _column_name(typed: str) -> str:
    """A tag's name as it was typed, or one of the manifest's own, even from "Rate (Hz)"."""
    return _OWN_COLUMNS.get("".join(filter(str.isalnum, typed.lower())), typed)


def _item(
    header: list[str], cells: list[str], folder: Path, options: ImportOptions, where: str
) -> Item:
    if any(cells[len(header) :]) or any(c and not n for n, c in zip(header, cells, strict=False)):
        raise UserError(
            _("{where}: a cell has no column name above it. Name the column, or clear it.").format(
                where=where
            )
        )
    row = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
    if any("\n" in cell and cell.count("\n") > cell.count('"') + 20 for cell in cells):
        raise UserError(_("{where}: a quotation mark is never closed.").format(where=where))
    typed = row.pop("file", "")
    path = folder / typed.replace("\\", "/")
    if not _is_file(path):
        problem = _('{where}: there is no file "{path}".') if typed else _("{where} names no file.")
        raise UserError(problem.format(where=where, path=path))
    given: dict[str, object] = {
        name: read_number(row.pop(name), options.decimal, f"{where}, {name}")
        for name in _NUMBERS
        if name in row
    }
    if channels := row.pop("channels", "").replace("；", ";"):
        given["channels"] = [name.strip() for name in channels.split(";") if name.strip()]
    if given:
        options = validate(ImportOptions, options.model_dump() | given, where)
    return Item(path, options, row)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Such as a name longer than the disk allows.
        return False
