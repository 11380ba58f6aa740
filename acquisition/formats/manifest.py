"""Manifests: tables that list the files to import, each with its options and tags."""

import io
import math
from contextlib import suppress
from pathlib import Path

from acquisition.formats import FORMATS
from acquisition.formats.options import ImportOptions, Item
from acquisition.formats.tables.cells import SEPARATORS, place_in, split_rows
from acquisition.formats.tables.numbers import read_numbers
from configs.settings import validate
from configs.text import read_text
from resources.messages import UserError, _

MAX_MANIFEST_BYTES = 50_000_000
_NUMBERS = ("rate_hz", "start_s", "end_s")
_OWN_COLUMNS = {name.replace("_", ""): name for name in ("file", "channels", *_NUMBERS)}
_HEAD_BYTES = 4096
_MAX_TITLE_LINES = 100
_MAX_LISTED_PROBLEMS = 10


def read_manifest(manifest: Path, options: ImportOptions) -> list[Item]:
    """Every row's item, or one error that names the rows to put right."""
    separator, ((_line, names), *rows) = _read_rows(manifest, options.encoding)
    header = [_column_name(name) for name in names]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise UserError(
            _('{file} has more than one column "{name}". Rename or remove one.').format(
                file=manifest.name, name=repeated[0]
            )
        )
    rows = [
        (line, cells + [""] * (len(header) - len(cells))) for line, cells in rows if cells != names
    ]
    places = [place_in(manifest, line) for line, _cells in rows]
    numeric = [name for name in _NUMBERS if name in header]
    typed = [[cells[header.index(name)] for _line, cells in rows] for name in numeric]
    numbers = read_numbers(typed, options.decimal, separator, places.__getitem__)

    items, problems = [], []
    for row, (_line, cells) in enumerate(rows):
        given = {name: float(column[row]) for name, column in zip(numeric, numbers, strict=True)}
        try:
            items.append(_item(header, cells, given, manifest.parent, options, places[row]))
        except UserError as error:
            problems.append(str(error))
    if (more := len(problems) - _MAX_LISTED_PROBLEMS) > 0:
        problems[-more:] = [_("Rows with further mistakes: {count}.").format(count=more)]
    if problems:
        raise UserError("\n".join(problems))
    if not items:
        raise UserError(_("{file} lists no files.").format(file=manifest.name))
    return items


def is_manifest(path: Path) -> bool:
    """Whether a table lists importable files, rather than holding samples itself."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        return False
    with suppress(UserError, OSError, ValueError), path.open("rb") as file:
        if b"file" in file.read(_HEAD_BYTES).replace(b"\0", b"").lower():
            (_line, names), *rows = _read_rows(path, None)[1]
            place = [_column_name(name) for name in names].index("file")
            listed = {"".join(cells[place : place + 1]) for _line, cells in rows}
            # A logger may note its own file's name in every row.
            names_itself = len(listed) == 1 and Path(min(listed)).name == path.name
            return not names_itself and any(Path(n).suffix.lower() in FORMATS for n in listed)
    return False


def _read_rows(manifest: Path, encoding: str | None) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator; then the header and the filled rows below it, each with its line number."""
    if not manifest.is_file():
        raise UserError(_("{path} does not exist, or is not a file.").format(path=manifest))
    if manifest.stat().st_size > MAX_MANIFEST_BYTES:
        raise UserError(_("{file} is too large to be a manifest.").format(file=manifest.name))
    lines = io.StringIO(read_text(manifest, encoding).replace("\0", ""), newline=None).readlines()
    for above, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for separator in sorted("," + SEPARATORS, key=line.count, reverse=True):
            if "file" in map(_column_name, line.split(separator)):
                rows = split_rows("".join(lines[above:]), separator, above + 1, manifest)
                trimmed = [(number, [cell.strip() for cell in cells]) for number, cells in rows]
                return separator, [(number, cells) for number, cells in trimmed if any(cells)]
    raise UserError(
        _('{file} has no column "file". A manifest lists its files under that name.').format(
            file=manifest.name
        )
    )


def _column_name(typed: str) -> str:
    """A tag's name as it was typed, or one of the manifest's own, even from "Rate (Hz)"."""
    return _OWN_COLUMNS.get("".join(filter(str.isalnum, typed.lower())), typed)


def _item(
    header: list[str],
    cells: list[str],
    numbers: dict[str, float],
    folder: Path,
    options: ImportOptions,
    where: str,
) -> Item:
    if any(cells[len(header) :]) or any(c and not n for n, c in zip(header, cells, strict=False)):
        raise UserError(
            _("{where}: a cell has no column name above it. Name the column, or clear it.").format(
                where=where
            )
        )
    row = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
    typed = row.pop("file", "")
    path = folder / typed.replace("\\", "/")
    if not _is_file(path):
        problem = _('{where}: there is no file "{path}".') if typed else _("{where} names no file.")
        raise UserError(problem.format(where=where, path=path))
    given: dict[str, object] = {}
    for name, number in numbers.items():
        if cell := row.pop(name, ""):
            if not math.isfinite(number):
                problem = _('{where}: {name} must be a plain number, not "{cell}".')
                raise UserError(problem.format(where=where, name=name, cell=cell))
            given[name] = number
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
