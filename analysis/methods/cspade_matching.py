"""Finds given patterns in a database, by the joins that the miner uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis.methods import cspade_kernels as kernels
from analysis.methods.cspade_database import SequenceDatabase
from analysis.methods.cspade_records import END, Timing

Patterns = Iterable[Iterable[Iterable[Any]]]


@dataclass(slots=True)
class _Prefix:
    """A node of the tree of patterns, in which a shared beginning is joined only once."""

    rows: list[int] = field(default_factory=list)
    joining: dict[int, _Prefix] = field(default_factory=dict)
    opening: dict[int, _Prefix] = field(default_factory=dict)


@dataclass(slots=True)
class _Match:
    prefix: _Prefix
    words: np.ndarray
    masks: np.ndarray
    opens: bool
    earlier_ends: np.ndarray


def match(database: SequenceDatabase, patterns: Patterns, timing: Timing) -> np.ndarray:
    root, n_patterns = _prefix_tree(patterns, database.codes)
    contained = np.zeros((n_patterns, len(database)), bool)
    contained[root.rows] = True
    cover = database.empty_cover()
    ends = np.empty(len(database.layout.slot_sequence), END)
    out_words, out_masks = np.empty_like(cover.words), np.empty_like(cover.masks)

    def joins(
        children: dict[int, _Prefix], n_covered: int, opens: bool, own_ends: np.ndarray
    ) -> Iterator[_Match]:
        for code, child in children.items():
            size = kernels.join(
                cover,
                n_covered,
                code,
                database.item_lists,
                *database.id_list(code),
                out_words,
                out_masks,
            )
            if size:
                words, masks = out_words[:size].copy(), out_masks[:size].copy()
                yield _Match(child, words, masks, opens, own_ends)
        cover.masks[cover.words[:n_covered]] = 0

    pending = [
        _Match(child, *database.id_list(code), True, ends[:0])
        for code, child in root.opening.items()
    ]
    while pending:
        found = pending.pop()
        prefix, words, masks = found.prefix, found.words, found.masks
        for row in prefix.rows:
            kernels.mark_sequences(words, masks, database.layout, contained[row])
        size = 0
        if prefix.opening or (prefix.joining and timing.has_window):
            size = kernels.list_ends(
                words, masks, found.opens, found.earlier_ends, database.layout, timing, ends
            )
        own_ends = ends[:size].copy() if timing.has_window else ends[:0]
        if prefix.opening:
            n_covered = kernels.cover_followers(ends[:size], timing, cover)
            pending.extend(joins(prefix.opening, n_covered, True, own_ends))
        if prefix.joining:
            n_covered = kernels.cover_own_slots(words, masks, cover)
            pending.extend(joins(prefix.joining, n_covered, False, own_ends))
    return contained


def _prefix_tree(patterns: Patterns, codes: dict[Any, int]) -> tuple[_Prefix, int]:
    """The tree of the patterns whose items are all known, and the number of patterns given."""
    unknown = -1
    try:
        coded = [
            [sorted({codes.get(item, unknown) for item in element}) for element in pattern]
            for pattern in patterns
        ]
    except TypeError as error:
        raise ValueError(f"each pattern must be a tuple of tuples of items: {error}") from error
    root = _Prefix()
    for row, pattern in enumerate(coded):
        if not all(pattern):
            raise ValueError(f"pattern {row} has an empty element")
        if any(element[0] == unknown for element in pattern):
            continue
        prefix = root
        for first, *others in pattern:
            prefix = prefix.opening.setdefault(first, _Prefix())
            for code in others:
                prefix = prefix.joining.setdefault(code, _Prefix())
        prefix.rows.append(row)
    return root, len(coded)
