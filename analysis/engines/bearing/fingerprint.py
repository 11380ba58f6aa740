"""The shape of a window's spectrum, and how near it lies to those of the training runs.

A spectrum tells one bearing from another almost perfectly, but says little about a bearing that
it never met. So its say depends on ratios of distances, which fade for a stranger.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import fft, linalg
from scipy.spatial.distance import cdist

_BANDS, _MIN_BINS = 192, 3
# Above this share of the range, a spectrum shows the recorder's filter and not the machine.
_TOP_SHARE = 0.85
_FLOOR = 1e-9  # Of the signal's power.
_SHRINKAGE = 0.3
_ORDINARY_QUANTILE = 0.95
_STRANGE_WEIGHT, _FAMILIAR_WEIGHT = 4.0, 20.0


def log_spectra(signals: np.ndarray) -> np.ndarray:
    """(windows, bands): log power in equal bands."""
    length = signals.shape[1]
    top = int(_TOP_SHARE * length / 2)
    edges = np.linspace(1, top, min(_BANDS, top // _MIN_BINS) + 1).astype(int)
    taper = np.sin(np.pi * (np.arange(length, dtype=np.float32) + 0.5) / length)
    power = np.square(np.abs(fft.rfft(signals * taper, norm="forward")[:, :top]))
    return np.log(np.add.reduceat(power, edges[:-1], axis=1) / np.diff(edges) + _FLOOR / length)


@dataclass
class Fingerprints:
    centres: np.ndarray  # (groups, bands): the mean of each class in each run.
    owners: np.ndarray  # The class of each centre.
    scatter: np.ndarray  # (bands, bands): how windows vary within a class.
    ordinary: np.ndarray  # One number: the squared distance per band that few windows exceed.
    _metrics: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def fit(cls, spectra: np.ndarray, truths: np.ndarray, groups: np.ndarray) -> "Fingerprints":
        shapes = _level_free(spectra)
        centres = _means(shapes, groups)
        owners = truths[np.unique(groups, return_index=True)[1]]
        residues = shapes - _means(shapes, truths)[truths]
        scatter = residues.T @ residues / len(residues)
        spread = np.trace(scatter) / len(scatter) + 1e-6
        scatter = (1 - _SHRINKAGE) * scatter + _SHRINKAGE * spread * np.eye(len(scatter))
        fitted = cls(centres, owners, scatter, np.ones(1))
        nearest = fitted.distances(spectra).min(axis=1)
        fitted.ordinary[0] = max(np.quantile(nearest, _ORDINARY_QUANTILE), 1e-3)
        return fitted

    def distances(self, spectra: np.ndarray, band_share: float = 1.0) -> np.ndarray:
        """(windows, classes): squared, per band, to each class's nearest run; 1 is ordinary.

        A signal sampled more slowly than the model is compared in the bands that it has.
        """
        bands = round(band_share * len(self.scatter))
        if bands not in self._metrics:
            root = linalg.cholesky(self.scatter[:bands, :bands], lower=True)
            whiten = linalg.solve_triangular(root, np.eye(bands), lower=True).T
            self._metrics[bands] = whiten, _level_free(self.centres[:, :bands]) @ whiten
        whiten, centres = self._metrics[bands]
        apart = cdist(_level_free(spectra[:, :bands]) @ whiten, centres, "sqeuclidean")
        nearest = [apart[:, self.owners == k].min(axis=1) for k in range(self.owners.max() + 1)]
        return np.maximum(np.column_stack(nearest) / (bands * self.ordinary[0]), 1e-6)

    def check(self, classes: int, bands: int) -> None:
        fits = (
            self.centres.shape == (len(self.owners), bands)
            and self.scatter.shape == (bands, bands)
            and self.owners.dtype.kind == "i"
            and set(self.owners.tolist()) == set(range(classes))
            and self.ordinary.shape == (1,)
            and self.ordinary[0] > 0
        )
        if not fits or not np.isfinite(self.distances(self.centres)).all():
            raise ValueError("the fingerprints do not fit the model")


def familiarity(distances: np.ndarray) -> np.ndarray:
    """1 for a window as near to a training run as its own were; 0 from twice that distance."""
    return np.clip(2 - distances.min(axis=1), 0, 1)


def log_likelihoods(distances: np.ndarray) -> np.ndarray:
    weights = _STRANGE_WEIGHT + _FAMILIAR_WEIGHT * familiarity(distances)
    return -weights[:, None] * np.log(distances / distances.min(axis=1, keepdims=True))


def _level_free(spectra: np.ndarray) -> np.ndarray:
    """Loudness depends on the sensor and where it sits, so it must not give the class away."""
    return spectra - spectra.mean(axis=1, keepdims=True, dtype=np.float64)


def _means(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.array([rows[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
