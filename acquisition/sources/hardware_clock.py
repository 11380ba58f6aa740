"""Keeping a card's or a sender's count of samples on the rig's timeline, for days.

Samples are never added, dropped or resampled. They get times on an even clock, whose rate is
changed now and then, and only when their arrivals prove it wrong.
"""

import math

from acquisition.sessions.streams import Clock
from acquisition.sources.arrivals import Arrivals, Fit
from acquisition.sources.first_rate import other_rate_hz

_RENEW_S = 300.0  # The estimate is renewed this often, and more often while it is young.
_SURE_S = 600.0  # Over this long, no jitter makes a measured rate worse than the stated one.
_NEGLIGIBLE_S = 0.004
_HARMLESS_S = 0.012  # An error up to this is taken out so slowly that no spectrum shows it.
_SLOWEST_S, _GENTLY_S, _SOON_S, _QUICKLY_S = 300.0, 60.0, 10.0, 2.0
_IN_STEP_S = 0.002
_CRYSTAL = 3e-4
_STEP_S = 0.024  # A change of delay that might pass for a change of rate.
_LIKELY = 0.12  # A larger change of rate is more often a backlog, until it has lasted ...
_PROOF_S = 5.0  # ... this long.
_LONGEST_DELAY_S = 0.1
_CHECK_S, _ASTRAY_S = 1.0, 0.025


class HardwareClock:
    """Call `resume` before the first samples and after each outage, and `steer` before others."""

    def __init__(self, nominal_hz: float) -> None:
        self.nominal_hz = self.rate_hz = nominal_hz  # The second is the best estimate.
        self._measured_over_s = 0.0
        self.clock = self._estimate = Clock(0.0, nominal_hz)  # The first gives samples their times.
        self._meets_at = math.inf  # The sample at which the one has been steered onto the other.
        self.forget()

    @property
    def is_proven(self) -> bool:
        """Whether `rate_hz` rests on enough arrivals that no backlog explains it."""
        return self._measured_over_s >= _PROOF_S

    def assume(self, rate_hz: float, span_s: float) -> None:
        """Go by a rate that was roughly measured over `span_s`, however far from the stated one."""
        self.rate_hz, self._measured_over_s = rate_hz, span_s / 2

    def forget(self) -> None:
        """The count is broken, so earlier arrivals say nothing of later samples' times."""
        self._arrivals, self._renew_at_s = Arrivals(), -math.inf
        self._start: tuple[int, float] | None = None
        self._delay_s = 0.0
        self._first: list[tuple[int, float]] | None = None  # Arrivals, while the rate is checked.
        self.is_in_doubt = False  # The rate may be far off, so samples had better wait.

    def resume(self, time_s: float, is_exact: bool = False) -> int:
        """Give the index of a sample taken at `time_s`, as if the count had never stopped.

        If the time `is_exact`, the arrivals that follow show how long samples take to come.
        """
        self.forget()
        index = round((time_s - self.clock.start_s) * self.clock.rate_hz)
        is_in_step = abs(self.clock.time_at(index) - time_s) <= _IN_STEP_S
        if not (is_in_step and self.clock.rate_hz == self.rate_hz):
            self.clock = Clock.through(index, time_s, self.rate_hz)
        self._estimate, self._meets_at = self.clock, math.inf
        self._start = (index, self.clock.time_at(index)) if is_exact else None
        self._first = [] if is_exact and not self.is_proven else None
        return index

    def observe(self, index: int, arrived_s: float) -> None:
        """Sample `index` was the newest to have come by `arrived_s`."""
        self._check_first_rate(index, arrived_s)
        arrivals = self._arrivals
        if not (arrivals.add(index, arrived_s, self.rate_hz) and arrivals.are_enough):
            return
        due = Clock(self._estimate.start_s + self._delay_s, self._estimate.rate_hz)
        if arrivals.contradict(due) or arrived_s >= self._renew_at_s:
            self._renew_at_s = arrived_s + min(arrivals.span_s / 2, _RENEW_S)
            self._take_up(arrivals.fit(), index)

    def steer(self, index: int, count: int) -> Clock:
        """The clock for `count` samples from `index` on. It continues that of those before."""
        if index + count > self._meets_at:
            now_s = self.clock.time_at(index)
            error_s = self._estimate.time_at(index) - now_s
            rate_hz, self._meets_at = self._estimate.rate_hz, math.inf
            if abs(error_s) > _NEGLIGIBLE_S:
                within_s = max(self._correction_s(abs(error_s)), 2 * count / rate_hz)
                self._meets_at = index + within_s * rate_hz
                rate_hz *= within_s / (within_s + error_s)
            if rate_hz != self.clock.rate_hz:
                self.clock = Clock.through(index, now_s, rate_hz)
        return self.clock

    def _check_first_rate(self, index: int, arrived_s: float) -> None:
        if self._first is None or self._start is None:
            return
        self._first.append((index, arrived_s))
        (first, first_s), span_s = self._start, arrived_s - self._first[0][1]
        if span_s < _CHECK_S:
            lag_s = arrived_s - self.clock.time_at(index)
            allowed_s = max(_ASTRAY_S, _LIKELY / 2 * (arrived_s - first_s))
            self.is_in_doubt = not -allowed_s < lag_s < allowed_s + 1 / self.rate_hz
            return
        rate_hz = other_rate_hz(self._first, self.rate_hz)
        self._first, self.is_in_doubt = None, False
        if rate_hz:
            self.assume(rate_hz, span_s)
            self._estimate, self._meets_at = Clock.through(first, first_s, rate_hz), -math.inf

    def _correction_s(self, error_s: float) -> float:
        """How long to take over an error. The quicker, the more it bends frequencies meanwhile."""
        jitter_s = self._arrivals.jitter_s
        is_crystal = _near(self.rate_hz, self.nominal_hz, _CRYSTAL)
        # A crystal cannot gain or lose much in a hurry, so the link is more likely the cause.
        clear_s = error_s - (_HARMLESS_S + jitter_s if is_crystal else jitter_s / 8)
        if clear_s <= _HARMLESS_S:
            return min(max(_GENTLY_S, self._measured_over_s), _SLOWEST_S)
        return _SOON_S if clear_s <= 2 * _HARMLESS_S else max(_QUICKLY_S, 2 * error_s)

    def _take_up(self, fit: Fit, index: int) -> None:
        before_hz = self.rate_hz
        self._choose_rate(fit)
        start_s = fit.beneath(self.rate_hz).start_s
        if fit.span_s >= _PROOF_S:  # A rate that is kept in doubt must not leave the time behind.
            newest_s = fit.beneath(fit.rate_hz).time_at(index) - _HARMLESS_S
            start_s = max(start_s, newest_s - index / self.rate_hz)
        if self._start and fit.is_whole and fit.span_s < _PROOF_S:
            first, first_s = self._start
            self._delay_s = min(max(start_s + first / self.rate_hz - first_s, 0), _LONGEST_DELAY_S)
        estimate = Clock(start_s - self._delay_s, self.rate_hz)
        moved_s = estimate.time_at(index) - self._estimate.time_at(index)
        if self.rate_hz != before_hz or abs(moved_s) > _NEGLIGIBLE_S:
            self._estimate, self._meets_at = estimate, -math.inf

    def _choose_rate(self, fit: Fit) -> None:
        """A rate stands until the arrivals rule it out, or measure it better."""
        known_s = self._measured_over_s
        is_better = fit.span_s > (known_s if fit.is_whole else max(2 * known_s, _PROOF_S))
        spread_s = max(self._arrivals.jitter_s, 2 * fit.mean_delay_s(fit.rate_hz))
        doubt_s = spread_s + _NEGLIGIBLE_S if is_better else 2 * spread_s + _STEP_S

        def differs(rate_hz: float) -> bool:
            return abs(fit.rate_hz / rate_hz - 1) * fit.span_s > doubt_s and fit.rules_out(rate_hz)

        is_far = not _near(self.rate_hz, self.nominal_hz, _LIKELY)
        if not _near(fit.rate_hz, self.rate_hz, _LIKELY) and fit.span_s < _PROOF_S:
            if is_far and not self.is_proven and _near(fit.rate_hz, self.nominal_hz, _LIKELY / 4):
                self.assume(self.nominal_hz, 0.0)  # It was a long backlog after all.
            return
        if fit.span_s >= _SURE_S:
            self.rate_hz, self._measured_over_s = fit.rate_hz, fit.span_s
        elif is_better or differs(self.rate_hz):
            self.rate_hz = fit.rate_hz if is_far or differs(self.nominal_hz) else self.nominal_hz
            self._measured_over_s = fit.span_s


def _near(rate_hz: float, other_hz: float, share: float) -> bool:
    return abs(rate_hz / other_hz - 1) <= share
