"""Which channel is read, at what rate and in what windows."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from pydantic import BaseModel, Field
from scipy import fft

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.channels import Place, locate, name_key
from analysis.engines.bearing.channels import is_speed, read_windows
from analysis.engines.bearing.soundness import MIN_SAMPLES, bridged, problem_with
from analysis.engines.bearing.windows import LEAST_RATE_SHARE
from analysis.results import ExpectedChannel
from configs.units import motion_of, size_of
from resources.messages import UserError, _

LEAST_SAMPLES, MOST_SAMPLES = 32, 1 << 15
_VIBRATION_WINDOW_S = 0.35
_USUAL_SAMPLES = 1000  # A slower channel gets a window long enough to hold these.
_LEAST_WINDOWS = 40  # Few captures are cut finer, so that something can be held out.
_SHORTEST_SHARE = 0.5  # Of a window: a capture this long is still judged.
_PIECE_SAMPLES = 1 << 16
_VIBRATION_NAME = re.compile(r"vib|acc|振动|加速度")


class Framing(BaseModel):
    channel: ExpectedChannel  # With the model's rate.
    length: int = Field(ge=LEAST_SAMPLES, le=MOST_SAMPLES)

    @classmethod
    def of(
        cls, channel: ExpectedChannel, sessions: list[Metadata], window_s: float | None
    ) -> Framing:
        rates_hz = []
        for metadata in sessions:
            with suppress(UserError):  # Reading that session will say what is wrong with it.
                rates_hz.append(locate([channel], metadata)[0].rate_hz)
        # The lowest, so that the rate at which a class was recorded cannot give it away.
        least_hz = LEAST_RATE_SHARE * float(np.median(rates_hz or [0]))
        rate_hz = min((rate for rate in rates_hz if rate >= least_hz), default=channel.rate_hz)
        channel = channel.model_copy(update={"rate_hz": rate_hz})
        length = math.floor((window_s or _suitable_s(channel, sessions)) * rate_hz + 1e-6)
        if window_s is None:
            length = fft.prev_fast_len(min(max(length, LEAST_SAMPLES), MOST_SAMPLES), real=True)
        if not LEAST_SAMPLES <= length <= MOST_SAMPLES:
            message = _("At {rate:g} Hz, a window must last from {least:.3g} to {most:.3g} s.")
            least_s, most_s = LEAST_SAMPLES / rate_hz, MOST_SAMPLES / rate_hz
            raise UserError(message.format(rate=rate_hz, least=least_s, most=most_s))
        return cls(channel=channel, length=length)

    @property
    def window_s(self) -> float:
        return self.length / self.channel.rate_hz

    @property
    def shortest_s(self) -> float:
        return max(_SHORTEST_SHARE * self.length, LEAST_SAMPLES) / self.channel.rate_hz

    def place_in(self, metadata: Metadata) -> Place:
        place = locate([self.channel], metadata)[0]
        if place.rate_hz < (least_hz := LEAST_RATE_SHARE * self.channel.rate_hz):
            message = _('"{name}" is sampled at {rate:g} Hz, but the model needs {least:g} Hz.')
            raise UserError(message.format(name=place.name, rate=place.rate_hz, least=least_hz))
        return place

    def edges_s(self, duration_s: float) -> np.ndarray:
        """Of a recording's windows. A capture somewhat shorter than a window is one by itself."""
        count = math.floor(duration_s / self.window_s + 0.5 / self.length)
        if not count and duration_s >= self.shortest_s:
            return np.array([0.0, duration_s])
        return np.minimum(np.arange(count + 1) * self.window_s, duration_s)

    def pieces(
        self, recording: Recording, place: Place, edges_s: np.ndarray
    ) -> Iterator[list[np.ndarray | str]]:
        """Each window at the model's rate and in its unit, or why it cannot be judged."""
        if len(edges_s) < 2:
            return
        span_s = min(self.window_s, edges_s[-1])
        count = math.floor(span_s * place.rate_hz + 1e-6)
        length = round(span_s * self.channel.rate_hz)
        each = max(_PIECE_SAMPLES // count, 1)
        for starts_s in np.split(edges_s[:-1], range(each, len(edges_s) - 1, each)):
            windows = read_windows(recording, place, starts_s, span_s, count)
            yield [_window(samples, length) for samples in windows]


def likeliest_first(channels: list[ExpectedChannel]) -> list[ExpectedChannel]:
    """A waveform is the fastest channel that is no speed, and most likely a pressure."""

    def likelihood(channel: ExpectedChannel) -> tuple[bool, float, bool, bool]:
        speed = is_speed(channel.name, channel.unit)
        return (
            not speed,
            channel.rate_hz,
            bool(size_of(channel.unit, "pressure")),
            is_vibration(channel),
        )

    return sorted(channels, key=likelihood, reverse=True)


def is_vibration(channel: ExpectedChannel) -> bool:
    return bool(motion_of(channel.unit) or _VIBRATION_NAME.search(name_key(channel.name)))


def _suitable_s(channel: ExpectedChannel, sessions: list[Metadata]) -> float:
    longest_s = _VIBRATION_WINDOW_S
    if not is_vibration(channel):
        longest_s = max(longest_s, _USUAL_SAMPLES / channel.rate_hz)
    # Only a label twice a window's length is sure to hold a whole one.
    stretches_s = [
        span_s if (span_s := label.end_s - label.start_s) > 0.99 * m.duration_s else span_s / 2
        for m in sessions
        for label in m.labels
    ]
    durations_s = [metadata.duration_s for metadata in sessions]
    return min(
        longest_s,
        sum(durations_s) / _LEAST_WINDOWS,
        *(np.quantile(own, 0.25, method="lower") for own in (durations_s, stretches_s) if own),
    )


def _window(samples: np.ndarray, length: int) -> np.ndarray | str:
    # Repeating a short window changes none of the shares by which soundness is judged.
    if problem := problem_with(np.tile(samples, -(-MIN_SAMPLES // len(samples)))):
        return problem
    signal = bridged(samples)
    if len(signal) == length:
        return signal
    return fft.idct(fft.dct(signal, norm="forward"), n=length, norm="forward")
