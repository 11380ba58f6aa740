"""Tables with a row for each reading: its time, the name of its channel, and its value."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from acquisition.formats.names import LABEL_NAME, TEXT_UNIT, UNIT_NAME, split_unit
from acquisition.formats.samples import Samples
from acquisition.formats.tables.body import Body, Words
from acquisition.formats.tables.cells import is_missing
from acquisition.formats.tables.layout import Layout
from acquisition.sessions.streams import Channel
from configs.units import Conversion, conversion
from resources.messages import UserError, _

_MAX_COLUMNS = 10
_SENSOR = r"channel|ch|sensor|kanal|fühler|通道|传感器"
_PLACE = r"node|device|slave|messstelle|messpunkt|knoten|测点|节点"
_NUMBER = r"[ _-]?(?:id|no\.?|nr\.?|number|nummer|#|编?号)"
# Whole numbers under the first of these are no readings. Under the second, they may be.
_NUMBERED = re.compile(rf"(?i)(?:{_SENSOR}){_NUMBER}|(?:{_PLACE})(?:{_NUMBER})?")
_MAYBE_NUMBERED = re.compile(rf"(?i)(?:{_SENSOR}|{_PLACE}|probe|station|tag)(?:{_NUMBER})?")
_KEY = re.compile(
    rf"(?i)_?(?:(?:{_SENSOR}|{_PLACE}|signal|tag|var(?:iable)?|parameter|metric|field|series"
    rf"|measurement|pid)(?:[ _]?name|名称?|{_NUMBER})?|name|名称|变量)"
)
VALUE_NAME = re.compile(r"(?i)_?(?:(?:var)?values?|val|reading|(?:mess)?wert|数?值|测量值)")


def word_columns(layout: Layout) -> dict[int, Words]:
    """The columns that may give each row's channel, unit, state or label."""
    found, has_value = {}, any(VALUE_NAME.fullmatch(column.name) for column in layout.columns)
    for place, example in enumerate(layout.examples[: layout.cells_in_row]):
        name, unit = layout.columns[place].name, layout.columns[place].unit
        if LABEL_NAME.fullmatch(name) or UNIT_NAME.fullmatch(name):
            if not example or unit == TEXT_UNIT:
                found[place] = Words(is_exact=True)
        elif len(layout.columns) > _MAX_COLUMNS or unit == TEXT_UNIT:
            continue
        elif example:
            is_key = _MAYBE_NUMBERED.fullmatch(name) or (has_value and _KEY.fullmatch(name))
            if is_key and example.isdecimal() and not unit:
                found[place] = Words()
        elif not all(is_missing(cells[place]) for cells in layout.probed):
            found[place] = Words()
    return found


def unit_columns(body: Body) -> list[int]:
    return [place for place in body.words if UNIT_NAME.fullmatch(body.columns[place].name)]


def may_be_long(body: Body) -> bool:
    """Whether a table with even times may still hold one channel after another."""
    return any(p in body.numeric or _KEY.fullmatch(body.columns[p].name) for p in body.words)


def find_key(
    body: Body, places: list[int], rows: np.ndarray, times: np.ndarray | None
) -> int | None:
    """The column that names each row's channel, if the table is of this form.

    Its heading shows it, or names that take turns, or several names at one time. A column of
    states does none of that.
    """
    has_value = any(VALUE_NAME.fullmatch(body.columns[place].name) for place in places)
    named = {p for p in body.words if p not in places and _KEY.fullmatch(body.columns[p].name)}
    for key in sorted(set(body.words) - set(unit_columns(body)), key=lambda p: (p not in named, p)):
        codes = body.words[key].rows()[rows]
        if (count := np.count_nonzero(np.bincount(codes))) < 2 or not set(places) - {key}:
            continue
        name = body.columns[key].name
        changes = np.mean(codes[1:] != codes[:-1])
        if _NUMBERED.fullmatch(name) and len(codes) >= 4 * count:
            # Where time starts again with the next number, the sensors come one after another.
            is_rising = times is None or (np.diff(times) >= 0).all() or (np.diff(times) <= 0).all()
            if changes > 0.25 or not is_rising:
                return key
        # Labels, and the two levels of a switch, may take turns as well.
        is_switch = key in places and set(body.words[key].codes) <= {"0", "1"}
        if not has_value and (is_switch or LABEL_NAME.fullmatch(name)):
            continue
        if key in named and (has_value or (changes > 0.5 and len(codes) >= 2 * count)):
            return key
        if len(codes) >= 4 * count and min(changes, np.mean(codes[count:] == codes[:-count])) > 0.9:
            return key
        # Readings that share a coarse time differ too, but few of them come at every time.
        if times is not None and len(codes) >= 2 * count:
            order = np.lexsort((codes, times))
            is_shared = np.diff(times[order]) == 0
            least = 0.25 if has_value or key not in places else 0.9 * (1 - 1 / count)
            if is_shared.mean() > least and np.diff(codes[order])[is_shared].all():
                return key
    return None


def by_channel(
    body: Body, samples: Samples, key: int, places: list[int], rows: np.ndarray
) -> Iterator[tuple[list[Channel], np.ndarray, np.ndarray]]:
    """For each name: its channels, their values, and which of the timed `rows` are its own."""
    names, codes = list(body.words[key].codes), body.words[key].rows()[rows]
    values = samples.pick(places).read()[:, rows]
    if key in body.numeric:  # A bare number is a poor name.
        kind = re.sub(rf"(?i)(?<=..){_NUMBER}$", "", body.columns[key].name)
        names = [f"{kind} {name}" if name.isdecimal() else name for name in names]
    stated = [body.words[place] for place in unit_columns(body)]
    units = np.array(list(stated[0].codes))[stated[0].rows()[rows]] if stated else None
    order = np.argsort(codes, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        named, channels, part = split_unit(names[codes[own[0]]] or "?"), [], values[:, own]
        for row, place in enumerate(places):
            column = body.columns[place]
            is_main = len(places) == 1 or bool(VALUE_NAME.fullmatch(column.name))
            unit = (named.unit if is_main else "") or column.unit
            if is_main and units is not None:
                unit = unit or next(filter(None, units[own].tolist()), "")
                _convert(part[row], units[own], Channel(name=named.name, unit=unit), body.path)
            name = named.name if is_main else f"{named.name} {column.name or place + 1}"
            channels.append(Channel(name=name, unit=unit))
        yield channels, part, own


def converter(unit: str, channel: Channel, path: Path) -> Conversion:
    if (found := conversion(unit, channel.unit)) is None:
        text = _('{file} gives "{name}" in both {unit} and {other}. Split the file.')
        raise UserError(
            text.format(file=path.name, name=channel.name, unit=channel.unit, other=unit)
        )
    return found


def _convert(values: np.ndarray, units: np.ndarray, channel: Channel, path: Path) -> None:
    for unit in np.unique(units).tolist():
        found = converter(unit, channel, path)
        values[units == unit] = values[units == unit] * found.scale + found.offset
