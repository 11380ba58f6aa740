"""What the guard sees: the coarse floor of the spectrum, which is the ring of one housing.

It moves little with speed and load, and much from one bearing or mounting to the next.
"""

from collections.abc import Sequence

import numpy as np

from analysis.guard.training import Origin, TrainingFeatures

_BANDS = 32


def housing_features(spectra: np.ndarray) -> np.ndarray:
    floors = spectra[:, 1::2].astype(np.float64)
    edges = np.linspace(0, floors.shape[1], min(_BANDS, floors.shape[1]) + 1).astype(int)
    coarse = np.add.reduceat(floors, edges[:-1], axis=1) / np.diff(edges)
    return coarse - coarse.mean(axis=1, keepdims=True)


def guard_training(
    spectra: np.ndarray,
    truths: np.ndarray,
    groups: np.ndarray,
    classes: list[str],
    origins: Sequence[Origin] = (),
) -> TrainingFeatures:
    return TrainingFeatures(housing_features(spectra), truths, groups, classes, origins)
