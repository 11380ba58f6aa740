"""Frequent itemsets of transactions, each a list of integers.

The search is depth-first, and joins only itemsets that share all but their last item. Items go
from rare to common, and each item's bit sets span its own rows alone, so that memory follows the
size of the data however sparse it is. `apriori_levels` is the level-by-level form, for tables.
"""

import math
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

DEFAULT_MAX_ITEMSETS = 10_000_000  # 120 MB of results
_ROWS_AT_A_TIME = 4096
_FIRST_CAPACITY = 1 << 18


class TooManyItemsets(Exception):
    """There are more than `limit`. At `suggested_count`, if there is one, they are few enough."""

    def __init__(self, limit: int, suggested_count: int | None = None) -> None:
        super().__init__(limit, suggested_count)
        self.limit, self.suggested_count = limit, suggested_count

    def __str__(self) -> str:
        advice = f": try a min_count of {self.suggested_count}" if self.suggested_count else ""
        return f"more than {self.limit:,} frequent itemsets{advice}"


class FrequentItemsets:
    """Iterates as `(items, count)`, with the items in ascending order. Tuples are made lazily."""

    def __init__(self, found: np.ndarray, items: np.ndarray) -> None:
        self._found, self._items = found, items

    def __len__(self) -> int:
        return len(self._found)

    def __iter__(self) -> Iterator[tuple[tuple[int, ...], int]]:
        return chain.from_iterable(self._batches())

    def _batches(self) -> Iterator[Iterable[tuple[tuple[int, ...], int]]]:
        from analysis.methods import apriori_kernels as kernels

        longest = int(self._found[:, 0].max(initial=0)) + 1
        paths, rows = (np.empty((n, longest), np.int64) for n in (longest, _ROWS_AT_A_TIME))
        for start in range(0, len(self), _ROWS_AT_A_TIME):
            found = self._found[start : start + _ROWS_AT_A_TIME]
            kernels.spell_out(found, self._items, paths, rows)
            for depth in range(longest):
                own = np.flatnonzero(found[:, 0] == depth)
                itemsets = zip(*rows[own, : depth + 1].T.tolist(), strict=True)
                yield zip(itemsets, found[own, 2].tolist(), strict=True)


def frequent_itemsets(
    transactions: Iterable[Iterable[int]],
    min_count: int,
    *,
    max_itemsets: int = DEFAULT_MAX_ITEMSETS,
) -> FrequentItemsets:
    """Every itemset that at least `min_count` transactions hold, and how many do.

    Raises TooManyItemsets if there are more than `max_itemsets`, and ValueError on a bad argument.
    """
    from analysis.methods.cspade_database import whole_number  # It brings numba along.

    min_count = whole_number("min_count", min_count, 1)
    max_itemsets = whole_number("max_itemsets", max_itemsets, 0)
    index = _Index(*_flattened(transactions), min_count)
    found = index.mine(min_count, max_itemsets)
    if found is None:
        better = least_fitting_count(
            lambda count: index.mine(count, max_itemsets // 4) is not None, min_count, index.rows
        )
        raise TooManyItemsets(max_itemsets, better)
    return FrequentItemsets(found, index.items)


def least_fitting_count(fits: Callable[[int], bool], too_low: int, highest: int) -> int | None:
    """A count that fits, within a tenth of the least that does."""
    if too_low >= highest or not fits(highest):
        return None
    while highest > max(1.1 * too_low, too_low + 1):
        middle = max(math.isqrt(too_low * highest), too_low + 1)
        too_low, highest = (too_low, middle) if fits(middle) else (middle, highest)
    return highest


def _flattened(transactions: Iterable[Iterable[int]]) -> tuple[np.ndarray, np.ndarray]:
    """All items in one array, and where each transaction ends."""
    items = array("q")
    try:
        rows: list[Any] = transactions if isinstance(transactions, list) else list(transactions)
        if set(map(type, rows)) != {list}:
            rows = [list(row) for row in rows]
        deque(map(items.fromlist, rows), maxlen=0)
    except TypeError, OverflowError:
        raise ValueError("transactions must be lists of 64-bit integers") from None
    return np.frombuffer(items, np.int64), np.fromiter(map(len, rows), np.int64, len(rows)).cumsum()


class _Index:
    """For each frequent item, the commoner items of each of its rows."""

    def __init__(self, items: np.ndarray, ends: np.ndarray, min_count: int) -> None:
        from analysis.methods import apriori_kernels as kernels

        if len(items) and items.min() >= 0 and (most := items.max()) < 2 * len(items) + 1024:
            names = np.arange(most + 1)
        else:
            names, items = np.unique(items, return_inverse=True)
        counts = np.zeros(len(names), np.int64)
        kernels.count_items(items, ends, np.full(len(names), -1), counts)
        frequent = np.flatnonzero(counts >= min(min_count, len(ends) + 1))
        frequent = frequent[np.argsort(counts[frequent], kind="stable")]
        ranks = np.full(len(names) + 1, -1, np.int32)
        ranks[frequent] = np.arange(len(frequent))
        self.rows, self.items = len(ends), names[frequent]
        counts = counts[frequent]
        self._stops, size = counts.cumsum() - counts, int(counts.sum())
        self._ranked = np.empty(size + kernels.STRIDE, np.uint32)
        self._tails = np.empty((size, 2), np.uint32)
        scratch = np.empty(size, np.uint32), np.empty_like(ends)
        kernels.index_rows(items, ends, ranks, self._stops, *scratch, self._ranked, self._tails)

    def mine(self, min_count: int, limit: int) -> np.ndarray | None:
        """Rows of depth, item and count, each after its prefix. None if they exceed `limit`."""
        from analysis.methods import apriori_kernels as kernels

        # An itemset of d items has 2^d − 1 frequent subsets, which bounds the depth.
        depth, items = limit.bit_length() + 2, len(self.items)
        space = kernels.Space(
            followers=np.empty_like(self._ranked),
            entries=np.empty_like(self._ranked),
            tally=np.zeros(items, np.uint32),
            met=np.empty(items + 1, np.uint32),
            atoms=np.empty((items * depth, 2), np.uint32),
            stack=np.empty((depth, 2), np.int64),
            bits=np.empty(_FIRST_CAPACITY, np.uint64),
        )
        found, rank, total = np.empty((min(_FIRST_CAPACITY, limit), 3), np.int32), 0, 0
        while True:
            rank, total, words = kernels.search(
                self._ranked, self._tails, self._stops, min_count, space, found, rank, total
            )
            if rank == items:
                found.resize((total, 3), refcheck=False)
                return found
            if words:
                space = space._replace(bits=np.empty(2 * words, np.uint64))
            elif len(found) < limit:
                kept, found = found[:total], np.empty((min(8 * len(found), limit), 3), np.int32)
                found[:total] = kept
            else:
                return None
