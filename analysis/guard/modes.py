"""A class as its runs, such as one at each load, and the ways between them.

One limit round unlike runs also holds much that is like none of them, such as a new fault.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from analysis.guard.distances import Distances, limits_of
from analysis.guard.training import TrainingFeatures, check_shapes, class_means

_LEAST_WINDOWS = 5  # A run needs these to show how it varies within itself.
_MOST_RUNS = 500  # Comparing each with each grows as the square.
_BATCH = 2000
_MOST_STRAYS = 0.25  # The share of runs that may lie nearer to another class than to their own.
# Unknown begins this far towards the nearest other class, which shows how near a fault can be...
_TOWARDS_RIVAL = 0.8
_MARGIN = 1.2  # ...but at least this many times as far as a usual run lies from its fellows.
_ORDINARY_RUNS = 0.9  # Where there are enough to tell, this share of new runs is not singular.


@dataclass(frozen=True)
class Modes:
    centres: np.ndarray  # (runs, features)
    truths: np.ndarray  # Each run's class.
    radii: np.ndarray  # Each run's own ordinary windows end within this.
    whiteners: np.ndarray  # (classes, features, features), for what varies within a run.
    limits: np.ndarray  # In radii: where singular begins, and where unknown does.

    @classmethod
    def fit(cls, training: TrainingFeatures) -> Modes | None:
        """None where the runs show no more than their classes do."""
        runs = training.runs_by_class
        counts = np.bincount(runs)
        few_windows = np.median(counts[runs]) < _LEAST_WINDOWS
        if few_windows or not len(training.classes) < len(counts) <= _MOST_RUNS:
            return None
        modes = cls._within_runs(training)
        own, rival = modes._gaps(training)
        paired = np.isfinite(own)
        singular, unknown = modes.limits
        unknown = max(unknown, _MARGIN * np.median(own[paired]))
        if len(training.classes) > 1:
            unknown = max(unknown, _TOWARDS_RIVAL * rival.min())
        if not training.has_few_runs:
            if np.mean(own[paired] > rival[paired]) > _MOST_STRAYS:
                return None  # Each run is a thing of its own, and so the next would be.
            usual = np.quantile(own[paired], _ORDINARY_RUNS)
            singular = max(singular, min(_MARGIN * usual, unknown / _MARGIN))
        return replace(modes, limits=np.array([singular, unknown]))

    def of(self, features: np.ndarray) -> np.ndarray:
        """(points, classes), in radii."""
        distances = np.empty((len(features), len(self.whiteners)))
        for first, truth in product(range(0, len(features), _BATCH), range(len(self.whiteners))):
            rows = slice(first, first + _BATCH)
            distances[rows, truth] = self._to(self.truths == truth, features[rows])
        return distances

    def novelty(self, distances: np.ndarray, unknown_beyond: float) -> np.ndarray:
        """On the guard's scale, where the two limits are 1 and `unknown_beyond`."""
        singular, unknown = self.limits
        return np.where(
            distances > unknown,
            distances / unknown * unknown_beyond,
            np.interp(distances, [0, singular, unknown], [0, 1, unknown_beyond]),
        )

    def check(self, classes: int, size: int) -> None:
        runs = self.truths.size
        shapes = {"centres": (runs, size), "truths": (runs,), "radii": (runs,), "limits": (2,)}
        check_shapes({**shapes, "whiteners": (classes, size, size)}, self)
        if set(self.truths.tolist()) != set(range(classes)) or self.radii.min() <= 0:
            raise ValueError("the runs do not fit the guard")
        if not 0 < self.limits[0] < self.limits[1]:
            raise ValueError("limits does not fit the guard")

    def _to(self, chosen: np.ndarray, features: np.ndarray) -> np.ndarray:
        """To the nearest of these runs of one class, or to the way from it to another of them."""
        whitener, radii = self.whiteners[self.truths[chosen][0]], self.radii[chosen]
        centres = self.centres[chosen] @ whitener
        squares = cdist(features @ whitener, centres, "sqeuclidean")
        nearest = (squares / radii**2).argmin(axis=1)
        least = squares[np.arange(len(nearest)), nearest, None]
        starts, start_of = np.unique(nearest, return_inverse=True)
        ways = np.maximum(cdist(centres[starts], centres, "sqeuclidean"), 1e-12)[start_of]
        along = ((least + ways - squares) / (2 * ways)).clip(0, 1)
        aside = least + along * (squares - least - ways) + along**2 * ways
        widths = (1 - along) * radii[nearest, None] + along * radii
        return (np.sqrt(aside.clip(0)) / widths).min(axis=1)

    def _gaps(self, training: TrainingFeatures) -> tuple[np.ndarray, np.ndarray]:
        """For each run, how far its usual window lies from its fellows, and from other classes."""
        own, rival = np.full((2, len(self.truths)), np.inf)
        distances = self.of(training.features)
        distances[np.arange(len(distances)), training.truths] = np.inf
        for run, truth in enumerate(self.truths):
            rows, fellows = training.runs_by_class == run, self.truths == truth
            fellows[run] = False
            rival[run] = np.median(distances[rows].min(axis=1))
            if fellows.any():
                own[run] = np.median(self._to(fellows, training.features[rows]))
        return own, rival

    @classmethod
    def _within_runs(cls, training: TrainingFeatures) -> Modes:
        """With the limits that one run would have alone, from held-out blocks of its time."""
        features, truths, runs = training.features, training.truths, training.runs_by_class
        counts = np.bincount(runs)
        folds = TrainingFeatures(features, runs, runs, [""] * len(counts)).folds

        def fitted(kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            centres = class_means(features[kept], runs[kept])
            # With each class's mean put back, so that the features keep their scale.
            shifts = class_means(features[kept], truths[kept])[truths] - centres[runs]
            shapes = Distances.uncalibrated((features + shifts)[kept], truths[kept])
            return centres, shapes.whiteners

        distances = np.zeros(len(runs))
        for fold in np.unique(folds[folds >= 0]):
            centres, whiteners = fitted(folds != fold)
            for truth, whitener in enumerate(whiteners):
                rows = (folds == fold) & (truths == truth)
                residues = features[rows] - centres[runs[rows]]
                distances[rows] = np.linalg.norm(residues @ whitener, axis=1)
        radii, unknown = limits_of(distances[folds >= 0], runs[folds >= 0], len(counts))
        radii[counts == 1] *= np.sqrt(2)  # Such a centre strays as much as any window.
        centres, whiteners = fitted(np.ones(len(runs), bool))
        owners = truths[np.unique(runs, return_index=True)[1]]
        limits = np.array([(1 + unknown) / 2, unknown])
        return cls(centres, owners, radii, whiteners.astype(np.float32), limits)
