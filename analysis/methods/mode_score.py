"""Ranks the modes of a decomposition by strength and orderliness."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr

from analysis.methods.batches import checked_signals, in_batches
from resources.kernels import inner, kernel

PAPER_WEIGHTS = (0.5, 0.3, 0.2)
_ORDER = 3
_PATTERNS = 6
_SNR_FLOOR = 1e-12  # Holds an empty or a lone mode to ±120 dB.
_ROUNDING = 1e-9
_BATCH_VALUES = 1 << 20


@dataclass(frozen=True)
class ModeScores:
    """Each is of shape (..., modes). Powers are taken about the mean, so an offset adds nothing."""

    snr_db: np.ndarray  # A mode's power over that of the other modes' sum.
    mean_psd: np.ndarray  # One-sided, in squared units per cycle a sample.
    entropy: np.ndarray  # Permutation entropy of three neighbouring samples, from 0 to 1.
    score: np.ndarray


def mode_scores(modes: ArrayLike, weights: Sequence[float] = PAPER_WEIGHTS) -> ModeScores:
    """Score modes of shape (..., modes, n); higher is better."""
    values = checked_signals(modes, _ORDER)
    if values.ndim < 2 or not values.shape[-2]:
        raise ValueError(f"modes must be of shape (..., modes, samples), not {values.shape}")
    n_modes, length = values.shape[-2:]
    stacked = values.reshape(-1, n_modes, length)
    powers = np.empty((len(stacked), n_modes, 2))
    counts = np.empty((len(stacked), n_modes, _PATTERNS))

    def measure(batch: slice) -> None:
        _measure_powers(stacked[batch], powers[batch])
        _count_patterns(stacked[batch].reshape(-1, length), counts[batch].reshape(-1, _PATTERNS))

    in_batches(measure, len(stacked), _BATCH_VALUES // (n_modes * length))
    shape = values.shape[:-1]
    own, rest = powers[..., 0].reshape(shape), powers[..., 1].reshape(shape)
    floor = _SNR_FLOOR * (own + rest) + np.finfo(float).tiny
    snr_db = 10 * np.log10(np.maximum(own, floor) / np.maximum(rest, floor))
    mean_psd = 2 * own  # By Parseval: the power, spread over half a cycle a sample.
    entropy = entr(counts / (length - _ORDER + 1)).sum(axis=-1).reshape(shape) / np.log(_PATTERNS)
    return ModeScores(snr_db, mean_psd, entropy, weighted_score(snr_db, mean_psd, entropy, weights))


def weighted_score(
    snr_db: np.ndarray,
    mean_psd: np.ndarray,
    entropy: np.ndarray,
    weights: Sequence[float] = PAPER_WEIGHTS,
) -> np.ndarray:
    """SNR and PSD, each z-scored across the modes, count for a mode; entropy counts against it."""
    if len(weights) != 3 or not np.isfinite(weights).all():
        raise ValueError(f"weights must be three numbers, for SNR, PSD and entropy: {weights!r}")
    snr_weight, psd_weight, entropy_weight = weights
    strength = snr_weight * _z_scores(snr_db) + psd_weight * _z_scores(mean_psd)
    return strength - entropy_weight * entropy


def _z_scores(values: np.ndarray) -> np.ndarray:
    spread = values.std(axis=-1, keepdims=True)
    differ = spread > _ROUNDING * np.abs(values).max(axis=-1, keepdims=True)
    return (values - values.mean(axis=-1, keepdims=True)) / np.where(differ, spread, np.inf)


@inner(fastmath={"reassoc", "nsz"})
def _mean(signal: np.ndarray) -> float:
    """Exact for a flat signal, which then has no deviation at all."""
    total, varies = 0.0, False
    for i in range(len(signal)):
        total += signal[i]
        varies |= signal[i] != signal[0]
    return total / len(signal) if varies else np.float64(signal[0])


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _measure_powers(windows: np.ndarray, powers: np.ndarray) -> None:
    _, n_modes, length = windows.shape
    whole, means = np.empty(length), np.empty(n_modes)
    for window in range(len(windows)):
        for i in range(length):
            whole[i] = 0.0
        for k in range(n_modes):
            mode = windows[window, k]
            means[k] = mean = _mean(mode)
            for i in range(length):
                whole[i] += _deviation(mode[i], mean)
        for k in range(n_modes):
            mode, mean = windows[window, k], means[k]
            own = rest = 0.0
            for i in range(length):
                deviation = _deviation(mode[i], mean)
                own += deviation * deviation
                rest += (whole[i] - deviation) * (whole[i] - deviation)
            powers[window, k, 0] = own / length
            powers[window, k, 1] = rest / length


@inner(fastmath=False)
def _deviation(value: float, mean: float) -> float:
    """Compiled strictly, so that the callers' reordered sums cannot lose it beside an offset."""
    return value - mean


@kernel()
def _count_patterns(signals: np.ndarray, counts: np.ndarray) -> None:
    """Count the six orders of three neighbours. Of two equal values the later ranks higher."""
    triples = signals.shape[1] - 2
    for row in range(len(signals)):
        signal = signals[row]
        rising = peaks = dips = peaks_up = dips_up = 0
        for i in range(triples):
            first_up, second_up = signal[i] <= signal[i + 1], signal[i + 1] <= signal[i + 2]
            ends_up = signal[i] <= signal[i + 2]
            peak, dip = first_up & ~second_up, ~first_up & second_up
            rising += first_up & second_up
            peaks += peak
            dips += dip
            peaks_up += peak & ends_up
            dips_up += dip & ends_up
        counts[row, 0] = rising
        counts[row, 1] = triples - rising - peaks - dips
        counts[row, 2] = peaks_up
        counts[row, 3] = peaks - peaks_up
        counts[row, 4] = dips_up
        counts[row, 5] = dips - dips_up
