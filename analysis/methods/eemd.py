"""Ensemble empirical mode decomposition (Wu and Huang, 2009), with PyEMD's conventions.

Each trial adds white noise to the signal and sifts every IMF a fixed number of times, between
cubic-spline envelopes with two extrema mirrored at each end. The IMFs are the trials' means. A
trial that is left with fewer than three extrema adds zero to the remaining IMFs, so flat,
monotonic and very short signals end up in the residue. So does minus the trials' mean noise.
"""

from collections.abc import Callable
from functools import partial
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from analysis.methods.batches import check_counts, checked_signals, in_batches
from analysis.methods.eemd_sifting import Sifter

SIFTS = 10
REFERENCE_MEMORY_BYTES = 2e9
_SHORTEST = 2
_MAX_NOISE = 1000


def eemd(
    signal: ArrayLike, n_imfs: int, trials: int, noise: float, sifts: int = SIFTS, seed: int = 0
) -> np.ndarray:
    """The IMFs, fastest first, and then the residue: n_imfs + 1 rows that sum to the signal.

    `noise` is a multiple of the signal's standard deviation; with none this is plain EMD.
    """
    samples = checked_signals(signal, _SHORTEST, ndim=1)
    return eemd_many(samples[np.newaxis], n_imfs, trials, noise, sifts, seed)[0]


def eemd_many(
    signals: ArrayLike, n_imfs: int, trials: int, noise: float, sifts: int = SIFTS, seed: int = 0
) -> np.ndarray:
    """Exactly `eemd` of each row, of shape (signals, n_imfs + 1, n), using every core."""
    _check_settings(n_imfs, trials, noise, sifts, seed)
    stack = checked_signals(signals, _SHORTEST, ndim=2)
    count, length = stack.shape
    rows = np.zeros((count, n_imfs + 1, length))
    add_trials = partial(_add_trials, sifts=int(sifts))

    def decompose_batch(batch: slice) -> None:
        for signal, out in zip(stack[batch], rows[batch], strict=True):
            _decompose(signal, trials, noise, seed, add_trials, out)

    in_batches(decompose_batch, count, 1)
    return rows


def reference_eemd(
    signal: ArrayLike, n_imfs: int, trials: int, noise: float, sifts: int = SIFTS, seed: int = 0
) -> np.ndarray:
    """The same through PyEMD, with the same noise for the same seed. It is far slower."""
    _check_settings(n_imfs, trials, noise, sifts, seed)
    samples = checked_signals(signal, _SHORTEST, ndim=1)
    rows = np.zeros((n_imfs + 1, len(samples)))
    _decompose(samples, trials, noise, seed, partial(_add_pyemd_trials, sifts=int(sifts)), rows)
    return rows


def _check_settings(n_imfs: int, trials: int, noise: float, sifts: int, seed: int) -> None:
    check_counts(1, n_imfs=n_imfs, trials=trials, sifts=sifts)
    check_counts(0, seed=seed)
    if not (isinstance(noise, Real) and 0 <= noise <= _MAX_NOISE):
        raise ValueError(f"noise must be from 0 to {_MAX_NOISE} standard deviations, not {noise!r}")


def _decompose(
    signal: np.ndarray,
    trials: int,
    noise: float,
    seed: int,
    add_trials: Callable[[np.ndarray, int, float, np.random.Generator, np.ndarray], None],
    rows: np.ndarray,
) -> None:
    """Fill `rows`, which start as zeros, from the IMFs that `add_trials` sums."""
    # Scaling by a power of two is exact, and keeps squares in range whatever the unit.
    exponent = np.frexp(max(signal.max(), -signal.min()))[1]
    centred = np.ldexp(signal, -exponent, dtype=np.float64)
    centred -= (centred.max() + centred.min()) / 2  # Unlike the mean, exact for a flat signal.
    deviation = float(noise * centred.std())
    distinct_trials = int(trials) if deviation else 1
    imfs, residue = rows[:-1], rows[-1]
    add_trials(centred, distinct_trials, deviation, np.random.default_rng(seed), imfs)
    imfs /= distinct_trials
    with np.errstate(over="ignore", invalid="ignore"):
        np.ldexp(imfs, exponent, out=imfs)
        np.subtract(signal, imfs.sum(axis=0), out=residue)
    if not np.isfinite(residue).all():
        raise ValueError("the signal's values are so large that its IMFs overflow")


def _add_trials(
    signal: np.ndarray,
    trials: int,
    deviation: float,
    random: np.random.Generator,
    sums: np.ndarray,
    sifts: int,
) -> None:
    sifter = Sifter(len(signal))
    for _trial in range(trials):
        sifter.add_imfs(signal, random.normal(0, deviation, len(signal)), sifts, sums)


def _add_pyemd_trials(
    signal: np.ndarray,
    trials: int,
    deviation: float,
    random: np.random.Generator,
    sums: np.ndarray,
    sifts: int,
) -> None:
    # PyEMD keeps two copies of every trial's IMFs and trend.
    if 2 * trials * (sums.nbytes + signal.nbytes) > REFERENCE_MEMORY_BYTES:
        raise ValueError(
            f"PyEMD would need over {REFERENCE_MEMORY_BYTES / 1e9:g} GB for {trials:,} trials of "
            f"{len(signal):,} samples; use fewer of either"
        )

    from PyEMD import EEMD, EMD

    # Its thresholds for stopping early are in the signal's units, so they are turned off.
    emd = EMD(FIXE=sifts, MAX_ITERATION=sifts + 1, range_thr=0, total_power_thr=0)
    # Left alone, it calls the last IMF a trend when the residue is close to zero.
    emd.get_imfs_and_trend = emd.get_imfs_and_residue
    width = deviation / np.ptp(signal) if deviation else 0.0
    ensemble = EEMD(trials, width, ext_EMD=emd, parallel=False, separate_trends=True)
    ensemble.random = random
    ensemble.eemd(signal, max_imf=len(sums))
    *imfs, _trends = ensemble.all_imfs.values()
    for total, imf_by_trial in zip(sums, imfs, strict=False):
        total += imf_by_trial.sum(axis=0)
