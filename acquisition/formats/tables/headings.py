"""Which of the rows above a table's values hold its names and its units, and what they say."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from acquisition.formats.names import SECONDS_IN, split_unit, time_unit
from acquisition.formats.tables.cells import is_missing, is_number, is_stamp, is_unit, is_value
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _

Row = tuple[int, list[str]]  # Its line, counted from 0, and its cells.

_MAX_ROWS = 4
_MAX_UNKNOWN_UNIT_CHARS = 5
_UNIT_LIKE = re.compile(r"[\[(].*[\])]|.*[°%‰²³℃Ω].*|-+")
_TIME_FORMAT = re.compile(r"TS|(?i:[\[(]?(?:hh?|mm|yyyy|dd)\W.*)")
_OVER_UNIT = re.compile(r"(.+?) ?/ ?(\S+)")
_AFTER_COMMA = re.compile(r"(.+), (.+)")
_SERIAL = re.compile(r"(?i)\b(?:S/N|serial)\b")
# Recorders begin each row of their header with a word that says what the row holds.
_UNITS_KEY = re.compile(r"(?i)(?:(?:vertical |y[ _]?)?units?|einheit(?:en)?|单位):?")
_NAME_KEYS = ("tag", "name", "signal", "名称", "channel", "ch", "kanal", "通道")


@dataclass(frozen=True)
class Header:
    rows: list[Row]  # The row of names comes first.
    names: list[str]
    units: Row | None = None
    notes: list[str] = field(default_factory=list)


def find_header(above: list[Row], examples: list[str]) -> Header | None:
    """From the rows above the samples, and a value of each column."""
    valued = [place for place, example in enumerate(examples) if example]
    wide = [row for row in above if is_wide(row[1], valued)]
    if len(above) == 1 and wide:
        return Header(wide, wide[0][1])
    if keyed := _keyed_header(wide, valued):
        return keyed
    # A first row of values may itself begin with a word, such as "overload".
    while len(wide) > 1 and is_words(wide[-2][1]):
        if _is_units(at(wide[-1][1], valued)) or not _is_spoiled(wide[-1][1], wide[-2][1]):
            break
        wide.pop()
    if not wide:
        return None
    # A row of units may be mostly blank.
    sparse = [row for row in above if row[0] > wide[0][0] and row not in wide]
    rows = sorted(wide + [row for row in sparse if _is_units(at(row[1], valued))])[-_MAX_ROWS:]
    found = [n for n in range(1, len(rows)) if _are_units(rows[n][1], rows[n - 1][1], examples)]
    if tells_time(rows[-1][1]):  # What looks like units above these names is part of the title.
        found = [n for n in found if tells_time(rows[n - 1][1]) or n == len(rows) - 1]
    if not found:
        return Header(rows[-1:], rows[-1][1])
    while len(found) > 1 and found[-2] == found[-1] - 1 and tells_time(rows[found[-2] - 1][1]):
        found.pop()  # What follows the units, such as "Min", may look like one.
    names, units = rows[found[-1] - 1 : found[-1] + 1]
    more = [row for row in above if row[0] > units[0] and is_words(row[1])]
    more = [row for row in more if row in rows or not any(at(row[1], valued[:1]))]
    return Header([names, units, *more], names[1], units)


def first_header(rows: list[Row], numeric: list[int]) -> Header:
    """Of a table whose rows may be all words, so that the first of `rows` must be the names."""
    names = rows[0][1]
    for row in rows[1:2]:
        cells = [cell for cell in at(row[1], numeric) if not is_missing(cell)]
        others = [cell for place, cell in enumerate(row[1]) if place not in numeric]
        # A unit that is not known still shows by standing alone: a test would fill its other cells.
        is_alone = all(map(is_missing, others)) and not _has_unit(names)
        is_short = all(len(cell) <= _MAX_UNKNOWN_UNIT_CHARS for cell in cells)
        if cells and is_words(cells) and (_is_units(cells) or (is_alone and is_short)):
            return Header(rows[:2], names, row)
    return Header(rows[:1], names)


def columns_of(names: list[str], units: list[str]) -> list[Channel]:
    names = [re.sub(r"^(?:#|%|//)\s*(?=.)|^[A-Z]+=(?=\")", "", names[0]), *names[1:]]
    columns = [split_unit(re.sub(r'^"(.*)"', r"\1", name)) for name in names]
    for place, column in enumerate(columns):
        # "Temp, °F (S/N: 1044)": these brackets hold a remark.
        if ": " in column.unit and (match := _AFTER_COMMA.fullmatch(column.name)):
            columns[place] = Channel(name=match[1], unit=match[2])
        elif _SERIAL.search(column.unit):
            columns[place] = Channel(name=column.name)
    if not any(column.unit for column in columns):
        # "t / s" and "F / N". One such name among many, as "in/out" may be, shows no such habit.
        over = [_OVER_UNIT.fullmatch(column.name) for column in columns]
        split = {n: m for n, m in enumerate(over) if m and is_unit(m[2])}
        if 2 * len(split) > sum(map(bool, names)):
            for place, match in split.items():
                columns[place] = Channel(name=match[1], unit=match[2])
    for place, unit in enumerate(units[: len(columns)]):
        unit = re.sub(r"^[\[(](.*)[\])]$", r"\1", unit).strip("- ")
        if unit and not _UNITS_KEY.fullmatch(unit):
            columns[place] = Channel(name=columns[place].name, unit=unit)
    return columns


def spaced_names(line: str, examples: list[str], path: Path) -> list[str]:
    """Names between blanks, which may themselves hold blanks."""
    line = line.strip().lstrip("#% ")
    words = re.findall(r'"[^"]*"|[^\s(\[]+(?: ?\([^)]*\)| ?\[[^\]]*\])?', line)
    for names in (re.split(r"\s{2,}|\t", line), words):
        if len(names) == len(examples) - 1 and all(map(is_stamp, examples[:2])):
            names = [names[0], *names]  # One name over a date and its time.
        if len(names) == len(examples):
            return [name.strip('"') for name in names]
    raise UserError(
        _(
            "{file}: the names do not match the columns, which are parted only by blanks. "
            "Save it with commas or tabs between the columns."
        ).format(file=path.name)
    )


def at(cells: list[str], places: list[int]) -> list[str]:
    return [cells[place] for place in places if place < len(cells)]


def is_wide(cells: list[str], valued: list[int]) -> bool:
    named = sum(map(bool, at(cells, valued)))
    return 2 * named > len(valued) or (2 * named == len(valued) and not cells[0])


def is_words(cells: list[str]) -> bool:
    return not any(map(is_value, cells))


def _keyed_header(wide: list[Row], valued: list[int]) -> Header | None:
    keyed = (row for row in wide[::-1] if _UNITS_KEY.fullmatch(row[1][0]))
    if len(wide) < 2 or not (units := next((r for r in keyed if _is_units(r[1][1:])), None)):
        return None
    timed = [row for row in wide if tells_time(row[1][:1]) and is_words(row[1])]
    named = [row for key in _NAME_KEYS for row in wide if row[1][0].lower().strip(":") == key]
    if not (rows := timed[-1:] + named):
        return None
    names = [
        next(filter(None, ("".join(cells[place : place + 1]) for _line, cells in rows)), "")
        for place in range(valued[-1] + 1)
    ]
    notes = []
    if len(set(names)) < len(names):
        for _line, cells in wide[wide.index(units) + 1 :]:
            if len(set(zip(names, cells, strict=False))) == len(names):
                text = _('Channels share a name. The row "{row}" tells them apart: {cells}.')
                notes = [text.format(row=cells[0], cells=", ".join(cells[1 : len(names)]))]
    others = [row for row in wide if row != rows[0] and row[0] >= min(rows[0][0], units[0])]
    return Header([rows[0], *others], [names[0] if timed else "", *names[1:]], units, notes)


def tells_time(cells: list[str]) -> bool:
    named = (cell for cell in cells if cell.lower() not in SECONDS_IN)
    return any(time_unit(split_unit(cell)) is not None for cell in named)


def _is_spoiled(cells: list[str], above: list[str]) -> bool:
    if any(time_unit(split_unit(cell)) is not None for cell in cells):
        return False
    lacks_units = _has_unit(above) and not _has_unit(cells)
    is_odd = lacks_units or len(set(cells)) == 1 < len(cells)
    return not is_words(cells) or (is_odd and not _is_units(cells))


def _has_unit(names: list[str]) -> bool:
    return any(split_unit(name).unit for name in names)


def _are_units(cells: list[str], names: list[str], examples: list[str]) -> bool:
    """Judged above the numbers. Above dates stands a format, or one more word for time."""
    stamps = [place for place, example in enumerate(examples) if is_stamp(example)]
    if tells_time(at(names, stamps)) and is_words(names) and is_words(cells):
        if any(map(_TIME_FORMAT.fullmatch, at(cells, stamps))):
            return True
        cells = [cell for place, cell in enumerate(cells) if place not in stamps]
    # A number beyond the last column of values is a setting, such as an oscilloscope's step.
    last = max(place for place, example in enumerate(examples) if example)
    return _is_units([c for place, c in enumerate(cells) if place <= last or not is_number(c)])


def _is_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    if not filled or tells_time(filled) or _has_unit(filled):
        return False
    known = sum(
        is_unit(c) or c.lower() in SECONDS_IN or bool(_UNIT_LIKE.fullmatch(c)) for c in filled
    )
    return 2 * known >= len(filled) or (cells[0].lower() in SECONDS_IN and is_words(cells))
