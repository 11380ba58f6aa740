"""Telling a dead channel from a steady one, and from a shaft that has stalled."""

from dataclasses import dataclass

import numpy as np

from analysis.engines.temporal_rules.frames import Framing
from analysis.engines.temporal_rules.steps import Cleaning, Steps
from configs.settings import Settings

_MIN_FLAT_S = 2.0
_MIN_FLAT_SAMPLES = 20
_MARGIN = 3.0  # Times the longest that a channel stood still in training.


@dataclass(frozen=True)
class Stillness:
    """Each array is (windows, channels)."""

    missing: np.ndarray
    frozen_s: np.ndarray  # The longest time at one value other than zero.
    zero_s: np.ndarray

    @classmethod
    def of(cls, steps: Steps, framing: Framing) -> "Stillness":
        means, flat_s = framing.by_window(steps.means), framing.by_window(steps.flat_s)
        return cls(
            np.isnan(means).any(axis=2),
            np.where(means != 0, flat_s, 0).max(axis=2),
            np.where(means == 0, flat_s, 0).max(axis=2),
        )

    @classmethod
    def join(cls, parts: "list[Stillness]") -> "Stillness":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, windows: np.ndarray | slice) -> "Stillness":
        return Stillness(self.missing[windows], self.frozen_s[windows], self.zero_s[windows])


class Liveness(Settings):
    """How long each channel may stand still. None means for ever, as a switch or a set point."""

    frozen_limits_s: list[float | None]
    zero_limits_s: list[list[float | None]]  # For each class, in the order of testing.

    @classmethod
    def fit(
        cls, still: Stillness, truths: np.ndarray, n_classes: int, cleaning: Cleaning
    ) -> "Liveness":
        rates_hz = np.array([channel.rate_hz for channel in cleaning.channels])
        floors_s = np.maximum(_MIN_FLAT_S, _MIN_FLAT_SAMPLES / rates_hz)

        def limits(flat_s: np.ndarray, usual_share: float) -> list[float | None]:
            if not len(flat_s):
                return floors_s.tolist()
            usual = (flat_s > floors_s).mean(axis=0) > usual_share
            longest_s = np.maximum(floors_s, _MARGIN * flat_s.max(axis=0))
            return [None if u else float(s) for u, s in zip(usual, longest_s, strict=True)]

        return cls(
            frozen_limits_s=limits(still.frozen_s, 0.5),
            zero_limits_s=[limits(still.zero_s[truths == k], 0.05) for k in range(n_classes)],
        )

    def dead(self, still: Stillness, levels: np.ndarray, alarmed: np.ndarray) -> np.ndarray:
        """(windows, channels): which readings cannot bear the verdicts `levels`.

        Zero is believed where training showed it for that class, and wherever the most severe
        rules have fired while other channels still move.
        """
        frozen = still.frozen_s > _or_endless(self.frozen_limits_s)
        zero_limits_s = np.array([_or_endless(limits) for limits in self.zero_limits_s])
        zero = still.zero_s > zero_limits_s[levels]
        moving = (np.maximum(still.zero_s, still.frozen_s) < _MIN_FLAT_S).any(axis=1)
        return frozen | (zero & ~(alarmed & moving)[:, None])


def _or_endless(limits_s: list[float | None]) -> np.ndarray:
    return np.array([np.inf if limit_s is None else limit_s for limit_s in limits_s])
