"""How much say the spectrum gets, settled by trials within the training windows.

Runs are held out singly, and then by bearing; where no tag names it, look-alikes stand for one.
Where the spectrum names only the bearing and not its fault, the second trial takes its say away.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from pydantic import BaseModel, Field
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from analysis.engines.bearing.fingerprint import Fingerprints

_FOLDS = 3
_KIN_SHARE = 0.6  # Of the squared distance to another class, within which two runs are kin.
# The largest come first, and stand where the trials cannot tell: with one bearing of each class,
# the spectrum is all there is. Even the least lets a healthy spectrum outweigh a stray rhythm.
_STRANGE_WEIGHTS, _FAMILIAR_WEIGHTS = (8.0, 4.0, 2.0), (16.0, 8.0, 4.0, 0.0)
_WORTHWHILE_GAIN = 0.01  # In the share of held-out windows that are right.


class Trust(BaseModel):
    strange: float = Field(_STRANGE_WEIGHTS[0], ge=0, le=1000)
    familiar: float = Field(_FAMILIAR_WEIGHTS[0], ge=0, le=1000)  # Added near a training run.

    def log_likelihoods(self, distances: np.ndarray) -> np.ndarray:
        """By ratios of distances, so a window far from every class says little about any."""
        nearest = distances.min(axis=1, keepdims=True)
        weights = self.strange + self.familiar / np.maximum(nearest, 1) ** 2
        return -weights * np.log(distances / nearest)

    @classmethod
    def fit(
        cls,
        spectra: np.ndarray,
        truths: np.ndarray,
        groups: np.ndarray,
        bearings: np.ndarray | None,
        physical: Callable[[np.ndarray], np.ndarray],
    ) -> "Trust":
        """`physical` scores every window by the signatures of those that its mask keeps."""
        if bearings is None:
            bearings = _families(Fingerprints.fit(spectra, truths, groups))[groups]
        choices = [
            cls(strange=strange, familiar=familiar)
            for strange, familiar in product(_STRANGE_WEIGHTS, _FAMILIAR_WEIGHTS)
        ]
        merits = np.zeros(len(choices))
        for units in (groups, bearings):
            right, tried = np.zeros(len(choices)), 0
            for held in _held_out(units, truths):
                kept_groups = np.unique(groups[~held], return_inverse=True)[1]
                fitted = Fingerprints.fit(spectra[~held], truths[~held], kept_groups)
                distances, others = fitted.distances(spectra[held]), physical(~held)[held]
                for index, choice in enumerate(choices):
                    said = (choice.log_likelihoods(distances) + others).argmax(axis=1)
                    right[index] += np.sum(said == truths[held])
                tried += held.sum()
            merits += right / max(tried, 1)
        return choices[int(np.argmax(merits >= merits.max() - _WORTHWHILE_GAIN))]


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
    return (folds == fold for fold in np.unique(folds[folds >= 0]))
