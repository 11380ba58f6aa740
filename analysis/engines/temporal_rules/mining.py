"""Candidate rules for one class, mined by cSPADE from the windows of that class."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from analysis.engines.temporal_rules.frames import Frames, Framing
from analysis.engines.temporal_rules.items import Band, Events, Item, NumberedPattern
from analysis.engines.temporal_rules.settings import RuleSettings
from analysis.engines.temporal_rules.vocabulary import Readings, letter_pairs
from analysis.methods.breakpoints import Alphabet, Cut
from analysis.methods.cspade import TooManyPatterns, frequent_sequences
from resources.messages import _
from resources.progress import Progress

_MAX_PATTERNS = 5000  # For each size of pattern.
_LEAST_BLUR_LETTERS = 0.6
_ONE_RUN_BLUR_LETTERS = 13.0
_STARTS = 2  # So many chains of cuts offer their items for each rule.


@dataclass(frozen=True)
class Candidates:
    events: Events
    patterns: list[NumberedPattern]
    matches: np.ndarray  # (patterns, frames)


class Miner(Protocol):
    def candidates(
        self, wanted: np.ndarray, unwanted: np.ndarray, least: int, progress: Progress
    ) -> Candidates:
        """Patterns that at least `least` of the wanted frames hold. Both are masks."""


class LetterMiner:
    """The paper: fixed letters, and one search for each class."""

    def __init__(self, frames: Frames, framing: Framing, settings: RuleSettings) -> None:
        self._events = Events(letter_pairs(frames, framing, settings.letters), frames, framing)
        self._settings = settings

    def candidates(
        self, wanted: np.ndarray, unwanted: np.ndarray, least: int, progress: Progress
    ) -> Candidates:
        patterns = _mine(self._events, wanted, least, self._settings, progress)
        return Candidates(self._events, patterns, self._events.matches(patterns))


class BreakpointMiner:
    """The default: for each rule, a few breakpoints fitted to the windows that are still open."""

    def __init__(
        self,
        frames: Frames,
        n_sessions: int,
        readings: Readings,
        framing: Framing,
        settings: RuleSettings,
    ) -> None:
        self._frames, self._framing, self._settings = frames, framing, settings
        self._readings = readings
        table, sides = self._readings.table(frames), self._readings.sides()
        self._weights = self._readings.preferences()
        self._first_weights = self._weights * self._readings.at_one_moment()
        # The windows of a run err together, so the fewer the runs, the wider the margin needed.
        blur_letters = max(_ONE_RUN_BLUR_LETTERS / math.sqrt(n_sessions), _LEAST_BLUR_LETTERS)
        self._alphabet = Alphabet(table, sides, blur_letters)

    def candidates(
        self, wanted: np.ndarray, unwanted: np.ndarray, least: int, progress: Progress
    ) -> Candidates:
        items = [self._item(cut) for cut in self._cuts(wanted, unwanted)]
        events = Events(items, self._frames, self._framing)
        patterns = _mine(events, wanted, least, self._settings, progress)
        # A rule must end at a set time, or it would go on firing after its cause had passed.
        timed = {n for n, item in enumerate(items) if item.reading.first == item.reading.last}
        patterns = [pattern for pattern in patterns if timed & set(pattern[-1])]
        return Candidates(events, patterns, events.matches(patterns))

    def _cuts(self, wanted: np.ndarray, unwanted: np.ndarray) -> list[Cut]:
        """From each of the best first cuts, go on cutting what is left of the other classes."""
        alphabet, cuts = self._alphabet, []
        for first in alphabet.best_cuts(wanted, unwanted, _STARTS, self._first_weights):
            chain, inside = [first], alphabet.meets(first)
            while len(chain) < self._settings.max_conditions:
                best = alphabet.best_cuts(wanted & inside, unwanted & inside, 1, self._weights)
                if not best:
                    break
                chain += best
                inside &= alphabet.meets(best[0])
            cuts += chain
        return list(dict.fromkeys(cuts))

    def _item(self, cut: Cut) -> Item:
        band = Band(low=cut.threshold) if cut.above else Band(high=cut.threshold)
        return Item(reading=self._readings[cut.feature], band=band)


def _mine(
    events: Events, wanted: np.ndarray, least: int, settings: RuleSettings, progress: Progress
) -> list[NumberedPattern]:
    """The frequent patterns. Where they are too many, the longer ones must be more frequent."""
    database, count = events.database(wanted), int(wanted.sum())

    def report(_share: float = 0.0) -> None:
        progress(0, _("Mining rules"))

    def search(max_items: int, min_count: int) -> list[NumberedPattern] | None:
        report()
        try:
            found = frequent_sequences(
                database,
                min_count,
                min_gap=events.framing.min_gap,
                max_gap=events.framing.max_gap,
                window=events.framing.reach,
                max_length=settings.max_events,
                max_width=settings.max_simultaneous,
                max_items=max_items,
                max_patterns=_MAX_PATTERNS,
                suggest=False,
                checkpoint=report,
            )
        except TooManyPatterns:
            return None
        return [pattern for pattern, _count in found]

    if (everything := search(settings.max_conditions, least)) is not None:
        return everything
    patterns: list[NumberedPattern] = []
    for size in range(1, settings.max_conditions + 1):
        while (found := search(size, least)) is None and least < count:
            least = min(least + math.ceil(count / 10), count)
        if found is None:
            break
        patterns += found
    return list(dict.fromkeys(patterns))
