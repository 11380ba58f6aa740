"""Finding the channels that a model expects among those that a session has."""

import re
import unicodedata
from functools import lru_cache

from acquisition.sessions.metadata import Metadata
from analysis.results import ExpectedChannel
from resources.messages import UserError, _


def channels_of(metadata: Metadata) -> list[ExpectedChannel]:
    return [
        ExpectedChannel(name=channel.name, unit=channel.unit, rate_hz=stream.rate_hz)
        for stream in metadata.streams
        for channel in stream.channels
    ]


def locate(
    expected: list[ExpectedChannel], metadata: Metadata, same_unit: bool = False
) -> list[tuple[int, int]]:
    """Each expected channel's stream and row.

    A lone channel stands for a lone expected one, whatever its name and, unless `same_unit`, its
    unit.
    """
    present = [
        (channel, (number, row))
        for number, stream in enumerate(metadata.streams)
        for row, channel in enumerate(stream.channels)
    ]
    if len(expected) == len(present) == 1 and (
        not same_unit or _units_agree(expected[0].unit, present[0][0].unit)
    ):
        return [(0, 0)]
    by_name = {name_key(channel.name): (channel, place) for channel, place in present}
    by_name |= {channel.name: (channel, place) for channel, place in present}
    places, missing, problems = [], [], []
    for wanted in expected:
        if not (found := by_name.get(wanted.name) or by_name.get(name_key(wanted.name))):
            missing.append(wanted.name)
            continue
        channel, place = found
        places.append(place)
        if not _units_agree(wanted.unit, channel.unit):
            problems.append(
                _('"{name}" is in {unit}, but the model needs {expected}.').format(
                    name=channel.name, unit=channel.unit, expected=wanted.unit
                )
            )
    if missing:
        problems.insert(0, _("These channels are missing: {names}.").format(names=listed(missing)))
    if problems:
        has = [f"{c.name} ({c.unit})" if c.unit else c.name for c in metadata.channels]
        problems.append(_("The session has: {names}.").format(names=listed(has, 40)))
        raise UserError(" ".join(problems))
    return places


def name_key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def listed(names: list[str], most: int = 12) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return _("{names} and {count} more").format(
        names=", ".join(names[:most]), count=len(names) - most
    )


def _units_agree(one: str, other: str) -> bool:
    """A unit left blank, as in many imported files, agrees with any."""
    return not one or not other or _unit_key(one) == _unit_key(other)


@lru_cache(maxsize=256)
def _unit_key(unit: str) -> str:
    """One spelling for N·m, N m and Nm. Case stays, since mPa is not MPa."""
    plain = re.sub(r"[\s·⋅*.]", "", unicodedata.normalize("NFKC", unit)).replace("°", "deg")
    return "rpm" if plain.lower() in ("rpm", "r/min") else plain
