"""The paper's guard: boundaries chosen from the data, and verdicts by where a point falls."""

import warnings
from functools import cached_property

import numpy as np
import shapely
from pydantic import BaseModel
from scipy.spatial.distance import cdist

from analysis.guard.boundaries import geometry, spread, tight_shape, trace
from analysis.guard.settings import MOST_DELTA, GuardSettings
from analysis.guard.training import TrainingFeatures
from analysis.methods.alpha_shape import link_lengths
from analysis.open_set_results import Boundaries, Point, SliderRanges

UNKNOWN_BEYOND = 2.0  # The novelty at the SVM's edge. At the tight boundary it is 1.
_LINKS_IN_RADIUS = 3.0
_FUSION_SHARE = 0.25  # Of a typical state's spread.
_DELTA_RANGE = (0.25, 1.0)


class Cluster(BaseModel):
    centre: Point
    truth: int


class Regions(BaseModel):
    boundaries: Boundaries
    clusters: list[list[Cluster]]  # Of each region, by K-means.

    @classmethod
    def fit(
        cls, places: np.ndarray, training: TrainingFeatures, settings: GuardSettings
    ) -> Regions:
        """`places` are those of the rows that are drawn."""
        truths, classes = training.truths[training.drawn], training.classes
        radius = settings.radius or _radius(places, truths)
        mu, delta = settings.mu, settings.delta
        if mu is None:
            mu = _FUSION_SHARE * float(np.median(list(map(spread, _states(places, truths)))))
        if delta is None:
            delta = _delta(places, truths, training.folds[training.drawn], radius)
        boundaries = trace(places, truths, classes, radius, mu, delta, settings.seed)
        clusters = [
            _clusters(places, truths, [classes.index(name) for name in region.classes])
            for region in boundaries.regions
        ]
        return cls(boundaries=boundaries, clusters=clusters)

    def novelty(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's novelty, and the class that K-means gives it in the nearest region."""
        points = shapely.points(places)
        novelties, truths = [], []
        for (tight, edge), region, clusters in zip(
            self._shapes, self.boundaries.regions, self.clusters, strict=True
        ):
            to_tight = shapely.distance(tight.boundary, points) + 1e-12
            to_edge = shapely.distance(edge.boundary, points) + 1e-12
            to_centre = np.linalg.norm(places - region.centre, axis=1)
            novelties.append(
                np.select(
                    [shapely.intersects(tight, points), shapely.intersects(edge, points)],
                    [to_centre / (to_centre + to_tight), 1 + to_tight / (to_tight + to_edge)],
                    UNKNOWN_BEYOND + to_edge / np.sqrt(edge.area / np.pi),
                )
            )
            nearest = cdist(places, [cluster.centre for cluster in clusters]).argmin(axis=1)
            truths.append(np.array([cluster.truth for cluster in clusters])[nearest])
        chosen = np.argmin(novelties, axis=0), np.arange(len(places))
        return np.array(novelties)[chosen], np.array(truths)[chosen]

    def check(self, classes: int) -> None:
        fits = len(self.clusters) == len(self._shapes) > 0 and all(
            own and all(0 <= cluster.truth < classes for cluster in own) for own in self.clusters
        )
        if not fits or not all(shape.area > 0 for pair in self._shapes for shape in pair):
            raise ValueError("the regions do not fit the guard")

    @cached_property
    def _shapes(self) -> list[tuple[shapely.Geometry, shapely.Geometry]]:
        return [(geometry(r.tight), geometry(r.svm)) for r in self.boundaries.regions]


def slider_ranges(places: np.ndarray, boundaries: Boundaries) -> SliderRanges:
    """From shapes in pieces to convex ones, and from none fused to most."""
    return SliderRanges(
        radius=(boundaries.radius / 20, boundaries.radius * 10),
        mu=(0.0, max(2 * spread(places), 2 * boundaries.mu)),
        delta=(0.0, MOST_DELTA),
    )


def _states(places: np.ndarray, truths: np.ndarray) -> list[np.ndarray]:
    return [places[truths == truth] for truth in np.unique(truths)]


def _radius(places: np.ndarray, truths: np.ndarray) -> float:
    """Large enough to roll over the gaps among the sparsest state's points, but for outliers."""
    lengths = [link_lengths(state) for state in _states(places, truths)]
    gaps = [float(np.quantile(own, 0.95)) for own in lengths if len(own)]
    return _LINKS_IN_RADIUS * max(gaps, default=spread(places) / 10)


def _delta(places: np.ndarray, truths: np.ndarray, folds: np.ndarray, radius: float) -> float:
    """Twice what nearly every held-out point needs, since the SVM's edge lies about halfway."""
    needed: list[float] = []
    for truth, fold in np.unique(np.column_stack([truths, folds])[folds >= 0], axis=0):
        kept, held = (places[(truths == truth) & side] for side in (folds != fold, folds == fold))
        if len(kept):
            lines = shapely.shortest_line(tight_shape(kept, radius), shapely.points(held))
            feet = shapely.get_coordinates(lines)[::2]
            # A thin shape's side lies near its centre, and would ask too much of its ends.
            reach = np.maximum(np.linalg.norm(feet - kept.mean(axis=0), axis=1), spread(kept))
            needed += list(shapely.length(lines) / reach)
    return float(np.clip(2 * np.quantile(needed or [0.0], 0.98), *_DELTA_RANGE))


def _clusters(places: np.ndarray, truths: np.ndarray, members: list[int]) -> list[Cluster]:
    """K-means from the states' centres. A cluster stands for the state commonest in it."""
    from scipy.cluster.vq import kmeans2

    rows = np.isin(truths, members)
    starts = np.array([places[truths == truth].mean(axis=0) for truth in members])
    with warnings.catch_warnings(action="ignore"):  # An empty cluster is simply dropped.
        centres, owners = kmeans2(places[rows], starts, iter=30, minit="matrix")
    return [
        Cluster(centre=tuple(centres[k]), truth=np.bincount(truths[rows][owners == k]).argmax())
        for k in np.unique(owners)
    ]
