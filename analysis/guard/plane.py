"""The two principal components on which the boundary map is drawn."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from analysis.guard.training import TrainingFeatures, check_shapes, class_means

_WITHIN_WEIGHT = 0.2  # What varies within the classes gives two classes their second axis.
_LEAST_SCALE_SHARE = 0.2  # Of a feature's whole spread, so that no one feature makes the map.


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
    def fit(cls, training: TrainingFeatures, discriminate: bool) -> Plane:
        """Plain PCA; or, to `discriminate`, PCA that favours what tells the classes apart."""
        features, size = training.features, training.features.shape[1]
        mean, spreads = features.mean(axis=0), features.std(axis=0)
        varies = spreads > 1e-9 * np.abs(mean)
        within = features - class_means(features, training.truths)[training.truths]
        scales = np.ones(size)
        if discriminate:
            scales[varies] = np.hypot(within.std(axis=0), _LEAST_SCALE_SHARE * spreads)[varies]
        centred = (features - mean) / scales
        weighed = centred - (1 - _WITHIN_WEIGHT) * within / scales if discriminate else centred
        axes = np.zeros((size, 2))
        axes[:, :size] = np.linalg.eigh(weighed.T @ weighed)[1][:, :-3:-1]
        largest = (centred @ axes).var(axis=0)
        # The sign is arbitrary. Fixing it keeps a model's next version from being mirrored.
        axes *= np.where(axes[np.abs(axes).argmax(axis=0), [0, 1]] < 0, -1, 1)
        unit = np.sqrt(largest[0]) if varies.any() else 1.0
        rest = (centred - centred @ axes @ axes.T) / unit
        offsets = class_means(rest, training.truths)
        ordinary = max(np.quantile(cdist(rest, offsets).min(axis=1), 0.95), 1e-6)
        explained = largest / (centred.var(axis=0).sum() or 1.0)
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
