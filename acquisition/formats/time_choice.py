"""Which column tells the time, and in what unit. A name suggests it, and the numbers decide."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from acquisition.formats.assembly import listed
from acquisition.formats.clock import fit_clock
from acquisition.formats.names import SECONDS_IN, made_unique, time_unit
from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions, NeedsOption, kept_own
from acquisition.formats.time_parts import times_from_parts
from acquisition.formats.timing import (
    SPREADSHEET_EPOCH,
    Times,
    counted_times,
    may_be_days,
    wanders,
)
from acquisition.sessions.streams import Channel
from resources.messages import _

_MIN_WRITES = 3
_LIKELY_UNITS = ("s", "ms", "us", "ns", "min")
_HOUR_S, _DAY_S = SECONDS_IN["h"], SECONDS_IN["d"]
# These may also be measured, as an hour meter or the length of a test is.
_QUALIFIED = re.compile(r"(?i)run|test|log|sample|测试")
_TIME_WORD = re.compile(r"(?i)(?<![a-z])time(?![a-z])|时间")
_AXIS = re.compile(r"(?i)x|(?:time|zeit|temps) t")


@dataclass(frozen=True)
class Columns:
    """A table, as far as the choice needs it."""

    path: Path
    headings: list[Channel]
    numeric: list[int]  # The places that may hold numbers.
    read: Callable[[int], np.ndarray]
    stamped: Times | None = None  # What its dates and clock times say.
    stated_hz: float | None = None
    stated_unit: str = ""  # Of time, in its title.


@dataclass(frozen=True)
class _Candidate:
    place: int
    name: str
    unit: str
    values: np.ndarray
    is_named: bool = True  # As time, and not merely like it.

    @property
    def steps(self) -> np.ndarray:
        return _steps(self.values)


def chosen_place(headings: list[Channel], options: ImportOptions, path: Path) -> int | None:
    """The place of the time column that the user named, if any."""
    if (typed := options.time_column) in (None, NO_TIME_COLUMN):
        return None
    assert typed is not None
    names = made_unique(
        column if column.name else Channel(name=f"column {place + 1}")
        for place, column in enumerate(headings)
    )
    for form in ("{0}", "{0} ({1})", "{0} [{1}]", "{2}"):
        # A number, or a name that this file lacks, was meant for files that name no time.
        if form == "{2}" and "time_column" in options.shared and any(map(is_plain_time, headings)):
            return None
        spelled = [form.format(c.name, c.unit, n + 1) for n, c in enumerate(names)]
        for fold in (str, str.casefold):
            if fold(typed) in (folded := list(map(fold, spelled))):
                return folded.index(fold(typed))
    text = _('{file} has no column "{name}". It has: {names}.')
    known = listed([column.name for column in names])
    raise NeedsOption(text.format(file=path.name, name=typed, names=known), "time_column")


def choose_time(
    table: Columns, options: ImportOptions, notes: list[str]
) -> tuple[Times | None, list[int]]:
    """Each row's time or NaN; and the columns of numbers that tell time, and so are no channels."""
    if options.time_column == NO_TIME_COLUMN:
        return None, []
    stamped = table.stamped
    if (place := chosen_place(table.headings, options, table.path)) is not None:
        if place not in table.numeric:
            return stamped, []
        column = table.headings[place]
        unit = column.unit.lower() if (named := time_unit(column)) is None else named
        name = column.name or f"column {place + 1}"
        return _dated(in_unit(table.read(place), name, unit, table, options, notes), stamped), [
            place
        ]

    stamped, parts = times_from_parts(table.headings, table.numeric, table.read, stamped)
    if parts:
        numeric = [place for place in table.numeric if place not in parts]
        table = replace(table, numeric=numeric, stamped=stamped)
    candidates = [one for one in _candidates(table, options) if np.isfinite(one.values).any()]
    times: Times | None
    if stamped and (not candidates or np.isfinite(stamped.values).mean() >= 0.5):
        times, used = _beside_stamps(stamped, candidates, table, options, notes)
    else:
        times, used = _among_numbers(candidates, table, options, notes)
    if times is None:
        return None, []
    further = []
    for one in candidates:
        if one.place in used or not one.is_named:
            continue
        if _is_fraction(one, times):
            times = replace(times, values=times.values + one.values * SECONDS_IN[one.unit])
            used.append(one.place)
        elif SECONDS_IN.get(one.unit, 1) <= 1 and _unit_that_agrees(one, times) is not None:
            further.append(one)
    if further:
        text = _("Left out as further times: {names}.")
        notes.append(text.format(names=listed([one.name for one in further])))
    return times, used + parts + [one.place for one in further]


def in_unit(
    values: np.ndarray,
    name: str,
    unit: str,
    table: Columns,
    options: ImportOptions,
    notes: list[str],
) -> Times:
    """A column of numbers as times. A unit that it does not state is shown, safe or asked for."""
    unit = unit_to_use(unit or table.stated_unit, options, notes)
    if unit and unit not in SECONDS_IN:
        if options.rate_hz:
            return Times(values, None)
        text = _(
            '{file}: "{name}" counts "{unit}", which is not a known unit of time. '
            "Give the unit for this file alone, or the sample rate."
        )
        raise NeedsOption(text.format(file=table.path.name, name=name, unit=unit), "time_unit")
    times = counted_times(values, name, unit)
    if unit or not (steps := np.abs(_steps(values)))[steps > 0].size:
        return times
    step, first = float(np.median(steps[steps > 0])), abs(float(values[np.isfinite(values)][0]))
    if times.unit_s:
        # A count of microseconds soon grows as large as the seconds since 1970.
        if not (times.unit_s == 1 and step >= 100 and step % 60):
            return times
        times = Times(values, None)
    if (clock_s := _packed_clock(values)) is not None:
        notes.append(_('"{name}" was read as a clock time: hhmmss.').format(name=name))
        return Times(clock_s, 1.0, wall_clock=True)
    rate_hz = options.rate_hz or table.stated_hz
    if rate_hz and (unit := _unit_at_rate(values, "", rate_hz) or ""):
        if unit != "s":
            text = _('"{name}" states no unit. The sample rate shows that it counts {unit}.')
            notes.append(text.format(name=name, unit=unit))
        return Times(values, SECONDS_IN[unit])
    if options.rate_hz:
        return times
    if step >= 10 or (step >= 2 and first >= 1000) or may_be_days(values):
        text = _(
            '{file}: "{name}" states no unit, and rises by {step:g} from row to row. '
            "Say what it counts: seconds, milliseconds or another unit."
        )
        raise NeedsOption(text.format(file=table.path.name, name=name, step=step), "time_unit")
    notes.append(_('"{name}" states no unit, and was taken to count seconds.').format(name=name))
    return times


def unit_to_use(own: str, options: ImportOptions, notes: list[str]) -> str:
    given = options.time_unit
    if not given or not own or "time_unit" not in options.shared:
        return given or own
    if SECONDS_IN.get(own) != SECONDS_IN[given]:
        notes.append(kept_own(own, given))
    return own


def is_plain_time(column: Channel) -> bool:
    return time_unit(column) is not None and not _QUALIFIED.match(column.name)


def _candidates(table: Columns, options: ImportOptions) -> Iterator[_Candidate]:
    rate_hz = options.rate_hz or table.stated_hz
    for place in table.numeric:
        column, is_first = table.headings[place], place == table.numeric[0]
        name, own = column.name or f"column {place + 1}", column.unit.lower()
        if (unit := time_unit(column)) is not None:
            values = table.read(place)
            if unit or not wanders(name, values[~np.isnan(values)]):
                yield _Candidate(place, name, unit, values)
        elif is_first and own in SECONDS_IN and _AXIS.fullmatch(name):
            yield _Candidate(place, name, own, table.read(place))
        elif is_first and _has_odd_unit(column) and not (table.stamped or rate_hz):
            if _ticks(steps := _steps(values := table.read(place))) > 0.8 * len(steps):
                yield _Candidate(place, name, own, values, False)
        elif column.name == "T" and not own:  # Time or temperature: only time rises evenly.
            if _rises_evenly((values := table.read(place))[~np.isnan(values)]):
                yield _Candidate(place, name, "", values, False)
        elif is_first and not column.name and not table.stamped:
            if (found := _unnamed_time(table.read(place))) is not None:
                yield _Candidate(place, name, "", found, False)
        elif is_first and (SECONDS_IN.get(own, 60) < 60 or (not own and _TIME_WORD.search(name))):
            steps = _steps(values := table.read(place))
            if len(steps) and steps.min() > 0:
                yield _Candidate(place, name, own, values, False)


def _has_odd_unit(column: Channel) -> bool:
    """Whether it is called time, and counts something unknown: "time (ticks)"."""
    return len(column.name) > 3 and is_plain_time(Channel(name=column.name))


def _beside_stamps(
    stamped: Times,
    candidates: list[_Candidate],
    table: Columns,
    options: ImportOptions,
    notes: list[str],
) -> tuple[Times, list[int]]:
    """Seconds since the start are finer than dates, and no change of the clocks moves them.

    They serve only if they keep pace with the dates, which an hour meter does not.
    """
    steps = _steps(stamped.values)
    is_disturbed = (steps < 0).any() and (steps > 0).any()
    for one in candidates:
        days = counted_times(one.values, one.name, one.unit)
        if days.origin == SPREADSHEET_EPOCH and stamped.origin is None:
            midnight_s = days.values * (days.unit_s or 1.0) // _DAY_S * _DAY_S
            return replace(days, values=midnight_s + stamped.values % _DAY_S, unit_s=1.0), [
                one.place
            ]
        ticks = _ticks(own := one.steps)
        is_fine = one.is_named and SECONDS_IN.get(one.unit, 1) <= 1
        if not ticks or ticks < _ticks(steps) + (not is_fine) or _is_fraction(one, stamped):
            continue
        unit = _unit_that_agrees(one, stamped)
        if unit is None and is_disturbed and one.is_named and own.min() >= 0:
            unit = one.unit
        if unit is not None:
            times = in_unit(one.values, one.name, unit, table, options, notes)
            return _dated(times, stamped), [one.place]
    return stamped, []


def _among_numbers(
    candidates: list[_Candidate], table: Columns, options: ImportOptions, notes: list[str]
) -> tuple[Times | None, list[int]]:
    def merit(one: _Candidate) -> tuple[bool, bool, int]:
        ticks = _ticks(steps := one.steps)
        return one.is_named, 0 < ticks == np.count_nonzero(steps), ticks

    ranked = sorted(candidates, key=merit, reverse=True) if len(candidates) > 1 else candidates
    for one in ranked:
        if _serves(one, table, options):
            if not one.is_named:
                text = _('"{name}" rises as time does, and was taken for the time.')
                notes.append(text.format(name=one.name))
            return in_unit(one.values, one.name, one.unit, table, options, notes), [one.place]
    return None, []


def _serves(one: _Candidate, table: Columns, options: ImportOptions) -> bool:
    """Whether it is the time, and not something measured. If nothing shows that, it is asked."""
    rate_hz, steps = options.rate_hz or table.stated_hz, one.steps
    is_erratic = np.count_nonzero(steps) - _ticks(steps) > max(1, len(steps) / 5)
    if one.is_named and not _QUALIFIED.match(one.name):
        return not (is_erratic and rate_hz)
    if is_erratic or not steps.any():
        return False
    is_meter = SECONDS_IN.get(one.unit, 1) > 1 and _ticks(steps) < len(steps) / 2
    if (one.is_named or _has_odd_unit(table.headings[one.place])) and not (
        is_meter or table.stated_hz
    ):
        return True
    if rate_hz:
        return _unit_at_rate(one.values, unit_to_use(one.unit, options, []), rate_hz) is not None
    column, first = table.headings[one.place], one.values[np.isfinite(one.values)][0]
    if not is_meter and (first <= 1.01 * steps[0] or column.name in ("", "T")):
        return True
    text = _(
        '{file}: "{name}" may be the time, or something that was measured. '
        "Choose it as the time column, or give the sample rate."
    )
    raise NeedsOption(text.format(file=table.path.name, name=one.name), "time_column")


def _packed_clock(values: np.ndarray) -> np.ndarray | None:
    """The seconds in numbers such as 143059 and 143100, if they leap so at each minute."""
    if not 1000 <= np.nanmin(values) <= np.nanmax(values) < 240_000:
        return None
    minutes, seconds = values // 100, values % 100
    if np.nanmax(seconds) >= 60 or np.nanmax(minutes % 100) >= 60:
        return None
    clock_s = minutes // 100 * 3600 + minutes % 100 * 60 + seconds
    is_leap, steps_s = _steps(minutes) != 0, _steps(clock_s)
    if not is_leap.any() or is_leap.all():
        return None
    is_smooth = np.median(steps_s[is_leap]) <= 1.5 * steps_s[~is_leap].max() < 30
    return clock_s if is_smooth else None


def _unit_at_rate(values: np.ndarray, unit: str, rate_hz: float) -> str | None:
    steps = np.abs(_steps(values))
    for likely in [unit] if unit else _LIKELY_UNITS:
        for step in (np.median(steps), steps.mean()):
            if math.isclose(step * SECONDS_IN[likely] * rate_hz, 1, rel_tol=0.05):
                return likely
    return None


def _unit_that_agrees(one: _Candidate, times: Times) -> str | None:
    """The unit in which it spans as long as `times` do. "" if they are too coarse to show one."""
    if not (both := np.isfinite(one.values) & np.isfinite(times.values)).any():
        return None
    own, seconds = one.values[both], times.values[both] * (times.unit_s or 1.0)
    tick_s = next((tick for tick in (_DAY_S, 60, 1) if not (seconds % tick).any()), 0.0)
    tick_s = tick_s if times.wall_clock else min(tick_s, 1)
    span_s, steps_s = seconds[-1] - seconds[0], np.diff(seconds)
    jumps_s = steps_s[np.abs(np.abs(steps_s) - _HOUR_S) < 60]  # Summer time begins or ends.
    spans_s = {span_s, span_s - np.sign(jumps_s).sum() * _HOUR_S} - {0.0} or {0.0}
    stated = counted_times(own, one.name, one.unit)
    units = (
        {one.unit: stated.unit_s} if stated.unit_s else {u: SECONDS_IN[u] for u in _LIKELY_UNITS}
    )
    for unit, unit_s in units.items():
        own_s = (stated.values[-1] - stated.values[0]) * unit_s
        if any(abs(own_s - span) <= tick_s + 0.05 * abs(span) for span in spans_s):
            return "" if not one.unit and unit == "s" and abs(span_s) <= tick_s else unit
    return None


def _is_fraction(one: _Candidate, times: Times) -> bool:
    """Whether it holds the milliseconds that go with whole seconds."""
    unit_s = SECONDS_IN.get(one.unit, 1)
    if times.unit_s != 1 or unit_s >= 1 or not (times.wall_clock or (one.steps < 0).any()):
        return False
    return bool(np.nanmax(one.values) * unit_s < 1 and not (times.values % 1 > 0).any())


def _dated(counted: Times, stamped: Times | None) -> Times:
    if counted.origin or not stamped or not stamped.origin:
        return counted
    for row in np.flatnonzero(np.isfinite(counted.values + stamped.values))[:1]:
        since_s = stamped.values[row] - counted.values[row] * (counted.unit_s or 1.0)
        with suppress(OverflowError):  # Such times have no date.
            return replace(counted, origin=stamped.origin + timedelta(seconds=since_s))
    return counted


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


def _rises_evenly(values: np.ndarray) -> bool:
    steps = np.diff(values)
    if not len(steps) or not np.isfinite(values).all() or steps.min() <= 0:
        return False
    return fit_clock(values).times_s is None


def _steps(values: np.ndarray) -> np.ndarray:
    is_known = np.isfinite(values)
    return np.diff(values if is_known.all() else values[is_known])


def _ticks(steps: np.ndarray) -> int:
    """How often it moves on. A table may list the newest row first."""
    return int(max(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)))
