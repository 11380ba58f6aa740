"""Whether a named vector in a file of many holds the times of the others."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from acquisition.formats.assembly import listed
from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions, NeedsOption
from acquisition.formats.timing import Times, counted_times
from resources.messages import _

_DAY_S = 86400
_DATENUM_RANGE = (719_529, 767_011)  # MATLAB's days from the year 0, for 1970 to 2100.
_DATENUM_OF_FIRST_ORDINAL = 367


def chosen_time(names: list[str], options: ImportOptions, path: Path) -> str | None:
    """The name that the user gave as the time column, as the file spells it."""
    if (typed := options.time_column) is None or typed in names:
        return typed
    if typed.casefold() == NO_TIME_COLUMN:
        return ""
    if alike := [name for name in names if name.casefold() == typed.casefold()]:
        return alike[0]
    if typed.isdecimal() and 0 < int(typed) <= len(names):
        return names[int(typed) - 1]
    text = _('{file} has no channel "{name}". It has: {names}.')
    raise NeedsOption(text.format(file=path.name, name=typed, names=listed(names)), "time_column")


def advances(values: np.ndarray) -> bool:
    """As a clock does, even one that was set back now and then. A measurement goes up and down."""
    if not len(steps := np.diff(values[np.isfinite(values)])):
        return bool(np.isfinite(values).any())
    falls = np.count_nonzero(steps < 0)
    return np.count_nonzero(steps > 0) > 2 * falls and falls <= max(1, len(steps) / 20)


def times_in(values: np.ndarray, name: str, unit: str, path: Path, notes: list[str]) -> Times:
    """`unit` is "" where neither the file nor the user states one."""
    known = values[np.isfinite(values)]
    if len(known) > 1 and _DATENUM_RANGE[0] < known[0] < _DATENUM_RANGE[1]:
        if not unit and _is_round(float(known[-1] - known[0]) / (len(known) - 1)):
            text = _('{file}: "{name}" may count seconds, or days as MATLAB does. Give its unit.')
            raise NeedsOption(text.format(file=path.name, name=name), "time_unit")
        if unit in ("", "d", "day", "days"):
            notes.append(_('"{name}" was read as MATLAB dates, in days.').format(name=name))
            day = int(known[0])
            origin = datetime.fromordinal(day + 1 - _DATENUM_OF_FIRST_ORDINAL)
            # So large a number of days is good to 10 µs, and the rest is noise.
            seconds = (values.astype(float) - day) * _DAY_S
            is_slow = known[-1] - known[0] >= 0.99e-3 * (len(known) - 1) / _DAY_S
            return Times(seconds.round(4) if is_slow else seconds, 1.0, origin, wall_clock=True)
    if len(known) == len(values) or not len(known):
        times = counted_times(values, name, unit)
    else:  # The first decides what they count from, so it must be one that is known.
        times = counted_times(np.where(np.isfinite(values), values, known[0]), name, unit)
        times = replace(times, values=np.where(np.isfinite(values), times.values, np.nan))
    if times.unit_s is None:
        notes.append(_("The file's times have no unit. They were taken to be seconds."))
    return times


def _is_round(step: float) -> bool:
    """Whether, as seconds, it is a step or a rate that someone might have set."""
    return step > 0 and any(abs(float(f"{x:.2g}") / x - 1) < 1e-4 for x in (step, 1 / step))
