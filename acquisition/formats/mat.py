"""MATLAB files: which variables are channels, which are their clocks, and which are tags."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from acquisition.formats import check_channel_count
from acquisition.formats.assembly import assemble, choose_channels, left_out, listed
from acquisition.formats.description import KEY, restore
from acquisition.formats.file_tags import add_file_tags, words_of
from acquisition.formats.mat_clocks import Teller, named_as_time, nearest, stated_rates
from acquisition.formats.mat_variables import Name, Value, read_variables
from acquisition.formats.names import MAT_CHANNELS, MAT_SESSION, SECONDS_IN, made_unique, time_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Samples, stacked
from acquisition.formats.time_vectors import advances, chosen_time, is_even, times_in
from acquisition.formats.timing import clock_from_rate, signals_at
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

_MAX_CONSTANTS = 16  # So few values beside far longer series are settings, not a signal.
_ALIKE_LENGTHS = 0.9
_UNIT_KEYS = ("unit", "units", "Unit", "Units")


@dataclass(frozen=True)
class _Series:
    name: Name
    channel: Channel
    values: Samples
    is_described: bool
    time: Teller | None = None
    rate: Teller | None = None


def read_mat(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    notes: list[str] = []
    variables, unusable = read_variables(path, progress, notes)
    if isinstance(description := variables.get((KEY,)), str):
        variables = {name: value for name, value in variables.items() if name[0] != MAT_SESSION}
    every = _find_series(path, variables)
    rates = stated_rates(variables)
    series = _with_clocks(every, _time_vectors(every, rates, options, path), rates, options.rate_hz)
    if not options.channels:
        longest = max((one.values.count for one in series), default=0)
        unusable += [one.channel.name for one in series if _is_constants(one, longest)]
        series = [one for one in series if not _is_constants(one, longest)]
    if unusable:
        text = _("Left out, since they are not series of real numbers: {names}.")
        notes.append(text.format(names=listed(unusable)))
    if unusable and not series:
        advice = _("{file} holds no plain vector or matrix. Save the signals as numeric arrays.")
        raise UserError(" ".join([advice.format(file=path.name), *notes]))
    if not options.channels and not options.rate_hz:
        series = _of_known_rate(series, notes)

    channels = made_unique(one.channel for one in series)
    together: dict[tuple[Teller | None, Teller | None, int], list[int]] = {}
    for place in choose_channels(channels, options.channels, path):
        one = series[place]
        together.setdefault((one.time, one.rate, one.values.count), []).append(place)
    vectors, timed, rated, used = {one.name: one.values for one in every}, [], [], set()
    for (time, rate, _length), places in together.items():
        own = [channels[p] for p in places], stacked([series[p].values for p in places])
        if time:
            unit = time.unit or ("s" if description else "")
            # A rate for the whole file says nothing against the times of one channel.
            is_for_both = rate and (rate.name[:-1], rate.of) == (time.name[:-1], time.of)
            rate_hz = options.rate_hz or (rate.rate_hz if rate and is_for_both else None)
            known = options.model_copy(update={"rate_hz": rate_hz})
            times = times_in(vectors[time.name].read()[0], time.label, unit, path, known, notes)
            if time.of and time.of != _words(series[places[0]]):
                notes.append(_('"{name}" was taken to hold the times.').format(name=time.label))
            timed += signals_at(times, *own, rate_hz, f"{path.name}, {time.label}", notes)
            continue
        clock = clock_from_rate(rate.rate_hz if rate else None, options.rate_hz, path, notes)
        rated.append(Signals(*own, clock))
        if rate and not options.rate_hz and description is None:
            text = _('The rate, {rate:g} Hz, was taken from "{name}".')
            notes.append(text.format(rate=rate.rate_hz, name=rate.label))
            used.add(rate.name)

    # Those with only a rate are taken to have begun with the first that has times.
    zero_s = min((group.start_s for group in timed if not group.origin), default=0.0)
    groups = timed + [replace(group, start_s=zero_s) for group in rated]
    order = {channels[own[0]].name: n for n, own in enumerate(together.values())}
    groups.sort(key=lambda group: order[group.channels[0].name])
    recording = assemble(path, groups, [], notes)
    if description is None:
        add_file_tags(recording.metadata, _single_values(variables, used))
    restore(recording.metadata, description)
    return recording


def _find_series(path: Path, variables: dict[Name, Value]) -> list[_Series]:
    """A matrix is parted along its shorter side, unless a side is as long as a time vector."""
    time_lengths = {
        len(value)
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and value.ndim == 1 and _plain_time(name) is not None
    }
    series: list[_Series] = []
    for name, array in variables.items():
        if isinstance(array, str) or (isinstance(array, np.ndarray) and not array.ndim):
            continue
        if isinstance(array, np.ndarray):
            length = max(time_lengths.intersection(array.shape) or array.shape)
            array = Samples.of(array.T if len(array) == length else array)
        check_channel_count(len(series) + len(array.rows), path)
        beside = [(*name[:-1], f"{name[-1]}_{key}") for key in _UNIT_KEYS]
        units = map(variables.get, beside + [(*name[:-1], key) for key in _UNIT_KEYS])
        unit = next((unit for unit in units if isinstance(unit, str)), "")
        described = _described(variables, name)
        for place in range(len(array.rows)):
            own = (*name[:-1], f"{name[-1]} {place + 1}") if len(array.rows) > 1 else name
            channel = described or Channel(name=".".join(own), unit=unit)
            series.append(_Series(own, channel, array.pick([place]), bool(described)))
    return series


def _described(variables: dict[Name, Value], name: Name) -> Channel | None:
    """An export keeps each channel's real name and unit beside its vector."""
    real, unit = (variables.get((*name[:-1], MAT_CHANNELS, name[-1], k)) for k in ("name", "unit"))
    if not isinstance(real, str):
        return None
    return Channel(name=real, unit=unit if isinstance(unit, str) else "")


def _plain_time(name: Name) -> str | None:
    """Simulink saves its seconds as `tout`."""
    return "s" if name[-1] == "tout" else time_unit(Channel(name=name[-1]))


def _time_vectors(
    series: list[_Series], rates: list[Teller], options: ImportOptions, path: Path
) -> dict[Teller, int]:
    """With their lengths. A name alone is not enough: CWRU calls its vibration `X105_DE_time`."""
    chosen = chosen_time([".".join(one.name) for one in series], options, path)
    found = {}
    for one in series:
        plain, teller = _plain_time(one.name), named_as_time(one.name)
        if plain is not None and teller and teller.of and _belies(rates, one.values):
            plain = None  # Such as an hour meter called `run_time`.
        if plain is not None or chosen == ".".join(one.name):
            teller = Teller(one.name, frozenset(), unit=plain or (teller.unit if teller else ""))
        if not teller or one.is_described or chosen not in (None, teller.label):
            continue
        values = one.values.read()[0]
        if np.isfinite(values).any() and (chosen or advances(values)):
            unit = one.channel.unit.lower()
            unit = teller.unit or unit * (unit in SECONDS_IN)
            found[replace(teller, unit=unit, is_even=bool(teller.of) and is_even(values))] = len(
                values
            )
    return found


def _belies(rates: list[Teller], times: Samples) -> bool:
    """Whether rates are stated, and none fits these as seconds, milliseconds or the like."""
    step = np.ptp(times.read()) / (times.count - 1)
    fits = (np.isclose(step * (r.rate_hz or 0), [1, 1e3, 1e6, 1e9], 0.01).any() for r in rates)
    return bool(rates) and not any(fits)


def _with_clocks(
    every: list[_Series], times: dict[Teller, int], rates: list[Teller], given_hz: float | None
) -> list[_Series]:
    """The series that are not themselves the times of others."""
    by_length: dict[int, list[Teller]] = {}
    for teller, length in times.items():
        by_length.setdefault(length, []).append(teller)

    def clocked(one: _Series) -> _Series:
        stated = nearest(one.name, rates)
        rate = stated[0] if len({teller.rate_hz for teller in stated}) == 1 else None
        fitting = [t for t in by_length.get(one.values.count, []) if t.name != one.name]
        # A vector such as `run_time` may be a measurement, so it only serves for want of others.
        plain = nearest(one.name, [t for t in fitting if not t.of or t.of == _words(one)])
        if not plain and not given_hz and not (rate and one.values.count == longest):
            fitting = [teller for teller in fitting if teller.is_even]
            plain = nearest(one.name, fitting) or fitting * (len(fitting) == 1)
        return replace(one, time=plain[0] if plain else None, rate=rate)

    longest = max((one.values.count for one in every), default=0)
    names = {teller.name for teller in times}
    series = {one.name: clocked(one) for one in every if one.name not in names}
    used = {one.time.name for one in series.values() if one.time}
    used |= {teller.name for teller in times if not teller.of}
    return [series.get(one.name) or clocked(one) for one in every if one.name not in used]


def _words(one: _Series) -> frozenset[str]:
    return frozenset(words_of(one.name[-1]))


def _of_known_rate(series: list[_Series], notes: list[str]) -> list[_Series]:
    """One stated rate cannot be known to hold for series of very different lengths."""
    longest: Counter[Teller | None] = Counter()
    for one in series:
        longest[one.rate] = max(longest[one.rate], one.values.count)
    kept, unsure = [], []
    for one in series:
        if one.rate and not one.time and one.values.count < _ALIKE_LENGTHS * longest[one.rate]:
            unsure.append(one.channel.name)
        else:
            kept.append(one)
    why = _("they are shorter than the rest and may have another rate (give it to read them)")
    notes += left_out({why: unsure})
    return kept


def _single_values(variables: dict[Name, Value], used: set[Name]) -> list[tuple[str, object]]:
    """Each under its own name, or with its struct's where two are called alike."""
    singles = {
        name: value
        for name, value in variables.items()
        if isinstance(value, str) or (isinstance(value, np.ndarray) and not value.ndim)
        if name not in used and name[-1].split("_")[-1] not in _UNIT_KEYS
    }
    counts = Counter(name[-1] for name in singles)
    return [(n[-1] if counts[n[-1]] == 1 else ".".join(n), value) for n, value in singles.items()]


def _is_constants(one: _Series, longest: int) -> bool:
    return one.time is None and one.values.count <= min(_MAX_CONSTANTS, longest / 10)
