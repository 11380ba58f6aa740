"""The few rules that between them explain an outcome, out of the many that restate each other."""

import math

import numpy as np

from analysis.methods.apriori_levels import count_rows, pack
from analysis.methods.apriori_rules import GAIN_P, log_fisher
from analysis.quality.rules import MinedRules
from resources.progress import Progress

_CANDIDATES = 500  # Of each length, the most significant.
_MOST_EACH = 10
_MIN_NEW_SHARE = 0.02


def key_rules(rules: MinedRules, bits: np.ndarray, progress: Progress) -> np.ndarray:
    """A mask of the significant warnings that each explain rows which the others leave open."""
    is_key = np.zeros(len(rules), bool)
    single = (rules.consequents[:, 1:] < 0).all(axis=1)
    usable, sizes = rules.is_warning & rules.is_significant & single, rules.lengths
    # The last bit set holds the rows still open, and stands in for the padding.
    bits = np.vstack([bits, bits[:1]])
    for target in progress.each(np.unique(rules.consequents[usable, 0]).tolist()):
        own = np.flatnonzero(usable & (rules.consequents[:, 0] == target))
        own = own[np.argsort(rules.log_p[own], kind="stable")]
        pool = np.concatenate([own[sizes[own] == n][:_CANDIDATES] for n in np.unique(sizes[own])])
        bits[-1] = pack(np.ones(rules.rows, bool))
        is_key[pool[_cover(rules.take(pool), bits, target)]] = True
    return is_key


def _cover(rules: MinedRules, bits: np.ndarray, target: int) -> list[int]:
    def counts(left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        whole = np.column_stack([left, np.full(len(left), target)])
        return count_rows(bits, whole), count_rows(bits, left)

    left = np.column_stack([rules.antecedents, np.full(len(rules), -1)]) % len(bits)
    is_lean = np.ones(len(rules), bool)  # Each of its conditions matters.
    for column in range(rules.antecedents.shape[1]):
        gain = log_fisher(rules.both, rules.x, *counts(np.delete(left, column, axis=1)))
        is_lean &= (gain < math.log(GAIN_P)) | (rules.antecedents[:, column] < 0)
    pool = np.flatnonzero(is_lean) if is_lean.any() else np.arange(len(rules))
    chosen: list[int] = []
    while len(chosen) < _MOST_EACH:
        both, x = counts(left[pool])
        [y], [rows] = counts(np.array([[len(bits) - 1]]))
        # A rule must be worth having for the new rows alone, and dearer the longer it is.
        scores = log_fisher(both, x, y, rows) + rules.lengths[pool] * math.log(len(bits))
        useful = (both >= _MIN_NEW_SHARE * rules.y[0]) & (scores < math.log(GAIN_P))
        useful &= 4 * both >= 3 * rules.settings.min_confidence * x
        if not useful.any():
            break
        pool, scores = pool[useful], scores[useful]
        chosen.append(best := int(pool[scores.argmin()]))
        bits[-1] &= ~np.bitwise_and.reduce(bits[left[best]])
    return chosen or [int(rules.log_p.argmin())]
