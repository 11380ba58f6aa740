"""How far a point lies from each class in the full feature space, and how far is too far."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from analysis.guard.training import TrainingFeatures, check_shapes, class_means

_ORDINARY_SHARE = 0.97  # Leaves room for chance, under the promise of at most 5 % singular.
_SLACK = 0.03  # In many dimensions all distances are alike, and a slight misfit flags many.
_LEAST_SHRINKAGE = 0.05
_PRIOR_SHARE = 0.01  # Of a feature's whole variance: one imagined window that varies this much.
_PRIOR_WINDOWS = 5  # A class needs more than these before its own spread counts most.
# Unknown begins at a multiple of the edge of the ordinary. The wider the ordinary distances spread,
# the larger it is: the edge's ratio to the typical distance, to this power and within this range.
_TAIL_POWER = 0.6
_UNKNOWN_RANGE = (1.5, 3.0)
# With few, unlike runs the edge already reaches to other speeds or loads. More would admit faults.
_UNKNOWN_AMONG_UNLIKE_RUNS = 1.1


@dataclass(frozen=True)
class Distances:
    centres: np.ndarray  # (classes, features)
    whiteners: np.ndarray  # (classes, features, features). Ordinary points end within 1.

    @classmethod
    def fit(cls, training: TrainingFeatures) -> tuple[Distances, float]:
        """Also the distance beyond which a point is unknown. Both come from held-out rows."""
        features, truths, folds = training.features, training.truths, training.folds
        distances = np.zeros(len(truths))
        for fold in np.unique(folds[folds >= 0]):
            held = folds == fold
            trial = cls.uncalibrated(features[~held], truths[~held])
            for truth in np.unique(truths[held]):
                rows = held & (truths == truth)
                distances[rows] = trial._to(truth, features[rows])
        tested = folds >= 0
        limits, unknown_beyond = limits_of(distances[tested], truths[tested], len(training.classes))
        fitted = cls.uncalibrated(features, truths)
        whiteners = fitted.whiteners / limits[:, None, None]
        if training.has_few_unlike_runs:
            unknown_beyond = _UNKNOWN_AMONG_UNLIKE_RUNS
        return cls(fitted.centres, whiteners.astype(np.float32)), unknown_beyond

    def of(self, features: np.ndarray) -> np.ndarray:
        """(points, classes)"""
        return np.column_stack([self._to(truth, features) for truth in range(len(self.centres))])

    def likeliest(self, distances: np.ndarray) -> np.ndarray:
        """Not simply the nearest, or a class that varies widely would swallow its neighbours."""
        # The whiteners are triangular, so their diagonals give each class's volume.
        narrowness = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).mean(axis=1)
        return (np.log(np.maximum(distances, 1e-9)) - narrowness).argmin(axis=1)

    def overlapping(self, training: TrainingFeatures) -> list[str]:
        """The classes most of which would pass for another, had they not been trained."""
        distances, truths = (
            self.of(training.features[training.drawn]),
            training.truths[training.drawn],
        )
        distances[np.arange(len(truths)), truths] = np.inf
        within = distances.min(axis=1) <= 1
        return [name for k, name in enumerate(training.classes) if within[truths == k].mean() > 0.5]

    def check(self, classes: int, size: int) -> None:
        check_shapes({"centres": (classes, size), "whiteners": (classes, size, size)}, self)
        if np.diagonal(self.whiteners, axis1=1, axis2=2).min() <= 0:
            raise ValueError("whiteners does not fit the guard")

    def _to(self, truth: int, features: np.ndarray) -> np.ndarray:
        return np.linalg.norm((features - self.centres[truth]) @ self.whiteners[truth], axis=1)

    @classmethod
    def uncalibrated(cls, features: np.ndarray, truths: np.ndarray) -> Distances:
        """Mahalanobis distances. A small class borrows its shape from all the classes together."""
        centres = class_means(features, truths)
        residues = features - centres[truths]
        size, freedom = features.shape[1], len(features) - len(centres)
        variances = np.square(residues).sum(axis=0) + _PRIOR_SHARE * features.var(axis=0)
        rounding = 1e-6 * np.abs(features).max(axis=0)
        scales = np.maximum(np.sqrt(variances / (freedom + 1)), np.where(rounding, rounding, 1e-6))
        residues /= scales
        shrinkage = max(size / (size + 4 * freedom), _LEAST_SHRINKAGE)
        pooled = (1 - shrinkage) * residues.T @ residues / max(freedom, 1)
        pooled += shrinkage * np.eye(size)
        whiteners = np.empty((len(centres), size, size))
        for truth in range(len(centres)):
            own = residues[truths == truth]
            borrowed = max(size + _PRIOR_WINDOWS, len(own) / 4)
            scatter = (own.T @ own + borrowed * pooled) / (len(own) - 1 + borrowed)
            root = linalg.cholesky(scatter * size, lower=True)
            whiteners[truth] = linalg.solve_triangular(root, np.diag(1 / scales), lower=True).T
        return cls(centres, whiteners)


def limits_of(distances: np.ndarray, groups: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """From held-out distances: where each group's ordinary ones end, and unknown's multiple."""
    logs = np.log(np.maximum(distances, 0.01))
    typical = np.full(count, np.median(logs))
    for group in np.unique(groups):
        own = logs[groups == group]
        weight = len(own) / (len(own) + _PRIOR_WINDOWS)
        typical[group] += weight * (np.median(own) - typical[group])
    excess = np.sort(logs - typical[groups])
    rank = math.ceil((len(excess) + 1) * _ORDINARY_SHARE)
    # With too few rows to show that edge, it lies some way beyond the farthest.
    edge = excess[rank - 1] if rank <= len(excess) else excess[-1] + 1 / math.sqrt(len(excess))
    multiple = np.clip(np.exp(_TAIL_POWER * edge), *_UNKNOWN_RANGE)
    return np.exp(typical + edge + _SLACK), float(multiple)
