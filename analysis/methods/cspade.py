"""Frequent sequences under limits on time and shape: Zaki's cSPADE.

A sequence is a list of `(time, items)` events. A pattern is a tuple of elements, each a sorted
tuple of items. A sequence contains a pattern when events at increasing times hold its elements in
turn, such that

- consecutive elements are from `min_gap` to `max_gap` apart, and
- the last element is at most `window` after the first.

All limits are inclusive, and None means no limit.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from analysis.methods.apriori import least_fitting_count
from analysis.methods.cspade_database import SequenceDatabase, Sequences, whole_number
from analysis.methods.cspade_matching import Patterns, match
from analysis.methods.cspade_mining import mine
from analysis.methods.cspade_records import Shape

__all__ = [
    "DEFAULT_MAX_PATTERNS",
    "FrequentSequences",
    "Pattern",
    "SequenceDatabase",
    "TooManyPatterns",
    "frequent_sequences",
    "occurrences",
]

Pattern = tuple[tuple[Any, ...], ...]

DEFAULT_MAX_PATTERNS = 1_000_000  # Reaching it is what a hopeless search costs: a second or two.
_PROBED_PATTERNS = 100_000
_ROWS_AT_A_TIME = 4096


class TooManyPatterns(Exception):
    """More than `limit` patterns are frequent. At `suggested_count`, if there is one, few are."""

    def __init__(self, limit: int, suggested_count: int | None = None) -> None:
        super().__init__(limit, suggested_count)
        self.limit, self.suggested_count = limit, suggested_count

    def __str__(self) -> str:
        advice = "tighten a limit on length, width or gaps"
        if self.suggested_count is not None:
            advice = f"raise the support to {self.suggested_count:,} sequences, or {advice}"
        return f"more than {self.limit:,} frequent patterns: {advice}"


class FrequentSequences:
    """Iterates as `(pattern, count)`, each pattern after its prefixes. Tuples are made lazily."""

    def __init__(self, found: np.ndarray, items: list[Any]) -> None:
        self._found = found
        self._items = items

    def __len__(self) -> int:
        return len(self._found)

    def __iter__(self) -> Iterator[tuple[Pattern, int]]:
        prefixes: list[Pattern] = [()]
        for start in range(0, len(self), _ROWS_AT_A_TIME):
            for depth, code, count, opens in self._found[start : start + _ROWS_AT_A_TIME].tolist():
                prefix, item = prefixes[depth], self._items[code]
                pattern = (*prefix, (item,)) if opens else (*prefix[:-1], (*prefix[-1], item))
                prefixes[depth + 1 :] = (pattern,)
                yield pattern, count


def frequent_sequences(
    sequences: Sequences | SequenceDatabase,
    min_count: int,
    *,
    min_gap: int = 1,
    max_gap: int | None = None,
    window: int | None = None,
    max_length: int | None = None,
    max_width: int | None = None,
    max_items: int | None = None,
    max_patterns: int = DEFAULT_MAX_PATTERNS,
    suggest: bool = True,
    checkpoint: Callable[[float], object] | None = None,
) -> FrequentSequences:
    """Every pattern that at least `min_count` sequences contain, and how many do.

    A pattern has at most `max_length` elements, `max_width` items in an element and `max_items`
    items in all. `checkpoint` is given the share done, from 0 to 1, after each top-level class and
    now and then within a long one; it may raise to cancel.

    Raises TooManyPatterns if there are more than `max_patterns`, and ValueError on a bad argument.
    Unless `suggest` is false, a few smaller searches first find a `min_count` that fits.
    """
    min_count = whole_number("min_count", min_count, 1)
    max_patterns = whole_number("max_patterns", max_patterns, 0)
    if checkpoint is not None and not callable(checkpoint):
        raise ValueError(f"checkpoint must be callable, not {checkpoint!r}")
    database = _as_database(sequences)
    most = max(database.most_items_in_a_sequence, 1)
    limits = {"max_length": max_length, "max_width": max_width, "max_items": max_items}
    shape = Shape(
        **{
            name: most if limit is None else min(whole_number(name, limit, 1), most)
            for name, limit in limits.items()
        }
    )
    timing, report = database.timing(min_gap, max_gap, window), checkpoint or (lambda _share: None)
    found = mine(database, min(min_count, len(database) + 1), timing, shape, max_patterns, report)
    if found is None:

        def fits(count: int) -> bool:
            most = min(max_patterns, _PROBED_PATTERNS)
            return mine(database, count, timing, shape, most, lambda _share: report(1)) is not None

        better = least_fitting_count(fits, min_count, len(database)) if suggest else None
        raise TooManyPatterns(max_patterns, better)
    return FrequentSequences(found, database.items)


def occurrences(
    sequences: Sequences | SequenceDatabase,
    patterns: Patterns,
    *,
    min_gap: int = 1,
    max_gap: int | None = None,
    window: int | None = None,
) -> np.ndarray:
    """Which sequences contain each pattern: booleans of shape (patterns, sequences).

    A pattern with an unknown item is in no sequence; the empty pattern is in all.
    """
    database = _as_database(sequences)
    return match(database, patterns, database.timing(min_gap, max_gap, window))


def _as_database(sequences: Sequences | SequenceDatabase) -> SequenceDatabase:
    if isinstance(sequences, SequenceDatabase):
        return sequences
    return SequenceDatabase.from_lists(sequences)
