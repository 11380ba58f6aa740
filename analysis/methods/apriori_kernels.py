"""The compiled depth-first search for itemsets. A set of rows is a bit set, in 64-bit words."""

from typing import NamedTuple

import numpy as np

from analysis.methods.cspade_kernels import popcount
from resources.kernels import inner, kernel

_kernel = kernel(_nrt=False)
_inner = inner(_nrt=False, forceinline=True)

_ONE = np.uint64(1)
_INDEX = np.uint64  # Unsigned, an index needs no check for counting from the end.
STRIDE = 8


class Space(NamedTuple):
    """Room to work. An atom is an item that extends the itemset in hand, with their count."""

    followers: np.ndarray
    entries: np.ndarray
    tally: np.ndarray  # By item; all zero between uses.
    met: np.ndarray
    atoms: np.ndarray
    stack: np.ndarray  # At each depth, the next atom and the end of its class.
    bits: np.ndarray


@_kernel
def count_items(items: np.ndarray, ends: np.ndarray, seen: np.ndarray, counts: np.ndarray) -> None:
    """Count the rows of each item. A repeat within a row becomes the item one past the last."""
    start = 0
    for row in range(len(ends)):
        for place in range(start, ends[row]):
            item = items[place]
            if seen[item] == row:
                items[place] = len(counts)
            else:
                seen[item] = row
                counts[item] += 1
        start = ends[row]


@_kernel
def index_rows(
    items: np.ndarray,
    ends: np.ndarray,
    ranks: np.ndarray,
    heads: np.ndarray,
    holders: np.ndarray,
    fill: np.ndarray,
    ranked: np.ndarray,
    tails: np.ndarray,
) -> None:
    """Write each row's frequent items into `ranked`, in order of rank.

    `tails` receives, item by item, the stretch of `ranked` that follows it in each of its rows.
    `heads` comes as the start of each item's entries in `tails`, and is left as their end.
    """
    start = kept = 0
    for row in range(len(ends)):
        fill[row] = kept
        for place in range(start, ends[row]):
            rank = ranks[items[place]]
            if rank >= 0:
                holders[heads[rank]] = row
                heads[rank] += 1
                kept += 1
        start, ends[row] = ends[row], kept
    start = 0
    for rank in range(len(heads)):
        for entry in range(start, heads[rank]):
            row = holders[entry]
            ranked[fill[row]] = rank
            fill[row] += 1
            tails[entry, 0], tails[entry, 1] = fill[row], ends[row]
        start = heads[rank]


@_inner
def _gather(ranked: np.ndarray, tails: np.ndarray, space: Space) -> int:
    """Line up what follows one item in its rows, each with the number of its row among them."""
    size, followers, entries = _INDEX(0), space.followers, space.entries
    for entry in range(len(tails)):
        start, length = _INDEX(tails[entry, 0]), _INDEX(tails[entry, 1] - tails[entry, 0])
        # Whole strides, since a loop whose length is hard to foresee costs more than the excess.
        for stride in range(_INDEX(0), length, _INDEX(STRIDE)):
            for place in range(STRIDE):
                followers[size + stride + _INDEX(place)] = ranked[start + stride + _INDEX(place)]
            for place in range(STRIDE):
                entries[size + stride + _INDEX(place)] = entry
        size += length
    return int(size)


@_inner
def _find_partners(size: int, min_count: int, space: Space) -> int:
    """List as atoms the followers that are frequent, from rare to common."""
    tally, atoms, met, count = space.tally, space.atoms, space.met, _INDEX(0)
    for item in space.followers[:size]:
        met[count] = item
        count += _INDEX(tally[item] == 0)
        tally[item] += 1
    partners = 0
    for item in met[:count]:
        if tally[item] >= min_count:
            place = partners
            while place and atoms[place - 1, 1] > tally[item]:
                atoms[place, 0], atoms[place, 1] = atoms[place - 1, 0], atoms[place - 1, 1]
                place -= 1
            atoms[place, 0], atoms[place, 1] = item, tally[item]
            partners += 1
        tally[item] = 0
    return partners


@_inner
def _set_bits(size: int, partners: int, words: int, space: Space) -> None:
    """Bit set k + 1 is that of atom k. Bit set 0 takes the bits of all other followers."""
    slots, bits = space.tally, space.bits
    for atom in range(partners):
        slots[space.atoms[atom, 0]] = atom + 1
    for place in range((partners + 1) * words):
        bits[place] = 0
    for place in range(size):
        entry = _INDEX(space.entries[place])
        word = _INDEX(slots[space.followers[place]] * words) + (entry >> _INDEX(6))
        bits[word] |= _ONE << (entry & _INDEX(63))
    for atom in range(partners):
        slots[space.atoms[atom, 0]] = 0


@_inner
def _extend(partners: int, words: int, min_count: int, space: Space, found: np.ndarray) -> int:
    """List one item's frequent extensions. Returns how many, or -1 if they do not fit."""
    atoms, bits, stack = space.atoms, space.bits, space.stack
    depth = total = 0
    stack[0, 0], stack[0, 1] = 0, partners
    while depth >= 0:
        atom, stop = stack[depth, 0], stack[depth, 1]
        if atom == stop:
            depth -= 1
            continue
        if total == len(found) or depth + 1 == len(stack):
            return -1
        stack[depth, 0] += 1
        found[total, 0], found[total, 1] = depth + 1, atoms[atom, 0]
        found[total, 2] = atoms[atom, 1]
        total += 1
        top, own = stop, _INDEX((atom + 1) * words)
        for other in range(atom + 1, stop):
            theirs, joint, count = _INDEX((other + 1) * words), _INDEX((top + 1) * words), 0
            for offset in range(_INDEX(words)):
                both = bits[own + offset] & bits[theirs + offset]
                bits[joint + offset] = both
                count += popcount(both)
            if count >= min_count:
                atoms[top, 0], atoms[top, 1] = atoms[other, 0], count
                top += 1
        depth += 1
        stack[depth, 0], stack[depth, 1] = stop, top
    return total


@_kernel
def search(
    ranked: np.ndarray,
    tails: np.ndarray,
    stops: np.ndarray,
    min_count: int,
    space: Space,
    found: np.ndarray,
    first_rank: int,
    total: int,
) -> tuple[int, int, int]:
    """List itemsets in `found`, in preorder, as depth, last item and count.

    Returns the item at which it ran out of room, the number found before it, and the words that
    `space.bits` must have; or 0 words, if it is `found` that is full.
    """
    for rank in range(first_rank, len(stops)):
        own = tails[stops[rank - 1] if rank else 0 : stops[rank]]
        if len(own) < min_count:
            continue
        size, words = _gather(ranked, own, space), (len(own) + 63) // 64
        partners = _find_partners(size, min_count, space)
        needed = (partners * min(partners, len(space.stack)) + 2) * words
        if needed > len(space.bits):
            return rank, total, needed
        if partners > 1:
            _set_bits(size, partners, words, space)
        added = _extend(partners, words, min_count, space, found[total + 1 :])
        if added < 0 or total == len(found):
            return rank, total, 0
        found[total, 0], found[total, 1], found[total, 2] = 0, rank, len(own)
        total += 1 + added
    return len(stops), total, 0


@_kernel
def spell_out(found: np.ndarray, items: np.ndarray, paths: np.ndarray, rows: np.ndarray) -> None:
    """Give each itemset a row of its items, in order. `paths` keeps the latest of each depth."""
    for index in range(len(found)):
        depth, item = found[index, 0], items[found[index, 1]]
        for place in range(depth + 1):
            lower = max(paths[depth - 1, place - 1], item) if place else item
            own = min(paths[depth - 1, place], lower) if place < depth else lower
            rows[index, place] = paths[depth, place] = own
