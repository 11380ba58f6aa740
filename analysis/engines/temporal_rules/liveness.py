"""Telling a dead channel from a steady one, and from a shaft that has stalled."""

from dataclasses import dataclass

import numpy as np

from analysis.engines.temporal_rules.frames import Framing
from analysis.engines.temporal_rules.steps import Cleaning, Steps
from configs.settings import Settings

_MIN_FLAT_S = 0.75
_MIN_FLAT_SAMPLES = 10
_MARGIN = 3.0  # Times the longest that a channel stood still in training.


@dataclass(frozen=True)
class Stillness:
    """Each array is (windows, channels)."""

    missing: np.ndarray
    frozen_s: np.ndarray  # The longest time at one value other than zero.
    zero_s: np.ndarray

    @classmethod
    def of(cls, steps: Steps, framing: Framing) -> Stillness:
        means, flat_s = framing.by_window(steps.means), framing.by_window(steps.flat_s)
        return cls(
            np.isnan(means).any(axis=2),
            np.where(means != 0, flat_s, 0).max(axis=2),
            np.where(means == 0, flat_s, 0).max(axis=2),
        )

    @classmethod
    def join(cls, parts: list[Stillness]) -> Stillness:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, windows: np.ndarray | slice) -> Stillness:
        return Stillness(self.missing[windows], self.frozen_s[windows], self.zero_s[windows])


class Liveness(Settings):
    """How long each channel may stand still. None means for ever, as a switch or a set point."""

    frozen_limits_s: list[float | None]
    zero_limits_s: list[list[float | None]]  # For each class, in the order of testing.

    @classmethod
    def fit(
        cls,
        still: Stillness,
        sessions: np.ndarray,
        truths: np.ndarray,
        n_classes: int,
        cleaning: Cleaning,
    ) -> Liveness:
        """`sessions` and `truths` number each window's session, in order, and its class."""
        rates_hz = np.array([channel.rate_hz for channel in cleaning.channels])
        floors_s = np.maximum(_MIN_FLAT_S, _MIN_FLAT_SAMPLES / rates_hz)

        def limits(flat_s: np.ndarray, among: np.ndarray) -> list[float | None]:
            if not among.any():
                return floors_s.tolist()
            starts = np.unique(sessions[among], return_index=True)[1]
            longest_s = np.sort(np.maximum.reduceat(flat_s[among], starts), axis=0)
            # One run with a stuck sensor must not teach that such a thing is usual.
            usual_s = longest_s[-2 if len(longest_s) > 2 else -1]
            endless = (flat_s[among] > floors_s).mean(axis=0) > 0.5
            limits_s = np.maximum(floors_s, _MARGIN * usual_s).tolist()
            return [None if free else s for free, s in zip(endless, limits_s, strict=True)]

        return cls(
            frozen_limits_s=limits(still.frozen_s, np.ones(len(truths), bool)),
            zero_limits_s=[limits(still.zero_s, truths == level) for level in range(n_classes)],
        )

    @property
    def longest_limit_s(self) -> float:
        rows = [self.frozen_limits_s, *self.zero_limits_s]
        return max([_MIN_FLAT_S, *(limit_s for row in rows for limit_s in row if limit_s)])

    def frozen(self, still: Stillness) -> np.ndarray:
        return still.frozen_s > _or_endless(self.frozen_limits_s)

    def zeroed(self, still: Stillness, levels: np.ndarray, may_stall: np.ndarray) -> np.ndarray:
        """(windows, channels): which readings of zero cannot bear the verdicts `levels`.

        Zero is believed where training showed it for that class, and for a class that `may_stall`
        while other channels still move.
        """
        zero_limits_s = np.array([_or_endless(limits) for limits in self.zero_limits_s])
        moving = (np.maximum(still.zero_s, still.frozen_s) < _MIN_FLAT_S) & ~still.missing
        stalled = may_stall[levels] & moving.any(axis=1)
        return (still.zero_s > zero_limits_s[levels]) & ~stalled[:, None]


def _or_endless(limits_s: list[float | None]) -> np.ndarray:
    return np.array([np.inf if limit_s is None else limit_s for limit_s in limits_s])
