"""Finding the channels that a model expects among those that a session has."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.no_value import without_codes
from acquisition.sessions.streams import Block
from analysis.results import ExpectedChannel
from configs.units import Conversion, conversion
from resources.messages import UserError, _


@dataclass(frozen=True)
class Place:
    """Where a channel lies in a recording."""

    name: str
    unit: str  # As it is stored.
    rate_hz: float  # As it was set. A clock that drifts takes more or fewer samples than this.
    stream: int
    row: int
    to_wanted: Conversion = field(default_factory=Conversion)

    def values(self, block: Block) -> np.ndarray:
        """Its samples in a block of its stream, in the unit that was asked for."""
        values = without_codes(block.values[self.row])
        if self.to_wanted == Conversion():
            return values
        return values.astype(np.float64) * self.to_wanted.scale + self.to_wanted.offset


def channels_of(metadata: Metadata) -> list[ExpectedChannel]:
    return [
        ExpectedChannel(name=channel.name, unit=channel.unit, rate_hz=stream.stated_hz)
        for stream in metadata.streams
        for channel in stream.channels
    ]


def places_of(metadata: Metadata) -> list[Place]:
    return [
        Place(channel.name, channel.unit, stream.stated_hz, number, row)
        for number, stream in enumerate(metadata.streams)
        for row, channel in enumerate(stream.channels)
    ]


def locate(
    expected: list[ExpectedChannel], metadata: Metadata, needed: Collection[int] | None = None
) -> dict[int, Place]:
    """Each expected channel's place, by its index. Only those not `needed` may be absent.

    A lone channel stands for a lone expected one, whatever its name.
    """
    present = places_of(metadata)
    by_name = {name_key(place.name): place for place in present}
    by_name |= {place.name: place for place in present}
    if len(expected) == len(present) == 1 and needed != ():
        by_name[expected[0].name] = present[0]
    places, missing, problems = {}, [], []
    for index, wanted in enumerate(expected):
        if not (place := by_name.get(wanted.name) or by_name.get(name_key(wanted.name))):
            missing += [wanted.name] * (needed is None or index in needed)
        elif (factors := conversion(place.unit, wanted.unit)) is None:
            problems.append(wrong_unit(place, wanted))
        else:
            places[index] = replace(place, to_wanted=factors)
    if missing:
        problems.insert(0, _("These channels are missing: {names}.").format(names=listed(missing)))
    if problems:
        has = [f"{c.name} ({c.unit})" if c.unit else c.name for c in metadata.channels]
        problems.append(_("The session has: {names}.").format(names=listed(has, 40)))
        raise UserError(" ".join(problems))
    return places


def wrong_unit(place: Place, wanted: ExpectedChannel) -> str:
    return _('"{name}" is in {unit}, but the model needs {expected}.').format(
        name=place.name, unit=place.unit, expected=wanted.unit
    )


def name_key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def listed(names: list[str], most: int = 12) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return _("{names} and {count} more").format(
        names=", ".join(names[:most]), count=len(names) - most
    )
