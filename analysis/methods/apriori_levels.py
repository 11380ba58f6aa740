"""Apriori level by level, with candidates that are never duplicate or redundant.

Two itemsets are joined only if they share all but their last item, and only if every subset of
their union is frequent. Each level is a matrix with an itemset a row, in lexicographic order.
"""

from collections.abc import Callable, Iterator

import numpy as np

from analysis.methods.apriori import TooManyItemsets

_JOINS_AT_A_TIME = 1 << 18
_WORDS_AT_A_TIME = 256  # So that every item's share stays in the processor's cache.

Checkpoint = Callable[[float], object]


def pack(mask: np.ndarray) -> np.ndarray:
    """Booleans as a bit set."""
    packed = np.zeros((len(mask) + 63) // 64 * 8, np.uint8)
    packed[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return packed.view(np.uint64)


def unpack(bits: np.ndarray, rows: int) -> np.ndarray:
    return np.unpackbits(bits.view(np.uint8), count=rows, bitorder="little").view(bool)


def count_rows(
    bits: np.ndarray, itemsets: np.ndarray, checkpoint: Checkpoint = lambda share: None
) -> np.ndarray:
    """How many rows hold each itemset. `bits` has a bit set for each item."""
    from analysis.methods.apriori_counting import add_counts  # The window does without numba.

    itemsets = np.ascontiguousarray(itemsets, np.int32)
    counts, prefix = np.zeros(len(itemsets), np.int64), np.empty(_WORDS_AT_A_TIME, np.uint64)
    for start in range(0, bits.shape[1], _WORDS_AT_A_TIME):
        checkpoint(start / bits.shape[1])
        part = np.ascontiguousarray(bits[:, start : start + _WORDS_AT_A_TIME])
        add_counts(part, itemsets, prefix, counts)
    return counts


def first_matches(
    bits: np.ndarray, itemsets: np.ndarray, rows: int, checkpoint: Checkpoint = lambda share: None
) -> np.ndarray:
    """For each row, the place of the first itemset that it holds, or -1. Pad itemsets with -1."""
    from analysis.methods.apriori_counting import mark_first

    itemsets, first = np.ascontiguousarray(itemsets, np.int32), np.full(64 * bits.shape[1], -1)
    for start in range(0, bits.shape[1], _WORDS_AT_A_TIME):
        checkpoint(start / bits.shape[1])
        part = np.ascontiguousarray(bits[:, start : start + _WORDS_AT_A_TIME])
        mark_first(part, itemsets, first[64 * start :])
    return first[:rows]


class Levels:
    """The frequent itemsets. Level k holds those of k items; level 0 holds the empty one."""

    def __init__(
        self,
        bits: np.ndarray,
        rows: int,
        min_count: int,
        max_items: int,
        max_candidates: int,
        groups: np.ndarray | None = None,
        checkpoint: Checkpoint = lambda share: None,
    ) -> None:
        """Items of one group are never joined. Raises TooManyItemsets before it counts too many."""
        self._items = len(bits)
        self._groups = np.arange(len(bits)) if groups is None else groups
        self.itemsets, self.counts = [np.empty((1, 0), np.int32)], [np.array([rows])]
        self._keys = [np.zeros(1, np.int64)]  # The prefix's place, and the last item, as a number.
        self.candidates = 0
        keys = np.arange(len(bits))
        for size in range(1, min(max_items, len(bits)) + 1):
            if size > 1:
                keys = self._candidate_keys(max_candidates)
            self.candidates += len(keys)
            prefixes, last = np.divmod(keys, self._items)
            itemsets = np.column_stack([self.itemsets[-1][prefixes], last.astype(np.int32)])
            counts = count_rows(
                bits, itemsets, lambda share: checkpoint((len(self.counts) - 1 + share) / max_items)
            )
            if not (frequent := counts >= min_count).any():
                break
            self.itemsets.append(itemsets[frequent])
            self.counts.append(counts[frequent])
            self._keys.append(keys[frequent])

    def __len__(self) -> int:
        return sum(map(len, self.itemsets[1:]))

    def find(self, itemsets: np.ndarray) -> np.ndarray:
        """Each sorted itemset's place in its level, or -1."""
        places = np.zeros(len(itemsets), np.int64)
        for keys, items in zip(self._keys[1:], itemsets.T, strict=False):
            wanted = places * self._items + items
            places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            places[keys[places] != wanted] = -1
        return places

    def count_of(self, itemsets: np.ndarray) -> np.ndarray:
        """For itemsets that are known to be frequent."""
        return self.counts[itemsets.shape[1]][self.find(itemsets)]

    def _candidate_keys(self, limit: int) -> np.ndarray:
        level, kept, total = self.itemsets[-1], [np.empty(0, np.int64)], self.candidates
        for first, second in _pairs(self._keys[-1] // self._items):
            wanted = self._groups[level[first, -1]] != self._groups[level[second, -1]]
            first, last = first[wanted], level[second[wanted], -1]
            for dropped in range(level.shape[1] - 1):
                subsets = np.column_stack([np.delete(level[first], dropped, axis=1), last])
                wanted = self.find(subsets) >= 0
                first, last = first[wanted], last[wanted]
            kept.append(first * self._items + last)
            if (total := total + len(first)) > limit:
                raise TooManyItemsets(limit)
        return np.concatenate(kept)


def _pairs(prefixes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Every pair of places with one prefix, a bounded number at a time."""
    later = np.searchsorted(prefixes, prefixes, side="right") - np.arange(len(prefixes)) - 1
    edges = np.flatnonzero(np.diff(later.cumsum() // _JOINS_AT_A_TIME)) + 1
    for places in np.split(np.arange(len(prefixes)), edges):
        counts = later[places]
        first = np.repeat(places, counts)
        yield first, first + 1 + np.arange(len(first)) - np.repeat(counts.cumsum() - counts, counts)
