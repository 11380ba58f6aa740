"""Which rhythms of impacts go with which class: the knowledge that carries over to new bearings.

The rhythms come from the bearing's geometry where that is given, and are otherwise found in the
training windows.
"""

import re
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field
from scipy.ndimage import maximum_filter1d
from scipy.special import expit, softmax

from analysis.bearing_results import Part
from analysis.engines.bearing.habits import Habits
from analysis.engines.bearing.impacts import ORDER_STEP, ORDERS, Impacts, Speed
from analysis.engines.bearing.rhythms import FAINT_DB
from analysis.engines.bearing.wording import IMPULSIVE_KURTOSIS
from analysis.methods.fault_frequencies import TOLERANCE
from configs.class_order import ClassOrder

# Real machines have more faint rhythms than noise has, so belief in one grows gradually.
_SURE_DB = 13.0
_MIN_SHOWN_SHARE = 0.2  # Of a class's windows, more than of other classes', to count as its own.
# A rhythm is strong evidence against a class that never had it. Silence is weaker evidence, since
# a new bearing's defect may be smaller, or lie outside the load.
_STRAY_CHANCE, _SILENT_CHANCE = 0.01, 0.2
_IMPULSIVE_CHANCES = (0.02, 0.7)
# To name a class by itself, a rhythm is this strong, all but the window's strongest, and this many
# times commoner in that class than in any other.
_CONFIRMING_DB, _NEARLY_DB, _CONFIRMING_ODDS = 10.0, 3.0, 2.0
# A window holds too few turns of the cage to show its rhythm.
_PART_NAMES: dict[Part, str] = {
    "outer": r"outer|外圈|^or(?![a-z])",
    "inner": r"inner|内圈|^ir(?![a-z])",
    "ball": r"ball|roll|滚动体|滚珠",
}


class Line(BaseModel):
    order: float = Field(gt=0, allow_inf_nan=False)
    part: Part | None = None  # Known only from the geometry.


@dataclass(frozen=True)
class Physics:
    """What the impacts say of each class. Each array is (windows, classes)."""

    log_likelihoods: np.ndarray
    confirmed: np.ndarray  # The window plainly shows a rhythm that only this fault has.
    too_rough: np.ndarray  # Its impacts are far plainer than any that this class has shown.
    foreign: np.ndarray  # Its plainest rhythm lies where this class has shown nothing like it.
    too_calm: np.ndarray  # It has no impacts, and this class nearly always had.

    def of(self, rows: np.ndarray) -> Physics:
        return Physics(*(array[rows] for array in vars(self).values()))


class Signatures(BaseModel):
    speed: Speed
    lines: list[Line]
    # For each class: how often each line is the one that shows, and last, how often none does.
    chances: list[list[float]]
    impulsive_chances: list[float]
    habits: Habits
    healthy: int | None

    @classmethod
    def fit(
        cls,
        impacts: Impacts,
        truths: np.ndarray,
        order: ClassOrder,
        speed: Speed,
        geometry: dict[Part, float],
    ) -> Signatures:
        lines = []
        if geometry and speed.measured:
            lines = [Line(order=geometry[part], part=part) for part in _PART_NAMES]
        for found in _class_orders(impacts, truths, speed):
            if all(_unrelated(found, line.order) for line in lines):
                lines.append(Line(order=found))
        return cls.counted(impacts, truths, order, speed, lines)

    @classmethod
    def counted(
        cls,
        impacts: Impacts,
        truths: np.ndarray,
        order: ClassOrder,
        speed: Speed,
        lines: list[Line],
    ) -> Signatures:
        """With the chances of these lines as in these windows. A truth of −1 is left out."""
        classes = order.classes
        found = cls(
            speed=speed,
            lines=lines,
            chances=[],
            impulsive_chances=[],
            habits=Habits.fit(impacts, truths),
            healthy=classes.index(order.healthy) if order.healthy else None,
        )
        beliefs = found._beliefs(impacts)
        for truth, name in enumerate(classes):
            own = truths == truth
            least = [_SILENT_CHANCE if _names(name, line) else _STRAY_CHANCE for line in lines]
            found.chances.append(
                np.clip(beliefs[own].mean(axis=0), [*least, _SILENT_CHANCE], 1).tolist()
            )
            share = np.mean(impacts.kurtosis[own] > IMPULSIVE_KURTOSIS)
            found.impulsive_chances.append(float(np.clip(share, *_IMPULSIVE_CHANCES)))
        return found

    def physics(self, impacts: Impacts) -> Physics:
        return Physics(
            self._log_likelihoods(impacts),
            self._confirmed(impacts),
            self.habits.too_rough(impacts),
            self.habits.foreign(impacts),
            self.habits.too_calm(impacts),
        )

    def _log_likelihoods(self, impacts: Impacts) -> np.ndarray:
        by_rhythm = self._beliefs(impacts) @ np.log(self.chances).T
        by_rhythm[np.isnan(impacts.rpm)] = 0.0
        impulsive = expit(4 * (impacts.kurtosis / IMPULSIVE_KURTOSIS - 1))[:, None]
        chances = np.array(self.impulsive_chances)
        return by_rhythm + np.log(impulsive * chances + (1 - impulsive) * (1 - chances))

    def strengths(self, impacts: Impacts) -> tuple[np.ndarray, np.ndarray]:
        return impacts.near([line.order for line in self.lines], self.speed.spread)

    def classes_showing(self, line: int) -> list[int]:
        """The faults that often show it."""
        shown = (k for k, chances in enumerate(self.chances) if chances[line] > _SILENT_CHANCE)
        return [k for k in shown if k != self.healthy]

    def check(self, classes: int) -> None:
        chances, impulsive = np.array(self.chances), np.array(self.impulsive_chances)
        fits = chances.shape == (classes, len(self.lines) + 1) and impulsive.shape == (classes,)
        fits = fits and self.habits.fits(classes) and self.healthy in (None, *range(classes))
        shares = np.append(chances, [impulsive, 1 - impulsive])
        if not (fits and ((shares > 0) & (shares <= 1)).all()):
            raise ValueError("the signatures do not fit the model")

    def _confirmed(self, impacts: Impacts) -> np.ndarray:
        if not self.lines:
            return np.zeros((len(impacts.rpm), len(self.chances)), bool)
        chances = np.array(self.chances)[:, :-1]
        second = np.sort(chances, axis=0)[-2]
        owns = chances >= np.maximum(_CONFIRMING_ODDS * second, _SILENT_CHANCE)
        if self.healthy is not None:  # Its rhythms are the rig's, and would go on beside any fault.
            owns[self.healthy] = False
        strengths_db = self.strengths(impacts)[0]
        least_db = np.maximum(impacts.strengths_db.max(axis=1) - _NEARLY_DB, _CONFIRMING_DB)
        plain = strengths_db.max(axis=1) >= least_db
        rows, best = np.arange(len(plain)), strengths_db.argmax(axis=1)
        struck = self.strengths(impacts.without_tones())[0][rows, best] >= FAINT_DB
        return owns.T[best] & (plain & struck)[:, None]

    def _beliefs(self, impacts: Impacts) -> np.ndarray:
        """(windows, lines + 1): the belief that each line, or none, is what a window shows."""
        if not self.lines:
            return np.ones((len(impacts.rpm), 1))
        strengths_db = self.strengths(impacts)[0]
        shown = _belief(strengths_db.max(axis=1, keepdims=True))
        return np.hstack([shown * softmax(strengths_db, axis=1), 1 - shown])


def _belief(strengths_db: np.ndarray) -> np.ndarray:
    return np.clip((strengths_db - FAINT_DB) / (_SURE_DB - FAINT_DB), 0, 1)


def _class_orders(impacts: Impacts, truths: np.ndarray, speed: Speed) -> list[float]:
    """For each class that has one, the rhythm that sets it apart; the plainest first."""
    reach = round((TOLERANCE / 4 + (0 if speed.measured else speed.spread)) / ORDER_STEP)
    strengths_db = maximum_filter1d(impacts.strengths_db, 2 * reach + 1, axis=1)
    by_class = [strengths_db[truths == k] for k in range(truths.max() + 1)]
    shown = np.array([_belief(own_db).mean(axis=0) for own_db in by_class])
    found = []
    for k, own_db in enumerate(by_class):
        others = np.quantile(np.delete(shown, k, axis=0), 0.5, axis=0, method="lower")
        excess_db = np.maximum(own_db - FAINT_DB, 0).mean(axis=0)
        merits = excess_db * (shown[k] - others >= _MIN_SHOWN_SHARE)
        best = int(merits.argmax())
        for divisor in (3, 2):  # The harmonics of a rhythm are rhythms too.
            lower = best - round(np.log(divisor) / ORDER_STEP)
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
