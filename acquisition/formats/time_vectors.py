"""Whether a named vector in a file of many holds the times of the others."""

from datetime import datetime
from pathlib import Path

import numpy as np

from acquisition.formats.assembly import listed
from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions, NeedsOption
from acquisition.formats.timing import Times, counted_times, may_be_days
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
    return bool(np.count_nonzero(steps > 0) > 2 * falls and falls <= max(1, len(steps) / 20))


def is_even(values: np.ndarray) -> bool:
    steps = np.diff(values)
    return bool(len(steps) and np.mean(np.isclose(steps, np.median(steps), 0.05, 0)) > 0.8)


def times_in(
    values: np.ndarray, name: str, unit: str, given_hz: float | None, path: Path, notes: list[str]
) -> Times:
    """`unit` is "" where neither the file nor the user states one."""
    if len(known := values[np.isfinite(values)]) < 2:
        return counted_times(values, name, unit)
    step = float(known[-1] - known[0]) / (len(known) - 1)
    is_datenum = _DATENUM_RANGE[0] < known[0] < _DATENUM_RANGE[1] and unit in (
        "",
        "d",
        "day",
        "days",
    )
    times = counted_times(values, name, unit)
    if times.unit_s is None and (_is_round(step) if is_datenum else may_be_days(values)):
        text = _('{file}: "{name}" may count seconds or days. Give its unit.')
        raise NeedsOption(text.format(file=path.name, name=name), "time_unit")
    if is_datenum:
        notes.append(_('"{name}" was read as MATLAB dates, in days.').format(name=name))
        origin = datetime.fromordinal((day := int(known[0])) + 1 - _DATENUM_OF_FIRST_ORDINAL)
        seconds = (values.astype(float) - day) * _DAY_S
        # So large a number of days is good to 10 µs, and the rest is noise.
        seconds = seconds.round(4) if step * _DAY_S > 0.99e-3 else seconds
        return Times(seconds, 1.0, origin, wall_clock=True)
    if times.unit_s is None and not given_hz:
        notes.append(_("The file's times have no unit. They were taken to be seconds."))
    return times


def _is_round(step: float) -> bool:
    """Whether, as seconds, it is a step or a rate that someone might have set."""
    return step > 0 and any(abs(float(f"{x:.2g}") / x - 1) < 1e-4 for x in (step, 1 / step))
