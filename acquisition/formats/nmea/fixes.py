"""Joining the sentences about one moment into one sample."""

import datetime
import math
from dataclasses import dataclass, field

import numpy as np

from acquisition.formats.nmea.calendar import Calendar, seconds_after
from acquisition.formats.nmea.sentences import Sentence
from acquisition.sessions.streams import Block

UNITS: dict[str, str] = {
    "speed": "km/h",
    "latitude": "°",
    "longitude": "°",
    "course": "°",
    "altitude": "m",
    "satellites": "",
    "quality": "",
    "hdop": "",
    "utc": "s",
}
TIME_OF_DAY = "time of day"  # A quantity that void fixes have too.

_LONGEST_WAIT_S = 1.0  # At 4,800 baud the sentences of one fix take most of a second.
_MOST_LATE_S = 5.0  # A time further back than this means that the receiver has set its clock.
_OPEN_FIXES = 2
_KNOWN_WITHOUT_FIX = {"satellites", "quality"}


@dataclass
class _Fix:
    time_of_day_s: float | None
    arrived_s: float
    time_s: float = 0.0
    kinds: set[str] = field(default_factory=set)
    values: dict[str, float] = field(default_factory=dict)
    date: datetime.date | None = None
    valid: bool = True
    stored: bool = False


class FixAssembler:
    def __init__(self, quantities: list[str], rate_hz: float) -> None:
        self._quantities = quantities
        self._period_s = 1 / rate_hz
        self._last_s = -math.inf
        self.restart(0.0)

    def restart(self, now_s: float) -> None:
        self._last_s = max(self._last_s, now_s)
        self._calendar = Calendar()
        self._fixes: list[_Fix] = []
        self._kinds: set[str] = set()

    def add(self, sentences: list[Sentence], now_s: float) -> None:
        known = len(self._fixes)
        for sentence in sentences:
            self._kinds.add(sentence.kind)
            if fix := self._fix_of(sentence, now_s):
                fix.kinds.add(sentence.kind)
                fix.values |= sentence.values
                fix.date = sentence.date or fix.date
                fix.valid &= sentence.valid
        if new := self._fixes[known:]:
            self._stamp(new, now_s)

    def take(self, now_s: float) -> list[Block]:
        """The fixes that are complete, or that nothing more can be expected for."""
        fixes = self._fixes
        done = [n for n, fix in enumerate(fixes, 1) if self._is_done(fix, now_s)]
        ready = [f for f in fixes[: max([len(fixes) - _OPEN_FIXES, 0, *done])] if not f.stored]
        self._fixes = fixes[-_OPEN_FIXES:]  # Stored ones too, so that their late sentences match.
        if not ready:
            return []
        values = np.array([self._store(fix) for fix in ready]).T
        return [Block(0, values, times_s=np.array([fix.time_s for fix in ready]))]

    def _fix_of(self, sentence: Sentence, now_s: float) -> _Fix | None:
        recent = self._fixes[-_OPEN_FIXES:]
        if sentence.kind == "VTG":  # It has no time, so it serves only where there is no RMC.
            return recent[-1] if recent and "RMC" not in self._kinds else None
        time_s = sentence.time_of_day_s
        for fix in reversed(recent):
            if fix.time_of_day_s == time_s and sentence.kind not in fix.kinds:
                return fix
        newest_s = recent[-1].time_of_day_s if recent else None
        late_s = 0.0 if time_s is None or newest_s is None else seconds_after(newest_s, time_s)
        if 0 < late_s < _MOST_LATE_S:
            return None
        self._fixes.append(_Fix(time_s, now_s))
        return self._fixes[-1]

    def _stamp(self, fixes: list[_Fix], now_s: float) -> None:
        """The newest fix of a read is from now, and the others as much earlier as they say."""
        of_day_s = np.array([fix.time_of_day_s for fix in fixes], float)
        steps_s = np.array(list(map(seconds_after, of_day_s[1:], of_day_s[:-1])))
        steps_s = np.where(steps_s > 0, steps_s, self._period_s)
        elapsed_s = np.cumsum([self._period_s, *steps_s])
        now_s = max(now_s, self._last_s)
        squeeze = min((now_s - self._last_s) / elapsed_s[-1], 1.0)
        for fix, age_s in zip(fixes, (elapsed_s[-1] - elapsed_s) * squeeze, strict=True):
            fix.time_s = max(now_s - age_s, self._last_s)
        self._last_s = now_s

    def _is_done(self, fix: _Fix, now_s: float) -> bool:
        if "RMC" in self._kinds - fix.kinds:  # It may yet declare the fix void.
            return now_s - fix.arrived_s > _LONGEST_WAIT_S
        has = set(fix.values) | ({"utc"} if "RMC" in fix.kinds else set())
        return has.issuperset(self._quantities) or now_s - fix.arrived_s > _LONGEST_WAIT_S

    def _store(self, fix: _Fix) -> list[float]:
        fix.stored = True
        # A void fix still carries numbers, but they are stale or made up.
        values = {q: v for q, v in fix.values.items() if fix.valid or q in _KNOWN_WITHOUT_FIX}
        if fix.time_of_day_s is not None:
            values[TIME_OF_DAY] = fix.time_of_day_s
        if fix.valid and fix.time_of_day_s is not None:
            values["utc"] = self._calendar.utc_s(fix.time_of_day_s, fix.date)
        return [values.get(quantity, math.nan) for quantity in self._quantities]
