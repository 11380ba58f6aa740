"""A recording held in memory, as one block for each stream."""

import math

from acquisition.sessions.recording import BLOCK_VALUES, Recording


class LoadedRecording(Recording):
    def __init__(self, path, metadata, blocks):
        self.path, self.metadata, self._blocks = path, metadata, blocks
        metadata.duration_s = max(
            (metadata.streams[block.stream].span_of(block)[1] for block in blocks if len(block)),
            default=0.0,
        )

    def blocks(self, start_s=-math.inf, end_s=math.inf, stream=None):
        for whole in self._blocks:
            if stream in (None, whole.stream):
                block = self.metadata.streams[whole.stream].cut(whole, start_s, end_s)
                step = max(BLOCK_VALUES // len(block.values), 1)
                for start in range(0, len(block), step):
                    yield block.part(start, start + step)
