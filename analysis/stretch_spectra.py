"""The spectrum and spectrogram of a stretch of any length, in bounded memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from acquisition.sessions.recording import Recording
from analysis.methods.spectrum import (
    Spectrum,
    between_bins,
    frame_amplitudes,
    measured_rate_hz,
    unbroken_runs,
)
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

SHORTEST_FRAME = 16
_COLUMNS = 600
_BATCH_VALUES = 1 << 20


@dataclass(frozen=True)
class Spectrogram:
    amplitudes: np.ndarray  # (bins, columns): each column's strongest frame, or NaN in a gap.
    rate_hz: float
    length: int
    stretch_s: tuple[float, float]


def stretch_spectrum(
    recording: Recording,
    place: tuple[int, int],
    stretch_s: tuple[float, float],
    length: int | None = None,
    window: str = "hann",
    progress: Progress = SILENT,
) -> tuple[Spectrum, int]:
    """The power average of half-overlapping frames, and their count. No frame spans a gap.

    `place` is the channel's stream and row. With no `length`, the frames are made to fit.
    """
    samples = (stretch_s[1] - stretch_s[0]) * recording.metadata.streams[place[0]].rate_hz
    for tried in _lengths(length, min(samples / 2, 16_384)):
        frames = _Frames(recording, place, stretch_s, tried, window)
        power, count = np.zeros(tried // 2 + 1), 0
        for _times_s, amplitudes in frames.batches(tried // 2, progress):
            power += np.square(amplitudes).sum(axis=0)
            count += len(amplitudes)
        if count:
            return Spectrum(np.sqrt(power / count), frames.rate_hz, tried, window), count
    raise _too_short(length)


def stretch_spectrogram(
    recording: Recording,
    place: tuple[int, int],
    stretch_s: tuple[float, float],
    length: int | None = None,
    window: str = "hann",
    progress: Progress = SILENT,
) -> Spectrogram:
    rate_hz = recording.metadata.streams[place[0]].rate_hz
    samples = (stretch_s[1] - stretch_s[0]) * rate_hz
    length = _lengths(length, min(2 * math.sqrt(samples), 1024))[0]
    columns = max(min(_COLUMNS, int(samples / 2)), 1)
    column_s = (stretch_s[1] - stretch_s[0]) / columns
    hop = min(max(int(samples / columns), 1), length // 2)
    image = np.full((columns, length // 2 + 1), np.nan, np.float32)
    frames = _Frames(recording, place, stretch_s, length, window)
    for middles_s, amplitudes in frames.batches(hop, progress):
        # A frame stands for the time half-way to each of its neighbours.
        reach = (
            middles_s[:, None] + np.array([-hop, hop]) / (2 * rate_hz) - stretch_s[0]
        ) / column_s
        for (first, last), strengths in zip(
            np.rint(reach).astype(int), between_bins(amplitudes, window)[1], strict=True
        ):
            cells = image[max(first, 0) : max(last, first + 1)]
            np.fmax(cells, strengths, out=cells)
    if np.isnan(image[:, 0]).all():
        raise _too_short(length)
    return Spectrogram(image.T, frames.rate_hz, length, stretch_s)


@dataclass
class _Frames:
    recording: Recording
    place: tuple[int, int]
    stretch_s: tuple[float, float]
    length: int
    window: str
    _steps: int = 0
    _elapsed_s: float = 0.0

    @property
    def rate_hz(self) -> float:
        """As measured, for a stream that has no clock or one that drifts."""
        stream = self.recording.metadata.streams[self.place[0]]
        return self._steps / self._elapsed_s if self._steps else stream.rate_hz

    def batches(self, hop: int, progress: Progress) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Frames' middle times and their amplitudes. Frames run on from block to block."""
        (start_s, end_s), length = self.stretch_s, self.length
        stream = self.recording.metadata.streams[self.place[0]]
        times_s = values = np.empty(0)
        for block in self.recording.blocks(start_s, end_s, self.place[0]):
            progress((stream.span_of(block)[0] - start_s) / (end_s - start_s))
            times_s = np.append(times_s, stream.times_of(block))
            values = np.append(values, block.values[self.place[1]])
            used = len(values)
            for start, stop in unbroken_runs(times_s, values, stream.gap_limit_s):
                starts = np.arange(start, stop - length + 1, hop)
                if stop == len(values):
                    used = start + hop * len(starts)
                if (stream.stamped or stream.is_tracked) and len(starts):
                    self._measure(times_s[start:stop], stream.gap_limit_s)
                for first in range(0, len(starts), size := max(_BATCH_VALUES // length, 1)):
                    batch = starts[first : first + size]
                    amplitudes = frame_amplitudes(values, batch, length, self.window)
                    yield times_s[batch + length // 2], amplitudes
            times_s, values = times_s[used:], values[used:]

    def _measure(self, times_s: np.ndarray, gap_limit_s: float) -> None:
        if rate_hz := measured_rate_hz(times_s, gap_limit_s):
            self._steps += len(times_s) - 1
            self._elapsed_s += (len(times_s) - 1) / rate_hz


def _lengths(asked: int | None, most: float) -> list[int]:
    """Frame lengths to try in turn: shorter ones may still fit between gaps."""
    if asked:
        return [asked]
    longest = 2 ** int(math.log2(max(most, SHORTEST_FRAME)))
    return sorted({max(longest // 4**step, SHORTEST_FRAME) for step in range(6)}, reverse=True)


def _too_short(length: int | None) -> UserError:
    message = _("This stretch has no {count:,} samples in a row. Select a longer one.")
    return UserError(message.format(count=length or SHORTEST_FRAME))
