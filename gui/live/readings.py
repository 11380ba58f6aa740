"""The figure beside each live trace."""

import math

import numpy as np

from acquisition.recording.messages import Status
from acquisition.recording.monitor import is_vibration
from gui.live.history import History
from gui.plots.lane import Reading
from resources.messages import _

_AVERAGE_S = 0.25
_STALE_S = 1.0


def live_reading(history: History, row: int, now_s: float, speed: float = 1.0) -> Reading:
    """A short average; for a fast signal that swings about zero, its RMS."""
    age_s = now_s - history.last_seen_s[row]
    if age_s > max(_STALE_S * speed, 3.5 / history.stream.rate_hz):
        if math.isinf(age_s):
            return Reading(warning=_("NO DATA") if now_s > _STALE_S else "")
        return Reading(float(history.last_values[row]), warning=_("STALE"))
    recent = history.recent(_AVERAGE_S)[row]
    recent = recent[np.isfinite(recent)].astype(np.float64)
    if not len(recent):
        return Reading(float(history.last_values[row]))
    mean, rms = float(recent.mean()), math.sqrt(np.square(recent).mean())
    if is_vibration(history.stream.rate_hz, mean, rms):
        return Reading(rms, _("rms"))
    return Reading(mean)


def trouble_with(channel: str, status: Status) -> str:
    """One word for a channel that is beyond a limit, or else nothing."""
    on = [s.event for s in status.alarms if s.event.channel == channel and s.event.end_s is None]
    if on:
        return _("CRITICAL") if any(e.severity == "critical" for e in on) else _("WARNING")
    return _("CLIPPED") if channel in status.channels and status.channels[channel].clipped else ""
