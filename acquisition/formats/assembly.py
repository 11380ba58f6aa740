"""What every reader ends with: choosing channels, and making them into a recording."""

from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha1
from pathlib import Path

import numpy as np

from acquisition.formats import check_channel_count
from acquisition.formats.names import made_unique
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.samples import stacked
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.origins import file_lineage
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _

_MAX_LISTED_NAMES = 20


def choose_channels(channels: list[Channel], wanted: list[str], path: Path) -> list[int]:
    """The places of the wanted channels, in the order asked for; of all, if none is named."""
    if not channels:
        raise UserError(_("{file} holds no series of numbers to import.").format(file=path.name))
    places: dict[str, int] = {}
    for place, channel in reversed(list(enumerate(channels))):
        for form in ("{0} ({1})", "{0} [{1}]", "{0}"):
            places[form.format(channel.name, channel.unit).casefold()] = place
    exact = {channel.name: place for place, channel in enumerate(channels)}
    chosen = []
    for name in wanted or exact:
        if name not in exact and name.casefold() not in places:
            raise UserError(
                _('{file} has no channel "{name}". It has: {names}.').format(
                    file=path.name, name=name, names=listed(list(exact))
                )
            )
        chosen.append(exact[name] if name in exact else places[name.casefold()])
    return list(dict.fromkeys(chosen))


def listed(names: list[str]) -> str:
    return ", ".join(names[:_MAX_LISTED_NAMES]) + ", …" * (len(names) > _MAX_LISTED_NAMES)


def left_out(reasons: dict[str, list[str]]) -> list[str]:
    """A note for each reason that has names."""
    text = _("Left out, since {reason}: {names}.")
    return [text.format(reason=why, names=listed(names)) for why, names in reasons.items() if names]


def assemble(path: Path, groups: list[Signals], wanted: list[str], notes: list[str]) -> OpenedFile:
    """The wanted channels, or all, on one time axis that begins with the earliest sample."""
    if not groups:
        problem = _("{file} holds no series of numbers over time.").format(file=path.name)
        raise UserError(" ".join([problem, *dict.fromkeys(notes)]))
    groups, started_at = _aligned(_merged(_chosen(path, groups, wanted)))
    source = path.resolve()
    metadata = Metadata(
        name=path.stem,
        origin="imported",
        started_at=started_at,
        streams=[],
        notes=list(dict.fromkeys(notes)),
        source_file=str(source),
        lineage=file_lineage(source),
    )
    return OpenedFile(path, metadata, groups)


def _chosen(path: Path, groups: list[Signals], wanted: list[str]) -> list[Signals]:
    places = [(n, row) for n, group in enumerate(groups) for row in range(len(group.channels))]
    owners = Counter(
        name for name, _group in {(c.name, g.group) for g in groups for c in g.channels}
    )
    channels = made_unique(
        Channel(name=f"{group.group}/{c.name}", unit=c.unit)
        if owners[c.name] > 1 and group.group
        else c
        for group in groups
        for c in group.channels
    )
    chosen: dict[int, list[int]] = {}
    for place in choose_channels(channels, wanted, path):
        chosen.setdefault(places[place][0], []).append(place)
    check_channel_count(sum(map(len, chosen.values())), path)
    return [
        replace(
            groups[number],
            channels=[channels[place] for place in own],
            samples=groups[number].samples.pick([places[place][1] for place in own]),
        )
        for number, own in chosen.items()
    ]


def _merged(groups: list[Signals]) -> list[Signals]:
    """Channels that were sampled together become one stream."""
    if len(groups) == 1:
        return groups
    together: dict[tuple[object, ...], list[Signals]] = {}
    for group in groups:
        clock = group.clock
        steps = clock.indexes if clock.times_s is None else clock.times_s
        digest = None if steps is None else sha1(np.ascontiguousarray(steps).data).digest()
        key = group.samples.count, clock.rate_hz, group.start_s, group.origin, digest
        together.setdefault(key, []).append(group)
    return [
        replace(
            same[0],
            channels=[channel for group in same for channel in group.channels],
            samples=stacked([group.samples for group in same]),
        )
        for same in together.values()
    ]


def _aligned(groups: list[Signals]) -> tuple[list[Signals], datetime | None]:
    """Those with no date are taken to have begun with those that have one."""
    origin = next((group.origin for group in groups if group.origin), None)
    starts_s = [
        group.start_s + (_zoned(group.origin) - _zoned(origin)).total_seconds()
        if group.origin and origin
        else group.start_s
        for group in groups
    ]
    zeros_s: dict[bool, float] = {}
    for group, start_s in zip(groups, starts_s, strict=True):
        zeros_s[bool(group.origin)] = min(start_s, zeros_s.get(bool(group.origin), start_s))
    aligned = [
        replace(group, start_s=round(start_s - zeros_s[bool(group.origin)], 12), origin=None)
        for group, start_s in zip(groups, starts_s, strict=True)
    ]
    return aligned, origin and origin + timedelta(seconds=zeros_s[True])


def _zoned(moment: datetime) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or UTC)
