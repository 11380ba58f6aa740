"""An excerpt as columns: for each stream its times, its channels and the label of each sample."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import zip_longest
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from acquisition.formats.export.excerpt import Excerpt, Part
from acquisition.formats.names import TEXT_UNIT, heading_of
from acquisition.formats.tables.cells import is_missing, is_value
from acquisition.sessions.metadata import Label
from acquisition.sessions.streams import Block
from resources.progress import Progress

T = TypeVar("T")
_BATCH_CELLS = 1 << 18
_TIME_DECIMALS = 12
_THREADS = min(os.cpu_count() or 1, 4)


def headings(parts: list[Part], labels: list[Label]) -> list[str]:
    found = []
    # Otherwise labels such as "1" and "2" would come back as a channel.
    looks_numeric = any(is_value(label.label) or is_missing(label.label) for label in labels)
    for number, part in enumerate(parts, start=1):
        suffix = f" {number}" if number > 1 else ""
        found += [f"time{suffix} (s)", *map(heading_of, part.stream.channels)]
        if labels:
            found.append(f"label{suffix}" + f" ({TEXT_UNIT})" * looks_numeric)
    return found


def batches(
    excerpt: Excerpt,
    parts: list[Part],
    spell: Callable[[str], str],
    progress: Progress,
    cells: int = _BATCH_CELLS,
) -> Iterator[list[pa.Array]]:
    """The parts side by side, some rows at a time. What is missing or has ended is null."""
    labels = excerpt.description.labels
    texts = pa.array([spell(label.label) for label in labels], pa.string())
    rows = max(cells // len(headings(parts, labels)), 16)
    longest = max(part.count for part in parts)
    for number, blocks in enumerate(zip_longest(*(part.blocks(rows) for part in parts))):
        progress(min(number * rows / longest, 1.0))
        height = max(len(block) for block in blocks if block)
        columns = []
        for part, block in zip(parts, blocks, strict=True):
            block = block or part.stream.missing(0)
            times_s = _times_s(part, block)
            own = [pa.array(row, from_pandas=True) for row in (times_s, *block.values)]
            if labels:
                own.append(texts.take(_label_numbers(labels, times_s)))
            if lacking := height - len(block):
                own = [pa.concat_arrays([one, pa.nulls(lacking, one.type)]) for one in own]
            columns += own
        yield columns


def spelled(column: pa.Array) -> pa.Array:
    """Numbers in the fewest digits that give back exactly the same value."""
    return column.cast(pa.float64()).cast(pa.string())


def joined(*pieces: pa.Array | str, separator: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*pieces, separator, null_handling="replace")


def as_bytes(lines: pa.Array) -> pa.Buffer:
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def in_threads[T](function: Callable[[T], pa.Buffer], items: Iterable[T]) -> Iterator[pa.Buffer]:
    """Like `map`, with only a few items under way at once. Arrow lets the threads run together."""
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[Future[pa.Buffer]] = deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _times_s(part: Part, block: Block) -> np.ndarray:
    times_s = part.stream.times_of(block)
    # Adding a clock's start leaves noise such as 0.30000000000000004.
    return times_s if part.stream.stamped else times_s.round(_TIME_DECIMALS)


def _label_numbers(labels: list[Label], times_s: np.ndarray) -> pa.Array:
    starts_s, ends_s = np.array([(label.start_s, label.end_s) for label in labels]).T
    numbers = np.searchsorted(starts_s, times_s, "right") - 1
    return pa.array(numbers, mask=(numbers < 0) | (times_s >= ends_s[numbers]))
