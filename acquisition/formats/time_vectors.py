"""Whether a named vector in a file of many holds the times of the others."""

from datetime import datetime
from pathlib import Path

import numpy as np

from acquisition.formats.names import SECONDS_IN
from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions, NeedsOption
from acquisition.formats.time_choice import Columns, chosen_place, in_unit, unit_to_use
from acquisition.formats.timing import Times
from acquisition.sessions.streams import Channel
from resources.messages import _

_DAY_S = 86400
_DATENUM_RANGE = (719_529, 767_011)  # MATLAB's days from the year 0, for 1970 to 2100.
_DATENUM_OF_FIRST_ORDINAL = 367


def chosen_time(names: list[str], options: ImportOptions, path: Path) -> str | None:
    """The name that the user gave as the time column, as the file spells it; "" for none."""
    place = chosen_place([Channel(name=name or " ") for name in names], options, path)
    if place is None:
        return "" if options.time_column == NO_TIME_COLUMN else None
    return names[place]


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
    values: np.ndarray, name: str, unit: str, path: Path, options: ImportOptions, notes: list[str]
) -> Times:
    """By the rules for a table's column, unless they are MATLAB's dates."""
    known, unit = values[np.isfinite(values)], unit_to_use(unit, options, notes)
    is_in_range = len(known) > 1 and _DATENUM_RANGE[0] < known[0] < _DATENUM_RANGE[1]
    if not is_in_range or SECONDS_IN.get(unit, _DAY_S) != _DAY_S:
        return in_unit(values, name, unit, Columns(path, [], [], lambda _n: values), options, notes)
    step = float(known[-1] - known[0]) / (len(known) - 1)
    if not unit and (step > 0.5 or _is_round(step)):
        text = _('{file}: "{name}" may count seconds or days. Give its unit.')
        raise NeedsOption(text.format(file=path.name, name=name), "time_unit")
    notes.append(_('"{name}" was read as MATLAB dates, in days.').format(name=name))
    origin = datetime.fromordinal((day := int(known[0])) + 1 - _DATENUM_OF_FIRST_ORDINAL)
    seconds = (values.astype(float) - day) * _DAY_S
    # So large a number of days is good to 10 µs, and the rest is noise.
    seconds = seconds.round(4) if step * _DAY_S > 0.99e-3 else seconds
    return Times(seconds, 1.0, origin, wall_clock=True)


def _is_round(step: float) -> bool:
    """Whether, as seconds, it is a step or a rate that someone might have set."""
    return step > 0 and any(abs(float(f"{x:.2g}") / x - 1) < 1e-4 for x in (step, 1 / step))
