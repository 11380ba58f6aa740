"""Overall figures of a vibration signal."""

import numpy as np
from scipy import fft

_SLOW_RPM = 600
VELOCITY_PERIODS = 3  # Of the band's lowest frequency. Fewer leak into the integration.
_LOBE_BINS = 2  # How far Hann's window spreads a tone to each side.
_FLOOR_BANDS = 16


def rms(signal: np.ndarray) -> float:
    """About the mean, since an accelerometer's offset is no vibration."""
    return float(np.std(signal, dtype=np.float64))


def peak(signal: np.ndarray) -> float:
    return float(np.abs(signal - np.mean(signal, dtype=np.float64)).max())


def kurtosis(signals: np.ndarray) -> np.ndarray:
    """Along the last axis: 3 for Gaussian noise, 1.5 for a sine, and 0 for a flat signal."""
    shifted = np.subtract(signals, signals[..., :1], dtype=np.float64)  # Flat is then exactly 0.
    power = np.square(shifted - shifted.mean(axis=-1, keepdims=True))
    return np.square(power).mean(axis=-1) / np.maximum(power.mean(axis=-1), 1e-150) ** 2


def velocity_band_hz(rate_hz: float, rpm: float | None) -> tuple[float, float]:
    """That of the ISO machine vibration standards, as far as the rate reaches."""
    return 2.0 if rpm and rpm < _SLOW_RPM else 10.0, min(1000.0, rate_hz / 2)


def velocity_rms(
    signal: np.ndarray, rate_hz: float, derivative: int, rpm: float | None = None
) -> float | None:
    """Of a displacement (0), a velocity (1) or an acceleration (2). None if it is too short."""
    (low_hz, high_hz), duration_s = velocity_band_hz(rate_hz, rpm), len(signal) / rate_hz
    if duration_s * low_hz < VELOCITY_PERIODS or high_hz <= low_hz:
        return None
    if rpm and rpm / 60 >= low_hz:  # Unbalance at the band's very edge must count in full.
        low_hz = max(min(low_hz, rpm / 60 - _LOBE_BINS / duration_s), 1.5 / duration_s)
    frequencies_hz = fft.rfftfreq(len(signal), 1 / rate_hz)
    within = (frequencies_hz >= low_hz) & (frequencies_hz <= high_hz)
    gain = (2 * np.pi * frequencies_hz[within]) ** (2.0 * (1 - derivative))
    return float(np.sqrt(_powers(signal)[within] @ gain))


def floor_powers(signal: np.ndarray) -> np.ndarray:
    """The power in each of some equal bands, without their tones."""
    bands = np.array_split(_powers(signal), _FLOOR_BANDS)
    return np.array([np.median(band) * len(band) for band in bands]) / np.log(2)


def _powers(signal: np.ndarray) -> np.ndarray:
    """By frequency. They add up to the variance."""
    taper = np.hanning(len(signal))
    spectrum = fft.rfft((signal - signal.mean()) * taper)
    return 2 * np.abs(spectrum) ** 2 / (len(signal) * (taper @ taper))
