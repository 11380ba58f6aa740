"""The compiled joins and search of cSPADE.

The kernels allocate nothing. They stay in one file because numba's cache does not notice when a
function called from another file has changed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from analysis.methods.cspade_records import Cover, ItemLists, Layout, Pairs, Shape, Stacks, Timing
from resources.kernels import inner, kernel

# Without reference counting the kernels compile sooner, and pass arrays about at no cost.
_kernel = kernel(_nrt=False)
_inner = inner(_nrt=False, forceinline=True)

_NONE = np.uint64(0)
_ONE = np.uint64(1)
_ALL = np.uint64(2**64 - 1)
_BISECT_RATIO = 32
_WORK_BETWEEN_PAUSES = 20_000_000

# Why `search` returned.
FINISHED, PAUSED, LISTS_FULL, ATOMS_FULL, ENDS_FULL, FOUND_FULL = range(6)


@intrinsic
def _popcount(_context: Any, _mask: Any) -> tuple[Any, Callable[..., Any]]:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


popcount: Any = _popcount


@_inner
def _first_in_each_sequence(mask: np.uint64, last_bits: np.uint64) -> np.uint64:
    # Subtracting one from each sequence's share clears its lowest bit; the top bit stops a borrow.
    return mask & ~((mask | last_bits) - ((last_bits << _ONE) | _ONE))


@_inner
def _bisect(values: np.ndarray, start: int, stop: int, wanted: int) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        if values[middle] < wanted:
            start = middle + 1
        else:
            stop = middle
    return start


@_kernel
def first_slots_beyond(
    slot_sequence: np.ndarray, times: np.ndarray, limit: np.uint64, out: np.ndarray
) -> None:
    """For each slot, the first one that is more than `limit` later, or the end of its sequence."""
    later = 0
    for slot in range(len(out)):
        if later <= slot:
            later = slot + 1
        # Times are unsigned here, so that no difference overflows.
        while (
            later < len(out)
            and slot_sequence[later] == slot_sequence[slot]
            and times[later] - times[slot] <= limit
        ):
            later += 1
        out[slot] = later


@_kernel
def list_ends(
    words: np.ndarray,
    masks: np.ndarray,
    opens: bool,
    prefix_ends: np.ndarray,
    layout: Layout,
    timing: Timing,
    out: np.ndarray,
) -> int:
    """Unpack the slots of an id-list that matter to what follows; -1 if `out` is too short.

    `prefix_ends` are those of the pattern less its last item. Of all the ways to end at one slot,
    that with the latest start leaves most of the window, and it passes through the latest end of
    the prefix that the slot may follow.
    """
    only_first_matters = not (timing.has_max_gap or timing.has_window)
    inherits = timing.has_window and len(prefix_ends) > 0
    size = 0
    source = 0
    for entry in range(len(words)):
        word, mask = words[entry], masks[entry]
        if only_first_matters:
            mask = _first_in_each_sequence(mask, layout.last_bits[word])
        if size + popcount(mask) > len(out):
            return -1
        while mask:
            slot = np.int64(word) * 64 + np.int64(trailing_zeros(mask))
            mask &= mask - _ONE
            out[size]["slot"] = slot
            if inherits:
                while source + 1 < len(prefix_ends):
                    following = prefix_ends[source + 1]["slot"]
                    if (timing.earliest[following] if opens else following) > slot:
                        break
                    source += 1
                out[size]["deadline"] = prefix_ends[source]["deadline"]
            else:
                out[size]["deadline"] = timing.deadline[slot]
            size += 1
    return size


@_kernel
def cover_followers(ends: np.ndarray, timing: Timing, cover: Cover) -> int:
    """Prepare temporal joins: cover the slots that may follow `ends`. Returns the words used."""
    size = 0
    latest_word = -1
    covered = 0
    for index in range(len(ends)):
        slot, deadline = ends[index]["slot"], ends[index]["deadline"]
        start = timing.earliest[slot] if timing.earliest[slot] > covered else covered
        stop = timing.beyond[slot] if timing.beyond[slot] < deadline else deadline
        while start < stop:
            word = start >> 6
            covered = stop if stop < (word + 1) * 64 else (word + 1) * 64
            cover.masks[word] |= _ALL >> np.uint64(64 - (covered - start)) << np.uint64(start & 63)
            size += word != latest_word
            cover.words[size - 1] = word
            latest_word = word
            start = covered
    return size


@_kernel
def cover_own_slots(words: np.ndarray, masks: np.ndarray, cover: Cover) -> int:
    """Prepare equality joins: cover the id-list itself. Returns the words used."""
    for entry in range(len(words)):
        cover.words[entry] = words[entry]
        cover.masks[words[entry]] = masks[entry]
    return len(words)


@_inner
def _clear(cover: Cover, n_covered: int) -> None:
    for entry in range(n_covered):
        cover.masks[cover.words[entry]] = _NONE


@_kernel
def join(
    cover: Cover,
    n_covered: int,
    item: int,
    item_lists: ItemLists,
    words: np.ndarray,
    masks: np.ndarray,
    out_words: np.ndarray,
    out_masks: np.ndarray,
) -> int:
    """Write the covered part of the id-list of a pattern that ends in `item`; return its size.

    The output needs as much room as the list. The pattern may be the item alone or a sibling of
    the covered one: a sibling's list lacks only slots that are not covered.
    """
    size = _NONE
    if n_covered < len(words) and item_lists.bitmap_rows[item] >= 0:
        bitmap = item_lists.bitmaps[item_lists.bitmap_rows[item]]
        for index in range(n_covered):
            # Always write, and advance only on a hit: a branch here would be unpredictable.
            word = cover.words[index]
            mask = bitmap[word] & cover.masks[word]
            out_words[size] = word
            out_masks[size] = mask
            size += np.uint64(mask != _NONE)
        return int(np.int64(size))
    if len(words) > _BISECT_RATIO * n_covered:
        for index in range(n_covered):
            word = cover.words[index]
            entry = _bisect(words, np.int64(0), len(words), np.int64(word))
            if entry < len(words) and words[entry] == word and masks[entry] & cover.masks[word]:
                out_words[size] = word
                out_masks[size] = masks[entry] & cover.masks[word]
                size += _ONE
        return int(np.int64(size))
    for entry in range(len(words)):
        word = words[entry]
        mask = masks[entry] & cover.masks[word]
        out_words[size] = word
        out_masks[size] = mask
        size += np.uint64(mask != _NONE)
    return int(np.int64(size))


@_kernel
def count_sequences(words: np.ndarray, masks: np.ndarray, layout: Layout) -> int:
    count = 0
    previous = -1
    for entry in range(len(words)):
        word = words[entry]
        firsts = _first_in_each_sequence(masks[entry], layout.last_bits[word])
        count += popcount(firsts) - (layout.word_sequence[word] == previous)
        previous = layout.word_sequence[word]
    return count


@_kernel
def mark_sequences(words: np.ndarray, masks: np.ndarray, layout: Layout, out: np.ndarray) -> None:
    for entry in range(len(words)):
        word = words[entry]
        mask = _first_in_each_sequence(masks[entry], layout.last_bits[word])
        while mask:
            out[layout.slot_sequence[np.int64(word) * 64 + np.int64(trailing_zeros(mask))]] = True
            mask &= mask - _ONE


@_kernel
def frequent_covered_items(
    cover: Cover,
    n_covered: int,
    slot_sequence: np.ndarray,
    slot_starts: np.ndarray,
    slot_items: np.ndarray,
    min_count: int,
    counts: np.ndarray,
    latest_sequence: np.ndarray,
    out: np.ndarray,
) -> int:
    """List the items that enough sequences hold in a covered slot, and clear the cover.

    This is SPADE's horizontal pass for F2, which spares a join for every pair of items.
    `counts` is all zero before and after.
    """
    n_seen = 0
    for entry in range(n_covered):
        word = cover.words[entry]
        mask = cover.masks[word]
        while mask:
            slot = np.int64(word) * 64 + np.int64(trailing_zeros(mask))
            mask &= mask - _ONE
            sequence = slot_sequence[slot]
            for row in range(slot_starts[slot], slot_starts[slot + 1]):
                item = slot_items[row]
                if counts[item] == 0:
                    out[n_seen] = item
                    n_seen += 1
                    latest_sequence[item] = -1
                counts[item] += latest_sequence[item] != sequence
                latest_sequence[item] = sequence
    _clear(cover, n_covered)
    size = 0
    for index in range(n_seen):
        item = out[index]
        out[size] = item
        size += counts[item] >= min_count
        counts[item] = 0
    return size


@_inner
def _extend(
    stacks: Stacks,
    depth: int,
    opens: bool,
    cover: Cover,
    n_covered: int,
    item_lists: ItemLists,
    pairs: Pairs,
    layout: Layout,
    timing: Timing,
    min_count: int,
) -> tuple[int, int]:
    """Add the frequent temporal (`opens`) or equality joins of the current atom to its own class.

    Returns a status, and the work done.
    """
    siblings, children = stacks.classes[depth], stacks.classes[depth + 1]
    index = siblings["next_atom"]
    atom = stacks.atoms[index]
    row = 2 * atom["item"] + opens
    pair, pairs_stop = pairs.row_starts[row], pairs.row_starts[row + 1]

    # Under a maximum gap P → x → y can be frequent though P → y is not, so y must come from F2.
    from_pairs = depth == 0 or (opens and timing.has_max_gap and atom["opens"] != 0)
    if from_pairs:
        start, stop = pair, pairs_stop
    elif opens:
        start, stop = siblings["first_opening"], siblings["atoms_stop"]
    else:
        start = index + 1
        stop = siblings["atoms_stop"] if atom["opens"] else siblings["first_opening"]

    work = 0
    for partner in range(start, stop):
        if from_pairs:
            item = pairs.items[partner]
            first, last = item_lists.starts[item], item_lists.starts[item + 1]
        else:
            item = stacks.atoms[partner]["item"]
            first, last = stacks.atoms[partner]["list_start"], stacks.atoms[partner]["list_stop"]
            while pair < pairs_stop and pairs.items[pair] < item:
                pair += 1
            if pair == pairs_stop or pairs.items[pair] != item:
                continue
        top = children["lists_stop"]
        if top + last - first > len(stacks.words):
            return LISTS_FULL, work
        work += last - first
        words, masks = stacks.words[top:], stacks.masks[top:]
        size = join(
            cover,
            n_covered,
            item,
            item_lists,
            stacks.words[first:last],
            stacks.masks[first:last],
            words,
            masks,
        )
        count = count_sequences(words[:size], masks[:size], layout)
        if count < min_count:
            continue
        if children["atoms_stop"] == len(stacks.atoms):
            return ATOMS_FULL, work
        child = stacks.atoms[children["atoms_stop"]]
        child["item"], child["opens"], child["count"] = item, opens, count
        child["list_start"], child["list_stop"] = top, top + size
        children["atoms_stop"] += 1
        children["lists_stop"] += size
    return FINISHED, work


@_kernel
def search(
    stacks: Stacks,
    cover: Cover,
    item_lists: ItemLists,
    pairs: Pairs,
    layout: Layout,
    timing: Timing,
    shape: Shape,
    min_count: int,
) -> int:
    """Walk the classes depth first, until a top-level one is done, a stack is full or time is up.

    An atom counts as visited only once its class is complete, so the next call can start it again.
    """
    position = stacks.position[0]
    work = 0
    while work < _WORK_BETWEEN_PAUSES:
        depth = position["depth"]
        siblings, children = stacks.classes[depth], stacks.classes[depth + 1]
        if siblings["next_atom"] == siblings["atoms_stop"]:
            if depth == 0:
                return FINISHED
            position["depth"] -= 1
            if depth == 1:
                break
            continue
        if position["n_found"] == len(stacks.found):
            return FOUND_FULL

        atom = stacks.atoms[siblings["next_atom"]]
        words = stacks.words[atom["list_start"] : atom["list_stop"]]
        masks = stacks.masks[atom["list_start"] : atom["list_stop"]]
        children["next_atom"] = children["atoms_stop"] = siblings["atoms_stop"]
        children["lists_stop"] = siblings["lists_stop"]
        children["ends_start"] = children["ends_stop"] = siblings["ends_stop"]
        children["length"] = siblings["length"] + atom["opens"]
        children["width"] = 1 if atom["opens"] else siblings["width"] + 1

        for step in range(2):
            opens = step == 1
            children["first_opening"] = children["atoms_stop"]
            row = 2 * atom["item"] + step
            if depth + 1 == shape.max_items:
                break
            if opens:
                if children["length"] == shape.max_length:
                    break
                prefix_ends = stacks.ends[siblings["ends_start"] : siblings["ends_stop"]]
                ends = stacks.ends[siblings["ends_stop"] :]
                size = list_ends(
                    words, masks, atom["opens"] != 0, prefix_ends, layout, timing, ends
                )
                if size < 0:
                    return ENDS_FULL
                if timing.has_window:
                    children["ends_stop"] += size
                work += size
                n_covered = cover_followers(ends[:size], timing, cover)
            elif (
                children["width"] == shape.max_width
                or pairs.row_starts[row] == pairs.row_starts[row + 1]
            ):
                continue
            else:
                n_covered = cover_own_slots(words, masks, cover)
            status, joined = _extend(
                stacks,
                depth,
                opens,
                cover,
                n_covered,
                item_lists,
                pairs,
                layout,
                timing,
                min_count,
            )
            _clear(cover, n_covered)
            if status != FINISHED:
                return status
            work += joined

        found = stacks.found[position["n_found"]]
        found["depth"], found["item"] = depth, atom["item"]
        found["count"], found["opens"] = atom["count"], atom["opens"] != 0
        position["n_found"] += 1
        position["depth"] += 1
        siblings["next_atom"] += 1
    return PAUSED
