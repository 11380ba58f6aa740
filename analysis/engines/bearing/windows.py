"""Cutting a recording into windows at the model's rate, a piece at a time.

A window depends on no sample outside it, so a live verdict equals one given later.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import BaseModel, Field
from scipy import fft

from acquisition.sessions.recording import Recording
from acquisition.sessions.tags import tag_value
from analysis.channels import wrong_unit
from analysis.engines.bearing.channels import (
    MIN_RATE_HZ,
    Wiring,
    is_speed,
    read_windows,
    tagged_rpm,
    wiring_for,
)
from analysis.engines.bearing.evidence import known_speeds
from analysis.engines.bearing.run_facts import SHAFT_TAG
from analysis.engines.bearing.soundness import (
    MIN_SAMPLES,
    bridged,
    broadband_rms,
    problem_with,
    standardised,
)
from analysis.other_channels import OtherChannels
from analysis.results import ExpectedChannel
from configs.units import conversion, motion_of
from resources.messages import UserError, _

LEAST_RATE_SHARE = 0.24  # Of the model's rate. Slower signals have lost what it knows.
_LOWEST_INTEGRATED_HZ = 10.0
_PIECE_SAMPLES = 1 << 18
_SPEED_READINGS = 8  # In each window.
_LENGTH_STEP = 128


@dataclass(frozen=True)
class Window:
    signal: np.ndarray  # At the model's rate, with mean 0 and RMS 1. Empty if there is a problem.
    speeds: np.ndarray | None  # In rpm, evenly over the window.
    band_share: float  # How much of the model's frequency range the samples held.
    problem: str = ""
    standing: bool = False  # Its speed reads zero.
    # As the healthy range takes them: for the vibration, and then for each other channel.
    figures: np.ndarray = field(default_factory=lambda: np.full((1, 2), np.nan))

    def objection(self, needs_turning: bool) -> str:
        """Why the window cannot be judged; empty if it can."""
        if needs_turning and self.standing and not self.problem:
            return _("The speed reads zero. A bearing shows its faults only while it turns.")
        return self.problem


class Framing(BaseModel):
    channel: ExpectedChannel  # With the model's rate.
    speed_channel: str = ""
    others: list[ExpectedChannel] = Field(default_factory=list)  # All that it was offered besides.
    length: int = Field(ge=MIN_SAMPLES, le=1 << 20)

    @classmethod
    def of(
        cls, channel: ExpectedChannel, others: list[ExpectedChannel], longest_s: float
    ) -> Framing:
        steps = math.floor(longest_s * channel.rate_hz / _LENGTH_STEP + 1e-9)
        if not steps:
            message = _("A window of {seconds:g} s holds too few samples. Raise window_s.")
            raise UserError(message.format(seconds=longest_s))
        length = _LENGTH_STEP * fft.prev_fast_len(steps, real=True)
        speeds = [other.name for other in others if is_speed(other.name, other.unit)]
        speed_channel = speeds[0] if len(speeds) == 1 else ""
        return cls(channel=channel, speed_channel=speed_channel, others=others, length=length)

    @property
    def window_s(self) -> float:
        return self.length / self.channel.rate_hz

    def open(self, recording: Recording) -> Run:
        wiring = wiring_for(recording.metadata, self.channel, self.speed_channel)
        if rpm := tagged_rpm({"rpm": tag_value(recording.metadata.tags, SHAFT_TAG)}):
            wiring = replace(wiring, speed=None, tagged_rpm=rpm)
        least_hz = max(LEAST_RATE_SHARE * self.channel.rate_hz, MIN_RATE_HZ)
        if wiring.vibration.rate_hz < least_hz:
            message = _('"{name}" is sampled at {rate:g} Hz, but the model needs {least:g} Hz.')
            place = wiring.vibration
            raise UserError(message.format(name=place.name, rate=place.rate_hz, least=least_hz))
        if self._from_unit(wiring.vibration.unit) is None:
            raise UserError(wrong_unit(wiring.vibration, self.channel))
        return Run(self, recording, wiring, OtherChannels.of(self.others, recording.metadata))

    def window(
        self, samples: np.ndarray, unit: str = "", rpm: float | np.ndarray | None = None
    ) -> Window:
        """`samples` last `window_s`, at whatever rate."""
        band_share = min(len(samples) / self.length, 1.0)
        if problem := problem_with(samples):
            return Window(np.empty(0, np.float32), None, band_share, problem)
        signal, (scale, derivatives) = standardised(samples), self._from_unit(unit) or (1.0, 0)
        scale *= bridged(samples).std()
        if len(signal) != self.length or derivatives:
            converted = self._converted(signal, derivatives)
            scale *= converted.std()
            signal = standardised(converted) if np.ptp(converted) else np.zeros_like(converted)
        if not signal.any():
            problem = _("The signal holds nothing in the model's frequency range.")
        speeds = known_speeds(rpm)
        standing = speeds is None and rpm is not None and bool(np.isfinite(rpm).all())
        figures = np.array([[np.nan, scale * broadband_rms(signal)]])
        return Window(signal, speeds, band_share, problem, standing, figures)

    def _from_unit(self, unit: str) -> tuple[float, int] | None:
        """The factor to the model's unit, and how often to differentiate on the way."""
        given, wanted = motion_of(unit), motion_of(self.channel.unit)
        if given and wanted:
            return given.in_mm / wanted.in_mm, wanted.derivative - given.derivative
        return (found.scale, 0) if (found := conversion(unit, self.channel.unit)) else None

    def _converted(self, signal: np.ndarray, derivatives: int) -> np.ndarray:
        # The cosine transform mirrors the ends, so they do not ring as a jump would.
        terms = fft.dct(signal.astype(np.float64), norm="forward")[: self.length]
        frequencies_hz = np.arange(len(terms)) / (2 * self.window_s)
        terms *= (math.tau * np.maximum(frequencies_hz, _LOWEST_INTEGRATED_HZ)) ** derivatives
        if derivatives % 2:  # One derivative turns each cosine into a sine.
            return fft.idst(terms[1:], n=self.length, norm="forward")
        return fft.idct(terms, n=self.length, norm="forward")


@dataclass(frozen=True)
class Run:
    """A recording whose samples stay where they are until they are needed."""

    framing: Framing
    recording: Recording
    wiring: Wiring
    others: OtherChannels

    @property
    def count(self) -> int:
        return self.count_in(self.recording.metadata.duration_s)

    def count_in(self, duration_s: float) -> int:
        slack_s = 0.5 / self.wiring.vibration.rate_hz
        return math.floor((duration_s + slack_s) / self.framing.window_s)

    def pieces(self, numbers: np.ndarray | None = None) -> Iterator[list[Window]]:
        """The windows with these rising numbers, or else all, in lists of bounded size."""
        numbers = np.arange(self.count) if numbers is None else numbers
        place, window_s = self.wiring.vibration, self.framing.window_s
        length = round(window_s * place.rate_hz)
        each = max(_PIECE_SAMPLES // max(length, self.framing.length), 1)
        readings = (np.arange(_SPEED_READINGS) + 0.5) / _SPEED_READINGS
        for group in np.split(numbers, np.flatnonzero(np.diff(numbers // each)) + 1):
            if not len(group):
                continue
            signals = read_windows(self.recording, place, group * window_s, window_s, length)
            times_s = (group[:, None] + readings) * window_s
            speeds = self.wiring.speeds(self.recording, times_s.ravel()).reshape(times_s.shape)
            others = self.others.figures(self.recording, group * window_s, (group + 1) * window_s)
            windows = [
                self.framing.window(samples, place.unit, rpm)
                for samples, rpm in zip(signals, speeds, strict=True)
            ]
            yield [
                replace(window, figures=np.vstack([window.figures, own]))
                for window, own in zip(windows, others, strict=True)
            ]
