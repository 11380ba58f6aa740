"""The two searches: among all columns' states, and for the causes of one result."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.methods.apriori import TooManyItemsets
from analysis.methods.apriori_levels import Levels, count_rows, pack, unpack
from analysis.methods.apriori_rules import (
    Block,
    extract,
    log_fisher,
    possible_itemsets,
    without_redundant,
)
from analysis.methods.cuts import CUTS_TRIED
from analysis.quality.columns import Column
from analysis.quality.items import NO_WORDS, Item, bits_of, span
from analysis.quality.proposal import states_in_use
from analysis.quality.settings import MiningSettings
from analysis.quality.table import Table
from resources.progress import Progress

_MAX_TAILS = 100  # For one result. Of more, those that bear on it most are used.


@dataclass(frozen=True)
class Search:
    """A table's items as bit sets. A tail is everything on one side of a cut."""

    items: list[Item]
    bits: np.ndarray
    rows: int
    settings: MiningSettings
    groups: np.ndarray  # Items that exclude or contain each other share a group.
    is_state: np.ndarray
    is_tail: np.ndarray
    is_cause: np.ndarray

    @classmethod
    def of(
        cls, table: Table, columns: Sequence[Column], settings: MiningSettings, with_tails: bool
    ) -> Search:
        """`with_tails` prepares for `causes`."""
        found: list[tuple[Item, int, bool, bool, bool]] = []
        for number, column in enumerate(columns):
            is_cause, states = column.role == "condition", states_in_use(table, [column])
            tails: dict[Item, bool] = {}  # Each group runs from loose to strict.
            if with_tails and is_cause and not column.limits and settings.method == "default":
                tails |= {span(column, cut, None): True for cut in column.cuts or []}
                tails |= {span(column, None, cut): False for cut in (column.cuts or [])[::-1]}
            found += [(i, 2 * number + up, i in states, True, True) for i, up in tails.items()]
            found += [(i, 2 * number, True, False, is_cause) for i in states if i not in tails]
        items = [entry[0] for entry in found]
        groups, *masks = np.array([entry[1:] for entry in found], int).reshape(-1, 4).T
        bits = bits_of(items, table)
        return cls(items, bits, len(table), settings, groups, *(mask > 0 for mask in masks))

    def thinned(self, most_rows: int) -> Search:
        """On an even sample of the rows."""
        if (step := self.rows // most_rows) < 2:
            return self
        bits = np.ascontiguousarray(self.bits[:, :-1:step])
        return replace(self, bits=bits, rows=64 * bits.shape[1])

    def counts(self) -> np.ndarray:
        return np.bitwise_count(self.bits).sum(axis=1, dtype=np.int64)

    def associations(self, min_count: int, limit: int, progress: Progress) -> Iterator[Block]:
        """Rules between any columns' states."""
        settings, used = self.settings, self._general()
        levels = Levels(
            self.bits[used],
            self.rows,
            min_count,
            settings.max_conditions + 1,
            limit,
            self.groups[used] // 2,
            progress.part(0, 0.7),
        )

        def counter(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return levels.count_of(np.sort(np.hstack([left, right]))), levels.count_of(left)

        longest = settings.max_conditions if settings.method == "paper" else 1
        for block in extract(levels, settings.min_confidence, longest):
            progress(0.7)
            block = block.take(self.is_cause[used][block.antecedents].all(axis=1))
            if settings.drops_redundant:
                block = without_redundant(block, counter, settings.min_confidence)
            yield Block(used[block.antecedents], used[block.consequents], *block[2:])

    def causes(
        self, target: int, min_count: int, limit: int, progress: Progress
    ) -> Iterator[Block]:
        """Rules with one result. Itemsets are sought among its own rows, which are often few."""
        settings, used = self.settings, self._conditions(target)
        if (y := int(np.bitwise_count(self.bits[target]).sum())) < min_count or not len(used):
            return
        rows, bits = np.flatnonzero(unpack(self.bits[target], self.rows)), self.bits[used]
        among = np.array([pack(unpack(own, self.rows)[rows]) for own in bits])
        groups = self.groups[used]
        levels = Levels(
            among, y, min_count, settings.max_conditions, limit, groups, progress.part(0, 0.3)
        )
        totals = [np.array([self.rows])]
        totals += [
            count_rows(bits, level, lambda _: progress(0.3)) for level in levels.itemsets[1:]
        ]

        def counter(left: np.ndarray, _right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            places = levels.find(left)
            return levels.counts[left.shape[1]][places], totals[left.shape[1]][places]

        nested = self.is_tail[used] & (np.diff(groups, prepend=-1) == 0)
        looser = np.where(nested, np.arange(len(used)) - 1, -1)
        for left, both, x in list(zip(levels.itemsets, levels.counts, totals, strict=True))[1:]:
            progress(0.8)
            block = Block(left, np.full((len(x), 1), target), both, x, np.full(len(x), y))
            block = block.take(both / x >= settings.min_confidence)
            if settings.drops_redundant:
                block = without_redundant(block, counter, settings.min_confidence, looser)
            yield block._replace(antecedents=used[block.antecedents])

    def possible_rules(self, targets: int, with_associations: bool) -> float:
        """All that could have been found, at every cut that was tried."""
        most = self.settings.max_conditions
        sizes = Counter(self.groups[self.is_cause & ~self._is_inner()].tolist())
        binned = [item.word is None for item in self.items] & self.is_cause
        for group in set(self.groups[binned].tolist()):
            sizes[group] = max(sizes[group], min(CUTS_TRIED, self.rows - 1))
        possible = targets * possible_itemsets(sizes.values(), most)[1:].sum()
        if with_associations:
            ways = possible_itemsets(np.bincount(self.groups[self._general()] // 2), most + 1)
            splits = np.arange(len(ways))
            possible += (
                ways[2:] @ (2**splits - 2 if self.settings.method == "paper" else splits)[2:]
            )
        return max(float(possible), 1.0)

    def _general(self) -> np.ndarray:
        """A difference would restate its columns, and a flag's 0 says that nothing happened."""
        plain = [not (i.difference or (i.is_usual and _is_no(i))) for i in self.items]
        return np.flatnonzero(self.is_state & np.array(plain, bool))

    def _is_inner(self) -> np.ndarray:
        """The bins that two tails can stand for."""
        return ~self.is_tail & np.isin(self.groups // 2, self.groups[self.is_tail] // 2)

    def _conditions(self, target: int) -> np.ndarray:
        own = set(self.items[target].sources)
        apart = np.array([own.isdisjoint(item.sources) for item in self.items])
        usable = self.is_cause & apart & ~self._is_inner()
        if len(tails := np.flatnonzero(usable & self.is_tail)) > _MAX_TAILS:
            pairs = np.column_stack([tails, np.full(len(tails), target)])
            both, counts = count_rows(self.bits, pairs), self.counts()
            x, y = counts[tails], counts[np.full(len(tails), target)]
            # The side that lacks the result may still matter beside another condition.
            raising, lowering = log_fisher(both, x, y, self.rows), both * self.rows < x * y
            opposite = log_fisher(y - both, self.rows - x, y, self.rows)
            weight = np.where(lowering, opposite / 10, raising)
            usable[tails[np.argsort(weight, kind="stable")[_MAX_TAILS:]]] = False
        return np.flatnonzero(usable)


def _is_no(item: Item) -> bool:
    return (item.word or "").lower() in NO_WORDS


def least_count(share: float, rows: int) -> int:
    """The fewest rows whose share, as it will be reported, is at least `share`."""
    count = max(math.ceil(share * rows) - 1, 1)
    return count if count / rows >= share else count + 1


def limited(blocks: Iterator[Block], limit: int) -> list[Block]:
    kept, total = [], 0
    for block in blocks:
        if (total := total + len(block.both)) > limit:
            raise TooManyItemsets(limit)
        kept.append(block)
    return kept
