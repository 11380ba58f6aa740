"""The combine's driver, who follows a trial scheme and deals with a stalled cylinder."""

import math
from dataclasses import dataclass

import numpy as np

from acquisition.sources.simulators.simulator import scatter
from configs.trial_schemes import Scheme, Step, load_scheme

_DEFAULT_SCHEME = "combine-1"
_STALLING_LEVEL = "severe"
_EASING_OFF = 0.9  # Short of a severe blockage, slowing down lets the cylinder recover.
_REACTION_S = 2.5  # From a stall until the threshing clutch is out.
_CLEARING_S = 6.0  # Minutes in the field, but nobody wants to watch that.


@dataclass(frozen=True)
class Controls:
    speed_kmh: float = 6.0
    crop_kg_m2: float = 1.45
    clutch_in: bool = True
    clear_cylinder: bool = False


def step_seconds(step: Step, rng: np.random.Generator) -> float:
    """How long a step lasts in one trial: no two strips of a field are equally long."""
    return step.seconds * scatter(rng, 0.35)


class Driver:
    """Holds the level that was asked for or, without one, drives trial after trial."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._default_scheme = self._scheme = load_scheme(_DEFAULT_SCHEME)
        self._level: str | None = None
        self._begin(0)

    def instruct(self, scheme: Scheme | None, level: str | None) -> None:
        scheme = scheme or self._default_scheme
        levels = [step.level for step in scheme.steps]
        level = level if level in levels else None
        if (scheme, level) != (self._scheme, self._level):
            self._scheme, self._level = scheme, level
            self._begin(0 if level is None else levels.index(level))

    def drive(self, elapsed_s: float, stalled_for_s: float, is_labouring: bool) -> Controls:
        self._left_s -= elapsed_s
        if self._level is None and stalled_for_s >= _CLEARING_S:
            self._begin(0)
        elif self._left_s <= 0 and not stalled_for_s:
            self._begin((self._index + 1) % len(self._scheme.steps))
        step = self._scheme.steps[self._index]
        crop_kg_m2 = step.conditions.get("crop_kg_m2", Controls.crop_kg_m2)
        speed_kmh = step.conditions.get("speed_kmh", Controls.speed_kmh)
        avoids_stall = step.level != _STALLING_LEVEL
        if is_labouring and avoids_stall:
            speed_kmh *= _EASING_OFF
        if stalled_for_s < _REACTION_S:
            return Controls(speed_kmh, crop_kg_m2)
        goes_on = stalled_for_s >= _CLEARING_S and avoids_stall
        return Controls(0.0, crop_kg_m2, clutch_in=False, clear_cylinder=goes_on)

    def _begin(self, index: int) -> None:
        self._index = index
        step = self._scheme.steps[index]
        self._left_s = step_seconds(step, self._rng) if self._level is None else math.inf
