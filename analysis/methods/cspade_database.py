"""Sequences of timed events, laid out as the vertical id-lists that cSPADE joins."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.methods.cspade_kernels import first_slots_beyond
from analysis.methods.cspade_records import Cover, ItemLists, Layout, Timing

Sequences = Iterable[Iterable[tuple[int, Iterable[Any]]]]

_MAX_INDEX = 2**31 - 1
_BITMAP_WORDS_PER_ENTRY = 8


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


class SequenceDatabase:
    """Sequences made ready once, to be mined and matched any number of times, from any thread.

    Build one with `from_lists` or `from_arrays`. Its `len()` is the number of sequences, and
    `items` lists the distinct items in order; an item's place there is its code.
    """

    def __init__(
        self,
        sequence_ids: np.ndarray,
        times: np.ndarray,
        codes: np.ndarray,
        items: list[Any],
        n_sequences: int,
    ) -> None:
        self.items = items
        self.codes = {item: code for code, item in enumerate(items)}
        self.n_sequences = n_sequences

        sequence_ids, times, codes = _sorted_distinct_rows(sequence_ids, times, codes)
        self.most_items_in_a_sequence = int(_runs(_changes(sequence_ids))[1].max(initial=0))
        event_rows, event_widths = _runs(_changes(sequence_ids, times))
        self.layout, event_slots = _lay_out(sequence_ids[event_rows])
        event_times = times[event_rows].view(np.uint64)
        self._slot_times = np.zeros(len(self.layout.slot_sequence), np.uint64)
        self._slot_times[event_slots] = event_times
        firsts, lengths = _runs(_changes(sequence_ids[event_rows]))
        spans = event_times[firsts + lengths - 1] - event_times[firsts]
        self._longest_span = int(spans.max(initial=0))

        # Horizontal: the items of each slot.
        self.slot_items = codes.astype(np.uint32)
        self.slot_starts = np.zeros(len(self._slot_times) + 1, np.int64)
        self.slot_starts[event_slots + 1] = event_widths
        np.cumsum(self.slot_starts, out=self.slot_starts)

        # Vertical: the slots of each item. The narrowest type lets numpy use a radix sort.
        codes = codes.astype(np.min_scalar_type(len(items)))
        by_item = np.argsort(codes, kind="stable")
        codes = codes[by_item]
        slots = np.repeat(event_slots.astype(np.uint32), event_widths)[by_item]
        entries = np.flatnonzero(_changes(codes, slots >> 6))
        self.words = slots[entries] >> 6
        self.masks = np.bitwise_or.reduceat(_bits(slots), entries)
        item_starts = np.searchsorted(codes[entries], np.arange(len(items) + 1))
        self.item_lists = _item_lists(item_starts, self.words, self.masks, self.layout)
        first_in_sequence = _changes(codes, self.layout.slot_sequence[slots])
        self.item_counts = np.bincount(codes[first_in_sequence], minlength=len(items))

    def __len__(self) -> int:
        return self.n_sequences

    @classmethod
    def from_lists(cls, sequences: Sequences) -> Self:
        """Each sequence is a list of `(time, items)`. Events at the same time are merged."""
        row_items: list[Any] = []
        times = []
        event_stops = []
        sequence_stops = []
        try:
            for sequence in sequences:
                for time, event_items in sequence:
                    times.append(time)
                    row_items.extend(event_items)
                    event_stops.append(len(row_items))
                sequence_stops.append(len(row_items))
        except (TypeError, ValueError) as error:
            raise ValueError(f"each sequence must be a list of (time, items): {error}") from error
        try:
            items = sorted(set(row_items))
        except TypeError as error:
            raise ValueError(f"items must be hashable and sortable: {error}") from error
        code_of = {item: code for code, item in enumerate(items)}
        rows_per_sequence = np.diff(np.array([0, *sequence_stops]))
        rows_per_event = np.diff(np.array([0, *event_stops]))
        return cls(
            np.repeat(np.arange(len(sequence_stops)), rows_per_sequence),
            np.repeat(_integers("times", times), rows_per_event),
            np.fromiter(map(code_of.__getitem__, row_items), np.int64, len(row_items)),
            items,
            len(sequence_stops),
        )

    @classmethod
    def from_arrays(
        cls, sequence_ids: ArrayLike, times: ArrayLike, items: ArrayLike, n_sequences: int
    ) -> Self:
        """One row for each occurrence of an item, in any order. Ids are below `n_sequences`."""
        n_sequences = whole_number("n_sequences", n_sequences, 0)
        ids = _integers("sequence_ids", sequence_ids)
        row_times = _integers("times", times)
        row_items = _integers("items", items)
        if n_sequences > _MAX_INDEX:
            raise ValueError(f"n_sequences must be at most {_MAX_INDEX}")
        if not len(ids) == len(row_times) == len(row_items):
            raise ValueError("sequence_ids, times and items must be of equal length")
        if len(ids) and not 0 <= ids.min() <= ids.max() < n_sequences:
            raise ValueError(f"sequence_ids must be at least 0 and below {n_sequences}")
        distinct = np.unique(row_items)
        codes = np.searchsorted(distinct, row_items)
        return cls(ids, row_times, codes, distinct.tolist(), n_sequences)

    def id_list(self, code: int) -> tuple[np.ndarray, np.ndarray]:
        entries = slice(self.item_lists.starts[code], self.item_lists.starts[code + 1])
        return self.words[entries], self.masks[entries]

    def empty_cover(self) -> Cover:
        n_words = len(self.layout.last_bits)
        return Cover(np.zeros(n_words, np.uint64), np.zeros(n_words, np.uint32))

    def timing(self, min_gap: int, max_gap: int | None, window: int | None) -> Timing:
        min_gap = whole_number("min_gap", min_gap, 1)
        span = self._longest_span
        max_gap = span if max_gap is None else whole_number("max_gap", max_gap, min_gap)
        window = span if window is None else whole_number("window", window, 0)
        # A limit that can never bind is dropped, which allows cheaper joins.
        return Timing(
            earliest=self._first_slots_beyond(min_gap - 1),
            beyond=self._first_slots_beyond(max_gap),
            deadline=self._first_slots_beyond(window),
            has_max_gap=max_gap < min(window, span),
            has_window=window < span,
        )

    def _first_slots_beyond(self, limit: int) -> np.ndarray:
        slots = np.empty(len(self._slot_times), np.int32)
        bounded = np.uint64(min(limit, self._longest_span))
        first_slots_beyond(self.layout.slot_sequence, self._slot_times, bounded, slots)
        return slots


def _integers(name: str, values: ArrayLike) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.max() >= 2**63)):
        raise ValueError(f"{name} must be a flat list of integers that fit in 64 bits")
    return array.astype(np.int64, copy=False)


def _changes(*columns: np.ndarray) -> np.ndarray:
    """Which rows differ from the row before."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def _runs(changed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts = np.flatnonzero(changed)
    return starts, np.diff(starts, append=len(changed))


def _bits(slots: np.ndarray) -> np.ndarray:
    return np.uint64(1) << (slots & 63).astype(np.uint8)


def _sorted_distinct_rows(*columns: np.ndarray) -> list[np.ndarray]:
    if not len(columns[0]):
        return list(columns)
    lows = [int(column.min()) for column in columns]
    sizes = [int(column.max()) - low + 1 for column, low in zip(columns, lows, strict=True)]
    if sizes[0] * sizes[1] * sizes[2] < 2**62:
        # One key sorts several times faster than three.
        key = np.zeros(len(columns[0]), np.int64)
        for column, low, size in zip(columns, lows, sizes, strict=True):
            key *= size
            key += column - low
        order = np.argsort(key, kind="stable")
    else:
        order = np.lexsort(columns[::-1])
    ordered = [column[order] for column in columns]
    distinct = _changes(*ordered)
    return ordered if distinct.all() else [column[distinct] for column in ordered]


def _item_lists(
    starts: np.ndarray, words: np.ndarray, masks: np.ndarray, layout: Layout
) -> ItemLists:
    """Unpack the longest lists, as many as keep memory in proportion to the data."""
    n_words = len(layout.last_bits)
    affordable = _BITMAP_WORDS_PER_ENTRY * len(words) // max(n_words, 1)
    longest = np.argsort(-np.diff(starts), kind="stable")[:affordable]
    rows = np.full(len(starts) - 1, -1, np.int64)
    rows[longest] = np.arange(len(longest))
    bitmaps = np.zeros((len(longest), n_words), np.uint64)
    for bitmap, start, stop in zip(bitmaps, starts[longest], starts[longest + 1], strict=True):
        bitmap[words[start:stop]] = masks[start:stop]
    return ItemLists(starts, rows, bitmaps)


def _lay_out(event_sequences: np.ndarray) -> tuple[Layout, np.ndarray]:
    """Give each event a slot."""
    first_events, lengths = _runs(_changes(event_sequences))
    starts = []
    free = 0
    for length in lengths.tolist():
        if length > -free % 64:
            free += -free % 64
        starts.append(free)
        free += length if length <= 64 else length + -length % 64
    n_slots = free + -free % 64
    if n_slots > _MAX_INDEX:
        raise ValueError(f"{len(event_sequences)} events are too many for one database")

    first_slots = np.array(starts, np.int64)
    slots = np.arange(len(event_sequences)) + np.repeat(first_slots - first_events, lengths)
    slot_sequence = np.full(n_slots, -1, np.int32)
    slot_sequence[slots] = event_sequences
    last_slots = first_slots + lengths - 1
    last_bits = np.full(n_slots // 64, 1 << 63, np.uint64)
    np.bitwise_or.at(last_bits, last_slots >> 6, _bits(last_slots))
    return Layout(slot_sequence, slot_sequence[::64].copy(), last_bits), slots
