"""Overlapping frequency bands, and the envelope and spectral kurtosis of a signal in each."""

from collections.abc import Iterator

import numpy as np
from scipy import fft

# Shaft harmonics and mains hum lie below this share of the band, and would swamp the impacts.
_LOWEST = 1 / 16
_MAX_HALVINGS = 4


def band_levels(rate_hz: float, narrowest_hz: float) -> list[np.ndarray]:
    """Edges in Hz, (bands, 2), of the whole band, its halves, its quarters and so on.

    Neighbours overlap by half, so that no resonance is always cut in two.
    """
    nyquist_hz = rate_hz / 2
    halvings = int(np.clip(np.log2(nyquist_hz / narrowest_hz), 1, _MAX_HALVINGS))
    levels = []
    for level in range(halvings + 1):
        width_hz = nyquist_hz / 2**level
        lows_hz = np.arange(2 ** (level + 1) - 1) * width_hz / 2
        floor_hz = min(_LOWEST * nyquist_hz, width_hz / 4)
        levels.append(np.column_stack([np.maximum(lows_hz, floor_hz), lows_hz + width_hz]))
    return levels


def band_envelopes(
    signal: np.ndarray, rate_hz: float, levels: list[np.ndarray], whiten: bool = False
) -> Iterator[np.ndarray]:
    """For each level, (bands, samples): envelopes over the whole signal, at a rate that suits.

    `whiten` keeps only the phases, which removes tones such as those of gears and keeps impacts.
    """
    spectrum = fft.rfft(signal, norm="forward")
    if whiten:
        spectrum /= np.maximum(np.abs(spectrum), np.finfo(signal.dtype).tiny)
    for edges_hz in levels:
        edges = np.rint(edges_hz * len(signal) / rate_hz).astype(int)
        # An envelope is wider in frequency than its band: leave it room.
        size = fft.next_fast_len(2 * int(np.diff(edges).max()), real=True)
        shifted = np.zeros((len(edges), size), spectrum.dtype)
        for row, (low, high) in zip(shifted, edges, strict=True):
            part = spectrum[low:high]
            row[: len(part)] = 2 * part
        yield np.abs(fft.ifft(shifted, norm="forward", overwrite_x=True))


def spectral_kurtosis(envelopes: np.ndarray) -> np.ndarray:
    """0 for Gaussian noise, −1 for a steady tone, and more than 0 for impacts."""
    power = np.square(envelopes, dtype=np.float64)
    mean = np.maximum(power.mean(axis=-1), 1e-150)
    return np.square(power).mean(axis=-1) / mean**2 - 2
