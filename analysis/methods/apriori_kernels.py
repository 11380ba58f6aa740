"""The compiled counting of itemsets. A set of rows is a bit set, in 64-bit words."""

import math

import numpy as np
from numba import njit

from analysis.methods.cspade_kernels import popcount

_kernel = njit(cache=True, nogil=True, _nrt=False, no_cfunc_wrapper=True)

_ONE = np.uint64(1)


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


@_kernel
def find_partners(
    ranked: np.ndarray, tails: np.ndarray, min_count: int, tally: np.ndarray, atoms: np.ndarray
) -> int:
    """List in `atoms` the items that follow one item often enough, each with its count."""
    met = 0
    for entry in range(len(tails)):
        for item in ranked[tails[entry, 0] : tails[entry, 1]]:
            if tally[item] == 0:
                atoms[met, 0] = item
                met += 1
            tally[item] += 1
    kept = 0
    for index in range(met):
        item = atoms[index, 0]
        if tally[item] >= min_count:
            atoms[kept, 0], atoms[kept, 1] = item, tally[item]
            kept += 1
        tally[item] = 0
    return kept


@_kernel
def search(
    ranked: np.ndarray,
    tails: np.ndarray,
    min_count: int,
    slots: np.ndarray,
    atoms: np.ndarray,
    partners: int,
    bits: np.ndarray,
    stack: np.ndarray,
    found: np.ndarray,
) -> int:
    """List in `found`, in preorder, the frequent extensions of one item: depth, item and count.

    Only itemsets that share all but their last item are joined, so none is tried twice. The bit
    sets span that item's rows alone. Returns how many there are, or -1 if they do not fit.
    """
    words = bits.shape[1]
    for atom in range(partners):
        slots[atoms[atom, 0]] = atom + 1
    for atom in range(partners + 1):
        for word in range(words):
            bits[atom, word] = 0
    for entry in range(len(tails)):
        word, bit = entry >> 6, _ONE << np.uint64(entry & 63)
        for item in ranked[tails[entry, 0] : tails[entry, 1]]:
            bits[slots[item], word] |= bit  # Row 0 takes the bits of all other items.
    for atom in range(partners):
        slots[atoms[atom, 0]] = 0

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
        found[total, 0], found[total, 1], found[total, 2] = (
            depth + 1,
            atoms[atom, 0],
            atoms[atom, 1],
        )
        total += 1
        top, own = stop, bits[atom + 1]
        for other in range(atom + 1, stop):
            theirs, joint, count = bits[other + 1], bits[top + 1], 0
            for word in range(words):
                both = own[word] & theirs[word]
                joint[word] = both
                count += popcount(both)
            if count >= min_count:
                atoms[top, 0], atoms[top, 1] = atoms[other, 0], count
                top += 1
        depth += 1
        stack[depth, 0], stack[depth, 1] = stop, top
    return total


@_kernel
def add_counts(
    bits: np.ndarray, itemsets: np.ndarray, prefix: np.ndarray, counts: np.ndarray
) -> None:
    """Add the rows that hold each itemset. Neighbours that share a prefix join it only once."""
    last, words = itemsets.shape[1] - 1, bits.shape[1]
    for index in range(len(itemsets)):
        is_new = index == 0
        for place in range(last):
            is_new = is_new or itemsets[index, place] != itemsets[index - 1, place]
        if is_new:
            for word in range(words):
                prefix[word] = ~np.uint64(0)
            for place in range(last):
                own = bits[itemsets[index, place]]
                for word in range(words):
                    prefix[word] &= own[word]
        own, count = bits[itemsets[index, last]], 0
        for word in range(words):
            count += popcount(prefix[word] & own[word])
        counts[index] += count


@_kernel
def mark_first(bits: np.ndarray, itemsets: np.ndarray, first: np.ndarray) -> None:
    """Give each row the place of the first itemset that it holds. Items of -1 are skipped."""
    for word in range(bits.shape[1]):
        unmarked = ~np.uint64(0)
        for index in range(len(itemsets)):
            rows = unmarked
            for place in range(itemsets.shape[1]):
                if itemsets[index, place] >= 0:
                    rows &= bits[itemsets[index, place], word]
            unmarked ^= rows
            while rows:
                first[64 * word + popcount(~rows & (rows - _ONE))] = index
                rows &= rows - _ONE
            if not unmarked:
                break


@_kernel
def fisher_logs(
    both: np.ndarray, x: np.ndarray, y: np.ndarray, total: np.ndarray, logs: np.ndarray
) -> None:
    for index in range(len(both)):
        a, n = both[index], total[index]
        b, c = x[index] - a, y[index] - a
        d = n - a - b - c
        if a * d <= b * c:
            logs[index] = 0.0
            continue
        first = -math.lgamma(n + 1)
        for margin in (a + b, c + d, a + c, b + d):
            first += math.lgamma(margin + 1)
        for cell in (a, b, c, d):
            first -= math.lgamma(cell + 1)
        term = tail = 1.0
        while term > 1e-12 * tail:
            a, d = a + 1, d + 1
            term *= b * c / (a * d)
            b, c = b - 1, c - 1
            tail += term
        logs[index] = min(first + math.log(tail), 0.0)
