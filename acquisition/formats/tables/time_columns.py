"""Which of a table's columns tell the time, and which only count the rows."""

import re

import numpy as np

from acquisition.formats.clock import fit_clock
from acquisition.formats.names import time_unit
from acquisition.formats.tables.cells import is_stamp
from acquisition.formats.tables.layout import Layout
from acquisition.sessions.streams import Channel

_COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{6}(?:\.?\d{3,6})?)?")
_COUNTER = re.compile(r"(?i)|#|n|i|no\.?|nr\.?|id|idx|index|row|samples?|record|unnamed: 0|序号")
_MIN_WRITES = 3


def stamp_columns(layout: Layout) -> list[int]:
    """A column of date-times, a column of dates and one of clock times, or clock times alone."""
    dates, clocks, both = [], [], []
    for place, (column, example) in enumerate(zip(layout.columns, layout.examples, strict=True)):
        compact = _COMPACT.fullmatch(example) and time_unit(column) is not None
        if not compact and not is_stamp(example):
            continue
        if re.match(r"\D{0,3}\d+:[^/]*$", example) and not re.search(r" \d{4}", example):
            clocks.append(place)
        elif re.search(r":|\d{6}", example.removeprefix(example[:8] if compact else "")):
            both.append(place)
        else:
            dates.append(place)
    return both[:1] or dates[:1] + clocks[:1]


def named_time(column: Channel, values: np.ndarray) -> str | None:
    """The unit of a column of numbers that is time; None if it is not."""
    known = values[~np.isnan(values)]
    if not len(known):
        return None
    if column.name == "T" and not column.unit:  # Time or temperature: only time rises evenly.
        return "" if _rises_evenly(known) else None
    unit = time_unit(column)
    if unit == "" and len(column.name) <= 2 and np.mean(np.diff(known, prepend=0) < 0) > 0.2:
        return None
    return unit


def unnamed_time(values: np.ndarray) -> np.ndarray | None:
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


def is_counter(column: Channel, values: np.ndarray) -> bool:
    return bool(
        _COUNTER.fullmatch(column.name) and len(values) > 2 and (np.diff(values) == 1).all()
    )


def _rises_evenly(values: np.ndarray) -> bool:
    steps = np.diff(values)
    if not len(steps) or not np.isfinite(values).all() or steps.min() <= 0:
        return False
    return fit_clock(values).times_s is None
