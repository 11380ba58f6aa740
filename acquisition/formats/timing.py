"""When samples were taken: by the file's times, the rate that it states, or the rate given."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

import numpy as np

from acquisition.formats.clock import Clock, fit_clock
from acquisition.formats.names import SECONDS_IN
from acquisition.formats.opened import Signals
from acquisition.formats.options import NeedsOption
from acquisition.formats.samples import Samples
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _

_EPOCH_RANGE_S = (6e8, 4.2e9)  # The years 1989 to 2103.
_LABVIEW_FROM_S = 3e9  # As Unix time that is 2065; counted from 1904, as LabVIEW does, 1999.
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_RANGE_DAYS = (30_000, 75_000)
# The steps at which people log, in seconds.
_ROUND_STEPS_S = np.r_[
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5, 1, 2, 3, 4, 5, 10, 15, 20, 30],
    60 * np.array([1, 2, 5, 10, 15, 20, 30, 60]),
]
_BREAK_STEPS = 5  # Enough to be listed as a gap.
_COUNTER_SIZES = (2**16, 2**32)
_SUNDAY, _AUTUMN_MONTHS = 6, (10, 11, 4)  # April, south of the equator.


@dataclass(frozen=True)
class Times:
    values: np.ndarray
    unit_s: float | None  # None where the file states no unit.
    origin: datetime | None = None  # The moment that zero stands for.
    wall_clock: bool = False

    @property
    def first_s(self) -> float:
        return float(self.values[0]) * (self.unit_s or 1.0)

    @property
    def started_at(self) -> datetime | None:
        return self.origin + timedelta(seconds=self.first_s) if self.origin else None

    def where(self, rows: np.ndarray) -> Times:
        return (
            self if rows.dtype == bool and rows.all() else replace(self, values=self.values[rows])
        )


def wanders(name: str, values: np.ndarray) -> bool:
    """Whether something called just `t` or `ts` is not time, but a temperature or the like."""
    falls = int(np.count_nonzero(values[1:] < values[:-1]))
    return len(name) <= 2 and falls > max(1, len(values) / 5)


def counted_times(values: np.ndarray, name: str, unit: str) -> Times:
    """Times that are plain numbers: since the start, since an epoch, or a spreadsheet's days."""
    unit_s, first = SECONDS_IN.get(unit), float(values[np.isfinite(values).argmax()])
    for candidate_s in [unit_s] if unit_s else [1.0, 1e-3, 1e-6, 1e-9]:
        if _EPOCH_RANGE_S[0] < first * candidate_s < _EPOCH_RANGE_S[1] and unit_s != 86400:
            year = 1904 if first * candidate_s > _LABVIEW_FROM_S else 1970
            return Times(values, candidate_s, datetime(year, 1, 1, tzinfo=UTC), wall_clock=True)
    day_s = SECONDS_IN["day"]
    if unit_s in (None, day_s) and _SPREADSHEET_RANGE_DAYS[0] < first < _SPREADSHEET_RANGE_DAYS[1]:
        seconds = values * day_s
        if unit_s or name.lower().startswith(("dat", "日期")) or _has_round_steps(seconds):
            if np.nanmax(np.abs(seconds - seconds.round())) < 0.05:
                return Times(seconds.round(), 1.0, SPREADSHEET_EPOCH, wall_clock=True)
            return Times(values, day_s, SPREADSHEET_EPOCH, wall_clock=True)
    return Times(values, unit_s)


def may_be_days(values: np.ndarray) -> bool:
    """Whether uneven times may be a spreadsheet's days, as well as seconds since midnight."""
    values = values[np.isfinite(values)]
    if not _SPREADSHEET_RANGE_DAYS[0] < values[0] < _SPREADSHEET_RANGE_DAYS[1]:
        return False
    is_dense = 0 < np.ptp(values) < 9e-4 * (len(values) - 1)
    return bool(is_dense and fit_clock(np.sort(values)).times_s is not None)


def _has_round_steps(seconds: np.ndarray) -> bool:
    """As seconds since midnight, such a column would have a rate like 86,400 or 1,440 Hz."""
    steps_s = np.abs(np.diff(seconds[np.isfinite(seconds)]))
    if not steps_s.any():
        return False
    usual_s = np.array([[np.median(steps_s[steps_s > 0])], [steps_s.mean()]])
    return bool((np.abs(usual_s / _ROUND_STEPS_S - 1) < 0.005).any())


def past_midnight(seconds: np.ndarray) -> np.ndarray:
    """Carry a clock with no date on into the next day, and one with no hours into the next hour."""
    rows = np.flatnonzero(~np.isnan(seconds))
    turn_s = 86400 if (seconds >= 3600).any() else 3600
    steps_s = np.diff(seconds[rows])
    way = -1 if np.sign(steps_s).sum() < -1 else 1  # The newest row may come first.
    seconds[rows[1:]] += way * turn_s * np.cumsum(way * steps_s < -0.75 * turn_s)
    return seconds


def past_summer_time(times: Times, notes: list[str]) -> Times:
    """Carry local time on where it goes back by just an hour, on a night when clocks do."""
    if not times.origin or times.origin.tzinfo or times.unit_s != 1:
        return times
    steps_s = np.diff(times.values)
    way = 1 if np.count_nonzero(steps_s > 0) >= np.count_nonzero(steps_s < 0) else -1
    steps_s = way * steps_s
    if not len(falls := np.flatnonzero(steps_s < 0)) or not (steps_s > 0).any():
        return times
    usual_s, values = float(np.median(steps_s[steps_s > 0])), times.values.copy()
    for row in falls[np.abs(steps_s[falls] + 3600 - usual_s) <= usual_s / 2 + 1].tolist():
        after = times.origin + timedelta(seconds=times.values[row + (way > 0)])
        if after.weekday() == _SUNDAY and after.hour < 4 and after.month in _AUTUMN_MONTHS:
            values[slice(row + 1, None) if way > 0 else slice(row + 1)] += 3600
            text = _("Summer time ends on {day}. The hour that comes twice was kept in its order.")
            notes.append(text.format(day=after.date()))
    return replace(times, values=values)


def is_newest_first(times: Times) -> bool:
    values = times.values
    return bool(values[0] > values[-1] and not (values[1:] > values[:-1]).any())


def oldest_first(times: Times, samples: Samples, notes: list[str]) -> tuple[Times, Samples]:
    values, count = times.values, samples.count
    if not is_newest_first(times):
        return times, samples

    def fetch(start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
        return samples.fetch(count - stop, count - start, rows)[:, ::-1].copy()

    notes.append(_("The file lists the newest row first. The rows were sorted by time."))
    return replace(times, values=values[::-1]), replace(samples, fetch=fetch)


def carried_on(times: Times, headers: Sequence[int], guess: bool) -> tuple[Times, list[int]]:
    """Times from a counter that overflows or starts again; and the first row after each restart.

    A restart shows by a header in one of the rows `headers` or, if `guess`, by how far time falls.
    """
    values = times.values
    if times.wall_clock or not len(falls := np.flatnonzero(values[1:] < values[:-1]) + 1):
        return times, []
    steps = np.diff(values)
    if np.diff([0, *falls, len(values)]).min() < 2 or not (steps > 0).any():
        return times, []
    step = float(np.median(steps[steps > 0]))
    shifts, restarts, below_header = np.zeros(len(values)), [], set(headers)
    for row in falls.tolist():
        fall = values[row - 1] - values[row]
        if sizes := [size for size in _COUNTER_SIZES if 0 < size - fall < 3 * step]:
            shifts[row] = sizes[0]
            continue
        is_early = values[row] <= values[0] + 3 * step or values[row] < values[row - 1] / 10
        if not (row in below_header or (guess and is_early and fall >= 2 * step + steps[row])):
            return times, []
        shifts[row] = fall + _BREAK_STEPS * step
        restarts.append(row)
    return replace(times, values=values + shifts.cumsum()), restarts


def clock_from_times(
    times: Times, given_hz: float | None, where: Callable[[int], str], notes: list[str]
) -> Clock:
    """The file's own times go first. A rate that was given stands in where they are of no use."""
    values = times.values
    backwards = np.flatnonzero(values[1:] < values[:-1])
    if len(backwards) or values[0] == values[-1]:
        if given_hz:
            notes.append(_("The file's times do not advance, so the rate given was used."))
            return Clock(given_hz)
        if len(backwards):
            text = _(
                "{where}: time runs backwards. If the clock was set back, split the file there. "
                "If the rows are out of order, sort them by time."
            )
            raise UserError(text.format(where=where(int(backwards[0]) + 1)))
        raise NeedsOption(
            _("{where}: the time never advances. Give the sample rate.").format(where=where(0)),
            "rate_hz",
        )
    clock = fit_clock(values, times.unit_s or 1.0, times.wall_clock)
    if given_hz and _differ(given_hz, clock.rate_hz):
        if times.unit_s is None or np.mean(values[1:] == values[:-1]) > 0.25:
            notes.append(
                _("The file's times are coarse or have no unit, so the rate given was used.")
            )
            return Clock(given_hz)
        notes.append(_not_used(clock.rate_hz, given_hz))
    if clock.spread:
        notes.append(_("Rows that share one time were spaced evenly up to the next."))
    return clock


def clock_from_rate(
    stated_hz: float | None, given_hz: float | None, path: Path, notes: list[str]
) -> Clock:
    if not (rate_hz := given_hz or stated_hz):
        raise NeedsOption(
            _("{file} has no times and states no sample rate. Give the sample rate.").format(
                file=path.name
            ),
            "rate_hz",
        )
    if stated_hz and _differ(stated_hz, rate_hz):
        notes.append(
            _("The file states {own:g} Hz, but the {given:g} Hz given was used.").format(
                own=stated_hz, given=rate_hz
            )
        )
    return Clock(rate_hz)


def own_clock(rate_hz: float, given_hz: float | None, notes: list[str]) -> Clock:
    """An instrument's own rate stands, so that one given for a whole batch cannot spoil it."""
    if given_hz and _differ(given_hz, rate_hz):
        notes.append(_not_used(rate_hz, given_hz))
    return Clock(rate_hz)


def rate_of_step(step_s: float, digits: int) -> float:
    """The simplest rate whose step was printed so, to this many digits: 1.52588e-5 is 65,536 Hz."""
    allowed_s = 0.51 * 10.0 ** (math.floor(math.log10(step_s)) + 1 - digits)
    for fewer in range(1, digits + 1):
        for rate_hz in (float(f"{1 / step_s:.{fewer}g}"), 1 / float(f"{step_s:.{fewer}g}")):
            if abs(1 / rate_hz - step_s) <= allowed_s:
                return rate_hz
    return 1 / step_s


def dated_times(moments: np.ndarray, zone: tzinfo | None) -> Times:
    """From datetime64 values."""
    known = moments[~np.isnat(moments)]
    first = known[0].astype("datetime64[us]") if len(known) else np.datetime64(0, "us")
    seconds = (moments - first) / np.timedelta64(1, "s")
    return Times(seconds, 1.0, first.item().replace(tzinfo=zone), wall_clock=True)


def signals_at(
    times: Times,
    channels: list[Channel],
    samples: Samples,
    given_hz: float | None,
    where: str,
    notes: list[str],
) -> list[Signals]:
    """The samples that have a time, on their clock. Nothing, if none has."""
    is_timed = np.isfinite(times.values)
    if not channels or not is_timed.any():
        return []
    if not is_timed.all():
        times = replace(times, values=times.values[is_timed])
        # Those at the end are only the room that a shorter stream leaves beside a longer one.
        if count := len(is_timed) - int(is_timed[::-1].argmax()) - len(times.values):
            notes.append(
                _("Samples with no usable time were left out: {count}.").format(count=count)
            )
    times, samples = oldest_first(times, samples.where(is_timed), notes)
    if len(times.values) == 1:  # One sample has a time, but no rate.
        clock = Clock(given_hz or 1.0, times_s=np.zeros(1))
    else:
        place = _("{where}, sample {number}")
        clock = clock_from_times(
            times, given_hz, lambda row: place.format(where=where, number=row + 1), notes
        )
    return [Signals(channels, samples, clock, times.first_s, times.origin)]


def _not_used(own_hz: float, given_hz: float) -> str:
    text = _("The file's own times give {own:g} Hz, so the {given:g} Hz given was not used.")
    return text.format(own=own_hz, given=given_hz)


def _differ(one_hz: float, other_hz: float) -> bool:
    return not math.isclose(one_hz, other_hz, rel_tol=0.01)
