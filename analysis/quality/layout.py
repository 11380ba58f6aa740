"""Where the names and the rows are, in a table whose cells may all be words."""

import csv
import re
from collections import Counter
from itertools import zip_longest
from pathlib import Path

from acquisition.formats.names import split_unit
from acquisition.formats.tables.cells import SEPARATORS, is_missing, is_number, is_value
from acquisition.formats.tables.layout import Layout
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _

MAX_COLUMNS = 2000
_TITLE_ROWS = 50

Row = tuple[int, list[str]]  # The line on which it ends, and its cells.


def find_layout(lines: list[str], path: Path) -> Layout:
    separator = max(SEPARATORS, key=lambda mark: _evenness(_rows(lines, mark)))
    rows = _rows(lines, separator)
    if len(rows) < 2 or max(_filled(cells) for _line, cells in rows) < 2:
        message = _(
            "{file} holds no table. It needs a row of names, then a row for each test, in two or "
            "more columns that commas, semicolons or tabs keep apart."
        )
        raise UserError(message.format(file=path.name))
    if max(len(cells) for _line, cells in rows) > MAX_COLUMNS:
        message = _("{file} has more than {count:,} columns. Keep those that matter.")
        raise UserError(message.format(file=path.name, count=MAX_COLUMNS))
    (last_line, names), *body = rows[_header_place(rows) :]
    by_column = zip_longest(*(cells for _line, cells in body[1:] or body), fillvalue="")
    numeric = [place for place, cells in enumerate(by_column) if _are_numbers(cells)]
    if numeric and all(is_number(cell) for cell in _at(names, numeric)) and any(names):
        message = _("{file} has no row of names. Put one above the first row of values.")
        raise UserError(message.format(file=path.name))
    widths = Counter(len(cells) for _line, cells in body or [(0, names)])
    width = min(widths.most_common(1)[0][0], len(names) + 1)
    # One column more than names is an error, unless a trailing separator made it.
    if width > len(names) and any(any(cells[len(names) :]) for _line, cells in body):
        width = len(names)
    columns = [split_unit(name) for name in names + [""] * (width - len(names))]
    if body and _are_units(_at(body[0][1], numeric)):
        last_line, units = body[0]
        for place, unit in enumerate(units[: len(columns)]):
            if unit := unit.strip("[]()- "):
                columns[place] = Channel(name=columns[place].name, unit=unit)
    # Only a column of plain numbers may be read as such at once: 007 is a name.
    examples = [""] * len(columns)
    for place in numeric:
        cells = [cell for _line, row in body for cell in row[place : place + 1]]
        if place < len(columns) and not any(re.match(r"0\d", cell) for cell in cells):
            examples[place] = next(filter(is_number, cells))
    return Layout(separator, [], last_line, columns, width, [names], examples)


def _rows(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [row for row in rows if any(row[1]) and not re.match(r"sep=|# ", row[1][0])]


def _evenness(rows: list[Row]) -> tuple[bool, int]:
    """Whether a row of words has the usual width, and how many rows have it."""
    widths = Counter(len(cells) for _line, cells in rows if len(cells) > 1)
    if not widths:
        return False, 0
    [(width, count)] = widths.most_common(1)
    top = (cells for _line, cells in rows[:_TITLE_ROWS] if abs(len(cells) - width) < 2)
    named = any(len(cells) > 1 and not any(map(is_number, cells)) for cells in top)
    return named and 2 * count > len(rows) - _TITLE_ROWS, count


def _header_place(rows: list[Row]) -> int:
    """The first row that names most columns; a title, or a row that groups them, names few."""
    filled = [_filled(cells) for _line, cells in rows]
    used = sorted(filled)[len(filled) * 3 // 4]
    wide = [place for place, count in enumerate(filled[:_TITLE_ROWS]) if count >= max(used - 1, 2)]
    wide = wide or [filled.index(max(filled))]
    words = [place for place in wide[:4] if not any(map(is_value, rows[place][1]))]
    first = wide[0]
    # A title of two cells, such as a label and a date, may stand above a narrow table.
    return next((p for p in words if filled[p] > filled[first] == 2 and rows[first][1][0]), first)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _at(cells: list[str], places: list[int]) -> list[str]:
    return [cells[place] for place in places if place < len(cells)]


def _are_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _are_units(cells: list[str]) -> bool:
    """These cells stand above numbers."""
    return not any(map(is_number, cells)) and not all(map(is_missing, cells))
