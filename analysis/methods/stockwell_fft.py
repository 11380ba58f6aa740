"""Many inverse FFTs of one length, in place.

They are nearly all of the Stockwell transform's cost. scipy's wheels use only narrow vectors, so
powers of two take a radix-4 FFT compiled for the processor at hand. It has Pease's constant
geometry: every stage is the same long loop, and the results come out in digit-reversed order.
"""

from functools import lru_cache

import numpy as np
from numba import njit
from scipy import fft

# Below this the loops are too short to vectorise; above it the tables leave the cache.
_COMPILED_LENGTHS = frozenset(1 << power for power in range(7, 15))


def invert_in_place(spectra: np.ndarray) -> None:
    """Unscaled inverse FFTs along the last axis of a contiguous complex array."""
    length = spectra.shape[-1]
    if length in _COMPILED_LENGTHS:
        real_type = spectra.real.dtype
        parts = spectra.reshape(-1, length).view(real_type)
        _invert_rows(parts, *_plan(length, real_type), np.empty((2, 2, length), real_type))
        return
    inverse = fft.ifft(spectra, norm="forward", overwrite_x=True)
    if not np.may_share_memory(inverse, spectra):  # scipy may overwrite, but does not promise to.
        spectra[:] = inverse


@lru_cache(maxsize=16)
def _plan(length: int, real_type: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """Each stage's twiddle factor for each butterfly, and where each result ends up."""
    butterflies = np.arange(length // 4)
    twiddles, places = [], np.zeros(1, np.uint32)
    while 4 * len(places) <= length:
        angles = (butterflies - butterflies % len(places)) * (2 * np.pi / length)
        twiddles.append([np.cos(angles), np.sin(angles)])
        places = np.concatenate([4 * places + digit for digit in range(4)])
    return np.array(twiddles, real_type), places


@njit(cache=True, nogil=True)
def _invert_rows(
    rows: np.ndarray, twiddles: np.ndarray, places: np.ndarray, scratch: np.ndarray
) -> None:
    """`rows` holds real and imaginary parts in turn; the stages keep the two apart."""
    length, half = scratch.shape[2], np.uint32(scratch.shape[2] // 2)
    for index in range(len(rows)):
        row = rows[index]
        for j in range(length):
            scratch[0, 0, j], scratch[0, 1, j] = row[2 * j], row[2 * j + 1]
        for stage in range(len(twiddles)):
            _stage(scratch[stage % 2], twiddles[stage], scratch[1 - stage % 2])
        real, imag = scratch[len(twiddles) % 2, 0], scratch[len(twiddles) % 2, 1]
        if len(places) == length:
            for j in range(length):
                row[2 * j], row[2 * j + 1] = real[places[j]], imag[places[j]]
        else:  # An odd power of two ends with a radix-2 stage.
            later = row[length:]
            for j in range(len(places)):
                a, b = places[j], places[j] + half
                row[2 * j], row[2 * j + 1] = real[a] + real[b], imag[a] + imag[b]
                later[2 * j], later[2 * j + 1] = real[a] - real[b], imag[a] - imag[b]


@njit(cache=True, nogil=True, fastmath={"contract", "nsz"})
def _stage(source: np.ndarray, twiddles: np.ndarray, target: np.ndarray) -> None:
    quarter = source.shape[1] >> 2
    for j in range(quarter):
        a = _load(source, j)
        b = _load(source, j + quarter)
        c = _load(source, j + 2 * quarter)
        d = _load(source, j + 3 * quarter)
        turned = complex(d.imag - b.imag, b.real - d.real)
        once = _load(twiddles, j)
        twice = once * once
        _store(target, 4 * j, (a + c) + (b + d))
        _store(target, 4 * j + 1, ((a - c) + turned) * once)
        _store(target, 4 * j + 2, ((a + c) - (b + d)) * twice)
        _store(target, 4 * j + 3, ((a - c) - turned) * (twice * once))


@njit(inline="always")
def _load(parts: np.ndarray, index: int) -> complex:
    return complex(parts[0, np.uint64(index)], parts[1, np.uint64(index)])


@njit(inline="always")
def _store(parts: np.ndarray, index: int, value: complex) -> None:
    parts[0, np.uint64(index)], parts[1, np.uint64(index)] = value.real, value.imag
