"""Samples with a description, whether they lie in a session or come from an importable file."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Stream, join

BLOCK_VALUES = 1 << 20  # Bounds the memory of whatever goes through a recording block by block.


class Recording(ABC):
    path: Path
    metadata: Metadata
    recovered: bool = False

    @abstractmethod
    def blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        """The samples of this stretch, in bounded blocks, none empty, in order for each stream.

        Blocks need not follow each other directly: what lies between them is a gap.
        """

    def read(self, stream: int, start_s: float = 0.0, end_s: float = math.inf) -> Block:
        """One stream's samples as one block, which may be read-only.

        A clocked stream has NaN in its gaps, so every sample stands at its own index.
        """
        described = self.metadata.streams[stream]
        blocks = list(self.blocks(start_s, end_s, stream))
        if described.stamped:
            return join(blocks or [described.missing(stream)])
        if described.is_tracked and blocks:
            span_s = max(start_s, 0.0), min(end_s, self.metadata.duration_s)
            return join(list(_without_holes(described, blocks, *span_s)))
        first = max(described.index_at(max(start_s, 0.0)), 0)
        count = max(described.index_at(min(end_s, self.metadata.duration_s)) - first, 0)
        if len(blocks) == 1 and (blocks[0].first, len(blocks[0])) == (first, count):
            return blocks[0]
        whole = described.missing(stream, first, count)
        for block in blocks:
            place = whole.values[:, block.first - first : block.first - first + len(block)]
            place[:] = block.values[:, : place.shape[1]]
        return whole


def _without_holes(
    stream: Stream, blocks: list[Block], start_s: float, end_s: float
) -> Iterator[Block]:
    """A tracked stream's blocks, with NaN between them and out to both ends of the stretch."""
    head, last = blocks[0], blocks[-1]
    # One sample may only seem to be lacking, where the next block's clock differs a little.
    if (count := head.first - stream.clock_of(head).index_at(start_s)) > 1:
        yield replace(stream.missing(head.stream, head.first - count, count), clock=head.clock)
    yield head
    for before, after in pairwise(blocks):
        if after.first > before.first + len(before):
            yield stream.missing_between(before, after)
        yield after
    stop = last.first + len(last)
    if math.isfinite(end_s) and (count := stream.clock_of(last).index_at(end_s) - stop) > 1:
        yield replace(stream.missing(last.stream, stop, count), clock=last.clock)
