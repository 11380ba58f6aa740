"""Whether a receiver sends VTG, which has no time, before or after the fix that it belongs to."""

import math

from acquisition.formats.nmea.sentences import Sentence

_SAME_KMH, _OTHER_KMH = 0.15, 0.3  # RMC may be rounded to a tenth of a knot.
_LEAST_PAUSE_S = 0.02
_MOST_VOTES = 5.0
_END_VOTE = 0.4  # Logs mostly begin and end between two fixes, but not always.


class VtgOrder:
    """Weighs the evidence. With none, VTG comes after, as it does from most receivers."""

    def __init__(self) -> None:
        self._votes = 0.0  # Above zero for "before".
        self._proof: bool | None = None
        self._last: Sentence | None = None
        self._moment: tuple[float | None, set[str]] = (None, set())  # Its time and its kinds.
        self._vtg_kmh = self._rmc_kmh = math.nan
        self._pause_s = self._pause_before_s = 0.0

    @property
    def leads(self) -> bool:
        return self._votes > 0 if self._proof is None else self._proof

    @property
    def is_known(self) -> bool:
        return self._proof is not None or abs(self._votes) > _END_VOTE / 2

    def ends_with(self, sentence: Sentence) -> None:
        self._vote(not sentence.is_vtg, _END_VOTE)

    def observe(self, sentences: list[Sentence], pause_s: float) -> None:
        """`pause_s` is how long the line was silent before these."""
        self._pause_s = max(self._pause_s, pause_s)
        for sentence in sentences:
            if self._last is None:
                self._vote(sentence.is_vtg, _END_VOTE)
                self._pause_s = 0.0
            follows_vtg = self._last is not None and self._last.is_vtg
            if not sentence.is_vtg:
                self._see_timed(sentence, follows_vtg)
            elif not follows_vtg:
                self._pause_before_s = self._pause_s
            if sentence.is_vtg:
                self._see_speed(sentence.values["speed"])
            self._last, self._pause_s = sentence, 0.0

    def _see_timed(self, sentence: Sentence, follows_vtg: bool) -> None:
        time_s, kinds = self._moment
        if time_s is None or time_s != sentence.time_of_day_s:
            kinds = set()
        if follows_vtg and kinds and sentence.kind not in kinds:
            # It lies between the RMC and the GGA of one moment. GGA is what every fix has.
            self._proof = sentence.kind == "GGA"
        elif follows_vtg and not kinds:
            # A receiver falls silent between fixes, and not within one.
            shorter_s, longer_s = sorted([self._pause_before_s, self._pause_s])
            if longer_s > 2 * shorter_s + _LEAST_PAUSE_S:
                self._vote(self._pause_before_s > self._pause_s)
        self._moment = (sentence.time_of_day_s, kinds | {sentence.kind})
        if sentence.kind == "RMC":
            self._rmc_kmh = sentence.values["speed"]

    def _see_speed(self, vtg_kmh: float) -> None:
        """Of the two VTGs round an RMC, its own has its speed."""
        before, after = abs(self._vtg_kmh - self._rmc_kmh), abs(vtg_kmh - self._rmc_kmh)
        if (before < _SAME_KMH and after > _OTHER_KMH) or (
            after < _SAME_KMH and before > _OTHER_KMH
        ):
            self._vote(before < after)
        self._vtg_kmh, self._rmc_kmh = vtg_kmh, math.nan

    def _vote(self, leads: bool, weight: float = 1.0) -> None:
        votes = self._votes + (weight if leads else -weight)
        self._votes = min(max(votes, -_MOST_VOTES), _MOST_VOTES)
