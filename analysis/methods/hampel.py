"""The Hampel filter: a value far from the median of its neighbours is replaced by that median."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_SIGMA_PER_MAD = 1.4826
_CHUNK_VALUES = 1 << 18  # Sorting copies every window, so long signals go through in pieces.


def hampel(signal: np.ndarray, half_width: int, sigmas: float = 3.0) -> np.ndarray:
    """Filter along the last axis, looking `half_width` samples to each side.

    Missing values (NaN) stay missing and are left out of their neighbours' windows.
    """
    cleaned = np.array(signal, dtype=np.float64)
    if half_width < 1 or not cleaned.size:
        return cleaned
    length, width = cleaned.shape[-1], 2 * half_width + 1
    padded = np.full((*cleaned.shape[:-1], length + 2 * half_width), np.nan)
    padded[..., half_width:-half_width] = cleaned
    windows = sliding_window_view(padded, width, axis=-1)
    stride = max(_CHUNK_VALUES * length // (cleaned.size * width), 1)
    for start in range(0, length, stride):
        near, values = windows[..., start : start + stride, :], cleaned[..., start : start + stride]
        last = np.maximum(width - 1 - np.isnan(near).sum(axis=-1, keepdims=True), 0)
        median = _median(near, last)
        sigma = _SIGMA_PER_MAD * _median(np.abs(near - median[..., None]), last)
        np.copyto(values, median, where=np.abs(values - median) > sigmas * sigma)
    return cleaned


def _median(windows: np.ndarray, last: np.ndarray) -> np.ndarray:
    ordered = np.sort(windows, axis=-1)  # NaN sorts to the end, beyond `last`.
    lower = np.take_along_axis(ordered, last // 2, axis=-1)
    upper = np.take_along_axis(ordered, (last + 1) // 2, axis=-1)
    return (lower[..., 0] + upper[..., 0]) / 2
