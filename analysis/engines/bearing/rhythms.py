"""The envelope spectra of one stretch of vibration, in every band that may carry impacts."""

from dataclasses import dataclass

import numpy as np

from analysis.methods.bands import band_envelopes, band_levels, spectral_kurtosis
from analysis.methods.envelope import (
    PADDING,
    at_even_angles,
    compressed,
    envelope_spectra,
    prominence_db,
    speed_varies,
)
from analysis.methods.fault_frequencies import comb_strength_db

NARROWEST_BAND_HZ = 1200.0  # Holds three harmonics of the usual fault frequencies.
MIN_IMPACTS = 4  # Fewer in a stretch make no rhythm.
# Set on noise, whose best band and best fit reach FAINT_DB in a few stretches of a hundred.
FAINT_DB, CLEAR_DB = 7.0, 9.0
_BRIEF_IMPACTS, _CHANCE_DB_PER_DECADE = 50, 1.5


@dataclass(frozen=True)
class Rhythms:
    edges_hz: np.ndarray  # (bands, 2)
    kurtosis: np.ndarray  # (bands,)
    means: np.ndarray  # (bands,): of the envelopes.
    amplitudes: np.ndarray  # (bands, bins)
    prominence_db: np.ndarray
    step_hz: float

    @classmethod
    def of(
        cls,
        signal: np.ndarray,
        rate_hz: float,
        speeds: np.ndarray | None = None,
        narrowest_hz: float = NARROWEST_BAND_HZ,
        whiten: bool = False,
        compress: bool = False,
    ) -> Rhythms:
        """`speeds` span the signal evenly. Frequencies are then those at their mean.

        `compress` keeps stray knocks from drowning a rhythm; amplitudes then have no unit.
        """
        levels = band_levels(rate_hz, narrowest_hz)
        step_hz = rate_hz / len(signal) / PADDING
        bins = int(0.9 * np.diff(levels[-1]).max() / step_hz)
        if whiten:
            levels = levels[:2]  # With the tones gone, narrow bands have nothing to avoid.
        kurtosis, means, spectra = [], [], []
        for envelopes in band_envelopes(signal, rate_hz, levels, whiten):
            kurtosis.append(spectral_kurtosis(envelopes))
            means.append(envelopes.mean(axis=-1))
            if compress:
                envelopes = compressed(envelopes)
            if speeds is not None and speed_varies(speeds):
                envelopes = at_even_angles(envelopes, speeds)
            spectra.append(envelope_spectra(envelopes, bins))
        amplitudes = np.concatenate(spectra)
        return cls(
            np.concatenate(levels),
            np.concatenate(kurtosis),
            np.concatenate(means),
            amplitudes,
            prominence_db(amplitudes),
            step_hz,
        )

    def resolves(self, frequencies_hz: np.ndarray | float) -> np.ndarray:
        """Whether a rhythm this slow recurs often enough, and one this fast has two harmonics."""
        bins = np.asarray(frequencies_hz) / self.step_hz
        return (bins >= MIN_IMPACTS * PADDING) & (2 * bins < self.amplitudes.shape[1])

    def chance_db(self, frequency_hz: float) -> float:
        """What to add to the thresholds: a finer spectrum gives noise more places to peak."""
        impacts = frequency_hz / self.step_hz / PADDING
        return _CHANCE_DB_PER_DECADE * float(np.log10(max(impacts / _BRIEF_IMPACTS, 1)))

    def strength_db(self, frequencies_hz: np.ndarray) -> np.ndarray:
        """(bands, frequencies): how strongly a rhythm at each frequency shows."""
        strengths_db = comb_strength_db(self.prominence_db, frequencies_hz / self.step_hz)
        return strengths_db * self.resolves(frequencies_hz)
