"""Adaptive random testing with a fixed-size candidate set: random points that spread evenly."""

import numpy as np

CANDIDATES = 10


def fscs_art(pool: np.ndarray, candidates: int = CANDIDATES) -> np.ndarray:
    """From each set of `candidates` rows of `pool`, the one farthest from all chosen before."""
    sets = pool[: len(pool) // candidates * candidates].reshape(-1, candidates, pool.shape[1])
    chosen = sets[:, 0].copy()
    for index in range(1, len(sets)):
        apart = np.square(sets[index, :, None] - chosen[:index]).sum(axis=2)
        chosen[index] = sets[index, apart.min(axis=1).argmax()]
    return chosen
