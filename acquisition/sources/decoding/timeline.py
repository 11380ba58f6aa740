"""Giving times to samples that bring none.

Arrival only says that a sample is not from the future. So samples continue evenly from the one
before, and their lag is how long after that they arrived. A large lag is either a backlog, which
shrinks as more arrives, or a silence, which does not. Samples are held until that is clear.
"""

import math
from abc import ABC, abstractmethod
from itertools import pairwise

import numpy as np

from acquisition.sessions.streams import Block, Stream
from acquisition.sources.decoding.decoder import Rows
from acquisition.sources.decoding.pace import Pace
from acquisition.sources.device import Misconfigured
from resources.messages import _

_USUAL_LAG_S = 0.1  # USB adapters, TCP and the scheduler all batch by less than this.
_LATE_BATCH_S = 0.3  # A sender of long batches may be this late with one.
_CATCHING_UP_S = 0.02  # A backlog shrinks by at least this ...
_SETTLE_S = 0.25  # ... within this.
_FOLLOW_S = 1.0  # Stamps are drawn towards the computer's clock over this time.
_CLOCKED_LAG_S = 0.5
_CLOCKED_LEAD_S = 2.0


class Timeline(ABC):
    def __init__(self, stream: Stream, burst_s: float | None, longest_hold_s: float) -> None:
        self._stream = stream
        self._burst_s = burst_s or 0.0
        self._longest_hold_s = longest_hold_s
        self._pace = Pace(1 / stream.rate_hz)
        self._last_s = -math.inf  # The latest sample; after a restart, what the next must follow.
        self._continues = False
        self._held: list[Rows] = []
        self._periods = 0
        self._held_since_s = self._arrived_s = 0.0
        self._least_lag_s = self._marked_lag_s = math.inf
        self._gained_at_s = 0.0

    def restart(self, earliest_s: float) -> None:
        """What comes next does not continue what came before, and dates from `earliest_s` on."""
        self._last_s = max(self._last_s, earliest_s - self._burst_s)
        self._continues = False
        self._pace.interrupt()
        self._clear()

    def add(self, rows: Rows, arrived_s: float) -> None:
        if not len(rows):
            return
        if not self._held:
            self._held_since_s = arrived_s
        # A counter that claims more time than has passed has started again.
        possible = (arrived_s - self._last_s + 1.0) / self._period_s
        rows = Rows(rows.values, np.where(rows.steps > possible, 1, rows.steps))
        self._held.append(rows)
        self._periods += int(rows.steps.sum())
        self._arrived_s = arrived_s
        lag_s = arrived_s - self._last_s - self._periods * self._period_s
        self._least_lag_s = min(self._least_lag_s, lag_s)
        if lag_s < self._marked_lag_s - _CATCHING_UP_S:
            self._marked_lag_s, self._gained_at_s = lag_s, arrived_s

    def release(self, now_s: float) -> list[Block]:
        """The samples whose times are settled by `now_s`."""
        allowed_s = self._usual_lag_s if len(self._held) == 1 else _CATCHING_UP_S
        on_time = not self._burst_s and self._least_lag_s <= allowed_s
        settled = now_s - self._gained_at_s >= _SETTLE_S
        if on_time or settled or now_s - self._held_since_s >= self._longest_hold_s:
            return self.flush()
        return []

    def flush(self) -> list[Block]:
        if not self._held:
            return []
        values = np.concatenate([rows.values for rows in self._held], axis=1)
        counts = np.concatenate([rows.steps for rows in self._held]).cumsum()
        span_s = self._periods * self._period_s
        late_batch_s = min(span_s / 2, max(_LATE_BATCH_S, self._burst_s / 4))
        if self._least_lag_s > max(self._usual_lag_s, late_batch_s):
            self._continues = False
        blocks = self._place(values, counts, max(self._least_lag_s, 0.0))
        self._pace.add(self._periods, self._arrived_s)
        self._continues = True
        self._clear()
        return blocks

    def _clear(self) -> None:
        self._held, self._periods = [], 0
        self._least_lag_s = self._marked_lag_s = math.inf

    @property
    @abstractmethod
    def _period_s(self) -> float: ...

    @property
    @abstractmethod
    def _usual_lag_s(self) -> float:
        """Up to this lag, samples continue those before without question."""

    @abstractmethod
    def _place(self, values: np.ndarray, counts: np.ndarray, lag_s: float) -> list[Block]:
        """Make blocks, and move `_last_s` on. `counts` are periods since the sample before."""


class StampedTimeline(Timeline):
    """Follows the computer's clock, whatever the sender's true rate."""

    @property
    def _period_s(self) -> float:
        return self._pace.period_s

    @property
    def _usual_lag_s(self) -> float:
        return max(_USUAL_LAG_S, 2.5 * self._period_s)

    def _place(self, values: np.ndarray, counts: np.ndarray, lag_s: float) -> list[Block]:
        start_s, span_s = self._last_s, self._periods * self._period_s
        if not self._continues:
            start_s += lag_s
            lag_s = max(self._arrived_s - start_s - span_s, 0.0)
        share = min(span_s / _FOLLOW_S, 1.0) if self._pace.is_known else 1.0
        # Stretching must never open a gap that the sender's own pace does not have.
        widest_s = 0.97 * self._stream.gap_limit_s
        if self._period_s >= widest_s:
            widest_s = math.inf
        span_s = min(span_s + share * lag_s, self._periods * widest_s)
        self._last_s = max(min(start_s + span_s, self._arrived_s), start_s)
        times_s = start_s + (self._last_s - start_s) * (counts / self._periods)
        return [Block(0, values, times_s=np.minimum(times_s, self._last_s))]


class ClockedTimeline(Timeline):
    """Counts samples. The computer's clock only says where to begin, and to resume."""

    _last_index = -1

    def restart(self, earliest_s: float) -> None:
        # A sender may deliver what it saved up while there was no connection.
        super().restart(-math.inf)
        self._last_s = self._last_index * self._period_s

    def release(self, now_s: float) -> list[Block]:
        true_hz, stated_hz = 1 / self._pace.period_s, self._stream.rate_hz
        if self._last_s - now_s > _CLOCKED_LEAD_S and true_hz > 1.1 * stated_hz:
            problem = _(
                "The sender delivers about {true:.4g} samples a second, not {stated:g}. "
                "Correct the rate, or the number and types of the fields."
            )
            raise Misconfigured(problem.format(true=true_hz, stated=stated_hz))
        return super().release(now_s)

    @property
    def _period_s(self) -> float:
        return 1 / self._stream.rate_hz

    @property
    def _usual_lag_s(self) -> float:
        return max(_CLOCKED_LAG_S, 2.5 * self._period_s) if self._continues else _USUAL_LAG_S

    def _place(self, values: np.ndarray, counts: np.ndarray, lag_s: float) -> list[Block]:
        indexes = self._last_index + counts
        if not self._continues:
            # What was missed is unknown, so the two stretches must not pass for one.
            indexes += max(int(lag_s * self._stream.rate_hz), int(self._last_index >= 0))
        self._last_index = int(indexes[-1])
        self._last_s = self._last_index * self._period_s
        edges = [0, *(np.flatnonzero(np.diff(indexes) > 1) + 1), len(indexes)]
        return [Block(0, values[:, a:b], int(indexes[a])) for a, b in pairwise(edges)]
