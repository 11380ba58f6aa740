"""The first two principal components, on which the boundary map is drawn."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from analysis.guard.training import TrainingFeatures, check_shapes, class_means


@dataclass(frozen=True)
class Plane:
    """The training points have a standard deviation of 1 along x."""

    mean: np.ndarray
    scales: np.ndarray
    axes: np.ndarray  # (features, 2)
    explained: np.ndarray  # The share of the variance along each axis.
    offsets: np.ndarray  # (classes, features): where each class lies off the plane.
    ordinary: np.ndarray  # One number: few training points lie farther from every offset.

    @classmethod
    def fit(cls, training: TrainingFeatures, standardise: bool) -> "Plane":
        features, size = training.features, training.features.shape[1]
        mean, spreads = features.mean(axis=0), features.std(axis=0)
        varies = spreads > 1e-9 * np.abs(mean)
        scales = np.where(varies, spreads, 1.0) if standardise else np.ones(size)
        centred = (features - mean) / scales
        variances, vectors = np.linalg.eigh(centred.T @ centred / len(centred))
        axes, largest = np.zeros((size, 2)), np.zeros(2)
        axes[:, :size], largest[:size] = vectors[:, :-3:-1], np.maximum(variances[:-3:-1], 0)
        # The sign is arbitrary. Fixing it keeps a model's next version from being mirrored.
        axes *= np.where(axes[np.abs(axes).argmax(axis=0), [0, 1]] < 0, -1, 1)
        unit = np.sqrt(largest[0]) if varies.any() else 1.0
        rest = (centred - centred @ axes @ axes.T) / unit
        offsets = class_means(rest, training.truths)
        ordinary = max(np.quantile(cdist(rest, offsets).min(axis=1), 0.95), 1e-6)
        explained = largest / (variances.sum() or 1.0)
        return cls(mean, scales * unit, axes, explained, offsets, np.array([ordinary]))

    def place(self, features: np.ndarray) -> np.ndarray:
        """Three columns: x, y, and the distance off the plane as `Position` gives it."""
        centred = (features - self.mean) / self.scales
        places = centred @ self.axes
        off_plane = cdist(centred - places @ self.axes.T, self.offsets).min(axis=1)
        return np.column_stack([places, off_plane / self.ordinary[0]])

    def check(self, classes: int, size: int) -> None:
        shapes = {"mean": (size,), "scales": (size,), "axes": (size, 2), "explained": (2,)}
        check_shapes({**shapes, "offsets": (classes, size), "ordinary": (1,)}, self)
        if min(self.scales.min(), self.ordinary[0]) <= 0:
            raise ValueError("the map's scales must be above zero")
