"""Joining the sentences about one moment into one sample."""

import math
from dataclasses import dataclass, field

import numpy as np

from acquisition.formats.nmea.calendar import Calendar, seconds_after
from acquisition.formats.nmea.sentences import Sentence
from acquisition.formats.nmea.vtg_order import VtgOrder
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
_BETWEEN_FIXES_S = 0.5  # No receiver is silent for so long within one fix.
_OPEN_FIXES = 2
_KNOWN_WITHOUT_FIX = {"satellites", "quality"}


@dataclass(eq=False)
class _Fix:
    time_of_day_s: float | None
    arrived_s: float
    time_s: float | None = None
    sentences: dict[tuple[str, str], Sentence] = field(default_factory=dict)  # By kind and talker.
    stored: bool = False

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _talker in self.sentences}

    @property
    def is_only_vtg(self) -> bool:
        return self.kinds == {"VTG"}

    def best(self, kind: str) -> Sentence | None:
        """Among talkers: one that has a fix, and then the one that joins all constellations."""
        sent = [sentence for sentence in self.sentences.values() if sentence.kind == kind]
        return min(sent, key=lambda s: (not s.valid, s.talker != "GN", s.talker), default=None)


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
        self._sent: set[tuple[str, str]] = set()  # Each kind and talker met so far.
        self._heard_s, self._pause_s = now_s, 0.0
        self.vtg_order = VtgOrder()

    def add(self, sentences: list[Sentence], now_s: float) -> None:
        """Call it whenever bytes arrive, since the pauses between them part the fixes."""
        self.vtg_order.observe(sentences, now_s - self._heard_s)
        self._heard_s, self._pause_s = now_s, max(self._pause_s, now_s - self._heard_s)
        for sentence in sentences:
            key = (sentence.kind, sentence.talker)
            self._sent.add(key)
            find = self._fix_of_vtg if sentence.is_vtg else self._fix_at
            if fix := find(sentence, now_s):
                fix.sentences[key] = sentence
            self._pause_s = 0.0
        if new := [fix for fix in self._fixes if fix.time_s is None]:
            self._stamp(new, now_s)

    def take(self, now_s: float) -> list[Block]:
        """The fixes that are complete, or that nothing more can be expected for."""
        fixes = self._fixes
        closed = max(len(fixes) - _OPEN_FIXES, 0)
        done = [n for n, fix in enumerate(fixes[closed:], closed + 1) if self._is_done(fix, now_s)]
        ready = [fix for fix in fixes[: max([closed, *done])] if not fix.stored]
        self._fixes = fixes[-_OPEN_FIXES:]  # Stored ones too, so that their late sentences match.
        if not ready:
            return []
        values = np.array([self._store(fix) for fix in ready]).T
        return [Block(0, values, times_s=np.array([fix.time_s for fix in ready]))]

    def _fix_of_vtg(self, sentence: Sentence, now_s: float) -> _Fix:
        """The fix before it, or else a new one, which a sentence with a time may yet join."""
        if self._fixes and self._pause_s < _BETWEEN_FIXES_S:
            newest = self._fixes[-1]
            has_room = ("VTG", sentence.talker) not in newest.sentences
            if has_room and (newest.is_only_vtg or not self.vtg_order.leads):
                return newest
        return self._open(None, now_s)

    def _fix_at(self, sentence: Sentence, now_s: float) -> _Fix | None:
        recent, time_s = self._fixes[-_OPEN_FIXES:], sentence.time_of_day_s
        timed = [fix for fix in recent if not fix.is_only_vtg]
        loose = recent[-1] if recent and recent[-1].is_only_vtg and not recent[-1].stored else None
        key = (sentence.kind, sentence.talker)
        for fix in reversed(timed):
            if fix.time_of_day_s == time_s and key not in fix.sentences:
                if loose and not loose.sentences.keys() & fix.sentences.keys():
                    fix.sentences |= self._fixes.pop().sentences
                return fix
        newest_s = timed[-1].time_of_day_s if timed else None
        late_s = 0.0 if time_s is None or newest_s is None else seconds_after(newest_s, time_s)
        if 0 < late_s < _MOST_LATE_S:
            return None
        if loose and self.vtg_order.leads and self._pause_s < _BETWEEN_FIXES_S:
            loose.time_of_day_s = time_s
            return loose
        return self._open(time_s, now_s)

    def _open(self, time_of_day_s: float | None, now_s: float) -> _Fix:
        self._fixes.append(_Fix(time_of_day_s, now_s))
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
        if now_s - fix.arrived_s > _LONGEST_WAIT_S:
            return True
        kinds, lacking = fix.kinds, {kind for kind, _talker in self._sent - fix.sentences.keys()}
        if kinds & lacking:  # Another talker may know better.
            return False
        if fix.is_only_vtg:
            may_be_joined = self.vtg_order.leads and (bool(lacking) or len(self._fixes) == 1)
            return fix is not self._fixes[-1] or not may_be_joined
        if "RMC" in lacking:  # It may yet declare the fix void.
            return False
        has = {quantity for sentence in fix.sentences.values() for quantity in sentence.values}
        return has.union(["utc"] if "RMC" in kinds else []).issuperset(self._quantities)

    def _store(self, fix: _Fix) -> list[float]:
        fix.stored = True
        vtg, gga, rmc = (fix.best(kind) for kind in ("VTG", "GGA", "RMC"))
        valid = all(sentence.valid for sentence in (gga, rmc) if sentence)
        values = {
            quantity: value
            for sentence in (vtg, gga, rmc)
            if sentence
            for quantity, value in sentence.values.items()
            # A void fix still carries numbers, but they are stale or made up.
            if not math.isnan(value)
            and ((valid and sentence.valid) or quantity in _KNOWN_WITHOUT_FIX)
        }
        if fix.time_of_day_s is not None:
            values[TIME_OF_DAY] = fix.time_of_day_s
            if valid:
                values["utc"] = self._calendar.utc_s(fix.time_of_day_s, rmc.date if rmc else None)
        return [values.get(quantity, math.nan) for quantity in self._quantities]
