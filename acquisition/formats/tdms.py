"""TDMS files: waveforms, and channels that stand beside a channel of times."""

import logging
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from nptdms import TdmsFile
from nptdms.log import log_manager

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.description import KEY, restore
from acquisition.formats.libraries import reading
from acquisition.formats.names import LABEL_GROUP, SECONDS_IN, split_unit, time_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Samples, Spool, Tape, stacked
from acquisition.formats.timing import (
    Times,
    clock_from_rate,
    counted_times,
    dated_times,
    own_clock,
    rate_of_step,
    signals_at,
    wanders,
)
from acquisition.sessions.segments import CHECK_GROUP
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

_UNIT_KEYS = ("unit_string", "ni_unitdescription", "units", "unit")
_STEP_DIGITS = 14
_NO_DATE_BEFORE = np.datetime64("1905")  # Relative times count from LabVIEW's epoch, 1904.

log_manager.set_level(logging.ERROR)  # What it would warn of becomes a note or an error here.


def read_tdms(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    notes: list[str] = []
    with reading(path, _("a TDMS file")), path.open("rb") as raw, _open(raw, path) as file:
        if file.file_status.incomplete_final_segment:
            notes.append(_("The file is cut short. All its whole samples were read."))
        every = [
            channel
            for group in file.groups()
            if group.name not in (CHECK_GROUP, LABEL_GROUP)
            for channel in group.channels()
        ]
        usable = [channel for channel in every if len(channel) and _is_real(channel)]
        times, tapes = _read_values(file, usable, path, progress)
        reasons = {
            _("they are empty"): [c.name for c in every if not len(c)],
            _("they are not real numbers"): [c.name for c in every if len(c) and not _is_real(c)],
        }
        groups = _timed(usable, times, tapes, path, options, reasons, notes)
        order = [group.name for group in file.groups()]
    groups.sort(key=lambda group: order.index(group.group))
    if any(key.startswith("rigwatch") for key in file.properties):
        # In our own files, a channel of times counts from the same moment as the waveforms.
        origin = next((group.origin for group in groups if group.origin), None)
        groups = [replace(group, origin=origin) for group in groups]
    if not options.channels:
        notes += left_out(reasons)
    recording = assemble(path, groups, options.channels, notes)
    stated = {key.lower(): value for key, value in file.properties.items()}.get("datetime")
    recording.metadata.started_at = recording.metadata.started_at or _date(stated)
    restore(recording.metadata, file.properties.get(KEY))
    return recording


def _open(raw: Any, path: Path) -> Any:
    # Given an open file, npTDMS does not trust an index beside it, which may be out of date.
    try:
        return TdmsFile.open(raw)
    except ValueError as error:
        if "ExtendedFloat" not in str(error):
            raise
    raise UserError(
        _(
            "{file} holds extended-precision floats (EXT), which cannot be read. "
            "In LabVIEW, convert them to DBL and save the file again."
        ).format(file=path.name)
    )


def _is_real(channel: Any) -> bool:
    return channel.dtype.kind in "biufM"


def _channel(channel: Any) -> Channel:
    properties = {key.lower(): value for key, value in channel.properties.items()}
    unit = next((str(properties[key]) for key in _UNIT_KEYS if properties.get(key)), "")
    return Channel(name=channel.name or channel.group_name, unit=unit.strip())


def _time_unit(channel: Any) -> str | None:
    """The unit of a channel that may be its group's time. Such a channel is no waveform itself."""
    own = _channel(channel)
    if channel.dtype.kind == "M":
        return ""
    return None if _step_s(channel) else time_unit(own if own.unit else split_unit(own.name))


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
    file: Any, channels: list[Any], path: Path, progress: Progress
) -> tuple[dict[str, np.ndarray], dict[str, Samples]]:
    """What may be times, in its own type; and all the numbers."""
    spool, activity = Spool(), _("Reading {file}").format(file=path.name)
    tapes = {c.path: Tape(spool) for c in channels if c.dtype.kind != "M"}
    times: dict[str, list[np.ndarray]] = {c.path: [] for c in channels if _time_unit(c) is not None}
    places = [(channel.group_name, channel.name, channel.path) for channel in channels]
    done, total = 0, sum(map(len, channels))
    for chunk in file.data_chunks() if channels else ():
        progress(min(done / total, 1.0), activity)
        for group, name, key in places:
            if len(piece := chunk[group][name]):
                values = piece[:]
                done += len(values)
                if key in times:
                    times[key].append(values)
                if key in tapes:
                    tapes[key].append(values)
    joined = {key: np.concatenate(pieces) for key, pieces in times.items() if pieces}
    return joined, {key: tape.samples() for key, tape in tapes.items() if tape.count}


def _times_of(channel: Any, values: np.ndarray) -> Times | None:
    if values.dtype.kind == "M":
        return dated_times(values, UTC)
    if wanders(channel.name, values):
        return None
    return counted_times(values.astype(float), channel.name, _time_unit(channel) or "")


def _timed(
    channels: list[Any],
    times: dict[str, np.ndarray],
    tapes: dict[str, Samples],
    path: Path,
    options: ImportOptions,
    reasons: dict[str, list[str]],
    notes: list[str],
) -> list[Signals]:
    beside: dict[tuple[str, int], tuple[Times, list[Any]]] = {}
    for channel in channels:
        place = channel.group_name, len(channel)
        is_first = channel.path in times and place not in beside
        if is_first and (found := _times_of(channel, times[channel.path])):
            beside[place] = found, []
            tapes.pop(channel.path, None)
    groups, untimed = [], []
    for channel in (channel for channel in channels if channel.path in tapes):
        step, unit_s = _step_s(channel), SECONDS_IN.get(_x_unit(channel) or "s")
        if step and unit_s:
            clock = own_clock(rate_of_step(step * unit_s, _STEP_DIGITS), options.rate_hz, notes)
            start_s = float(channel.properties.get("wf_start_offset", 0)) * unit_s
            origin = _date(channel.properties.get("wf_start_time"))
            own = [_channel(channel)], tapes[channel.path]
            groups.append(Signals(*own, clock, start_s, origin, channel.group_name))
        elif step:
            reasons.setdefault(_("their axis is not time"), []).append(channel.name)
        elif (channel.group_name, len(channel)) in beside:
            beside[channel.group_name, len(channel)][1].append(channel)
        else:
            untimed.append(channel)
    for (name, _count), (found, members) in beside.items():
        if members:
            own = list(map(_channel, members)), stacked([tapes[c.path] for c in members])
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
