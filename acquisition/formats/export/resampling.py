"""A stream's values on another clock: filtered against aliasing, and missing where it has none."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from acquisition.formats.export.resampling_kernel import TABLE_STEPS, filter_at
from acquisition.sessions.recording import BLOCK_VALUES, Recording
from acquisition.sessions.streams import Clock

_HALF_PERIODS = 26  # Of the slower clock, to each side.
_CUTOFF = 0.45  # Flat to 0.4 of the new rate, and 80 dB down from 0.5.
_KAISER_BETA = 8.3
_MAX_RATIO = 256  # A larger one is taken in stages, which keeps the filter short.
_STAGE_RATIO = 16


def resample(
    recording: Recording, stream: int, rows: list[int], rate_hz: float, first: int, stop: int
) -> np.ndarray:
    """These channels at the times `first / rate_hz` up to, but not at, `stop / rate_hz`."""
    described = recording.metadata.streams[stream]
    ratio = described.rate_hz / rate_hz
    values = np.full((len(rows), stop - first), np.nan)
    step = max(int(BLOCK_VALUES / len(described.channels) / max(ratio, 1)), 8 * _HALF_PERIODS)
    last = math.ceil(recording.metadata.duration_s * rate_hz)
    for start in range(max(first, 0), min(stop, last), step):
        part = values[:, start - first : min(start + step, stop, last) - first]
        if described.stamped and ratio <= 1.05:
            part[:] = _join_up(recording, stream, rows, rate_hz, start, part.shape[1])
            continue
        reach = math.ceil((_HALF_PERIODS + 1) * max(ratio, 1)) + 1
        if described.stamped or ratio > _MAX_RATIO:
            # A finer clock that ticks on every wanted time. Uneven samples are laid on one too.
            finer = _STAGE_RATIO if ratio > _MAX_RATIO else math.ceil(2 * ratio)
            begin, end = (start - _HALF_PERIODS - 1), (start + part.shape[1] + _HALF_PERIODS + 1)
            source = resample(recording, stream, rows, rate_hz * finer, begin * finer, end * finer)
            part[:] = filtered(source, (start - begin) * finer, finer, part.shape[1])
            continue
        start_s, margin_s = start / rate_hz, reach / described.rate_hz * (1 + described.is_tracked)
        block = recording.read(
            stream, start_s - margin_s, start_s + part.shape[1] / rate_hz + margin_s
        )
        source = np.ascontiguousarray(block.values[rows], float)
        for clock, begin, end in _clocks(recording, stream, rate_hz, start, start + part.shape[1]):
            place = (begin / rate_hz - clock.start_s) * clock.rate_hz - block.first
            own = filtered(source, place, clock.rate_hz / rate_hz, end - begin)
            part[:, begin - start : end - start] = own
    return values


def _clocks(
    recording: Recording, stream: int, rate_hz: float, first: int, stop: int
) -> Iterator[tuple[Clock, int, int]]:
    """Each clock that the stream has among these new samples, with the first and stop of those."""
    described, wanted = recording.metadata.streams[stream], Clock(0.0, rate_hz)
    if not described.is_tracked:
        yield Clock(described.start_s, described.rate_hz), first, stop
        return
    for block in recording.blocks(first / rate_hz - described.gap_limit_s, stop / rate_hz, stream):
        begin, end = map(wanted.index_at, described.span_of(block))
        if (begin := max(begin, first)) < (end := min(end, stop)):
            yield described.clock_of(block), begin, end


def filtered(source: np.ndarray, place: float, ratio: float, count: int) -> np.ndarray:
    # With nothing to remove, the curve passes through the samples themselves.
    table = _table(_CUTOFF if ratio > 1 + 1e-9 else 0.5)
    return filter_at(np.ascontiguousarray(source, float), float(place), float(ratio), count, table)


@cache
def _table(cutoff: float) -> np.ndarray:
    """Half of a windowed sinc."""
    periods = np.arange(_HALF_PERIODS * TABLE_STEPS + 1) / TABLE_STEPS
    window = np.kaiser(2 * len(periods) - 1, _KAISER_BETA)[len(periods) - 1 :]
    table = np.sinc(2 * cutoff * periods) * (window - window[-1])  # It must end at zero.
    return np.where(np.abs(table) < 1e-15, 0.0, table)


def _join_up(
    recording: Recording, stream: int, rows: list[int], rate_hz: float, first: int, count: int
) -> np.ndarray:
    """Straight lines between uneven samples, but for those with a gap between them."""
    limit_s = recording.metadata.streams[stream].gap_limit_s
    wanted_s = np.arange(first, first + count) / rate_hz
    block = recording.read(stream, wanted_s[0] - 2 * limit_s, wanted_s[-1] + 2 * limit_s)
    if block.times_s is None or not len(block):
        return np.full((len(rows), count), np.nan)
    times_s, values, noise_s = block.times_s, block.values[rows].astype(float), 1e-6 / rate_hz
    before = (np.searchsorted(times_s, wanted_s + noise_s, "right") - 1).clip(0)
    after = np.minimum(before + 1, len(times_s) - 1)
    since_s, step_s = wanted_s - times_s[before], times_s[after] - times_s[before]
    is_between = (since_s > 0) & (step_s > 0) & (step_s <= limit_s)
    shares = np.divide(since_s, step_s, out=np.full(count, np.nan), where=is_between)
    joined = values[:, before] + shares * (values[:, after] - values[:, before])
    return np.where(np.abs(since_s) <= noise_s, values[:, before], joined)
