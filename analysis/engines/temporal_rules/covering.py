"""Choosing the rules: class by class, the most severe first, each for the windows still open."""

import math

import numpy as np

from analysis.engines.temporal_rules.items import Pattern
from analysis.engines.temporal_rules.mining import Candidates, Miner
from analysis.engines.temporal_rules.settings import RuleSettings
from analysis.methods.rule_measures import rule_measures
from resources.progress import Progress

_FALSE_ALARM_COST = 2.0  # In windows. A false alarm is final; a later rule can make up a miss.
_CONDITION_COST = 0.01  # As a share of the class: what one more condition must gain.
_LEAST_CONDITION_COST = 2.1  # In windows: shutting out a single false alarm is not enough.
# The two, for jittered windows. Jitter weeds out luck, but one odd cycle has several copies.
_JITTERED_COSTS = 0.003, 7.0


class Covering:
    def __init__(
        self, miner: Miner, truths: np.ndarray, settings: RuleSettings, jittered: bool = False
    ) -> None:
        """`truths` gives each window's class as its place in the order of testing."""
        self._miner, self._truths, self._settings = miner, truths, settings
        self._paper = settings.method == "paper"
        self._costs = _JITTERED_COSTS if jittered else (_CONDITION_COST, _LEAST_CONDITION_COST)
        self._open = np.ones(len(truths), bool)
        self._min_re_support, self._min_confidence = (0.12, 0.95) if self._paper else (0.01, 0.6)
        if settings.min_re_support is not None:
            self._min_re_support = settings.min_re_support
        if settings.min_confidence is not None:
            self._min_confidence = settings.min_confidence

    def rules(self, n_classes: int, progress: Progress) -> list[tuple[int, Pattern]]:
        """Rules for every class but the last, which is what holds when none matches."""
        rules: list[tuple[int, Pattern]] = []
        for level in range(n_classes - 1):
            part = progress.part(level / (n_classes - 1), (level + 1) / (n_classes - 1))
            allowance = math.ceil((self._settings.max_rules - len(rules)) / (n_classes - 1 - level))
            if allowance and (self._truths == level).any():
                choose = self._strong_rules if self._paper else self._fitted_rules
                rules += [(level, pattern) for pattern in choose(level, allowance, part)]
        return rules

    def _strong_rules(self, level: int, allowance: int, progress: Progress) -> list[Pattern]:
        """The paper's strong rules, but for those that add no window to the ones before."""
        wanted, unwanted = self._truths == level, self._truths > level
        found = self._miner.candidates(wanted, unwanted, self._least(wanted), progress)
        *_counts, confidence = self._tally(found, wanted, unwanted)
        floor = self._min_confidence
        if self._settings.min_confidence is None:  # As the paper does, suit each level's rules.
            floor = min(floor, 0.95 * confidence.max(initial=0))
        strong = np.flatnonzero((confidence > 0) & (confidence >= floor))
        rules: list[Pattern] = []
        while len(strong) and len(rules) < allowance:
            added = found.matches[np.ix_(strong, wanted)].sum(axis=1)
            if not added.any():
                break
            best = strong[np.lexsort((_sizes(found)[strong], -confidence[strong], -added))[0]]
            rules.append(found.events.named(found.patterns[best]))
            wanted = wanted & ~found.matches[best]
        return rules

    def _fitted_rules(self, level: int, allowance: int, progress: Progress) -> list[Pattern]:
        members = self._truths == level
        rules: list[Pattern] = []
        while len(rules) < allowance:
            wanted, unwanted = members & self._open, (self._truths > level) & self._open
            if wanted.sum() < self._least(members):
                break
            rest = progress.part(1 - wanted.sum() / members.sum(), 1)
            found = self._miner.candidates(wanted, unwanted, self._least(members), rest)
            hits, false_alarms, confidence = self._tally(found, wanted, unwanted)
            worth = hits - _FALSE_ALARM_COST * false_alarms
            worth -= max(self._costs[0] * members.sum(), self._costs[1]) * _sizes(found)
            strong = np.flatnonzero((confidence > 0) & (confidence >= self._min_confidence))
            if not len(strong):
                break
            best = strong[np.argmax(worth[strong])]
            if rules and worth[best] <= 0:
                break
            rules.append(found.events.named(found.patterns[best]))
            self._open &= ~found.matches[best]
        return rules

    def _least(self, members: np.ndarray) -> int:
        """The fewest windows of the class with which a rule can reach the least re-support."""
        share = self._min_re_support / (1 - self._min_re_support)
        return max(math.ceil(share * members.sum() - 1e-9), 1)

    def _tally(
        self, found: Candidates, wanted: np.ndarray, unwanted: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Hits, false alarms and confidence, which is zero where re-support or lift fall short."""
        hits, false_alarms = (found.matches[:, mask].sum(axis=1) for mask in (wanted, unwanted))
        measures = rule_measures(hits, hits + false_alarms, wanted.sum(), (wanted | unwanted).sum())
        enough = measures["re_support"] >= self._min_re_support
        enough &= measures["lift"] > self._settings.min_lift
        return hits, false_alarms, np.where(enough, measures["confidence"], 0)


def _sizes(found: Candidates) -> np.ndarray:
    return np.array([sum(map(len, pattern)) for pattern in found.patterns])
