"""Rules from the matrices of frequent itemsets, and which of them say nothing new."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from analysis.methods.apriori_levels import Levels

GAIN_P = 0.001  # A condition earns its place if chance gives its gain less often than this.

# From antecedents and consequents: the rows with both, and the rows with the antecedent.
Counter = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


class Block(NamedTuple):
    """Rules of one shape, a row each, with the counts of rows that hold both sides and each."""

    antecedents: np.ndarray
    consequents: np.ndarray
    both: np.ndarray
    x: np.ndarray
    y: np.ndarray

    def take(self, rules: np.ndarray) -> Block:
        return Block(*(part[rules] for part in self))


def extract(levels: Levels, min_confidence: float, max_consequent: int) -> Iterator[Block]:
    """Go through the matrix block by block, and grow consequents level by level.

    A consequent is a choice of the block's columns. Confidence can only fall as it grows, so it
    grows only in the rows where it has held.
    """
    for itemsets, counts in zip(levels.itemsets[2:], levels.counts[2:], strict=True):
        size = itemsets.shape[1]
        pending: list[tuple[list[int], np.ndarray]] = [([], np.arange(len(itemsets)))]
        while pending:
            chosen, rows = pending.pop()
            for column in range(chosen[-1] + 1 if chosen else 0, size):
                right = [*chosen, column]
                antecedents = np.delete(itemsets[rows], right, axis=1)
                x = levels.count_of(antecedents)
                if not len(held := np.flatnonzero(counts[rows] / x >= min_confidence)):
                    continue
                consequents = itemsets[rows[held]][:, right]
                y = levels.count_of(consequents)
                yield Block(antecedents[held], consequents, counts[rows[held]], x[held], y)
                if len(right) < min(size - 1, max_consequent):
                    pending.append((right, rows[held]))


def without_redundant(
    block: Block, counter: Counter, min_confidence: float, looser: np.ndarray | None = None
) -> Block:
    """Drop each rule that a more general one makes needless.

    That one is at least as confident; or it is confident enough itself, and worse by no more than
    chance. It has fewer conditions, or one that is looser: `looser` gives for each item the next
    that covers it, or -1.
    """

    def survives(rules: Block, general: np.ndarray) -> np.ndarray:
        both, x = counter(general, rules.consequents)
        better = rules.both * x > both * rules.x
        if general.shape[1]:
            close = np.flatnonzero(better & (both / x >= min_confidence))
            logs = log_fisher(rules.both[close], rules.x[close], both[close], x[close])
            better[close] = logs < math.log(GAIN_P)
        return better

    size = block.antecedents.shape[1]
    for fewer in range(size):
        for columns in combinations(range(size), fewer):
            block = block.take(survives(block, block.antecedents[:, list(columns)]))
    if looser is None:
        return block
    for column in range(size):
        general, kept = block.antecedents.copy(), np.ones(len(block.both), bool)
        rules = np.arange(len(general))
        while len(rules := rules[kept[rules] & (looser[general[rules, column]] >= 0)]):
            general[rules, column] = looser[general[rules, column]]
            kept[rules] = survives(block.take(rules), general[rules])
        block = block.take(kept)
    return block


def log_fisher(
    both: np.ndarray, x: np.ndarray, y: np.ndarray, total: np.ndarray | int
) -> np.ndarray:
    """The natural logarithm of Fisher's one-sided exact p; 0 where the lift is at most 1."""
    from analysis.methods.apriori_counting import fisher_logs  # The window does without numba.

    logs = np.empty(len(both))
    fisher_logs(*(np.full(len(both), part, np.float64) for part in (both, x, y, total)), logs)
    return logs


def possible_itemsets(group_sizes: Iterable[int], max_items: int) -> np.ndarray:
    """By their size from 0: how many itemsets take at most one item from each group."""
    ways = np.zeros(max_items + 1)
    ways[0] = 1
    for size in group_sizes:
        ways[1:] += size * ways[:-1]
    return ways
