"""From raw readings to values, and working out the numbers that do it."""

import math
from collections.abc import Mapping

import numpy as np

from configs.channels import ChannelSettings
from configs.rig import Rig
from resources.messages import UserError, _


def calibrate(channel: ChannelSettings, raw: np.ndarray) -> np.ndarray:
    return channel.scale * _sensor(channel, raw.astype(np.float64)) + channel.offset - channel.tare


def changes_readings(channel: ChannelSettings) -> bool:
    sensor = channel.table or channel.sensitivity_mv or channel.pulses_per_rev
    return bool(sensor or channel.scale != 1 or channel.offset or channel.tare)


def two_point(first: tuple[float, float], second: tuple[float, float]) -> tuple[float, float]:
    """The scale and offset through two pairs of raw reading and true value."""
    if math.isclose(first[0], second[0]) or first[1] == second[1]:
        raise UserError(_("The two points must differ, both in raw reading and in true value."))
    scale = (second[1] - first[1]) / (second[0] - first[0])
    return scale, first[1] - scale * first[0]


def tared(rig: Rig, values: Mapping[str, float]) -> tuple[Rig, list[str]]:
    """The rig with these values made zero in each `zero_at_rest` channel, and their names."""
    rig, names = rig.model_copy(deep=True), []
    for source in rig.sources:
        for channel in source.get("channels", []):
            if isinstance(channel, dict) and channel.get("zero_at_rest"):
                names.append(name := channel["name"])
                if not math.isfinite(values.get(name, math.nan)):
                    raise UserError(
                        _("Nothing was tared: {name} gives no reading.").format(name=name)
                    )
                channel["tare"] = float(channel.get("tare", 0.0)) + values[name]
    if not names:
        raise UserError(_('No channel is marked "Zeroed by Tare". Mark them in Setup.'))
    return rig, names


def _sensor(channel: ChannelSettings, raw: np.ndarray) -> np.ndarray:
    if channel.table:
        # Beyond the table its end segments go on. Holding the last value would hide an overload.
        readings, values = np.array(channel.table).T
        segment = np.clip(np.searchsorted(readings, raw) - 1, 0, len(readings) - 2)
        slopes = np.diff(values) / np.diff(readings)
        return values[segment] + slopes[segment] * (raw - readings[segment])
    if channel.sensitivity_mv:
        return raw * (1000 / channel.sensitivity_mv)
    if channel.pulses_per_rev:
        return raw * (60 / channel.pulses_per_rev)
    return raw
