"""The times of a text table's rows, and the columns that only tell them or count the rows."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from acquisition.formats.clock import PIECE_TIMES, Clock, fit_long_even_clock
from acquisition.formats.names import SECONDS_IN, TEXT_UNIT, time_unit
from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions, NeedsOption
from acquisition.formats.tables.body import Body
from acquisition.formats.tables.cells import is_stamp
from acquisition.formats.tables.layout import Layout
from acquisition.formats.tables.stamps import read_stamps, year_first_day
from acquisition.formats.tables.title import stated_rate_hz, stated_time_unit
from acquisition.formats.time_choice import (
    Columns,
    choose_time,
    chosen_place,
    in_unit,
    is_plain_time,
)
from acquisition.formats.timing import Times, past_summer_time
from resources.messages import UserError, _
from resources.progress import Progress

_COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{6}(?:\.?\d{3,6})?)?")
_COUNTER = re.compile(
    r"(?i)(?:idx|index|row|samples?|record|scan|sweep|number|no\.|序号)(?: ?(?:#|no\.?|number))?"
)
_FIRST_COUNTER = re.compile(r"(?i)|#|n|i|no|nr\.?|id|unnamed: 0")
_CLOCK_FORMATS = {r"(?i)\bh+(?:ours?)?:m": 60.0, r"(?i)\bm+(?:in)?:s": 1.0}
_MIN_ROWS = 3


def stamp_columns(layout: Layout, options: ImportOptions, path: Path) -> list[int]:
    """A column of date-times, a column of dates and one of clock times, or clock times alone."""
    if options.time_column == NO_TIME_COLUMN:
        return []
    dates, clocks, both = list[int](), list[int](), list[int]()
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
    chosen = chosen_place(layout.columns, options, path)

    def merit(place: int) -> tuple[bool, bool]:
        """One that stands still, such as the start of the test, does not time the rows."""
        return place == chosen, len({cells[place] for cells in layout.probed}) > 1

    paired = [max(places, key=merit) for places in (dates, clocks) if places]
    whole = [max(both, key=merit)] if both else []
    return max(whole, paired, key=lambda places: max(map(merit, places), default=()))


def columns_of_body(body: Body) -> Columns:
    title = body.layout.title
    numeric = [
        place
        for place, column in enumerate(body.columns)
        if place not in body.stamp_columns and column.unit != TEXT_UNIT
    ]
    stated = stated_rate_hz(title, body.title_decimal), stated_time_unit(title)
    return Columns(body.path, body.columns, numeric, body.column, None, *stated)


def find_times(
    body: Body, table: Columns, options: ImportOptions, progress: Progress, notes: list[str]
) -> tuple[Times | None, np.ndarray, list[int]]:
    """The times, the rows that have one, and the columns that tell time or count rows."""
    counters = [place for place in table.numeric[:1] if _is_counter(body, place, options)]
    stamped = _stamped(body, options, table.stated_hz, progress) if body.stamps else None
    numeric = [place for place in table.numeric if place not in counters]
    table = replace(table, numeric=numeric, stamped=stamped)
    if stamped and not options.date_order:
        _note_year_last(body, notes)
    times, used = choose_time(table, options, notes)
    if used and not body.columns[used[0]].name:  # Traces side by side each repeat the times.
        own, unnamed = body.column(used[0]), [p for p in numeric if not body.columns[p].name]
        used += [place for place in unnamed[1:] if np.array_equal(body.column(place), own)]
    used += body.stamp_columns + counters
    rows = np.isfinite(times.values) if times else np.ones(body.values.count, bool)
    if times is None and not options.time_column:
        # Words in place of every time are an error.
        named = [p for p in numeric if time_unit(body.columns[p]) is not None]
        if worded := [p for p in named if p in body.first_words and p not in body.numeric]:
            rows, used = ~rows, used + worded
        elif not options.rate_hz and not table.stated_hz and not body.layout.header:
            _offer_first_column(body, numeric)
    if np.count_nonzero(rows) < len(rows) / 2:
        if not options.rate_hz:
            text = _(
                "{where}: the time cannot be read. "
                "Write it as a plain number of seconds, or like 2024-03-15 14:30:00."
            )
            raise UserError(text.format(where=body.where(int(rows.argmin()))))
        notes.append(_("The file's times cannot be read, so the rate given was used."))
        return None, np.ones(body.values.count, bool), used
    return times and past_summer_time(times.where(rows), notes), rows, used


def long_even_time(
    body: Body, table: Columns, options: ImportOptions, notes: list[str]
) -> tuple[Times, Clock] | None:
    """The first time and the clock of a long table with one plain, even column of times.

    That is the usual case, and it needs no memory for the column.
    """
    first, *others = body.columns
    if body.values.count <= PIECE_TIMES or body.stamps or options.rate_hz or options.time_column:
        return None
    if not is_plain_time(first) or any(time_unit(column) is not None for column in others):
        return None
    column, said = body.values.samples().pick([0]), list[str]()
    head = column.read(0, PIECE_TIMES)[0]
    if not (np.diff(head) >= 0).all():
        return None
    times = in_unit(head, first.name, time_unit(first) or "", table, options, said)
    clock = times.values is head and fit_long_even_clock(
        lambda *ends: column.read(*ends)[0], column.count, times.unit_s or 1
    )
    notes += said if clock else []
    return (times, clock) if clock else None


def _stamped(
    body: Body, options: ImportOptions, stated_hz: float | None, progress: Progress
) -> Times:
    column = body.columns[body.stamp_columns[-1]]
    heading = f"{column.name} {column.unit}"
    stated = (unit_s for form, unit_s in _CLOCK_FORMATS.items() if re.search(form, heading))
    last_s = SECONDS_IN[options.time_unit] if options.time_unit in ("s", "min") else None
    last_s = last_s or next(stated, None)
    rate_hz = options.rate_hz or stated_hz
    return read_stamps(body.stamps, options.date_order, body.where, progress, last_s, rate_hz)


def _note_year_last(body: Body, notes: list[str]) -> None:
    """The rows of a single day cannot show which end of 25/03/14 is the year."""
    ends = str(body.stamps[0][:1].to_pylist()), str(body.stamps[-1][-1:].to_pylist())
    first, last = map(year_first_day, ends)
    if first and first == last and 2000 <= first.year < 2032:  # Others can only be years.
        text = _('The year was taken to come last in "{date}". If not, give the date order.')
        notes.append(text.format(date=body.layout.examples[body.stamp_columns[0]]))


def _offer_first_column(body: Body, numeric: list[int]) -> None:
    if numeric[1:] and len(values := body.column(numeric[0])) >= _MIN_ROWS:
        steps = np.diff(values)
        if np.mean(steps >= 0) > 0.8 and np.mean(steps > 0) > 0.25:
            text = _(
                "{file} has no names, and its column {number} rises as time does. "
                "Choose it as the time column, or give the sample rate."
            )
            raise NeedsOption(
                text.format(file=body.path.name, number=numeric[0] + 1), "time_column"
            )


def _is_counter(body: Body, place: int, options: ImportOptions) -> bool:
    column = body.columns[place]
    is_first = not place and (_FIRST_COUNTER.fullmatch(column.name) or column.unit == "Sequence")
    # It comes first, or straight after the date.
    is_early = all(before in body.stamp_columns for before in range(place))
    if not body.layout.header or not (is_first or (is_early and _COUNTER.fullmatch(column.name))):
        return False
    if column.name in options.channels or place == chosen_place(body.columns, options, body.path):
        return False
    return body.values.count >= _MIN_ROWS and bool((np.diff(body.column(place)) == 1).all())
