"""The arrays that the compiled cSPADE search works on.

Every event of the database has a slot, which is one bit of a 64-bit word. A pattern's id-list is
a sparse bitmap of the slots at which it can end: ascending word numbers, and a mask for each.
"""

from typing import NamedTuple

import numpy as np

# An atom is a member of an equivalence class: the class's prefix and one more item, which either
# opens a new element or joins the last one.
ATOM = np.dtype(
    [(name, np.int64) for name in ("item", "opens", "count", "list_start", "list_stop")]
)
# A class's atoms are consecutive, and those that open an element come last.
CLASS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "next_atom",
            "first_opening",
            "atoms_stop",
            "lists_stop",
            "ends_start",
            "ends_stop",
            "length",
            "width",
        )
    ]
)
# Patterns are found in preorder: each extends the latest one that is one less deep.
FOUND = np.dtype(
    [("depth", np.int32), ("item", np.int32), ("count", np.int32), ("opens", np.bool_)], align=True
)
# A slot at which a pattern ends, and the first slot beyond the window of its latest start.
END = np.dtype([("slot", np.int32), ("deadline", np.int32)])
POSITION = np.dtype([("depth", np.int64), ("n_found", np.int64)])


class Layout(NamedTuple):
    """Where sequences lie. Short ones share a word; a long one has its words to itself."""

    slot_sequence: np.ndarray
    word_sequence: np.ndarray  # the first sequence in each word
    last_bits: np.ndarray  # in each word, the top bit of each sequence's share


class Timing(NamedTuple):
    """The limits on time, as slots: one that follows slot s lies in [earliest[s], beyond[s])."""

    earliest: np.ndarray
    beyond: np.ndarray
    deadline: np.ndarray
    has_max_gap: bool
    has_window: bool


class Cover(NamedTuple):
    """The left side of a join: a full bitmap, all zero between uses, and its words in use."""

    masks: np.ndarray
    words: np.ndarray


class ItemLists(NamedTuple):
    """Where each item's id-list starts. The longest lists are also kept as full bitmaps."""

    starts: np.ndarray
    bitmap_rows: np.ndarray  # -1 for an item without one
    bitmaps: np.ndarray


class Pairs(NamedTuple):
    """F2. Row 2x holds the sorted items y of the frequent (x y); row 2x + 1 those of x → y."""

    row_starts: np.ndarray
    items: np.ndarray


class Shape(NamedTuple):
    max_length: int
    max_width: int
    max_items: int


class Stacks(NamedTuple):
    """The whole state of a search, so that it can return for more room and carry on."""

    position: np.ndarray
    classes: np.ndarray
    atoms: np.ndarray
    words: np.ndarray  # begins with the id-lists of the single items
    masks: np.ndarray
    ends: np.ndarray
    found: np.ndarray
