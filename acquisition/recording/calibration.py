"""From raw readings to values, and working out the numbers that do it."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from configs.channels import ChannelSettings
from configs.rig import Rig
from resources.messages import UserError, _

NOISE_DEVIATIONS = 3  # Readings closer than this many standard deviations cannot be told apart.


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


def noise_band(deviation: float, samples: float) -> float:
    """How far two means of this many samples must differ. A few samples understate the noise."""
    return NOISE_DEVIATIONS * deviation * (1 + 8 / max(samples - 1, 1) ** 2)


def check_points(points: Sequence[Sequence[float]], noise: Mapping[float, float]) -> None:
    """Refuse pairs of raw reading and true value that no sensor gives.

    `noise` holds the noise band of each raw reading that has a known one.
    """
    for (low, low_true), (high, high_true) in pairwise(sorted(points, key=lambda p: p[0])):
        band = max(noise.get(low, 0.0), noise.get(high, 0.0))
        if high - low < band and low_true != high_true:
            problem = _(
                "The readings {low:.7g} and {high:.7g} differ by less than their noise "
                "({noise:.2g}). Change the load, hold it steady, and take the reading again."
            )
            raise UserError(problem.format(low=low, high=high, noise=band))
    steps = np.diff([true for _raw, true in sorted(map(tuple, points))])
    if not steps.any() or steps.min() < 0 < steps.max():
        raise UserError(_("The true values must rise throughout, or fall, as the readings rise."))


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
