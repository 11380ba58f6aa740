"""Which of a table's columns tell the time, and which only count the rows."""

import re
from dataclasses import replace
from datetime import timedelta

import numpy as np

from acquisition.formats.assembly import listed
from acquisition.formats.clock import PIECE_TIMES, Clock, fit_clock, fit_long_even_clock
from acquisition.formats.names import SECONDS_IN, TEXT_UNIT, time_unit
from acquisition.formats.options import ImportOptions
from acquisition.formats.tables.body import Body
from acquisition.formats.tables.cells import is_stamp, place_in
from acquisition.formats.tables.layout import Layout
from acquisition.formats.tables.stamps import read_stamps
from acquisition.formats.timing import SPREADSHEET_EPOCH, Times, counted_times, wanders
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

_COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{6}(?:\.?\d{3,6})?)?")
_COUNTER = re.compile(r"(?i)|#|n|i|no\.?|nr\.?|id|idx|index|row|samples?|record|unnamed: 0|序号")
_MIN_WRITES = 3


def stamp_columns(layout: Layout) -> list[int]:
    """A column of date-times, a column of dates and one of clock times, or clock times alone."""
    dates, clocks, both = [], [], []
    for place, (column, example) in enumerate(zip(layout.columns, layout.examples, strict=True)):
        compact = _COMPACT.fullmatch(example) and time_unit(column) is not None
        if (not compact and not is_stamp(example)) or column.unit == TEXT_UNIT:
            continue
        if re.match(r"\D{0,3}\d+:[^/]*$", example) and not re.search(r" \d{4}", example):
            clocks.append(place)
        elif re.search(r"[:时]|\d{6}", example.removeprefix(example[:8] if compact else "")):
            both.append(place)
        else:
            dates.append(place)
    return both[:1] or dates[:1] + clocks[:1]


def find_times(
    body: Body, options: ImportOptions, progress: Progress, notes: list[str]
) -> tuple[Times | None, np.ndarray, list[int]]:
    """The times, the rows that have one, and the columns that tell time or count rows."""

    def where(row: int) -> str:
        return place_in(body.path, body.line_of(row))

    counted, used = _counted_columns(body)
    sources = [values for values, _name, _unit in counted[:1]]
    stamped = None
    if body.stamps:
        stamped = read_stamps(body.stamps, options.date_order, where, progress)
        sources.append(stamped.values)
    if not sources:
        return None, np.ones(body.values.count, bool), used
    rows = np.isfinite(sources[0])
    if np.count_nonzero(rows) < len(rows) / 2:
        if options.rate_hz:
            notes.append(_("The file's times cannot be read, so the rate given was used."))
            return None, np.ones(body.values.count, bool), used
        raise UserError(
            _(
                "{where}: the time cannot be read. "
                "Write it as a plain number of seconds, or like 2024-03-15 14:30:00."
            ).format(where=where(int(rows.argmin())))
        )
    if stamped:
        stamped = replace(stamped, values=stamped.values[rows])
    if not counted:
        return stamped, rows, used
    values, name, unit = counted[0]
    if others := [other for _values, other, _unit in counted[1:]]:
        notes.append(
            _('Time was taken from "{name}". Left out as further times: {names}.').format(
                name=name, names=listed(others)
            )
        )
    times = counted_times(values if rows.all() else values[rows], name, unit)
    return _combined(times, stamped) if stamped else times, rows, used


def long_even_time(body: Body) -> tuple[Times, Clock] | None:
    """The first time and the clock of a long table with one plain, even column of times.

    That is the usual case, and it needs no memory for the column.
    """
    units = [time_unit(column) for column in body.layout.columns]
    if body.values.count <= PIECE_TIMES or body.stamps or units[0] is None:
        return None
    column = body.values.samples().pick([0])
    head = column.read(0, PIECE_TIMES)[0]
    times = counted_times(head, body.layout.columns[0].name, units[0])
    if times.values is not head or any(unit is not None for unit in units[1:]):
        return None
    clock = fit_long_even_clock(
        lambda *ends: column.read(*ends)[0], column.count, times.unit_s or 1
    )
    return (times, clock) if clock else None


def _counted_columns(body: Body) -> tuple[list[tuple[np.ndarray, str, str]], list[int]]:
    """The numbers, name and unit of each time column; and all columns that are no channel."""
    found, fallback, used = [], [], list(body.stamp_columns)
    for place, column in enumerate(body.layout.columns):
        unit = time_unit(column)
        if place in used or (place and unit is None and column.name != "T"):
            continue
        values = body.column(place)
        if _is_time(column, unit, values):
            # Words in place of every time are an error, unless dates stand beside them.
            if not np.isnan(values).all() or (place in body.first_words and not body.stamps):
                found.append((values, column.name, unit or ""))
        elif not place and not used and _may_be_time(column, values):
            fallback = [(values, column.name, column.unit.lower())]
            continue
        elif not column.name and not used and (own := _unnamed_time(values)) is not None:
            found.append((own, "", ""))
        elif not (body.layout.header_rows and _is_counter(column, values)):
            continue
        used.append(place)
    if fallback and not found:
        return fallback, [0, *used]
    return sorted(found, key=lambda one: not np.isfinite(one[0]).any()), used


def _is_time(column: Channel, unit: str | None, values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    if column.name == "T" and not column.unit:  # Time or temperature: only time rises evenly.
        return _rises_evenly(known)
    return unit is not None and not (unit == "" and wanders(column.name, known))


def _may_be_time(column: Channel, values: np.ndarray) -> bool:
    """A first column such as "X (s)" or "Motor time" serves where none is plainly called time."""
    unit = column.unit.lower()
    is_named = not unit and re.search(r"(?i)(?<![a-z])time(?![a-z])|时间", column.name)
    steps = np.diff(values[~np.isnan(values)])
    return bool((is_named or SECONDS_IN.get(unit, 60) < 60) and len(steps) and steps.min() > 0)


def _combined(counted: Times, stamped: Times) -> Times:
    """One time from a column of numbers, and the dates or clock times beside it."""
    if np.isnan(stamped.values).any():
        return counted
    if counted.origin == SPREADSHEET_EPOCH and stamped.origin is None:
        day_s = SECONDS_IN["day"]
        midnight_s = counted.values * (counted.unit_s or 1.0) // day_s * day_s
        return replace(counted, values=midnight_s + stamped.values % day_s, unit_s=1.0)
    if (
        counted.unit_s == SECONDS_IN["ms"]
        and counted.values.max() < 1000
        and not (stamped.values % 1).any()
    ):
        return replace(stamped, values=stamped.values + counted.values / 1000)
    if counted.origin or not (started_at := stamped.started_at):
        return counted
    # Seconds since the start are finer than the dates, and no change of the clocks moves them.
    return replace(counted, origin=started_at - timedelta(seconds=counted.first_s))


def _unnamed_time(values: np.ndarray) -> np.ndarray | None:
    """The times in a first column with no name, if it rises evenly and is no mere count.

    LabVIEW starts that column again with each block that it writes.
    """
    if np.isnan(values).any() or len(values) < _MIN_WRITES:
        return None
    if (values == values.round()).all() and not (values[0] > 1e9 and _rises_evenly(values)):
        return None
    block = int(np.argmax(np.diff(values) < 0)) + 1
    if 1 < block <= len(values) / _MIN_WRITES and _rises_evenly(values[:block]):
        if np.array_equal(values, np.resize(values[:block], len(values))):
            return np.arange(len(values)) / fit_clock(values[:block]).rate_hz
        return None
    return values if _rises_evenly(values) else None


def _is_counter(column: Channel, values: np.ndarray) -> bool:
    return bool(
        _COUNTER.fullmatch(column.name) and len(values) > 2 and (np.diff(values) == 1).all()
    )


def _rises_evenly(values: np.ndarray) -> bool:
    steps = np.diff(values)
    if not len(steps) or not np.isfinite(values).all() or steps.min() <= 0:
        return False
    return fit_clock(values).times_s is None
