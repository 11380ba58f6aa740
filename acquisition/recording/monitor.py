"""Watching one stream's health: its present readings, and whether they can be believed."""

import math
from collections import deque
from typing import Any

import numpy as np

from acquisition.recording.messages import ChannelStatus
from acquisition.sessions.streams import Stream

_QUICK_S, _STEADY_S, _RATE_S = 0.3, 2.0, 10.0
_FLAT_SAMPLES = 20  # A slow, coarse sensor may well repeat itself a few times.
_VIBRATION_HZ = 500


def is_vibration(rate_hz: float, mean: Any, rms: Any) -> Any:
    """Whether it is fast and swings about zero, so that its mean says nothing."""
    return (rate_hz >= _VIBRATION_HZ) & (abs(mean) < rms / 2)


class Monitor:
    """Its times are those at which blocks arrived."""

    def __init__(self, stream: Stream, raw_units: list[str], silence_s: float) -> None:
        self._stream, self._raw_units, self._silence_s = stream, raw_units, silence_s
        count = len(stream.channels)
        # Count, raw, values, squares of values, squares of raw.
        self._sums: deque[tuple[float, np.ndarray]] = deque()
        self._totals: deque[tuple[float, int]] = deque([(-math.inf, 0)])
        self._seen_s = np.full(count, -math.inf)
        self._clipped_s = np.full(count, -math.inf)
        self._last = np.full(count, np.nan)
        self._repeats = np.zeros(count)

    def add(self, raw: np.ndarray, values: np.ndarray, clipped: np.ndarray, now_s: float) -> None:
        """`raw` and `clipped` have no rows for derived channels."""
        sums = np.full((5, len(values)), np.nan)
        sums[0] = values.shape[1]
        sums[2] = values.sum(axis=1, dtype=np.float64)
        sums[1, : len(raw)] = sums[2] if raw is values else raw.sum(axis=1, dtype=np.float64)
        sums[3] = np.einsum("ij,ij->i", values, values, dtype=np.float64)
        sums[4, : len(raw)] = (
            sums[3] if raw is values else np.einsum("ij,ij->i", raw, raw, dtype=np.float64)
        )
        for row in np.flatnonzero(np.isnan(sums[2])):
            present = np.isfinite(values[row])
            sums[0, row], sums[2, row] = present.sum(), values[row, present].sum(dtype=np.float64)
            sums[3, row] = np.square(values[row, present], dtype=np.float64).sum()
            if row < len(raw):
                sums[1, row] = raw[row, present].sum(dtype=np.float64)
                sums[4, row] = np.square(raw[row, present], dtype=np.float64).sum()
        self._sums.append((now_s, sums))
        while self._sums[0][0] < now_s - _STEADY_S:
            self._sums.popleft()
        if now_s - self._totals[-1][0] > self._silence_s:  # A dropout says nothing of the rate.
            self._totals = deque([(-math.inf, 0)])
        self._totals.append((now_s, self._totals[-1][1] + values.shape[1]))
        while len(self._totals) > 6 and self._totals[1][0] < now_s - _RATE_S:
            self._totals.popleft()
        self._seen_s[sums[0] > 0] = now_s
        self._clipped_s[: len(clipped)][clipped > 0] = now_s
        same = (values == self._last[:, None]).all(axis=1)
        self._repeats = np.where(same, self._repeats + values.shape[1], 0)
        self._last = values[:, -1].copy()

    def measured_rate_hz(self) -> float | None:
        # The first delivery may hold a backlog, so count from the one after.
        totals = [total for total in self._totals if math.isfinite(total[0])]
        if len(totals) < 5 or totals[-1][0] - totals[0][0] < _STEADY_S:
            return None
        return (totals[-1][1] - totals[0][1]) / (totals[-1][0] - totals[0][0])

    def channels(self, now_s: float) -> dict[str, ChannelStatus]:
        alive = now_s - self._seen_s <= self._silence_s
        quick, steady = (np.where(alive, self._means(s), np.nan) for s in (_QUICK_S, _STEADY_S))
        flat = self._repeats >= max(_FLAT_SAMPLES, _STEADY_S * self._stream.rate_hz)
        rate_hz, rms = self.measured_rate_hz(), np.sqrt(quick[2])
        rms[np.logical_not(is_vibration(self._stream.rate_hz, quick[1], rms))] = np.nan
        noise = np.sqrt(np.maximum(steady[3] - steady[0] ** 2, 0))
        return {
            channel.name: ChannelStatus(
                raw=float(quick[0, row]),
                raw_unit=self._raw_units[row],
                value=float(quick[1, row]),
                steady_raw=float(steady[0, row]),
                steady_value=float(steady[1, row]),
                alive=bool(alive[row]),
                flat=bool(flat[row]),
                clipped=bool(now_s - self._clipped_s[row] <= _STEADY_S),
                measured_rate_hz=rate_hz if alive[row] else None,
                rms=float(rms[row]),
                raw_noise=float(noise[row]),
            )
            for row, channel in enumerate(self._stream.channels)
        }

    def _means(self, seconds: float) -> np.ndarray:
        total = np.zeros((5, len(self._last)))
        for arrived_s, sums in self._sums:
            if arrived_s >= self._sums[-1][0] - seconds:
                total += sums
        with np.errstate(invalid="ignore"):
            return total[1:] / total[0]
