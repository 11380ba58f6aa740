"""Cutting a live signal into frames as it arrives, for the spectrum and the spectrogram."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.methods.spectrum import frame_amplitudes, frame_starts, measured_rate_hz
from gui import wording
from gui.live.displays.display import Option
from gui.live.displays.signals import LiveSignal
from gui.live.history import LONGEST_S
from resources.messages import _

WINDOW = Option(
    _("Window"),
    {
        "hann": _("Hann"),
        "flat-top": _("Flat top"),
        "blackman-harris": _("Blackman-Harris"),
        "rectangular": _("Rectangular"),
    },
    "hann",
)


@dataclass(frozen=True)
class Frames:
    times_s: np.ndarray  # Of the samples that they were cut from.
    starts: np.ndarray  # Each frame's first sample among those.
    amplitudes: np.ndarray  # (frames, bins)
    rate_hz: float


def new_frames(
    signal: LiveSignal, after_s: float, length: int, hop: int, window: str
) -> Frames | None:
    """The frames without a gap that end after `after_s`, if there are any."""
    times_s, values = signal.samples(after_s, before=length - 1)
    starts = frame_starts(times_s, values, signal.gap_limit_s, length, hop)
    if not len(starts):
        return None
    rate_hz: float | None = signal.rate_hz
    if signal.history.stream.stamped:
        rate_hz = measured_rate_hz(signal.samples()[0], signal.gap_limit_s)
    elif signal.history.stream.is_tracked:
        rate_hz = measured_rate_hz(times_s, signal.gap_limit_s)
    if rate_hz is None:
        return None
    return Frames(times_s, starts, frame_amplitudes(values, starts, length, window), rate_hz)


def resolution(rate_hz: float, lengths: Sequence[int], usual_s: float) -> Option:
    """The choice of a frame's length, worded as the spacing of lines and the time that takes."""
    fitting = [length for length in lengths if length / rate_hz <= LONGEST_S] or [lengths[0]]
    wanted = max(usual_s * rate_hz, 128)
    usual = min(fitting, key=lambda length: abs(math.log(length / wanted)))
    choices = {
        str(length): _("{step:.3g} Hz, from {duration}").format(
            step=rate_hz / length, duration=wording.duration(length / rate_hz)
        )
        for length in fitting
    }
    return Option(_("Resolution"), choices, str(usual))


def waiting_for_frame(signal: LiveSignal, length: int) -> str:
    return _(
        "Waiting for {duration} of signal without a gap. A coarser resolution needs less."
    ).format(duration=wording.duration(length / signal.rate_hz))
