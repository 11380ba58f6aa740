"""The physical evidence in a stretch of a stored session or an importable file."""

import math
from pathlib import Path

import numpy as np

from acquisition.formats import open_recording
from analysis.bearing_results import Evidence
from analysis.engines.bearing.channels import find_wiring, stretch_of
from analysis.engines.bearing.evidence import examine
from resources.messages import _
from resources.progress import SILENT, Progress

MAX_SAMPLES = 1 << 20
_SPEED_READINGS_HZ = 50


def examine_stretch(
    session: Path,
    start_s: float = 0.0,
    end_s: float = math.inf,
    bearing: str = "",
    channel: str = "",
    rpm: float | None = None,
    progress: Progress = SILENT,
) -> Evidence:
    """Of a stretch longer than `MAX_SAMPLES`, the start is examined: see its `duration_s`.

    The channel and the speed are found in the session unless they are given.
    """
    recording = open_recording(Path(session), progress=progress.part(0, 0.5))
    wiring = find_wiring(recording.metadata, channel)
    place = wiring.vibration
    progress(0.5, _("Examining the signal"))
    end_s = min(end_s, max(start_s, 0.0) + MAX_SAMPLES / place.rate_hz)
    start_s, samples = stretch_of(recording, place, start_s, end_s, MAX_SAMPLES)
    duration_s = len(samples) / place.rate_hz
    readings = min(math.ceil(duration_s * _SPEED_READINGS_HZ), len(samples))
    times_s = start_s + (np.arange(readings) + 0.5) * duration_s / max(readings, 1)
    speeds = wiring.speeds(recording, times_s) if rpm is None else rpm
    return examine(samples, place.rate_hz, place.unit, speeds, bearing)
