"""Manifests: tables that list the files to import, each with its options and tags."""

import csv
import math
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pyarrow as pa

from acquisition.formats import FORMATS
from acquisition.formats.options import ImportOptions, Item, NeedsOption
from acquisition.formats.tables.cells import place_in, split_rows
from acquisition.formats.tables.layout import find_named_layout
from acquisition.formats.tables.numbers import read_numbers
from acquisition.formats.tables.stamps import date_order_of, read_stamps
from configs.settings import validate
from configs.text import read_text
from resources.messages import UserError, _

MAX_MANIFEST_BYTES = 50_000_000
_NUMBERS = ("rate_hz", "start_s", "end_s")
_OWN_COLUMNS = {name.replace("_", ""): name for name in ("file", "channels", *_NUMBERS)}
# Any other column is a tag, even "date" or "units". So these stand apart by their prefix.
_PREFIX = "import."
_SETTINGS = ("names", "units", "started_at", "time_column", "time_unit")
_HEAD_BYTES = 4096
_HEAD_LINES = 110
_MAX_LISTED_PROBLEMS = 10


def read_manifest(manifest: Path, options: ImportOptions) -> list[Item]:
    """Every row's item, or one error that names the rows to put right."""
    options = options.for_many()
    separator, ((_line, names), *rows) = _read_rows(manifest, options.encoding)
    header = [_column_name(name) for name in names]
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise UserError(
            _('{file} has more than one column "{name}". Rename or remove one.').format(
                file=manifest.name, name=repeated[0]
            )
        )
    known = [_PREFIX + name for name in _SETTINGS]
    if unknown := [name for name in header if name.startswith(_PREFIX) and name not in known]:
        text = _('{file} has a column "{name}", but those that begin so are: {names}.')
        raise UserError(text.format(file=manifest.name, name=unknown[0], names=", ".join(known)))
    rows = [
        (line, cells + [""] * (len(header) - len(cells))) for line, cells in rows if cells != names
    ]
    places = [place_in(manifest, line) for line, _cells in rows]
    numeric = [name for name in _NUMBERS if name in header]
    typed = [[cells[header.index(name)] for _line, cells in rows] for name in numeric]
    numbers = read_numbers(typed, options.decimal, separator, places.__getitem__)

    started = "import.started_at"
    dates = [cells[header.index(started)] for _line, cells in rows] if started in header else []
    order = date_order_of(dates, options.date_order)

    items, problems = [], []
    for row, (_line, cells) in enumerate(rows):
        given = {name: float(column[row]) for name, column in zip(numeric, numbers, strict=True)}
        try:
            items.append(_item(header, cells, given, manifest.parent, options, order, places[row]))
        except NeedsOption:
            raise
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
            return not names_itself and any(
                Path(name).suffix.lower() in FORMATS or _is_file(path.parent / name.strip())
                for name in listed
            )
    return False


def _read_rows(manifest: Path, encoding: str | None) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator; then the header and the filled rows below it, each with its line number."""
    if not manifest.is_file():
        raise UserError(_("{path} does not exist, or is not a file.").format(path=manifest))
    if manifest.stat().st_size > MAX_MANIFEST_BYTES:
        raise UserError(_("{file} is too large to be a manifest.").format(file=manifest.name))
    lines = re.split(r"\r\n?|\n", read_text(manifest, encoding).replace("\0", ""))
    layout = None
    with suppress(csv.Error):
        layout = find_named_layout(lines[:_HEAD_LINES], lambda name: _column_name(name) == "file")
    if not layout or not layout.header:
        text = _('{file} has no column "file". A manifest lists its files under that name.')
        raise UserError(text.format(file=manifest.name))
    above, names = layout.header.rows[0]
    rows = split_rows("\n".join(lines[above + 1 :]), layout.separator, above + 2, manifest)
    trimmed = [(number, [cell.strip() for cell in cells]) for number, cells in rows]
    return layout.separator, [(above + 1, names), *(row for row in trimmed if any(row[1]))]


def _column_name(typed: str) -> str:
    """A tag's name as it was typed, or one of the manifest's own, even from "Rate (Hz)"."""
    if typed.lower().startswith(_PREFIX):
        return re.sub(r"[ -]", "_", typed.lower())
    return _OWN_COLUMNS.get("".join(filter(str.isalnum, typed.lower())), typed)


def _item(
    header: list[str],
    cells: list[str],
    numbers: dict[str, float],
    folder: Path,
    options: ImportOptions,
    date_order: str | None,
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
    if channels := list(filter(None, _listed(row.pop("channels", "")))):
        given["channels"] = channels
    for name in _SETTINGS:
        if not (cell := row.pop(_PREFIX + name, "")):
            continue
        if name == "started_at":
            given[name] = _moment(cell, date_order, where)
        elif name in ("names", "units"):
            given[name] = getattr(options, name) | _by_channel(cell, channels or options.channels)
        else:
            given[name] = cell
    if given:
        given["shared"] = options.shared - given.keys()
        options = validate(ImportOptions, options.model_dump() | given, where)
    return Item(path, options, row)


def _listed(cell: str) -> list[str]:
    return [part.strip() for part in re.split("[;；]", cell)]


def _by_channel(cell: str, channels: list[str]) -> dict[str, str]:
    """From "ai0=torque; 2=speed", or from "torque; speed" in the order of the channels."""
    found = {}
    for place, part in enumerate(_listed(cell)):
        channel, equals, text = part.rpartition("=")
        if text := text.strip():
            in_order = channels[place] if place < len(channels) else str(place + 1)
            found[channel.strip() if equals else in_order] = text
    return found


def _moment(cell: str, date_order: str | None, where: str) -> datetime:
    times = read_stamps([pa.array([cell])], date_order, lambda _row: where)
    if not times.origin or not math.isfinite(times.first_s) or not times.started_at:
        text = _('{where}: "{cell}" is not a date. Write it like 2024-03-15 14:30:00.')
        raise UserError(text.format(where=where, cell=cell))
    return times.started_at


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Such as a name longer than the disk allows.
        return False
