"""Whether samples can be judged at all. No test here depends on the signal's scale."""

import numpy as np

from resources.messages import _

MIN_SAMPLES = 128
_MAX_MISSING_SHARE = 0.02
_MAX_STUCK_SHARE = 0.25
_MIN_LEVELS = 6  # Fewer different values are a converter's last bits flickering.
_MAX_CLIPPED_SHARE = 0.01
_TONE_SHARE, _LEAST_TONE_BINS = 0.03, 4  # Of the spectrum.
_ROUNDING = 1e-6  # Changes below this share of the reading are a dead sensor's arithmetic.


def problem_with(samples: np.ndarray) -> str:
    """Why these samples say nothing about a bearing; empty if they are sound."""
    if len(samples) < MIN_SAMPLES:
        return _("The signal is too short: it has only {count} samples.").format(count=len(samples))
    present = samples[np.isfinite(samples)]
    missing = 1 - len(present) / len(samples)
    if missing > _MAX_MISSING_SHARE:
        return _("The signal has gaps: {share:.0%} of it is missing.").format(share=missing)
    ordered = np.sort(present).astype(np.float64)
    low, high = ordered[0], ordered[-1]
    steps = np.flatnonzero(np.diff(ordered))
    changes = np.flatnonzero(np.diff(present))
    longest_still = np.diff(changes, prepend=-1, append=len(present) - 1).max()
    flat = _("The signal is flat. Check the sensor and its cable.")
    if high - low <= _ROUNDING * max(abs(low), abs(high)):
        return flat
    if longest_still > _MAX_STUCK_SHARE * len(present):
        return flat
    if len(steps) + 1 < _MIN_LEVELS:
        return _("The signal is flat or clipped: it takes only {count} values.").format(
            count=len(steps) + 1
        )
    # Vibration thins out towards its extremes. Clipping piles samples up on them.
    counts = np.diff(steps, prepend=-1, append=len(present) - 1)
    piled = sum(counts[end] for end, inner in [(0, 1), (-1, -2)] if counts[end] > 3 * counts[inner])
    if piled > _MAX_CLIPPED_SHARE * len(present):
        return _(
            "The signal is clipped: {share:.0%} of it lies at its limits. Widen the input range."
        ).format(share=piled / len(present))
    return ""


def broadband_rms(signal: np.ndarray) -> float:
    """Without its strongest tones, since an unplugged cable still picks up hum."""
    taper = np.hanning(len(signal))
    powers = np.sort(np.square(np.abs(np.fft.rfft((signal - signal.mean()) * taper))))
    kept = powers[: -max(round(_TONE_SHARE * len(powers)), _LEAST_TONE_BINS)]
    return float(np.sqrt(kept.sum() / len(powers) / np.square(taper).sum()))


def standardised(samples: np.ndarray) -> np.ndarray:
    """Sound samples with mean 0 and RMS 1, and their few missing values bridged."""
    values = bridged(samples)
    values = values - values.mean()
    values /= np.abs(values).max()
    return (values / values.std()).astype(np.float32)


def bridged(samples: np.ndarray) -> np.ndarray:
    values = np.asarray(samples, np.float64)
    present = np.isfinite(values)
    if present.all():
        return values
    return np.interp(np.arange(len(values)), np.flatnonzero(present), values[present])
