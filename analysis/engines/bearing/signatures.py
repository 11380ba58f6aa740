"""Which rhythms of impacts go with which class: the knowledge that carries over to new bearings.

Rhythms are counted per turn of the shaft. They come from the bearing's geometry where that is
given, and are otherwise found in the training windows.
"""

import re
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field
from scipy.ndimage import maximum_filter1d
from scipy.special import expit, softmax

from analysis.bearing_results import Part
from analysis.engines.bearing.rhythms import CLEAR_DB, FAINT_DB, Rhythms
from analysis.engines.bearing.windows import Window
from analysis.engines.bearing.wording import IMPULSIVE_KURTOSIS
from analysis.methods.fault_frequencies import TOLERANCE

_ORDER_STEP = 0.002
ORDERS = np.exp(np.arange(np.log(1.4), np.log(24), _ORDER_STEP))
SHOWS_DB = (FAINT_DB + CLEAR_DB) / 2
_SOFTNESS_DB = 0.5
_NOMINAL_RPM = 1500.0  # Only a scale for the frequencies, where no speed is known.
_SLIP = 0.02  # What a motor's speed does under load, when nothing measures it.
_MAX_ASSUMED_SPREAD = 0.06
_NEAR_WHOLE = 0.025
_MIN_SHOWN_SHARE = 0.2  # Of a class's windows, more than of other classes', to count as its own.
# A rhythm is strong evidence against a class that never had it. Silence is weak evidence, since a
# new bearing's defect may be smaller, or lie outside the load.
_STRAY_CHANCE, _SILENT_CHANCE, _MAX_IMPULSIVE_CHANCE = 0.01, 0.25, 0.5
_PART_NAMES: dict[Part, str] = {
    "outer": r"outer|外圈|^or(?![a-z])",
    "inner": r"inner|内圈|^ir(?![a-z])",
    "ball": r"ball|roll|滚动体|滚珠",
}


class Speed(BaseModel):
    """What to take as the speed of a window that has none."""

    measured: bool  # Whether the training windows had one.
    usual_rpm: float = Field(gt=0, allow_inf_nan=False)
    spread: float = Field(ge=0, allow_inf_nan=False)  # A share of `usual_rpm`, either way.

    @classmethod
    def of(cls, windows: list[Window]) -> "Speed":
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
    kurtosis: np.ndarray  # In the most impulsive band.
    rpm: np.ndarray  # As measured or assumed; NaN where neither is possible.
    assumed: np.ndarray

    @classmethod
    def of(cls, windows: list[Window], rate_hz: float, speed: Speed) -> "Impacts":
        strengths_db = np.zeros((len(windows), len(ORDERS)), np.float32)
        kurtosis, rpm = np.zeros(len(windows)), np.full(len(windows), np.nan)
        assumed = np.array([speed.of_window(window) is None for window in windows])
        for index, window in enumerate(windows):
            if not assumed[index] or speed.spread <= _MAX_ASSUMED_SPREAD:
                rpm[index] = speed.of_window(window) or speed.usual_rpm
            for whiten in (False, True):
                rhythms = Rhythms.of(window.signal, rate_hz, window.speeds, whiten=whiten)
                held = rhythms.edges_hz[:, 0] < 0.9 * window.band_share * rate_hz / 2
                if not whiten:
                    kurtosis[index] = rhythms.kurtosis[held].max()
                if np.isfinite(rpm[index]):
                    found_db = rhythms.strength_db(ORDERS * rpm[index] / 60)[held].max(axis=0)
                    np.maximum(strengths_db[index], found_db, out=strengths_db[index])
        return cls(strengths_db, kurtosis, rpm, assumed)

    @classmethod
    def joined(cls, parts: list["Impacts"]) -> "Impacts":
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    def near(self, orders: list[float], spread: float) -> tuple[np.ndarray, np.ndarray]:
        """(windows, orders): the strength of the best fit near each order, and its own order."""
        strengths_db, found = np.zeros((2, len(self.rpm), len(orders)))
        tolerances = TOLERANCE + spread * self.assumed[:, None]
        for index, order in enumerate(orders):
            within = self.strengths_db * (np.abs(np.log(ORDERS / order)) <= tolerances)
            strengths_db[:, index], found[:, index] = within.max(axis=1), ORDERS[within.argmax(1)]
        return strengths_db, found


class Line(BaseModel):
    order: float = Field(gt=0, allow_inf_nan=False)
    part: Part | None = None  # Known only from the geometry.


class Signatures(BaseModel):
    speed: Speed
    lines: list[Line]
    # For each class: how often each line is the strongest, and last, how often none shows.
    chances: list[list[float]]
    impulsive_chances: list[float]

    @classmethod
    def fit(
        cls,
        impacts: Impacts,
        truths: np.ndarray,
        classes: list[str],
        speed: Speed,
        geometry: dict[Part, float],
    ) -> "Signatures":
        # A window holds too few turns of the cage to show its rhythm.
        lines = [
            Line(order=geometry[p], part=p) for p in _PART_NAMES if geometry and speed.measured
        ]
        for order in _class_orders(impacts, truths, speed):
            if all(_unrelated(order, line.order) for line in lines):
                lines.append(Line(order=order))
        fitted = cls(speed=speed, lines=lines, chances=[], impulsive_chances=[])
        patterns = np.eye(len(lines) + 1)[fitted._patterns(impacts).argmax(axis=1)]
        for truth, name in enumerate(classes):
            own = truths == truth
            least = [_SILENT_CHANCE if _names(name, line) else _STRAY_CHANCE for line in lines]
            chances = np.maximum(patterns[own].mean(axis=0), [*least, _SILENT_CHANCE])
            fitted.chances.append(chances.tolist())
            impulsive = np.mean(impacts.kurtosis[own] > IMPULSIVE_KURTOSIS)
            fitted.impulsive_chances.append(
                float(np.clip(impulsive, 2 * _STRAY_CHANCE, _MAX_IMPULSIVE_CHANCE))
            )
        return fitted

    def log_likelihoods(self, impacts: Impacts) -> np.ndarray:
        by_rhythm = self._patterns(impacts) @ np.array(self.chances).T
        by_rhythm[np.isnan(impacts.rpm)] = 1.0
        impulsive = expit(8 * (impacts.kurtosis / IMPULSIVE_KURTOSIS - 1))[:, None]
        chances = np.array(self.impulsive_chances)
        return np.log(by_rhythm * (impulsive * chances + (1 - impulsive) * (1 - chances)))

    def strengths(self, impacts: Impacts) -> tuple[np.ndarray, np.ndarray]:
        return impacts.near([line.order for line in self.lines], self.speed.spread)

    def classes_showing(self, line: int) -> list[int]:
        return [k for k, chances in enumerate(self.chances) if chances[line] >= _MIN_SHOWN_SHARE]

    def check(self, classes: int) -> None:
        chances, impulsive = np.array(self.chances), np.array(self.impulsive_chances)
        fits = chances.shape == (classes, len(self.lines) + 1) and impulsive.shape == (classes,)
        if not (
            fits and ((chances > 0) & (chances <= 1)).all() and (abs(impulsive - 0.5) < 0.5).all()
        ):
            raise ValueError("the signatures do not fit the model")

    def _patterns(self, impacts: Impacts) -> np.ndarray:
        """(windows, lines + 1): the belief that each line, or none, is what a window shows."""
        strengths_db = self.strengths(impacts)[0]
        silence_db = np.full((len(strengths_db), 1), SHOWS_DB)
        return softmax(np.hstack([strengths_db, silence_db]) / _SOFTNESS_DB, axis=1)


def _class_orders(impacts: Impacts, truths: np.ndarray, speed: Speed) -> list[float]:
    """For each class that has one, the rhythm that sets it apart; the plainest first."""
    reach = round((TOLERANCE / 4 + (0 if speed.measured else speed.spread)) / _ORDER_STEP)
    strengths_db = maximum_filter1d(impacts.strengths_db, 2 * reach + 1, axis=1)
    classes = range(truths.max() + 1)
    excess_db = np.array(
        [np.maximum(strengths_db[truths == k] - FAINT_DB, 0).mean(0) for k in classes]
    )
    shown = np.array([(strengths_db[truths == k] > SHOWS_DB).mean(axis=0) for k in classes])
    # Whole multiples of the shaft speed come from how a bearing was mounted, not from its defect.
    allowed = (np.abs(ORDERS - np.rint(ORDERS)) > _NEAR_WHOLE + reach * _ORDER_STEP) | (
        not speed.measured
    )
    found = []
    for k in classes:
        others = np.quantile(np.delete(shown, k, axis=0), 0.5, axis=0, method="lower")
        merits = excess_db[k] * (allowed & (shown[k] - others >= _MIN_SHOWN_SHARE))
        best = int(merits.argmax())
        for divisor in (3, 2):  # The harmonics of a rhythm are rhythms too.
            lower = best - round(np.log(divisor) / _ORDER_STEP)
            if lower >= 0 and merits[lower] > 0.6 * merits[best]:
                best = lower
                break
        if merits[best] > 0:
            found.append((merits[best], float(ORDERS[best])))
    return [order for _merit, order in sorted(found, reverse=True)]


def _unrelated(order: float, known: float) -> bool:
    return all(abs(np.log(order / (known * ratio))) > TOLERANCE for ratio in (0.5, 1, 2, 3))


def _names(name: str, line: Line) -> bool:
    """A class named after a part may show that part's rhythm, even if its training runs did not."""
    return line.part in _PART_NAMES and bool(re.search(_PART_NAMES[line.part], name.lower()))
