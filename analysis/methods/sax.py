"""Symbolic aggregate approximation: means of short pieces, turned into letters."""

from statistics import NormalDist

import numpy as np


def piecewise_means(signal: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The mean from each edge up to the next, along the last axis.

    A piece that lacks more than half its samples is NaN. One that is shorter than a sample, so
    that its edges are equal, takes the sample in which it lies: the one before that edge.
    """
    stops = np.maximum(edges[1:], 1)
    starts = np.minimum(edges[:-1], stops - 1)
    known = ~np.isnan(signal)
    padded = np.zeros((2, *signal.shape[:-1], max(signal.shape[-1], stops.max(initial=0)) + 1))
    np.copyto(padded[0, ..., : signal.shape[-1]], signal, where=known)
    padded[1, ..., : signal.shape[-1]] = known
    bounds = np.column_stack([starts, stops]).ravel()
    sums, counts = np.add.reduceat(padded, bounds, axis=-1)[..., ::2]
    return np.where(2 * counts >= stops - starts, sums / np.maximum(counts, 1), np.nan)


def gaussian_breakpoints(n_letters: int) -> np.ndarray:
    """Z-scores that cut a normal distribution into equal shares, to two decimals as tabulated."""
    return np.round([NormalDist().inv_cdf(k / n_letters) for k in range(1, n_letters)], 2)


def letters(values: np.ndarray, breakpoints: np.ndarray) -> np.ndarray:
    """0 for A, 1 for B and so on, and -1 for NaN. A value on a breakpoint takes the higher."""
    return np.where(np.isnan(values), -1, np.searchsorted(breakpoints, values, side="right"))
