"""Overall figures of a vibration signal."""

import numpy as np
from scipy import fft

VELOCITY_BAND_HZ = (10.0, 1000.0)  # That of the ISO machine vibration standards.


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


def velocity_rms(signal: np.ndarray, rate_hz: float, derivative: int) -> float:
    """Within `VELOCITY_BAND_HZ`, of a displacement (0), a velocity (1) or an acceleration (2)."""
    taper = np.hanning(len(signal))
    power = np.abs(fft.rfft((signal - signal.mean()) * taper)) ** 2
    frequencies_hz = fft.rfftfreq(len(signal), 1 / rate_hz)
    within = (frequencies_hz >= VELOCITY_BAND_HZ[0]) & (frequencies_hz <= VELOCITY_BAND_HZ[1])
    gain = (2 * np.pi * frequencies_hz[within]) ** (2.0 * (1 - derivative))
    return float(np.sqrt(2 * (power[within] @ gain) / (len(signal) * (taper @ taper))))
