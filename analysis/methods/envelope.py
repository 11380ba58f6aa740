"""The spectrum of an envelope, and how far its peaks stand above their surroundings."""

from functools import lru_cache

import numpy as np
from scipy import fft

PADDING = 4  # Bins for each that the duration resolves, so that a peak keeps its height.
_FLOOR_BINS = 32 * PADDING
_TAPERED_SHARE = 0.4
_STEADY = 0.002  # A speed that varies by less than this share smears no line.


def speed_varies(speeds: np.ndarray) -> bool:
    return bool(np.ptp(speeds) > _STEADY * np.mean(speeds))


def at_even_angles(envelopes: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    """Envelopes as they would have been at the mean of `speeds`, which span them evenly."""
    count = envelopes.shape[-1]
    places = np.arange(count)
    speed = np.interp((places + 0.5) / count, (np.arange(len(speeds)) + 0.5) / len(speeds), speeds)
    turned = (np.cumsum(speed) - speed) / speed.mean()
    sources = np.interp(places, turned, places)
    before = np.minimum(sources.astype(np.intp), count - 2)
    share = (sources - before).astype(envelopes.dtype)
    return envelopes[..., before] * (1 - share) + envelopes[..., before + 1] * share


def compressed(envelopes: np.ndarray) -> np.ndarray:
    """The logarithm, lifted by half the median so that the envelope's own nulls are no events."""
    lift = np.median(envelopes[..., ::8], axis=-1, keepdims=True) / 2
    return np.log(envelopes + lift + np.finfo(envelopes.dtype).tiny)


def envelope_spectra(envelopes: np.ndarray, bins: int) -> np.ndarray:
    """Peak amplitudes in the first `bins` bins, which lie 1 / (PADDING × duration) apart."""
    count = envelopes.shape[-1]
    taper = _taper(count)
    centred = envelopes - envelopes.mean(axis=-1, keepdims=True)
    return np.abs(fft.rfft(centred * taper, PADDING * count)[..., :bins])


def prominence_db(spectra: np.ndarray) -> np.ndarray:
    """10 log(1 + power / floor), where the floor is the mean power that noise has nearby."""
    power = np.square(spectra)
    count = power.shape[-1]
    width = min(_FLOOR_BINS, count)
    blocks = np.lib.stride_tricks.sliding_window_view(power, width, axis=-1)
    stride = max(width // 2, 1)
    sparse = np.sort(blocks[..., ::stride, :: PADDING // 2], axis=-1)
    floors = sparse[..., sparse.shape[-1] // 2] / np.float32(np.log(2))
    places = np.clip((np.arange(count) - width / 2) / stride, 0, floors.shape[-1] - 1)
    before = places.astype(np.intp)
    after = np.minimum(before + 1, floors.shape[-1] - 1)
    share = (places - before).astype(power.dtype)
    floor = floors[..., before] * (1 - share) + floors[..., after] * share
    # A band that holds nothing has only rounding errors, whose patterns mean nothing.
    least = 1e-9 * power.max() + np.finfo(power.dtype).tiny
    return 10 * np.log10(1 + power / np.maximum(floor, least))


@lru_cache(maxsize=32)
def _taper(count: int) -> np.ndarray:
    """Tukey's window, which costs a short signal less resolution than Hann's; scaled to peaks."""
    from_edge = np.minimum(np.arange(count) + 0.5, count - 0.5 - np.arange(count)) / count
    taper = np.sin(np.pi * np.minimum(from_edge / _TAPERED_SHARE, 0.5)) ** 2
    return (2 * taper / taper.sum()).astype(np.float32)
