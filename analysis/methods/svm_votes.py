"""A fitted RBF support-vector classifier as plain arrays, so that storing it needs no pickle."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

_COST = 10.0


@dataclass(frozen=True)
class Svm:
    vectors: np.ndarray  # (support vectors, features)
    weights: np.ndarray  # (support vectors, pairs of classes). Positive favours a pair's first.
    intercepts: np.ndarray
    gamma: np.ndarray  # One number.

    @classmethod
    def fit(cls, points: np.ndarray, truths: np.ndarray) -> Svm:
        """The kernel is a few times as wide as a typical class."""
        from sklearn.svm import SVC

        classes = range(truths.max() + 1)
        within = np.mean([points[truths == truth].var(axis=0).sum() for truth in classes])
        gamma = 1 / max(10 * within, 0.1 * points.var(axis=0).sum(), 1e-12)
        machine = SVC(C=_COST, gamma=gamma, class_weight="balanced").fit(points, truths)
        owners, pairs = truths[machine.support_], list(combinations(classes, 2))
        weights = np.zeros((len(owners), len(pairs)))
        for column, (first, second) in enumerate(pairs):
            weights[owners == first, column] = machine.dual_coef_[second - 1, owners == first]
            weights[owners == second, column] = machine.dual_coef_[first, owners == second]
        sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns a lone pair round.
        vectors = np.ascontiguousarray(machine.support_vectors_)
        return cls(vectors, sign * weights, sign * machine.intercept_, np.array([gamma]))

    def predict(self, points: np.ndarray, classes: int) -> np.ndarray:
        kernel = np.exp(-self.gamma[0] * cdist(points, self.vectors, "sqeuclidean"))
        firsts, seconds = np.triu_indices(classes, 1)
        winners = np.where(kernel @ self.weights + self.intercepts > 0, firsts, seconds)
        return np.argmax([(winners == truth).sum(axis=1) for truth in range(classes)], axis=0)
