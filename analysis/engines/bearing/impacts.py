"""How strongly windows show each rhythm of impacts, counted per turn of the shaft."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import BaseModel, Field

from analysis.engines.bearing.rhythms import Rhythms
from analysis.engines.bearing.windows import Window
from analysis.methods.fault_frequencies import TOLERANCE

ORDER_STEP = 0.002
ORDERS = np.exp(np.arange(np.log(1.4), np.log(24), ORDER_STEP))
_NOMINAL_RPM = 1500.0  # Only a scale for the frequencies, where no speed is known.
_SLIP = 0.02  # What a motor's speed does under load, when nothing measures it.
_MAX_ASSUMED_SPREAD = 0.06
# Within these shares of a whole order lie a shaft harmonic's summit, and its flanks.
_SUMMIT, _FLANKS = 0.005, 0.04


class Speed(BaseModel):
    """What to take as the speed of a window that has none."""

    measured: bool  # Whether the training windows had one.
    usual_rpm: float = Field(gt=0, allow_inf_nan=False)
    spread: float = Field(ge=0, allow_inf_nan=False)  # A share of `usual_rpm`, either way.

    @classmethod
    def of(cls, windows: list[Window]) -> Speed:
        known = [window.speeds.mean() for window in windows if window.speeds is not None]
        if len(known) < len(windows) / 2:
            return cls(measured=False, usual_rpm=_NOMINAL_RPM, spread=_SLIP)
        low, high = np.quantile(known, [0.02, 0.98])
        return cls(measured=True, usual_rpm=(low + high) / 2, spread=(high - low) / (high + low))

    def of_window(self, window: Window) -> float | None:
        return float(window.speeds.mean()) if self.measured and window.speeds is not None else None


@dataclass(frozen=True)
class Impacts:
    """What the envelopes of some windows show."""

    strengths_db: np.ndarray  # (windows, ORDERS), each in the band where it is greatest.
    whitened_db: np.ndarray  # The same without tones, whose beats can pass for a rhythm.
    kurtosis: np.ndarray  # In the most impulsive band.
    rpm: np.ndarray  # As measured or assumed; NaN where neither is possible.
    assumed: np.ndarray

    @classmethod
    def of(cls, windows: list[Window], rate_hz: float, speed: Speed) -> Impacts:
        plain_db, whitened_db = np.zeros((2, len(windows), len(ORDERS)), np.float32)
        kurtosis, rpm = np.zeros(len(windows)), np.full(len(windows), np.nan)
        assumed = np.array([speed.of_window(window) is None for window in windows])
        for index, window in enumerate(windows):
            if not assumed[index] or speed.spread <= _MAX_ASSUMED_SPREAD:
                rpm[index] = speed.of_window(window) or speed.usual_rpm
            for whiten, found_db in [(False, plain_db), (True, whitened_db)]:
                rhythms = Rhythms.of(
                    window.signal, rate_hz, window.speeds, whiten=whiten, compress=True
                )
                held = rhythms.edges_hz[:, 0] < 0.9 * window.band_share * rate_hz / 2
                if not whiten:
                    kurtosis[index] = rhythms.kurtosis[held].max()
                if np.isfinite(rpm[index]):
                    found_db[index] = rhythms.strength_db(ORDERS * rpm[index] / 60)[held].max(
                        axis=0
                    )
        strengths_db = np.maximum(plain_db, whitened_db)
        strengths_db[~assumed] = _without_shaft_harmonics(strengths_db[~assumed])
        return cls(strengths_db, whitened_db, kurtosis, rpm, assumed)

    @classmethod
    def joined(cls, parts: list[Impacts]) -> Impacts:
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    def without_tones(self) -> Impacts:
        return replace(self, strengths_db=self.whitened_db)

    def near(self, orders: list[float], spread: float) -> tuple[np.ndarray, np.ndarray]:
        """(windows, orders): the strength of the best fit near each order, and its own order."""
        strengths_db, found = np.zeros((2, len(self.rpm), len(orders)))
        tolerances = TOLERANCE + spread * self.assumed[:, None]
        for index, order in enumerate(orders):
            within = self.strengths_db * (np.abs(np.log(ORDERS / order)) <= tolerances)
            strengths_db[:, index], found[:, index] = within.max(axis=1), ORDERS[within.argmax(1)]
        return strengths_db, found


def _without_shaft_harmonics(strengths_db: np.ndarray) -> np.ndarray:
    """Whole multiples of the speed come from how a bearing was mounted, not from a defect in it."""
    for whole in range(2, round(ORDERS[-1]) + 1):
        apart = np.abs(ORDERS / whole - 1)
        summit_db = strengths_db[:, apart <= _SUMMIT].max(axis=1, keepdims=True)
        near = (apart <= _FLANKS) & (np.abs(ORDERS - whole) < 0.25)
        strengths_db[:, near] *= strengths_db[:, near] > summit_db
    return strengths_db
