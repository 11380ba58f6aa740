"""Putting a wrong calibration right afterwards. The stored samples stay as they are."""

import numpy as np

from acquisition.sessions.metadata import Correction, Metadata
from acquisition.sessions.streams import Channel, Stream
from resources.messages import UserError, _

_LARGEST = 1e12


def corrected(metadata: Metadata, stream: int, values: np.ndarray) -> np.ndarray:
    """A stream's stored values as they should have been measured."""
    by_channel = {correction.channel: correction for correction in metadata.corrections}
    result = values
    for row, channel in enumerate(metadata.streams[stream].channels if by_channel else ()):
        if correction := by_channel.get(channel.name):
            result = values.copy() if result is values else result
            result[row] = values[row].astype(np.float64) * correction.scale + correction.offset
    return result


def with_correction(
    metadata: Metadata, channel: str, scale: float, offset: float, unit: str | None = None
) -> list[Correction]:
    """The session's corrections with this one in place of the channel's last.

    It applies to the stored values. Scale 1, offset 0 and the stored unit take a correction away.
    """
    stored_unit = _stored_units(metadata).get(channel)
    if stored_unit is None:
        raise UserError(_('There is no channel "{name}".').format(name=channel))
    if not (1 / _LARGEST <= abs(scale) <= _LARGEST and abs(offset) <= _LARGEST):
        raise UserError(_("The scale must not be zero, and neither figure may pass 1e12."))
    unit = stored_unit if unit is None else unit.strip()
    others = [other for other in metadata.corrections if other.channel != channel]
    if (scale, offset, unit) == (1, 0, stored_unit):
        return others
    new = Correction(
        channel=channel, scale=scale, offset=offset, unit=unit, stored_unit=stored_unit
    )
    return [*others, new]


def streams_under(metadata: Metadata, corrections: list[Correction]) -> list[Stream]:
    """The session's streams, in the units that they have with these corrections."""
    units = _stored_units(metadata) | {new.channel: new.unit for new in corrections}
    return [
        stream.model_copy(
            update={
                "channels": tuple(Channel(name=c.name, unit=units[c.name]) for c in stream.channels)
            }
        )
        for stream in metadata.streams
    ]


def describe_correction(correction: Correction) -> str:
    sign = "−" if correction.offset < 0 else "+"
    offset = f" {sign} {abs(correction.offset):g}" if correction.offset else ""
    return f"{correction.channel} × {correction.scale:g}{offset} {correction.unit}".strip()


def _stored_units(metadata: Metadata) -> dict[str, str]:
    units = {channel.name: channel.unit for channel in metadata.channels}
    return units | {old.channel: old.stored_unit for old in metadata.corrections}
