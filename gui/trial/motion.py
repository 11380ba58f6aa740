"""Whether the machine is at rest, as far as its speed channels tell."""

from collections.abc import Mapping

from acquisition.recording.messages import ChannelStatus
from acquisition.sessions.streams import Stream
from analysis.engines.bearing.channels import is_speed
from configs.units import motion_of, rpm_per
from resources.messages import _

# What a tachometer's offset and a receiver's wander show at a standstill.
_RESTING_RPM, _RESTING_MM_S = 3.0, 300.0


def signs_of_motion(streams: list[Stream], readings: Mapping[str, ChannelStatus]) -> list[str]:
    """Each speed that is not at rest. A shaft that gives no reading may be turning too."""
    turning, silent = [], []
    for channel in (channel for stream in streams for channel in stream.channels):
        reading, motion = readings.get(channel.name), motion_of(channel.unit)
        if is_shaft := is_speed(channel.name, channel.unit):
            resting = _RESTING_RPM / (rpm_per(channel.unit) or 1)
        elif motion and motion.derivative == 1:
            resting = _RESTING_MM_S / motion.in_mm
        else:
            continue
        if reading is None or not reading.alive:
            silent += [_("{name} gives no reading").format(name=channel.name)] * is_shaft
        # A tare is the mean of two seconds, so a shaft that has only just stopped counts.
        elif abs(speed := max(reading.value, reading.steady_value, key=abs)) > resting:
            turning.append(f"{channel.name} {speed:.4g} {channel.unit}".strip())
    return turning + silent
