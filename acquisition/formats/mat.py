"""MATLAB files: which variables are channels, and which tell their time or rate."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from acquisition.formats import check_channel_count
from acquisition.formats.assembly import assemble, choose_channels, listed
from acquisition.formats.description import KEY, restore
from acquisition.formats.mat_variables import Name, Value, read_variables
from acquisition.formats.names import MAT_CHANNELS, MAT_SESSION, RATE_NAME, made_unique, time_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Samples, stacked
from acquisition.formats.timing import (
    Times,
    clock_from_rate,
    clock_from_times,
    counted_times,
    wanders,
)
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

_MAX_CONSTANTS = 16  # So few values beside far longer series are settings, not a signal.


@dataclass(frozen=True)
class _Series:
    channel: Channel
    values: Samples
    time: Name | None
    rate_hz: float | None


def read_mat(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    variables, unusable = read_variables(path, progress)
    if isinstance(description := variables.get((KEY,)), str):
        variables = {name: value for name, value in variables.items() if name[0] != MAT_SESSION}
    arrays = {name: value for name, value in variables.items() if isinstance(value, np.ndarray)}
    times = {
        name: counted_times(array, name[-1], unit)
        for name, array in arrays.items()
        if array.ndim == 1
        and not _described(variables, name)
        and (unit := time_unit(Channel(name=name[-1]))) is not None
        and np.isfinite(array).all()
        and not wanders(name[-1], array)
    }
    series = _find_series(path, variables, times)
    if not options.channels:
        longest = max((one.values.count for one in series), default=0)
        unusable += [one.channel.name for one in series if _is_constants(one, longest)]
        series = [one for one in series if not _is_constants(one, longest)]
    left_out = _("Left out, since they are not series of real numbers: {names}.")
    notes = [left_out.format(names=listed(unusable))] if unusable else []
    if unusable and not series:
        advice = _("{file} holds no plain vector or matrix. Save the signals as numeric arrays.")
        raise UserError(f"{advice.format(file=path.name)} {notes[0]}")

    channels = made_unique(one.channel for one in series)
    together: dict[tuple[Name | None, float | None, int], list[int]] = {}
    for place in choose_channels(channels, options.channels, path):
        one = series[place]
        together.setdefault((one.time, one.rate_hz, one.values.count), []).append(place)
    groups = []
    for (time, rate_hz, _length), places in together.items():
        if time is None:
            clock, start_s = clock_from_rate(rate_hz, options.rate_hz, path, notes), 0.0
        else:
            where = partial(_element, path, time)
            clock = clock_from_times(times[time], options.rate_hz or rate_hz, where, notes)
            start_s = times[time].first_s
        values = stacked([series[place].values for place in places])
        groups.append((time, Signals([channels[p] for p in places], values, clock, start_s)))

    zero_s, first = min(((g.start_s, time) for time, g in groups if time), default=(0.0, None))
    aligned = [replace(g, start_s=g.start_s - zero_s) if time else g for time, g in groups]
    recording = assemble(path, aligned, [], notes)
    recording.metadata.started_at = times[first].started_at if first else None
    restore(recording.metadata, description)
    return recording


def _described(variables: dict[Name, Value], name: Name) -> Channel | None:
    """An export keeps each channel's real name and unit beside its vector."""
    real, unit = (variables.get((*name[:-1], MAT_CHANNELS, name[-1], k)) for k in ("name", "unit"))
    if not isinstance(real, str):
        return None
    return Channel(name=real, unit=unit if isinstance(unit, str) else "")


def _element(path: Path, name: Name, index: int) -> str:
    return f"{path.name}, {'.'.join(name)}({index + 1})"


def _is_constants(one: _Series, longest: int) -> bool:
    return one.time is None and one.values.count <= min(_MAX_CONSTANTS, longest / 10)


def _find_series(
    path: Path, variables: dict[Name, Value], times: dict[Name, Times]
) -> list[_Series]:
    rates_hz = _stated_rates_hz(variables)
    series: list[_Series] = []
    for name, array in variables.items():
        if isinstance(array, str) or name in times:
            continue
        if not (shape := (array.count,) if isinstance(array, Samples) else array.shape):
            continue
        scopes = [name[:depth] for depth in reversed(range(len(name)))]  # The nearest first.
        fitting = [time for time in times if len(times[time].values) in shape]
        time = next((time for scope in scopes for time in fitting if time[:-1] == scope), None)
        rate_hz = next((rates_hz[scope] for scope in scopes if scope in rates_hz), None)
        length = len(times[time].values) if time else max(shape)
        if isinstance(array, np.ndarray):
            array = Samples.of(array.T if len(array) == length else array)
        check_channel_count(len(series) + len(array.rows), path)
        rows = [array.pick([place]) for place in range(len(array.rows))]
        units = (variables.get((*name[:-1], key)) for key in ("unit", "units", "Unit", "Units"))
        unit = next((unit for unit in units if isinstance(unit, str)), "")
        for number, row in enumerate(rows, start=1):
            label = ".".join(name) + (f" {number}" if len(rows) > 1 else "")
            channel = _described(variables, name) or Channel(name=label, unit=unit)
            series.append(_Series(channel, row, time, rate_hz))
    return series


def _stated_rates_hz(variables: dict[Name, Value]) -> dict[Name, float]:
    """The rate of each struct, and of the file itself, that states exactly one."""
    stated: dict[Name, set[float]] = {}
    for name, value in variables.items():
        if not isinstance(value, np.ndarray) or value.ndim or not 1e-12 < value < 1e12:
            continue
        if RATE_NAME.fullmatch(name[-1]):
            stated.setdefault(name[:-1], set()).add(float(f"{float(value):.12g}"))
        elif name[-1] == "dt":
            stated.setdefault(name[:-1], set()).add(float(f"{1 / float(value):.12g}"))
    return {scope: rates.pop() for scope, rates in stated.items() if len(rates) == 1}
