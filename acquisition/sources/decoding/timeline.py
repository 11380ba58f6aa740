"""Giving times to samples that bring none.

Arrival only says that a sample is not from the future. So samples continue evenly from the one
before, and their lag is how long after that they arrived. A large lag is either a backlog, which
shrinks as more arrives, or a silence, which does not. Samples are held until that is clear.
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from itertools import pairwise

import numpy as np

from acquisition.sessions.streams import Block, Stream
from acquisition.sources.decoding.decoder import Rows
from acquisition.sources.decoding.pace import Pace
from acquisition.sources.device import Misconfigured
from acquisition.sources.first_rate import hints_at_other_rate, other_rate_hz
from acquisition.sources.hardware_clock import HardwareClock
from resources.messages import _

_USUAL_LAG_S = 0.1  # USB adapters, TCP and the scheduler all batch by less than this.
_LATE_BATCH_S = 0.3  # A sender of long batches may be this late with one.
_CATCHING_UP_S = 0.02  # A backlog shrinks by at least this ...
_SETTLE_S = 0.25  # ... within this.
_FOLLOW_S = 1.0  # Stamps are drawn towards the computer's clock over this time.
_LEAST_OUTAGE_S, _CLOCKED_LAG_S = 0.03, 0.5  # On the steadiest link, and on one not yet known.
_JUMPS_NEEDED, _JUMPS_KEPT = 12, 48
_DOUBT_S, _FIRST_HOLD_S = 0.7, 2.0
_FIRST_RATE_WITHIN, _FIRST_DELIVERIES = 0.005, 3
_CLOCKED_LEAD_S = 2.0
_TOO_FAST = 12.0  # Times the stated rate. No slip of one digit explains more.


class Timeline(ABC):
    def __init__(self, stream: Stream, burst_s: float | None, longest_hold_s: float) -> None:
        self._stream = stream
        self._burst_s = burst_s or 0.0
        self._longest_hold_s = longest_hold_s
        self._pace = Pace(1 / stream.rate_hz)
        self._last_s = -math.inf  # The latest sample; after a restart, what the next must follow.
        self._continues = False
        self._held: list[Rows] = []
        self._deliveries: list[tuple[int, float]] = []  # The periods held by then, and when.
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
        self._deliveries.append((self._periods, arrived_s))
        lag_s = self._lag_s(self._deliveries[-1])
        self._least_lag_s = min(self._least_lag_s, lag_s)
        if lag_s < self._marked_lag_s - _CATCHING_UP_S:
            self._marked_lag_s, self._gained_at_s = lag_s, arrived_s

    def release(self, now_s: float) -> list[Block]:
        """The samples whose times are settled by `now_s`."""
        if not self._held:
            return []
        is_due = (not self._burst_s and self._is_on_time()) or self._is_settled(now_s)
        return self.flush() if is_due or self._is_overdue(now_s) else []

    def flush(self) -> list[Block]:
        if not self._held:
            return []
        values = np.concatenate([rows.values for rows in self._held], axis=1)
        counts = np.concatenate([rows.steps for rows in self._held]).cumsum()
        if self._least_lag_s > max(self._usual_lag_s, self._late_batch_s()):
            self._continues = False
        blocks = self._place(values, counts, max(self._least_lag_s, 0.0))
        self._pace.add(self._periods, self._arrived_s)
        self._continues = True
        self._clear()
        return blocks

    def _lag_s(self, delivery: tuple[int, float]) -> float:
        periods, arrived_s = delivery
        return arrived_s - self._last_s - periods * self._period_s

    def _is_on_time(self) -> bool:
        return self._least_lag_s <= (self._usual_lag_s if len(self._held) == 1 else _CATCHING_UP_S)

    def _is_settled(self, now_s: float) -> bool:
        return now_s - self._gained_at_s >= _SETTLE_S

    def _is_overdue(self, now_s: float) -> bool:
        return now_s - self._held_since_s >= self._longest_hold_s

    def _late_batch_s(self) -> float:
        return self._allowance_s(self._periods)

    def _allowance_s(self, periods: int) -> float:
        return min(periods * self._period_s / 2, max(_LATE_BATCH_S, self._burst_s / 4))

    def _clear(self) -> None:
        self._held, self._deliveries, self._periods = [], [], 0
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
    """Counts samples. A slow clock makes the lag creep, and only an outage makes it jump."""

    def __init__(self, stream: Stream, burst_s: float | None, longest_hold_s: float) -> None:
        self._hardware = HardwareClock(stream.rate_hz)
        self._last_index: int | None = None
        self._placed: list[Block] = []
        self._is_cut_short = False
        self._lag_before_s = 0.0
        self._jumps_s = deque[float](maxlen=_JUMPS_KEPT)
        self._has_fitted = False  # It has run at a likely rate, so the settings are right.
        self._is_measuring = False  # The rate may be anything, so no lag means an outage yet.
        super().__init__(stream, burst_s, longest_hold_s)
        self._last_s = -self._period_s

    def restart(self, earliest_s: float) -> None:
        # A sender may deliver what it saved up while there was no connection.
        super().restart(-math.inf)
        self._is_measuring = not (self._hardware.is_proven or self._burst_s)

    def add(self, rows: Rows, arrived_s: float) -> None:
        if self._held and len(rows) and not self._is_measuring:
            lag_s = self._lag_s((self._periods + int(rows.steps.sum()), arrived_s))
            jump_s = max(self._usual_lag_s - self._lag_before_s, _USUAL_LAG_S)
            if lag_s - self._lag_s(self._deliveries[-1]) > jump_s:
                # These may follow an outage, and so say nothing of the times of those held.
                self._is_cut_short = True
                self._placed, self._is_cut_short = self.flush(), False
        super().add(rows, arrived_s)

    def release(self, now_s: float) -> list[Block]:
        self._check_rate(now_s)
        placed, self._placed = self._placed, []
        return placed + super().release(now_s)

    def flush(self) -> list[Block]:
        if self._is_measuring and self._held:
            self._take_first_rate()
        placed, self._placed = self._placed, []
        return placed + super().flush()

    def _take_first_rate(self) -> None:
        """Then go through what is held again, since only now can an outage be told."""
        held, deliveries = self._held, self._deliveries
        if rate_hz := other_rate_hz(deliveries, self._hardware.rate_hz):
            self._hardware.assume(rate_hz, deliveries[-1][1] - deliveries[0][1])
        self._is_measuring = False
        self._clear()
        for rows, (_periods, arrived_s) in zip(held, deliveries, strict=True):
            self.add(rows, arrived_s)

    @property
    def _period_s(self) -> float:
        return 1 / (self._hardware.clock if self._continues else self._hardware).rate_hz

    @property
    def _usual_lag_s(self) -> float:
        if len(self._jumps_s) < _JUMPS_NEEDED:
            return self._lag_before_s + max(_CLOCKED_LAG_S, 2.5 * self._period_s)
        jitter_s = sorted(self._jumps_s)[len(self._jumps_s) * 7 // 8 - 1]
        jump_s = min(_LEAST_OUTAGE_S + 2.5 * jitter_s, _CLOCKED_LAG_S)
        return self._lag_before_s + max(jump_s, self._period_s / 2 + jitter_s)

    def _is_on_time(self) -> bool:
        allowed_s = self._usual_lag_s
        if len(self._held) > 1:
            allowed_s = min(allowed_s, self._lag_before_s + _CATCHING_UP_S)
        return self._continues and self._least_lag_s <= allowed_s

    def _is_settled(self, now_s: float) -> bool:
        held_s = now_s - self._held_since_s
        if self._last_index is None:  # A first rate takes time to measure, the more with jitter.
            lags_s = np.array([self._lag_s(delivery) for delivery in self._deliveries])
            jitter_s = np.abs(np.diff(lags_s, 2)).mean() / 2 if len(lags_s) > 4 else math.inf
            is_patient = held_s < np.clip(jitter_s / _FIRST_RATE_WITHIN, _DOUBT_S, _FIRST_HOLD_S)
            is_patient |= self._is_measuring and self._doubts_rate()
        else:  # A small delay may take time to pass.
            is_small = self._usual_lag_s < self._least_lag_s < _CLOCKED_LAG_S
            is_patient = self._continues and is_small and held_s < _DOUBT_S
        return super()._is_settled(now_s) and not is_patient

    def _is_overdue(self, now_s: float) -> bool:
        longest_s = self._longest_hold_s * (1 + (self._last_index is None))
        if self._is_measuring and len(self._deliveries) >= _FIRST_DELIVERIES:
            longest_s = min(longest_s, _FIRST_HOLD_S)
        return now_s - self._held_since_s >= longest_s

    def _doubts_rate(self) -> bool:
        deliveries, rate_hz = self._deliveries, self._hardware.rate_hz
        if len(deliveries) < _FIRST_DELIVERIES and rate_hz * _FIRST_HOLD_S < 2:
            return True  # Too slow to tell yet.
        latest = deliveries[len(deliveries) // 2 :]  # A backlog may hide the rate before these.
        return any(hints_at_other_rate(part, rate_hz) for part in (deliveries, latest))

    def _late_batch_s(self) -> float:
        periods = self._periods if self._burst_s else self._deliveries[0][0]
        # A small jump that nothing has confirmed is more likely one late delivery.
        is_unconfirmed = self._is_cut_short or len(self._deliveries) < 2
        return self._lag_before_s + max(self._allowance_s(periods), _LATE_BATCH_S * is_unconfirmed)

    def _place(self, values: np.ndarray, counts: np.ndarray, lag_s: float) -> list[Block]:
        hardware = self._hardware
        if self._last_index is not None:
            self._jumps_s.append(abs(self._least_lag_s - self._lag_before_s))
        if self._continues and self._last_index is not None:
            before, deliveries = self._last_index, [min(self._deliveries, key=self._lag_s)]
        else:
            latest_s = self._least_lag_s + _LATE_BATCH_S  # Later ones were still a backlog.
            deliveries = [one for one in self._deliveries if self._lag_s(one) <= latest_s]
            before = self._resume(deliveries) - 1
        for periods, arrived_s in deliveries:
            hardware.observe(before + periods, arrived_s)
        clock, indexes = hardware.steer(before + 1, self._periods), before + counts
        self._lag_before_s = min(at_s - clock.time_at(before + n) for n, at_s in deliveries)
        self._last_index = int(indexes[-1])
        self._last_s = clock.time_at(self._last_index)
        edges = [0, *(np.flatnonzero(np.diff(indexes) > 1) + 1), len(indexes)]
        return [Block(0, values[:, a:b], int(indexes[a]), clock=clock) for a, b in pairwise(edges)]

    def _resume(self, deliveries: list[tuple[int, float]]) -> int:
        hardware, earliest_s = self._hardware, -math.inf
        if self._last_index is not None:
            # What was missed is unknown, so the two stretches must not pass for one.
            earliest_s = hardware.clock.time_at(self._last_index + 2)
        hardware.forget()
        for periods, arrived_s in deliveries:  # For the rate, by which they are dated back.
            hardware.observe(periods, arrived_s)
        first_s = min(at_s - (periods - 1) / hardware.rate_hz for periods, at_s in deliveries)
        if self._last_index is None and first_s > -_USUAL_LAG_S:
            earliest_s = 0.0  # It began when the rig was opened, and sends a little ahead.
        return hardware.resume(max(first_s, earliest_s))

    def _check_rate(self, now_s: float) -> None:
        is_proven, is_ahead = self._hardware.is_proven, self._last_s - now_s > _CLOCKED_LEAD_S
        true_hz = self._hardware.rate_hz if is_proven else 1 / self._pace.period_s
        if true_hz <= _TOO_FAST * (stated_hz := self._stream.rate_hz):
            self._has_fitted |= is_proven
        elif (is_proven or is_ahead) and not self._has_fitted:
            problem = _(
                "The sender delivers about {true:.4g} samples a second, not {stated:g}. "
                "Correct the rate, or the number and types of the fields."
            )
            raise Misconfigured(problem.format(true=true_hz, stated=stated_hz))
