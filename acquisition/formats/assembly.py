"""What every reader ends with: choosing channels, and making them into a recording."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

from acquisition.formats.clock import Clock
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import LoadedRecording
from acquisition.sessions.streams import Block, Channel, Stream
from resources.messages import UserError, _

_MAX_FILLED_SAMPLES = 16  # A longer gap parts two blocks, and so takes no memory.
_MAX_LISTED_NAMES = 20


@dataclass(frozen=True)
class Signals:
    """Channels that share a clock."""

    channels: list[Channel]
    values: np.ndarray  # (channels, samples); the recording takes it over.
    clock: Clock
    start_s: float = 0.0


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


def assemble(
    path: Path, groups: list[Signals], started_at: datetime | None, notes: list[str]
) -> LoadedRecording:
    streams, blocks = [], []
    for number, group in enumerate(groups):
        times_s = group.clock.times_s
        streams.append(
            Stream(
                name=f"signals {number + 1}" if number else "signals",
                rate_hz=group.clock.rate_hz,
                channels=tuple(group.channels),
                stamped=times_s is not None,
                start_s=group.start_s if times_s is None else 0.0,
            )
        )
        for row in group.values:
            row[np.isinf(row)] = np.nan
        if group.clock.indexes is not None:
            blocks += _placed(number, group.values, group.clock.indexes)
        else:
            shifted_s = None if times_s is None else times_s + group.start_s
            blocks.append(Block(number, group.values, times_s=shifted_s))
    metadata = Metadata(
        name=path.stem,
        origin="imported",
        started_at=started_at,
        streams=streams,
        notes=list(dict.fromkeys(notes)),
        source_file=str(path.resolve()),
    )
    return LoadedRecording(path, metadata, blocks)


def _placed(stream: int, values: np.ndarray, indexes: np.ndarray) -> list[Block]:
    breaks = np.flatnonzero(np.diff(indexes) > _MAX_FILLED_SAMPLES) + 1
    blocks = []
    for start, stop in pairwise([0, *breaks, len(indexes)]):
        part, places = values[:, start:stop], indexes[start:stop] - indexes[start]
        if places[-1] >= len(places):
            part = np.full((len(values), places[-1] + 1), np.nan)
            part[:, places] = values[:, start:stop]
        blocks.append(Block(stream, part, int(indexes[start])))
    return blocks
