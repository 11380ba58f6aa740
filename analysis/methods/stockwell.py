"""The Stockwell transform, whole or as small magnitude images.

Row k is the inverse FFT of the analytic signal's spectrum, moved down by k bins and seen through a
Gaussian whose deviation is k / 2π bins. So a tone's row has the tone's amplitude as its magnitude.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from analysis.methods.batches import check_counts, checked_signals, in_batches
from resources.kernels import inner, kernel

_SHORTEST = 2
_BATCH_VALUES = 1 << 17
_IMAGE_BATCH_SAMPLES = 1 << 14
# How far a row's Gaussian is followed to each side, in multiples of the row's own bin: to 1e-19 of
# its peak for the transform, and at least to 3e-3 for images.
_FULL_REACH = 1.5
_IMAGE_REACH = 0.55
_STRIDE = 16


def stockwell(signal: ArrayLike) -> np.ndarray:
    """Complex, of shape (n // 2 + 1, n). Row k is at k / n cycles a sample; row 0 is the mean."""
    samples = checked_signals(signal, _SHORTEST, ndim=1)
    spectrum = _analytic_spectra(samples)
    transform = np.empty((len(spectrum), len(samples)), np.complex128)

    def transform_rows(batch: slice) -> None:
        rows = transform[batch]
        _window_rows(spectrum, batch.start, rows)
        _invert_in_place(rows)

    in_batches(transform_rows, len(spectrum), _BATCH_VALUES // len(samples))
    return transform


def row_frequencies(length: int, rows: int) -> np.ndarray:
    """Each image row's frequency in cycles a sample, for signals of `length` samples."""
    check_counts(_SHORTEST, length=length)
    check_counts(1, rows=rows)
    return _row_bins(length, rows) / length


def stockwell_images(signals: ArrayLike, rows: int, width: int) -> np.ndarray:
    """Magnitudes as float32: (..., n) in, (..., rows, width) out, lowest frequency first.

    Rows are evenly spaced up to half the sampling rate. A pixel is the root mean square of its row
    over its span of time, so an impact keeps its energy wherever it falls.
    """
    check_counts(1, rows=rows, width=width)
    samples = checked_signals(signals, _SHORTEST)
    length = samples.shape[-1]
    stacked = samples.reshape(-1, length)
    images = np.empty((len(stacked), rows, width), np.float32)
    bands = _plan_bands(length, rows, width)

    def draw(batch: slice) -> None:
        spectra = _analytic_spectra(stacked[batch])
        # Scaled so that single-precision squares neither overflow nor vanish.
        peaks = np.abs(spectra).max(axis=1) + np.finfo(float).tiny
        scaled = (spectra / peaks[:, None]).astype(np.complex64)
        for band in bands:
            voices = np.empty((len(scaled), *band.weights.shape), np.complex64)
            _window_band(scaled, band.first_bins, band.weights, voices)
            _invert_in_place(voices)
            _pool_band(voices.view(np.float32), peaks, band.rows, images[batch])

    in_batches(draw, len(stacked), _IMAGE_BATCH_SAMPLES // length)
    return images.reshape(*samples.shape[:-1], rows, width)


@dataclass(frozen=True)
class _Band:
    """Image rows whose Gaussians fit the same size of FFT, a multiple of the image's width."""

    rows: np.ndarray
    first_bins: np.ndarray
    weights: np.ndarray  # (rows, FFT size)


def _row_bins(length: int, rows: int) -> np.ndarray:
    middles = (np.arange(rows) + 0.5) * (length / 2 / rows)
    return np.clip(np.rint(middles), 1, length // 2).astype(np.int64)


@lru_cache(maxsize=4)
def _plan_bands(length: int, rows: int, width: int) -> tuple[_Band, ...]:
    bins = _row_bins(length, rows)
    reach = np.ceil(_IMAGE_REACH * bins).astype(np.int64)
    lowest = bins - reach
    spans = np.minimum(bins + reach, length // 2) - lowest + 1
    sizes = width << np.ceil(np.log2(np.maximum(spans / width, 1))).astype(np.int64)
    bands = []
    for size in np.unique(sizes):
        members = np.flatnonzero(sizes == size)
        own = bins[members, None]
        first = np.clip(own - size // 2, 0, max(length // 2 + 1 - size, 0))
        distance = first + np.arange(size) - own
        gaussian = np.exp(-2 * (np.pi * distance / own) ** 2)
        gaussian[gaussian < np.finfo(np.float32).eps] = 0  # Keeps denormals out of the FFT.
        # The short FFT samples time coarsely; this centres its samples within the pixels.
        delay = (length / size - 1) / 2
        weights = gaussian * np.exp(2j * np.pi * distance * delay / length)
        bands.append(_Band(members, first.ravel(), weights.astype(np.complex64)))
    return tuple(bands)


def _analytic_spectra(samples: np.ndarray) -> np.ndarray:
    spectra = fft.rfft(samples.astype(np.float64, copy=False), norm="forward")
    spectra[..., 1 : (samples.shape[-1] + 1) // 2] *= 2
    return spectra


def _invert_in_place(spectra: np.ndarray) -> None:
    inverse = fft.ifft(spectra, norm="forward", overwrite_x=True)
    if not np.may_share_memory(inverse, spectra):  # scipy may overwrite, but does not promise to.
        spectra[:] = inverse


@kernel()
def _window_rows(spectrum: np.ndarray, first_bin: int, rows: np.ndarray) -> None:
    length, top = rows.shape[1], len(spectrum) - 1
    weights, ratios = np.ones(top + 1), np.empty(top + 1)
    for index in range(len(rows)):
        row, own = rows[index], first_bin + index
        above = min(int(_FULL_REACH * own), top - own) + 1
        if own:
            _fill_gaussian(2 * (np.pi / own) ** 2, weights[: max(above, own + 1)], ratios)
        upper, gap, lower = spectrum[own:], row[above : length - own], row[length - own :]
        for j in range(above):
            row[j] = complex(upper[j].real * weights[j], upper[j].imag * weights[j])
        for j in range(len(gap)):
            gap[j] = 0
        for j in range(own):
            weight = weights[np.uint64(own - j)]
            lower[j] = complex(spectrum[j].real * weight, spectrum[j].imag * weight)


@inner()
def _fill_gaussian(decay: float, weights: np.ndarray, ratios: np.ndarray) -> None:
    """exp(−decay × j²), by a recurrence whose long stride lets it vectorise."""
    for j in range(min(_STRIDE, len(weights))):
        weights[j] = np.exp(-decay * j * j)
        ratios[j] = np.exp(-decay * _STRIDE * (2 * j + _STRIDE))
    ratio_step = np.exp(-2 * decay * _STRIDE**2)
    for j in range(len(weights) - _STRIDE):
        weights[j + _STRIDE] = weights[j] * ratios[j]
        ratios[j + _STRIDE] = ratios[j] * ratio_step


@kernel(fastmath=True)
def _window_band(
    spectra: np.ndarray, first_bins: np.ndarray, weights: np.ndarray, voices: np.ndarray
) -> None:
    size = weights.shape[1]
    for signal in range(len(spectra)):
        for row in range(len(weights)):
            seen = spectra[signal, first_bins[row] :]
            filled = min(size, len(seen))
            for j in range(filled):
                voices[signal, row, j] = seen[j] * weights[row, j]
            for j in range(filled, size):
                voices[signal, row, j] = 0


@kernel(fastmath=True, error_model="numpy")
def _pool_band(parts: np.ndarray, peaks: np.ndarray, rows: np.ndarray, images: np.ndarray) -> None:
    """`parts` holds real and imaginary parts in turn, a power of two of them to each pixel."""
    width, size = images.shape[2], parts.shape[2] // 2
    powers, halved = np.empty(size, np.float32), np.empty(size, np.float32)
    for signal in range(len(parts)):
        gain = np.float32(peaks[signal] * np.sqrt(width / size))
        for row in range(len(rows)):
            voice = parts[signal, row]
            for j in range(size):
                powers[j] = voice[2 * j] * voice[2 * j] + voice[2 * j + 1] * voice[2 * j + 1]
            # Adding neighbours again and again vectorises; a short sum for each pixel does not.
            count = size
            while count > width:
                count //= 2
                for j in range(count):
                    halved[j] = powers[2 * j] + powers[2 * j + 1]
                powers, halved = halved, powers
            pixels = images[signal, rows[row]]
            for j in range(width):
                pixels[j] = np.sqrt(powers[j]) * gain
