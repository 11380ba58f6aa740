"""The opinions of a window, how they are joined, and whether they suffice to name a class."""

from dataclasses import dataclass

import numpy as np

from analysis.engines.bearing.impacts import Impacts
from analysis.engines.bearing.signatures import Physics
from analysis.engines.bearing.trust import Trust
from analysis.guard.guard import Findings

# The network is as sure of itself when wrong as when right, so it only settles close calls.
_NETWORK_WEIGHT, _NETWORK_DOUBT = 0.15, 0.1
_MOST_NOVELTY = 1.5  # Another load stays within this, and another bearing seldom does.


@dataclass(frozen=True)
class Opinions:
    """Each array has a row for each window. Scores are log likelihoods, by class."""

    network: np.ndarray
    embedding: np.ndarray
    distances: np.ndarray  # Of the spectrum from each class; 1 is ordinary.
    impacts: Impacts
    physics: Physics
    findings: Findings

    def joined(self, trust: Trust) -> np.ndarray:
        doubt = _NETWORK_DOUBT / self.network.shape[1]
        network = np.log((1 - _NETWORK_DOUBT) * np.exp(self.network) + doubt)
        return trust.weigh(self.distances, self.findings, self.physics) + _NETWORK_WEIGHT * network

    def sufficient(self, choices: np.ndarray, healthy: int | None, trust: Trust) -> np.ndarray:
        """Whether each window may be given its class, by its spectrum or else by its rhythm."""
        rows = np.arange(len(choices))
        rivals = self.distances.copy()
        rivals[rows, choices] = np.inf
        # The further the next class, the further a window may stray from its own.
        lead = np.sqrt(rivals.min(axis=1) / self.distances[rows, choices])
        limits = np.clip(lead, 1, _MOST_NOVELTY)
        # Calm is evidence of health only where a speed let the fault frequencies be checked.
        calm = (choices == healthy) & ~np.isnan(self.impacts.rpm)
        limits[calm] = np.maximum(limits[calm], trust.healthy_novelty)
        near = self.findings.against(choices).novelty <= limits
        unlike = (self.physics.too_rough | self.physics.foreign)[rows, choices]
        if healthy is None:
            # Faults alone may have been learnt, whose wide limits also hold a healthy bearing.
            near &= ~self.physics.too_calm[rows, choices]
        return near & ~unlike | self.physics.confirmed[rows, choices]
