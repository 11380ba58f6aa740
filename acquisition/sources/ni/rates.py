"""Choosing how fast a card runs, and how many of its samples make one that is recorded."""

import math
from dataclasses import dataclass
from typing import Protocol

# A counter's edges are timed by its samples, so below the first rate it runs at the second.
_COARSE_COUNTER_HZ = 1000.0
_FINE_COUNTER_HZ = 5000.0
_MOST_TRIES = 24
_SAME = 1e-9


class Clock(Protocol):
    slowest_hz: float

    def set_rate(self, rate_hz: float) -> float:
        """Ask for a rate, and return the one that the card takes."""

    def fastest_hz(self) -> float: ...


@dataclass(frozen=True)
class Timing:
    card_hz: float
    factor: int = 1
    # Otherwise every `factor`th sample is kept: just what the card would give at the slow rate.
    filtered: bool = False

    @property
    def rate_hz(self) -> float:
        return self.card_hz / self.factor

    def no_faster_than(self, fastest_hz: float) -> Timing:
        """For a slow module: samples so far apart that each comes from a new conversion."""
        factor = math.ceil(self.card_hz / fastest_hz * (1 - _SAME))
        return self if factor <= self.factor else Timing(self.card_hz, factor)


def choose_timing(clock: Clock, asked_hz: float, decimate: bool, has_counters: bool) -> Timing:
    """Leave `clock` set so that the recorded rate comes as near to `asked_hz` as it can."""
    plain_hz = clock.set_rate(max(asked_hz, clock.slowest_hz))
    too_fast = asked_hz < clock.slowest_hz * (1 - 1e-3) or plain_hz >= 2 * asked_hz
    coarse = has_counters and asked_hz < _COARSE_COUNTER_HZ
    if not (decimate if too_fast else coarse):
        return Timing(plain_hz)

    fastest_hz = clock.fastest_hz()
    lowest_hz = max(plain_hz, min(_FINE_COUNTER_HZ, fastest_hz / 2) if coarse else 0.0)
    multiple = math.ceil(lowest_hz / asked_hz - _SAME)
    best, best_request_hz, best_miss = Timing(plain_hz), max(asked_hz, clock.slowest_hz), math.inf
    for _try in range(_MOST_TRIES):
        request_hz = multiple * asked_hz
        if request_hz > min(fastest_hz, 4 * lowest_hz) or best_miss < _SAME:
            break
        card_hz = clock.set_rate(request_hz)
        timing = Timing(card_hz, round(card_hz / asked_hz), filtered=too_fast)
        if (miss := abs(timing.rate_hz / asked_hz - 1)) < best_miss:
            best, best_request_hz, best_miss = timing, request_hz, miss
        multiple = max(multiple, math.floor(card_hz / asked_hz + _SAME)) + 1
    clock.set_rate(best_request_hz)
    return best
