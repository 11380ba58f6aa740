"""Tables with a row for each reading: its time, the name of its channel, and its value."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from acquisition.formats.names import LABEL_NAME, TEXT_UNIT, split_unit
from acquisition.formats.tables.body import Body
from acquisition.formats.tables.cells import is_missing
from acquisition.formats.tables.layout import Layout
from acquisition.sessions.streams import Channel
from configs.units import conversion
from resources.messages import UserError, _

_MAX_COLUMNS = 10
_KEY = re.compile(
    r"(?i)_?(?:(?:channel|ch|signal|sensor|tag|variable|parameter|metric|field|series|measurement"
    r"|pid|kanal)(?:[ _]?(?:name|id|no\.?))?|name|通道(?:名称?|号)?|名称|测点|变量)"
)
_VALUE = re.compile(r"(?i)_?(?:values?|val|reading|(?:mess)?wert|数?值|测量值)")
_UNIT = re.compile(r"(?i)units?|einheit|单位")


def word_columns(layout: Layout) -> list[int]:
    """The columns that may name each row's channel or its unit."""
    if len(layout.columns) > _MAX_COLUMNS:
        return []
    has_value = any(_VALUE.fullmatch(column.name) for column in layout.columns)
    places = []
    for place, example in enumerate(layout.examples[: layout.cells_in_row]):
        column = layout.columns[place]
        if example:
            is_kept = has_value and example.isdecimal() and bool(_KEY.fullmatch(column.name))
        else:
            is_kept = not all(is_missing(cells[place]) for cells in layout.probed)
        if is_kept and column.unit != TEXT_UNIT and not LABEL_NAME.fullmatch(column.name):
            places.append(place)
    return places


def unit_columns(body: Body) -> list[int]:
    return [place for place in body.words if _UNIT.fullmatch(body.columns[place].name)]


def may_be_long(body: Body) -> bool:
    """Whether a table with even times may still hold one channel after another."""
    return any(_KEY.fullmatch(body.columns[place].name) for place in body.words)


def find_key(
    body: Body, places: list[int], rows: np.ndarray, times: np.ndarray | None
) -> int | None:
    """The column that names each row's channel, if the table is of this form.

    Its heading shows it, or names that take turns, or several names at one time. A column of
    states does none of that.
    """
    has_value = any(_VALUE.fullmatch(body.columns[place].name) for place in places)
    named = {p for p in body.words if p not in places and _KEY.fullmatch(body.columns[p].name)}
    for key in sorted(set(body.words) - set(unit_columns(body)), key=lambda p: (p not in named, p)):
        codes = body.words[key].rows()[rows]
        if (count := np.count_nonzero(np.bincount(codes))) < 2 or not set(places) - {key}:
            continue
        changes = np.mean(codes[1:] != codes[:-1])
        if key in named and (has_value or (changes > 0.5 and len(codes) >= 2 * count)):
            return key
        if len(codes) >= 4 * count and min(changes, np.mean(codes[count:] == codes[:-count])) > 0.9:
            return key
        if times is not None and len(codes) >= 2 * count:
            order = np.lexsort((codes, times))
            is_shared = np.diff(times[order]) == 0
            if is_shared.mean() > 0.25 and np.diff(codes[order])[is_shared].all():
                return key
    return None


def by_channel(
    body: Body, key: int, places: list[int], rows: np.ndarray
) -> Iterator[tuple[list[Channel], np.ndarray, np.ndarray]]:
    """For each name: its channels, their values, and which of the timed `rows` are its own."""
    names, codes = list(body.words[key].codes), body.words[key].rows()[rows]
    values = body.values.samples().pick(places).read()[:, rows]
    stated = [body.words[place] for place in unit_columns(body)]
    units = np.array(list(stated[0].codes))[stated[0].rows()[rows]] if stated else None
    order = np.argsort(codes, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        named, channels, part = split_unit(names[codes[own[0]]] or "?"), [], values[:, own]
        for row, place in enumerate(places):
            column = body.columns[place]
            is_main = len(places) == 1 or bool(_VALUE.fullmatch(column.name))
            unit = (named.unit if is_main else "") or column.unit
            if is_main and units is not None:
                unit = unit or next(filter(None, units[own].tolist()), "")
                _convert(part[row], units[own], Channel(name=named.name, unit=unit), body.path)
            name = named.name if is_main else f"{named.name} {column.name or place + 1}"
            channels.append(Channel(name=name, unit=unit))
        yield channels, part, own


def _convert(values: np.ndarray, units: np.ndarray, channel: Channel, path: Path) -> None:
    for unit in np.unique(units).tolist():
        if (found := conversion(unit, channel.unit)) is None:
            text = _('{file} gives "{name}" in both {unit} and {other}. Split the file.')
            raise UserError(
                text.format(file=path.name, name=channel.name, unit=channel.unit, other=unit)
            )
        values[units == unit] = values[units == unit] * found.scale + found.offset
