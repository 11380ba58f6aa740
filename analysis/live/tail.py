"""The newest samples of a recording that is still growing, just as they will be stored."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Block, join, tidy


class Tail(Recording):
    def __init__(self, metadata: Metadata) -> None:
        self.path = Path(metadata.name)
        self.metadata = metadata.model_copy(update={"duration_s": math.inf})
        self.reached_s = [0.0] * len(metadata.streams)  # No earlier sample is still to come.
        self._blocks: list[deque[Block]] = [deque() for _stream in metadata.streams]
        self._next_index = [0] * len(metadata.streams)
        self._end_s = 0.0

    def add(self, blocks: Sequence[Block], complete_s: Sequence[float] = ()) -> None:
        for block in blocks:
            index, stream = block.stream, self.metadata.streams[block.stream]
            if not stream.stamped:
                block = block.part(max(self._next_index[index] - block.first, 0), len(block))
            if len(block):
                values = np.where(np.isinf(block.values), np.nan, block.values)
                self._blocks[index].append(replace(block, values=values.astype(stream.dtype)))
                self._next_index[index] = block.first + len(block)
                self._end_s = max(self._end_s, end_s := stream.span_of(block)[1])
                self._reach(index, end_s)
        for index, time_s in enumerate(complete_s):
            self._reach(index, time_s)

    def close(self, duration_s: float) -> None:
        """Like a session, it lasts to its last sample, or to `duration_s` if that is later."""
        self.metadata.duration_s = tidy(max(duration_s, self._end_s))

    def forget_before(self, time_s: float) -> None:
        for stream, blocks in zip(self.metadata.streams, self._blocks, strict=True):
            while blocks and stream.span_of(blocks[0])[1] < time_s:
                blocks.popleft()

    def blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        for index, described in enumerate(self.metadata.streams):
            if stream not in (None, index):
                continue
            unbroken: list[list[Block]] = []
            for block in self._blocks[index]:
                from_s, to_s = described.span_of(block)
                if from_s >= end_s:
                    break
                if to_s > start_s:
                    last = unbroken[-1][-1] if unbroken else None
                    if not last or not (described.stamped or _continues(last, block)):
                        unbroken.append([])
                    unbroken[-1].append(block)
            yield from filter(None, (described.cut(join(b), start_s, end_s) for b in unbroken))

    def _reach(self, index: int, time_s: float) -> None:
        stream = self.metadata.streams[index]
        early_s = stream.stamped / stream.rate_hz  # The next stamp may come before it is due.
        self.reached_s[index] = max(self.reached_s[index], time_s - early_s)


def _continues(last: Block, block: Block) -> bool:
    return last.first + len(last) == block.first and last.clock == block.clock
