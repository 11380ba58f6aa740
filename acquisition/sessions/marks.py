"""Marks of a recording's noise, by which its stretches are known in files that say nothing else.

A mark is the hash of some consecutive rows of a stream. The lowest hashes are kept, so two
recordings choose the same rows wherever they overlap, however they were cut.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from acquisition.sessions.recording import Recording

_ROWS = 32  # A power of two.
_MARKS = 32  # They find a shared tenth of the longer recording about 95 times in 100.
_MOST_VALUES = 1 << 25
_MOST_CHANNELS_TRIED = 8
_LEAST_LEVELS = 6
_ORDER = 9  # Four tones on an offset, or a polynomial, follow from so many earlier samples.
_ODD = np.uint64(0x9E3779B97F4A7C15)


def sample_marks(recording: Recording) -> list[str]:
    found, unread = list[int](), _MOST_VALUES
    for block in recording.blocks():
        if len(block) >= _ROWS:
            # Single precision outlasts the digits that a spreadsheet drops.
            with np.errstate(over="ignore"):
                values = block.values.astype(np.float32)
            values[~np.isfinite(values) | (values == 0)] = 0
            hashes = _hashes(values)
            below = found[-1] if len(found) == _MARKS else np.iinfo(np.uint64).max
            starts = np.flatnonzero(hashes < below)
            if len(starts) > 2 * _MARKS:
                starts = starts[np.argpartition(hashes[starts], 2 * _MARKS)[: 2 * _MARKS]]
            noisy = starts[_are_noisy(values, starts)]
            found = sorted({*found, *hashes[noisy].tolist()})[:_MARKS]
        if (unread := unread - block.values.size) <= 0:
            break
    return [f"{mark:x}" for mark in found]


def _hashes(values: np.ndarray) -> np.ndarray:
    """Of the rows that follow each row. The order of the channels does not matter."""
    hashes = values.view(np.uint32).sum(axis=0, dtype=np.uint64)
    for power in range(_ROWS.bit_length() - 1):
        mixed = hashes * _ODD
        mixed ^= mixed >> np.uint64(29)
        hashes = mixed[: -(1 << power)] * _ODD + mixed[1 << power :]
    return hashes


def _are_noisy(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Two runs may well share a constant, a switch, a counter or a set point, but not noise."""
    is_noisy = np.zeros(len(starts), bool)
    windows = values[:, starts[:, None] + np.arange(_ROWS)].astype(float)
    steps = np.diff(np.sort(windows), axis=-1)
    levels = np.count_nonzero(steps, axis=-1) + 1
    for channel in np.argsort(-levels.sum(axis=1), kind="stable")[:_MOST_CHANNELS_TRIED]:
        if not (tried := ~is_noisy & (levels[channel] >= _LEAST_LEVELS)).any():
            continue
        own, own_steps = windows[channel, tried], steps[channel, tried]
        rounding = np.maximum(
            np.where(own_steps > 0, own_steps, np.inf).min(axis=1), 1e-6 * np.abs(own).max(axis=1)
        )
        is_rough = np.median(np.abs(np.diff(own, 3)), axis=1) > 2 * rounding
        lagged = sliding_window_view(own, _ORDER + 1, axis=1)
        unforeseen = np.linalg.svd(lagged, compute_uv=False)[:, -1]
        is_noisy[tried] = is_rough & (unforeseen > 2 * rounding)
    return is_noisy
