"""The physical evidence in a stretch of a stored session or an importable file."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from acquisition.formats import open_recording
from acquisition.sessions.recording import Recording
from analysis.bearing_results import Evidence
from analysis.engines.bearing.channels import Wiring, find_wiring, stretch_of
from analysis.engines.bearing.evidence import examine
from analysis.engines.bearing.run_facts import bearing_of, from_channel, speed_of
from resources.messages import _
from resources.progress import SILENT, Progress

MAX_SAMPLES = 1 << 20
_SPEED_READINGS_HZ = 50
_TYPED = _("typed, not saved")


def examine_stretch(
    session: Path,
    start_s: float = 0.0,
    end_s: float = math.inf,
    bearing: str = "",
    channel: str = "",
    rpm: float | None = None,
    progress: Progress = SILENT,
    model_bearing: str = "",
) -> Evidence:
    """Of a stretch longer than `MAX_SAMPLES`, the start is examined: see its `duration_s`.

    The channel, the speed and the bearing are the run's own unless they are given.
    `model_bearing` serves a run that names none.
    """
    recording = open_recording(Path(session), progress=progress.part(0, 0.5))
    metadata = recording.metadata
    wiring = find_wiring(metadata, channel)
    place = wiring.vibration
    progress(0.5, _("Examining the signal"))
    end_s = min(end_s, max(start_s, 0.0) + MAX_SAMPLES / place.rate_hz)
    place, start_s, samples = stretch_of(recording, place, start_s, end_s, MAX_SAMPLES)
    duration_s = len(samples) / place.rate_hz
    readings = min(math.ceil(duration_s * _SPEED_READINGS_HZ), len(samples))
    times_s = start_s + (np.arange(readings) + 0.5) * duration_s / max(readings, 1)
    speeds, speed_source = _speeds(recording, wiring, times_s) if rpm is None else (rpm, _TYPED)
    source = _TYPED
    if not bearing:
        bearing, source = bearing_of(metadata.tags, metadata.bearing, model_bearing)
    evidence = examine(samples, place.rate_hz, place.unit, speeds, bearing)
    evidence.speed_source, evidence.bearing_source = speed_source, source
    return evidence


def _speeds(
    recording: Recording, wiring: Wiring, times_s: np.ndarray
) -> tuple[float | np.ndarray | None, str]:
    """And where they came from. The tag stands in for a speed channel that is mostly silent."""
    tags = recording.metadata.tags
    if wiring.speed is not None and speed_of(tags, is_measured=True)[0] is None:
        measured = replace(wiring, tagged_rpm=None).speeds(recording, times_s)
        if 2 * np.isfinite(measured).sum() >= len(measured):
            return measured, from_channel(wiring.speed.name)
    return speed_of(tags, is_measured=False)
