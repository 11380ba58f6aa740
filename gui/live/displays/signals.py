"""One channel of the live histories."""

import math
from dataclasses import dataclass

import numpy as np

from gui.live.history import History

_STALE_S = 1.0


@dataclass(frozen=True)
class LiveSignal:
    history: History
    row: int
    hue: int  # As in the strip chart.

    @property
    def name(self) -> str:
        return self.history.stream.channels[self.row].name

    @property
    def unit(self) -> str:
        return self.history.stream.channels[self.row].unit

    @property
    def rate_hz(self) -> float:
        return self.history.stream.rate_hz

    @property
    def gap_limit_s(self) -> float:
        return self.history.stream.gap_limit_s

    @property
    def last_seen_s(self) -> float:
        return float(self.history.last_seen_s[self.row])

    def patience_s(self, speed: float) -> float:
        """How old the newest value may be before it counts as stale."""
        return max(_STALE_S * speed, 3.5 / self.rate_hz)

    def samples(self, after_s: float = -math.inf, before: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The times and values held after `after_s`, led by `before` earlier ones.

        They are views, which the next block may overwrite.
        """
        trace = self.history.samples()
        first = max(int(np.searchsorted(trace.times_s, after_s, "right")) - before, 0)
        return trace.times_s[first:], trace.low[self.row, first:]


def signals_of(histories: list[History]) -> dict[str, LiveSignal]:
    hues: dict[str, int] = {}
    return {
        channel.name: LiveSignal(history, row, hues.setdefault(channel.unit, len(hues)))
        for history in histories
        for row, channel in enumerate(history.stream.channels)
    }
