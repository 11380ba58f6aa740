"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014), with vmdpy's conventions.

A mode's filter is 1 / (1 + α(ω − ωk)²). There is no dual ascent and no mode held at zero
frequency, and the centres start evenly spread. Modes keep the order in which they started.

`tol` bounds the modes' summed squared change in one iteration, in the signal's own units. That
would stop a faint signal at once, so one whose standard deviation is below 0.01 is judged as if
scaled to a deviation of 1.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from analysis.methods.batches import check_counts, checked_signals, in_batches
from analysis.methods.vmd_kernel import split_spectrum

TOLERANCE = 1e-7
MAX_ITER = 499
REFERENCE_MEMORY_BYTES = 2e9
_SHORTEST = 2
_FAINT = 0.01
_MAX_ALPHA = 1e12
_BATCH_SAMPLES = 1 << 11


@dataclass(frozen=True)
class Decomposition:
    modes: np.ndarray  # (n_modes, n)
    centres: np.ndarray  # Cycles a sample.
    iterations: int


def vmd(
    signal: ArrayLike, n_modes: int, alpha: float, tol: float = TOLERANCE, max_iter: int = MAX_ITER
) -> Decomposition:
    """Split a signal into `n_modes` narrow bands; a larger `alpha` makes them narrower."""
    _check_settings(n_modes, alpha, tol, max_iter)
    return _decompose(checked_signals(signal, _SHORTEST, ndim=1), n_modes, alpha, tol, max_iter)


def vmd_many(
    windows: ArrayLike, n_modes: int, alpha: float, tol: float = TOLERANCE, max_iter: int = MAX_ITER
) -> np.ndarray:
    """The modes of each row, as float32 of shape (windows, n_modes, n), using every core."""
    _check_settings(n_modes, alpha, tol, max_iter)
    signals = checked_signals(windows, _SHORTEST, ndim=2)
    count, length = signals.shape
    modes = np.empty((count, n_modes, length), np.float32)

    def decompose_batch(batch: slice) -> None:
        for signal, out in zip(signals[batch], modes[batch], strict=True):
            out[:] = _decompose(signal, n_modes, alpha, tol, max_iter).modes

    in_batches(decompose_batch, count, _BATCH_SAMPLES // length)
    return modes


def reference_vmd(
    signal: ArrayLike, n_modes: int, alpha: float, tol: float = TOLERANCE
) -> Decomposition:
    """The same through vmdpy, for reproducing published work. It is far slower."""
    _check_settings(n_modes, alpha, tol, MAX_ITER)
    samples = checked_signals(signal, _SHORTEST, ndim=1).astype(np.float64)
    length = len(samples)
    # vmdpy keeps every iteration's complex, mirrored spectrum of each mode and of the multiplier.
    longest = int(REFERENCE_MEMORY_BYTES // ((MAX_ITER + 1) * 16 * 2 * (n_modes + 1)))
    if length > longest:
        raise ValueError(
            f"vmdpy would need over {REFERENCE_MEMORY_BYTES / 1e9:g} GB for {length:,} samples; "
            f"with {n_modes} modes it can take {longest:,}"
        )
    if samples.min() == samples.max():
        raise ValueError("vmdpy cannot decompose a flat signal")

    from vmdpy import VMD

    unit = _tolerance_unit(samples)
    even = np.pad(samples / unit, (0, length % 2), mode="edge")  # vmdpy drops an odd last sample.
    modes, _spectra, centres = VMD(even, alpha, 0.0, n_modes, False, 1, tol)
    return Decomposition(modes[:, :length] * unit, centres[-1], len(centres))


def _check_settings(n_modes: int, alpha: float, tol: float, max_iter: int) -> None:
    check_counts(1, n_modes=n_modes, max_iter=max_iter)
    if not 0 < alpha <= _MAX_ALPHA:
        raise ValueError(f"alpha must be above 0 and at most {_MAX_ALPHA:g}, not {alpha!r}")
    if not tol >= 0:
        raise ValueError(f"tol must be 0 or more, not {tol!r}")


def _tolerance_unit(samples: np.ndarray) -> float:
    deviation = float(samples.std())
    return deviation if 0 < deviation < _FAINT else 1.0


def _decompose(
    signal: np.ndarray, n_modes: int, alpha: float, tol: float, max_iter: int
) -> Decomposition:
    samples = signal.astype(np.float64, copy=False)
    length = len(samples)
    # vmdpy adds an epsilon to the change, so a tolerance of 0 runs every iteration.
    threshold = (tol - np.spacing(1.0)) * 2 * length * _tolerance_unit(samples) ** 2
    spectra = np.empty((n_modes, length))
    centres, sweeps = split_spectrum(
        fft.dct(samples), float(alpha), threshold, int(max_iter), spectra
    )
    nyquist = _nyquist_amplitudes(spectra)
    modes = fft.idct(spectra, overwrite_x=True)
    modes[:, 0::2] += nyquist
    modes[:, 1::2] -= nyquist
    return Decomposition(modes, centres, min(sweeps, max_iter))


def _nyquist_amplitudes(spectra: np.ndarray) -> np.ndarray:
    """vmdpy fills the mirrored signal's empty Nyquist bin with a copy of the bin below it."""
    length = spectra.shape[1]
    mirrored = length // 2
    phase = np.pi * (length - 1) * (0.5 - mirrored) / length
    return spectra[:, -1:] * ((-1) ** mirrored * np.cos(phase) / (2 * length))
