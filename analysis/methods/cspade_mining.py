"""One run of the cSPADE search: counts F2, then feeds the compiled walk with memory."""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import numpy as np

from analysis.methods import cspade_kernels as kernels
from analysis.methods.cspade_database import SequenceDatabase
from analysis.methods.cspade_records import (
    ATOM,
    CLASS,
    END,
    FOUND,
    POSITION,
    Pairs,
    Shape,
    Stacks,
    Timing,
)

_SHARE_FOR_PAIRS = 0.1
_INITIAL_ROOM = 64


def mine(
    database: SequenceDatabase,
    min_count: int,
    timing: Timing,
    shape: Shape,
    max_patterns: int,
    checkpoint: Callable[[float], object],
) -> np.ndarray | None:
    """The frequent patterns as `FOUND` rows, or None if there are too many."""
    frequent = np.flatnonzero(database.item_counts >= min_count)
    n_known = len(frequent)
    row_sizes = np.zeros(2 * len(database.items), np.int64)
    rows = [np.empty(0, np.int64)]
    for done, (code, joining, opening) in enumerate(
        _frequent_partners(database, frequent, min_count, timing, shape)
    ):
        checkpoint(_SHARE_FOR_PAIRS * done / len(frequent))
        n_known += len(joining) + len(opening)
        if n_known > max_patterns:
            return None
        row_sizes[2 * code : 2 * code + 2] = len(joining), len(opening)
        rows += joining, opening
    pairs = Pairs(np.append(0, np.cumsum(row_sizes)), np.concatenate(rows))

    stacks = _top_level(database, frequent, shape)
    cover = database.empty_cover()
    while True:
        status = kernels.search(
            stacks, cover, database.item_lists, pairs, database.layout, timing, shape, min_count
        )
        depth, n_found = stacks.position[0].item()
        if max(n_found, _patterns_implied(stacks, timing)) > max_patterns:
            return None
        if status == kernels.FINISHED:
            checkpoint(1.0)
            return stacks.found[:n_found].copy()
        if status == kernels.PAUSED:
            done = int(stacks.classes[0]["next_atom"]) - (depth > 0)
            checkpoint(1 - (1 - _SHARE_FOR_PAIRS) * (1 - done / len(frequent)))
        else:
            stacks = _with_more_room(stacks, status, max_patterns)


def _frequent_partners(
    database: SequenceDatabase, frequent: np.ndarray, min_count: int, timing: Timing, shape: Shape
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each frequent item x, with the items y of the frequent (x y) and those of x → y."""
    cover = database.empty_cover()
    ends = np.empty(len(database.layout.slot_sequence), END)
    counts, latest_sequence, partners = np.zeros((3, len(database.items)), np.int64)

    def covered_items(n_covered: int) -> np.ndarray:
        size = kernels.frequent_covered_items(
            cover,
            n_covered,
            database.layout.slot_sequence,
            database.slot_starts,
            database.slot_items,
            min_count,
            counts,
            latest_sequence,
            partners,
        )
        return np.sort(partners[:size])

    for code in frequent.tolist():
        words, masks = database.id_list(code)
        joining = opening = partners[:0]
        if shape.max_items > 1 and shape.max_width > 1:
            joining = covered_items(kernels.cover_own_slots(words, masks, cover))
        if shape.max_items > 1 and shape.max_length > 1:
            size = kernels.list_ends(words, masks, True, ends[:0], database.layout, timing, ends)
            opening = covered_items(kernels.cover_followers(ends[:size], timing, cover))
        yield code, joining[joining > code], opening


def _top_level(database: SequenceDatabase, frequent: np.ndarray, shape: Shape) -> Stacks:
    """Stacks that hold the class of the empty prefix, whose atoms are the frequent items."""
    atoms = np.zeros(len(frequent), ATOM)
    atoms["item"] = frequent
    atoms["opens"] = True
    atoms["count"] = database.item_counts[frequent]
    atoms["list_start"] = database.item_lists.starts[frequent]
    atoms["list_stop"] = database.item_lists.starts[frequent + 1]
    classes = np.zeros(shape.max_items + 2, CLASS)
    classes[0]["atoms_stop"] = len(frequent)
    classes[0]["lists_stop"] = len(database.words)
    return Stacks(
        position=np.zeros(1, POSITION),
        classes=classes,
        atoms=_grown(atoms),
        words=_grown(database.words),
        masks=_grown(database.masks),
        ends=np.empty(_INITIAL_ROOM, END),
        found=np.empty(0, FOUND),
    )


def _grown(array: np.ndarray, at_most: int | None = None) -> np.ndarray:
    size = 2 * len(array) + _INITIAL_ROOM
    grown = np.empty(size if at_most is None else min(size, at_most), array.dtype)
    grown[: len(array)] = array
    return grown


def _with_more_room(stacks: Stacks, status: int, max_patterns: int) -> Stacks:
    if status == kernels.LISTS_FULL:
        return stacks._replace(words=_grown(stacks.words), masks=_grown(stacks.masks))
    if status == kernels.ATOMS_FULL:
        return stacks._replace(atoms=_grown(stacks.atoms))
    if status == kernels.ENDS_FULL:
        return stacks._replace(ends=_grown(stacks.ends))
    return stacks._replace(found=_grown(stacks.found, at_most=max_patterns + 1))


def _patterns_implied(stacks: Stacks, timing: Timing) -> int:
    """How many patterns must at least be frequent, given the one that the search has reached.

    One long pattern shows a run to be hopeless well before its parts have been counted.
    """
    depth = stacks.position[0]["depth"]
    if depth == 0:
        return 0
    path: Any = stacks.atoms[stacks.classes["next_atom"][:depth] - 1]
    widths = np.diff(np.flatnonzero(path["opens"]), append=depth).tolist()
    by_thinning_elements = prod(2**width - 1 for width in widths)
    if timing.has_max_gap:
        return by_thinning_elements
    by_dropping_items = 2 ** len(set(path["item"].tolist())) - 1
    return max(by_thinning_elements, by_dropping_items)
