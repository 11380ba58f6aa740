"""ASAM MDF files. Each channel group has its own times."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.clock import Clock
from acquisition.formats.file_tags import add_file_tags
from acquisition.formats.libraries import extra, reading
from acquisition.formats.mdf_conversions import converted
from acquisition.formats.names import SECONDS_IN
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Spool, Tape, stacked
from acquisition.formats.timing import Times, signals_at
from acquisition.sessions.streams import Channel
from resources.messages import _
from resources.progress import Progress

_BATCH_VALUES = 1 << 22
_TIME_MASTER = 1
_LONGEST_S = 1e8  # Three years.


def read_mdf(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    asammdf = extra("asammdf", "mdf", path)
    asammdf.console.setLevel(logging.CRITICAL)  # `reading` makes notes of its warnings.
    logging.getLogger("asammdf").setLevel(logging.WARNING)
    groups: list[Signals] = []
    notes, spool = list[str](), Spool()
    reasons: dict[str, list[str]] = {}
    with reading(path, _("an MDF file"), notes, "asammdf"), asammdf.MDF(path) as file:
        origin, properties = _start(file), _properties(file.header)
        for number, group in enumerate(file.groups):
            master = file.masters_db.get(number)
            places = [place for place in range(len(group.channels)) if place != master]
            names = [group.channels[place].name for place in places]
            if not (group.channel_group.cycles_nr and places):
                reasons.setdefault(_("they are empty"), []).extend(names)
                continue
            if master is None or getattr(group.channels[master], "sync_type", 1) != _TIME_MASTER:
                reasons.setdefault(_("their axis is not time"), []).extend(names)
                continue
            step = progress.part(number / len(file.groups), (number + 1) / len(file.groups))
            values, tapes = _read_group(file, number, places, spool, path, step, notes)
            unusable = [
                name for place, name in zip(places, names, strict=True) if place not in tapes
            ]
            reasons.setdefault(_("they are text or arrays"), []).extend(unusable)
            if not tapes:
                continue
            times = Times(values, _unit_s(values, tapes, options.time_unit, notes), origin)
            channels = [channel for channel, _tape in tapes.values()]
            samples = stacked([tape.samples() for _channel, tape in tapes.values()])
            name = getattr(group.channel_group, "acq_name", "") or f"group {number + 1}"
            own = signals_at(
                times, channels, samples, options.rate_hz, f"{path.name}, {name}", notes
            )
            groups += [replace(signals, group=name) for signals in own]
    recording = assemble(path, _with_events(groups), options.channels, notes + left_out(reasons))
    add_file_tags(recording.metadata, properties)
    return recording


def _start(file: Any) -> datetime | None:
    header = file.header
    if file.version >= "4":
        return header.start_time if header.abs_time else None
    printed = None
    with suppress(ValueError):
        text = (header.date + header.time).decode("latin-1")
        printed = datetime.strptime(text, "%d:%m:%Y%H:%M:%S")
    if not getattr(header, "abs_time", 0):
        return printed
    # Version 3 counts in local winter time. asammdf counts in UTC, which the printed time shows,
    # unless the two differ by just the hour that summer time adds.
    zone = timezone(timedelta(hours=header.tz_offset))
    counted = datetime(1970, 1, 1) + timedelta(microseconds=header.abs_time // 1000)
    ahead_h = round((printed - counted) / timedelta(hours=1)) if printed else 0
    is_its_own = file.identification.program_identification.startswith((b"amdf", b"asammdf"))
    if ahead_h == header.tz_offset and (ahead_h != 1 or is_its_own):
        return counted.replace(tzinfo=UTC).astimezone(zone)
    return counted.replace(tzinfo=zone)


def _properties(header: Any) -> list[tuple[str, object]]:
    """Such as the author, the project and the vehicle. Some stand in a tree of their own."""
    stated = {
        key: getattr(header, key, "") for key in ("author", "department", "project", "subject")
    }
    stated |= getattr(header, "_common_properties", {})
    trees = [value for value in stated.values() if isinstance(value, dict)]
    return [pair for tree in (stated, *trees) for pair in tree.items()]


def _with_events(groups: list[Signals]) -> list[Signals]:
    """Two events give no rate. Taken for one, their step would make the file twice as long."""
    rates_hz = [group.clock.rate_hz for group in groups if group.samples.count > 2]
    return [
        replace(g, clock=Clock(min(rates_hz), times_s=np.array([0.0, g.offset_s(1)])))
        if g.samples.count == 2 and rates_hz
        else g
        for g in groups
    ]


def _read_group(
    file: Any,
    number: int,
    places: list[int],
    spool: Spool,
    path: Path,
    progress: Progress,
    notes: list[str],
) -> tuple[np.ndarray, dict[int, tuple[Channel, Tape]]]:
    count, step = file.groups[number].channel_group.cycles_nr, max(_BATCH_VALUES // len(places), 1)
    times, tapes = [], dict[int, tuple[Channel, Tape]]()
    for first in progress.each(range(0, count, step), _("Reading {file}").format(file=path.name)):
        signals = file.select(
            [(None, number, place) for place in places],
            record_offset=first,
            record_count=step,
            copy_master=False,
            raw=True,
        )
        times.append(signals[0].timestamps)
        for place, signal in zip(places, signals, strict=True):
            if signal.samples.ndim != 1 or signal.samples.dtype.kind not in "biuf":
                continue
            values, words = converted(signal.samples, signal.conversion, signal.unit)
            text = _('"{name}" is missing where the file says "{word}".')
            notes += [text.format(name=signal.name, word=word) for word in words]
            if values.dtype.kind == "f":
                if signal.invalidation_bits is not None:
                    values[np.asarray(signal.invalidation_bits)] = np.nan
                channel = Channel(name=signal.name, unit=signal.unit)
                tapes.setdefault(place, (channel, Tape(spool)))[1].append(values)
    return np.concatenate(times), tapes


def _unit_s(
    times: np.ndarray, tapes: dict[int, tuple[Channel, Tape]], given: str | None, notes: list[str]
) -> float | None:
    """Seconds, as the standard demands. Some loggers write their raw ticks there instead."""
    span = float(times[-1] - times[0])
    if span < _LONGEST_S:
        return 1.0
    if given:
        return SECONDS_IN[given]
    for channel, tape in tapes.values():
        unit_s = SECONDS_IN.get(channel.unit.lower(), 1.0)
        if unit_s < 1 and np.isclose(np.ptp(tape.samples().read()), span, rtol=1e-4):
            text = _('The times are marked as seconds, but "{name}" shows that they are {unit}.')
            notes.append(text.format(name=channel.name, unit=channel.unit))
            return unit_s
    notes.append(_("The file's times span years. If that is wrong, give the sample rate."))
    return None
