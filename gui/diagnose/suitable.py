"""The engine that a rig's sessions most likely call for."""

from acquisition.sessions.metadata import Metadata
from analysis.channels import channels_of
from analysis.engines.bearing.channels import MIN_RATE_HZ, is_speed
from analysis.engines.bearing.units import motion_of

_VIBRATION_HZ = 4000  # Of a channel that has no unit to tell by.
_MOST_SLOW_CHANNELS = 2  # With more, the machine's process is what is being watched.


def suitable_engine(data: Metadata) -> str:
    channels = [c for c in channels_of(data) if not is_speed(c.name, c.unit)]
    fast = [channel for channel in channels if channel.rate_hz >= MIN_RATE_HZ]
    if not fast or len(channels) - len(fast) > _MOST_SLOW_CHANNELS:
        return "temporal-rules"
    if any(motion_of(c.unit) or (c.unit in ("", "V") and c.rate_hz >= _VIBRATION_HZ) for c in fast):
        return "bearing"
    return "open-set"
