"""Three opinions of a window, and how they are joined."""

from dataclasses import dataclass

import numpy as np

from analysis.engines.bearing.impacts import Impacts

# The network is as sure of itself when wrong as when right, so it only settles close calls.
_NETWORK_WEIGHT, _NETWORK_DOUBT = 0.15, 0.1


@dataclass(frozen=True)
class Opinions:
    """Each array has a row for each window. Scores are log likelihoods, by class."""

    network: np.ndarray
    embedding: np.ndarray
    spectra: np.ndarray  # Log power by band.
    distances: np.ndarray  # Of the spectrum from each class; 1 is ordinary.
    spectral: np.ndarray
    impacts: Impacts
    physical: np.ndarray

    def joined(self) -> np.ndarray:
        """A familiar spectrum outweighs all else; for a strange one, the rhythm of impacts does."""
        chances = (1 - _NETWORK_DOUBT) * np.exp(self.network) + _NETWORK_DOUBT / self.network.shape[
            1
        ]
        return self.spectral + self.physical + _NETWORK_WEIGHT * np.log(chances)
