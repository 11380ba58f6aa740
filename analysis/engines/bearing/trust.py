"""How much say the spectrum gets, settled by trials within the training windows.

Runs are held out singly, and then by bearing; where no tag names it, look-alikes stand for one.
Where the spectrum names only the bearing and not its fault, the second trial takes its say away.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from analysis.engines.bearing.fingerprint import Fingerprints
from analysis.engines.bearing.housing import guard_training, housing_features
from analysis.engines.bearing.signatures import Physics
from analysis.guard.guard import Findings, Guard
from analysis.guard.settings import GuardSettings

_FOLDS = 3
_KIN_SHARE = 0.6  # Of the squared distance to another class, within which two runs are kin.
# The largest come first, and stand where the trials cannot tell: with one bearing of each class,
# the spectrum is all there is. Even the least lets a healthy spectrum outweigh a stray rhythm.
_STRANGE_WEIGHTS, _FAMILIAR_WEIGHTS = (8.0, 4.0, 2.0), (16.0, 8.0, 4.0, 0.0)
_CONFIRMED_WEIGHT = 8.0
_WORTHWHILE_GAIN = 0.01  # In the share of held-out windows that are right.
_MOST_CALM_FAULTS = 0.05
_HEALTHY_SLACK = 1.5  # The few healthy bearings in training do not show how far others differ.


class Trust(BaseModel):
    strange: float = Field(_STRANGE_WEIGHTS[0], ge=0, le=1000)
    familiar: float = Field(_FAMILIAR_WEIGHTS[0], ge=0, le=1000)  # Added for a known housing.
    # How novel a calm window may be and still count as healthy. 0 without a second such bearing.
    healthy_novelty: float = Field(0.0, ge=0, allow_inf_nan=False)

    def weigh(self, distances: np.ndarray, findings: Findings, physics: Physics) -> np.ndarray:
        """Log likelihoods. A familiar spectrum outweighs all else; if strange, a plain rhythm does.

        The spectrum counts by ratios of distances, so far from every class it says little of any.
        """
        rows, nearest = np.arange(len(distances)), distances.argmin(axis=1)
        familiar = ~physics.too_rough[rows, nearest] / np.maximum(findings.novelty, 1) ** 4
        weights = self.strange + self.familiar * familiar
        spectral = -weights[:, None] * np.log(distances / distances[rows, nearest, None])
        confirmed = _CONFIRMED_WEIGHT * (1 - familiar[:, None]) * physics.confirmed
        return spectral + physics.log_likelihoods + confirmed

    @classmethod
    def fit(
        cls,
        spectra: np.ndarray,
        truths: np.ndarray,
        groups: np.ndarray,
        bearings: np.ndarray | None,
        classes: list[str],
        healthy: int | None,
        physics: Callable[[np.ndarray], Physics],
    ) -> Trust:
        """`physics` scores every window by the signatures of those that its mask keeps."""
        units = bearings
        if units is None:
            units = _families(Fingerprints.fit(spectra, truths, groups))[groups]
        choices = [
            cls(strange=strange, familiar=familiar)
            for strange, familiar in product(_STRANGE_WEIGHTS, _FAMILIAR_WEIGHTS)
        ]
        by_run, by_bearing = (
            [
                _Trial.of(held, spectra, truths, groups, classes, physics(~held))
                for held in _held_out(unit, truths)
            ]
            for unit in (groups, units)
        )
        merits = np.array([c._merit(by_run) + c._merit(by_bearing) for c in choices])
        best = choices[int(np.argmax(merits >= merits.max() - _WORTHWHILE_GAIN))]
        if bearings is not None and by_bearing and healthy is not None:
            best.healthy_novelty = _healthy_novelty(by_bearing, healthy)
        return best

    def _merit(self, trials: list[_Trial]) -> float:
        right = [
            self.weigh(t.distances, t.findings, t.physics).argmax(axis=1) == t.truths
            for t in trials
        ]
        return float(np.concatenate(right).mean()) if trials else 0.0


class _Trial(NamedTuple):
    """Held-out windows, as the rest see them."""

    truths: np.ndarray
    distances: np.ndarray
    findings: Findings
    physics: Physics

    @classmethod
    def of(
        cls,
        held: np.ndarray,
        spectra: np.ndarray,
        truths: np.ndarray,
        groups: np.ndarray,
        classes: list[str],
        physics: Physics,
    ) -> _Trial:
        kept = spectra[~held], truths[~held], np.unique(groups[~held], return_inverse=True)[1]
        guard = Guard.fit(guard_training(*kept, classes), GuardSettings())
        return cls(
            truths[held],
            Fingerprints.fit(*kept).distances(spectra[held]),
            guard.check(housing_features(spectra[held])),
            physics.of(held),
        )


def _healthy_novelty(trials: list[_Trial], healthy: int) -> float:
    """Calm means healthy only on a rig where the faults of new bearings are seldom calm."""
    calm = np.concatenate([~t.physics.too_rough[t.truths != healthy, healthy] for t in trials])
    if not len(calm) or calm.mean() > _MOST_CALM_FAULTS:
        return 0.0
    novelties = [t.findings.against(t.truths).novelty[t.truths == healthy] for t in trials]
    return _HEALTHY_SLACK * max((float(np.median(n)) for n in novelties if len(n)), default=0.0)


def _families(fingerprints: Fingerprints) -> np.ndarray:
    floors = fingerprints.floors()
    apart = cdist(floors, floors, "sqeuclidean")
    same_class = fingerprints.owners[:, None] == fingerprints.owners
    reach = _KIN_SHARE * np.where(same_class, np.inf, apart).min(axis=1)
    return connected_components(same_class & (apart < reach), directed=False)[1]


def _held_out(units: np.ndarray, truths: np.ndarray) -> Iterator[np.ndarray]:
    """Masks that hold out each unit once, unless it is all that its class has."""
    folds = np.full(len(units), -1)
    for truth in np.unique(truths):
        places = np.unique(units[truths == truth], return_inverse=True)[1]
        if places.any():
            folds[truths == truth] = places % _FOLDS
    masks = (folds == fold for fold in np.unique(folds[folds >= 0]))
    return (held for held in masks if np.bincount(truths[~held]).max() > 1)
