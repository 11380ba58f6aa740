"""TDMS files: waveforms, and channels that stand beside a channel of times."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.bursts import Burst, clock_of_bursts
from acquisition.formats.description import KEY, restore
from acquisition.formats.file_tags import add_file_tags
from acquisition.formats.libraries import reading
from acquisition.formats.names import LABEL_GROUP, SECONDS_IN, split_unit, time_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Samples, Spool, Tape, stacked
from acquisition.formats.tdms_file import Change, File, open_tdms
from acquisition.formats.time_vectors import advances, chosen_time, times_in
from acquisition.formats.timing import (
    Times,
    clock_from_rate,
    dated_times,
    own_clock,
    rate_of_step,
    signals_at,
)
from acquisition.sessions.segments import CHECK_GROUP
from acquisition.sessions.streams import Channel
from resources.messages import _
from resources.progress import Progress

_UNIT_KEYS = ("unit_string", "ni_unitdescription", "units", "unit")
_START_KEYS = {"wf_start_time", "wf_start_offset"}
_NOT_TAGS = re.compile(r"name|datetime|registertxt\d|(ni|wf)_.*", re.I)
_OTHER_AXES = re.compile(r"freq|angle|order|distance|position|length", re.I)
_STEP_DIGITS = 14
_NO_DATE_BEFORE = np.datetime64("1905")  # Relative times count from LabVIEW's epoch, 1904.


def read_tdms(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    notes: list[str] = []
    with (
        reading(path, _("a TDMS file"), notes, "nptdms"),
        path.open("rb") as raw,
        open_tdms(raw, path, options.encoding, notes) as file,
    ):
        if file.file_status.incomplete_final_segment:
            notes.append(_("The file is cut short. All its whole samples were read."))
        is_ours = any(key.startswith("rigwatch") for key in file.properties)
        own_groups = [g for g in file.groups() if g.name not in (CHECK_GROUP, LABEL_GROUP)]
        usable, reasons = [], dict[str, list[str]]()
        for channel in (channel for group in own_groups for channel in group.channels()):
            if reason := _why_unusable(file, channel):
                reasons.setdefault(reason, []).append(channel.name)
            else:
                usable.append(channel)
        chosen = chosen_time([channel.name for channel in usable], options, path)
        units = {c.path: unit for c in usable if (unit := _time_unit(c, chosen)) is not None}
        vectors, tapes = _read_values(file, usable, set(units), path, progress)
        beside: dict[tuple[str, int], Times] = {}
        for channel in (channel for channel in usable if channel.path in vectors):
            place, values = (channel.group_name, len(channel)), vectors[channel.path]
            if values.dtype.kind == "M":
                beside.setdefault(place, dated_times(values, UTC))
            elif place not in beside and (chosen or is_ours or advances(values)):
                own = values.astype(float), channel.name, units[channel.path]
                beside[place] = times_in(*own, path, options, notes)
                del tapes[channel.path]
        groups = _timed(file, usable, beside, tapes, path, options, reasons, notes)
    order = [group.name for group in own_groups]
    groups.sort(key=lambda group: order.index(group.group))
    if is_ours:
        # In our own files, a channel of times counts from the same moment as the waveforms.
        origin = next((group.origin for group in groups if group.origin), None)
        groups = [replace(group, origin=origin) for group in groups]
    if not options.channels or not groups:
        notes += left_out(reasons)
    recording = assemble(path, groups, options.channels, notes)
    stated = {key.lower(): value for key, value in file.properties.items()}.get("datetime")
    recording.metadata.started_at = recording.metadata.started_at or _date(stated)
    if not is_ours:
        properties = (pair for one in (file, *own_groups) for pair in one.properties.items())
        add_file_tags(recording.metadata, (p for p in properties if not _NOT_TAGS.fullmatch(p[0])))
    restore(recording.metadata, file.properties.get(KEY))
    return recording


def _why_unusable(file: File, channel: Any) -> str:
    if not len(channel):
        return _("they are empty")
    if not file.is_scalable(channel):
        return _("their kind of scale is unknown (have LabVIEW save scaled values)")
    if channel.dtype.kind not in "biufM":
        return _("they are not real numbers")
    changed = (key.lower() for _first, new in file.history(channel)[1:] for key in new)
    if any(key in _UNIT_KEYS or key.startswith("ni_scal") for key in changed):
        return _("their scale or unit changes within the file")
    return ""


def _channel(channel: Any) -> Channel:
    properties = {key.lower(): value for key, value in channel.properties.items()}
    unit = next((str(properties[key]) for key in _UNIT_KEYS if properties.get(key)), "")
    return Channel(name=channel.name or channel.group_name, unit=unit.strip())


def _time_unit(channel: Any, chosen: str | None) -> str | None:
    """The unit of a channel that may be its group's time. Such a channel is no waveform itself."""
    own = _channel(channel)
    own = own if own.unit else split_unit(own.name)
    if chosen is not None:
        stated = own.unit.lower() if (named := time_unit(own)) is None else named
        return stated if channel.name == chosen else None
    if channel.dtype.kind == "M":
        return ""
    return None if _step_s(channel) else time_unit(own)


def _step_s(channel: Any) -> float | None:
    """A waveform's step. With no start, a step of 1 is what LabVIEW writes when it knows none."""
    properties = channel.properties
    step = float(properties.get("wf_increment", 0))
    is_unset = step == 1 and not (_date(properties.get("wf_start_time")) or _x_unit(channel))
    return step if 0 < step < np.inf and not is_unset else None


def _x_unit(channel: Any) -> str:
    return str(channel.properties.get("wf_xunit_string", "")).strip().lower()


def _date(value: object) -> datetime | None:
    if isinstance(value, np.datetime64) and value > _NO_DATE_BEFORE:
        return value.astype("datetime64[us]").item().replace(tzinfo=UTC)
    return None


def _read_values(
    file: File, channels: list[Any], timing: set[str], path: Path, progress: Progress
) -> tuple[dict[str, np.ndarray], dict[str, Samples]]:
    """What may be times, in its own type; and all the numbers."""
    spool, activity = Spool(), _("Reading {file}").format(file=path.name)
    tapes = {c.path: Tape(spool) for c in channels if c.dtype.kind != "M"}
    times: dict[str, list[np.ndarray]] = {key: [] for key in timing}
    done, total = 0, sum(map(len, channels))
    for key, values in file.pieces(channels):
        progress(min(done / total, 1.0), activity)
        done += len(values)
        if key in times:
            times[key].append(values)
        if key in tapes:
            tapes[key].append(values)
    joined = {key: np.concatenate(pieces) for key, pieces in times.items() if pieces}
    return joined, {key: tape.samples() for key, tape in tapes.items() if tape.count}


def _timed(
    file: File,
    channels: list[Any],
    beside: dict[tuple[str, int], Times],
    tapes: dict[str, Samples],
    path: Path,
    options: ImportOptions,
    reasons: dict[str, list[str]],
    notes: list[str],
) -> list[Signals]:
    groups, untimed, members = [], [], {place: list[Any]() for place in beside}
    # Channels that were written together share one clock.
    clock_of = cache(partial(clock_of_bursts, may_join=bool(options.rate_hz), notes=notes))
    for channel in (channel for channel in channels if channel.path in tapes):
        place, group = (channel.group_name, len(channel)), channel.group_name
        step, unit_s = _step_s(channel), SECONDS_IN.get(_x_unit(channel) or "s")
        axis = "" if _x_unit(channel) else str(channel.properties.get("wf_xname", ""))
        if place in beside and (options.time_column or not step):
            members[place].append(channel)
        elif not step:
            untimed.append(channel)
        elif not unit_s or _OTHER_AXES.search(axis):
            reasons.setdefault(_("their axis is not time"), []).append(channel.name)
        else:
            history = file.history(channel)
            bursts, first = _bursts(history, len(channel), unit_s), history[0][1]
            clock = own_clock(bursts[0].rate_hz, options.rate_hz, notes)
            clock = clock_of(bursts, f"{path.name}, {group}") if len(bursts) > 1 else clock
            start = (
                float(first.get("wf_start_offset", 0)) * unit_s,
                _date(first.get("wf_start_time")),
            )
            groups.append(Signals([_channel(channel)], tapes[channel.path], clock, *start, group))
    for (name, count), found in beside.items():
        if together := members[name, count]:
            own = list(map(_channel, together)), stacked([tapes[c.path] for c in together])
            timed = signals_at(found, *own, options.rate_hz, f"{path.name}, {name}", notes)
            groups += [replace(signals, group=name) for signals in timed]
    # Beside timed channels, those with no time are settings or tables, unless they are asked for.
    has_timed = bool(groups)
    for channel in untimed:
        if has_timed and channel.name not in options.channels:
            reasons.setdefault(_("they have no times and no rate"), []).append(channel.name)
        else:
            clock = clock_from_rate(None, options.rate_hz, path, notes)
            groups.append(
                Signals([_channel(channel)], tapes[channel.path], clock, group=channel.group_name)
            )
    return groups


def _bursts(history: list[Change], count: int, unit_s: float) -> tuple[Burst, ...]:
    """A waveform, parted wherever it was given a new start or step."""
    zero = history[0][1]
    changes = [(n, new) for n, new in history if new.keys() & {*_START_KEYS, "wf_increment"}]
    bursts, now = [], dict[str, Any]()
    for (first, new), (stop, _next) in pairwise([*changes, (count, {})]):
        now |= new
        start_s = (
            float(now.get("wf_start_offset", 0)) - float(zero.get("wf_start_offset", 0))
        ) * unit_s
        if isinstance(now.get("wf_start_time"), np.datetime64):
            start_s += float(
                (now["wf_start_time"] - zero["wf_start_time"]) / np.timedelta64(1, "s")
            )
        rate_hz = rate_of_step(float(now["wf_increment"]) * unit_s, _STEP_DIGITS)
        bursts.append(Burst(stop - first, start_s if new.keys() & _START_KEYS else None, rate_hz))
    return tuple(bursts)
