"""The shape of a window's spectrum, and how near it lies to those of the training runs."""

from dataclasses import dataclass, field

import numpy as np
from scipy import fft, linalg
from scipy.spatial.distance import cdist

_BANDS, _MIN_BINS = 96, 4
# Above this share of the range, a spectrum shows the recorder's filter and not the machine.
_TOP_SHARE = 0.85
_FLOOR = 1e-9  # Of the signal's power.
_SHRINKAGE = 0.3
_ORDINARY_QUANTILE = 0.95


def log_spectra(signals: np.ndarray) -> np.ndarray:
    """Two features for each of some equal bands, lowest first: its log power and its log floor.

    Tones dominate the first, and move with speed and load. The second follows the housing.
    """
    length = signals.shape[1]
    top = int(_TOP_SHARE * length / 2)
    edges = np.linspace(1, top, min(_BANDS, top // _MIN_BINS) + 1).astype(int)
    taper = np.sin(np.pi * (np.arange(length, dtype=np.float32) + 0.5) / length)
    power = np.square(np.abs(fft.rfft(signals * taper, norm="forward")[:, :top]))
    power += _FLOOR / length
    means, floors = np.add.reduceat([power, np.log(power)], edges[:-1], axis=2) / np.diff(edges)
    return np.stack([np.log(means), floors], axis=2).reshape(len(signals), -1)


@dataclass
class Fingerprints:
    centres: np.ndarray  # (groups, bands): the mean of each class in each run.
    owners: np.ndarray  # The class of each centre.
    scatter: np.ndarray  # (bands, bands): how windows vary within a class.
    ordinary: np.ndarray  # One number: the squared distance per band that few windows exceed.
    _metrics: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def fit(cls, spectra: np.ndarray, truths: np.ndarray, groups: np.ndarray) -> Fingerprints:
        shapes = _level_free(spectra)
        centres = _means(shapes, groups)
        owners = truths[np.unique(groups, return_index=True)[1]]
        residues = shapes - _means(shapes, truths)[truths]
        scatter = residues.T @ residues / len(residues)
        spread = np.trace(scatter) / len(scatter) + 1e-6
        scatter = (1 - _SHRINKAGE) * scatter + _SHRINKAGE * spread * np.eye(len(scatter))
        fitted = cls(centres, owners, scatter, np.ones(1))
        sizes = np.bincount(groups)[groups]
        if (several := sizes > 1).any():
            # Each window drew its own run's centre towards itself; a new one would lie further.
            own = fitted.distances(spectra[several]).min(axis=1) / (1 - 1 / sizes[several]) ** 2
            fitted.ordinary[0] = max(np.quantile(own, _ORDINARY_QUANTILE), 1e-3)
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

    def completed(self, spectra: np.ndarray, band_share: float) -> np.ndarray:
        """With the bands that a slowly sampled signal lacks taken from the run most like it."""
        bands = round(band_share * len(self.scatter))
        if bands == len(self.scatter):
            return spectra
        held, known = spectra[:, :bands], self.centres[:, :bands]
        alike = self.centres[cdist(_level_free(held), _level_free(known)).argmin(axis=1)]
        lift = (held - alike[:, :bands]).mean(axis=1, keepdims=True)
        return np.hstack([held, alike[:, bands:] + lift])

    def floors(self) -> np.ndarray:
        """Of each centre, the part that depends least on speed and load."""
        return _level_free(self.centres[:, 1::2])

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


def _level_free(spectra: np.ndarray) -> np.ndarray:
    """Loudness depends on the sensor and where it sits, so it must not give the class away."""
    return spectra - spectra.mean(axis=1, keepdims=True, dtype=np.float64)


def _means(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.array([rows[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
