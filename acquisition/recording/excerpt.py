"""A stretch of the rig's timeline, with times and sample indexes counted from its own start."""

import math

from acquisition.recording.messages import Samples
from acquisition.sessions.streams import Block, Stream


class Excerpt:
    def __init__(self, streams: list[Stream], start_s: float) -> None:
        self._whole = streams
        self.start_s, self.end_s = _on_a_sample(streams, start_s), math.inf
        firsts = [max(stream.index_at(self.start_s), 0) for stream in streams]
        self.streams = [
            _from_sample(stream, first, self.start_s)
            for stream, first in zip(streams, firsts, strict=True)
        ]
        # Where a tracked stream's count stands is known only from its samples.
        self._first_index = {
            i: first for i, first in enumerate(firsts) if not streams[i].is_tracked
        }

    @property
    def duration_s(self) -> float:
        return round(max(self.end_s - self.start_s, 0.0), 9)

    def cut(self, samples: Samples) -> list[Block]:
        blocks = []
        for whole in samples.blocks:
            stream = self._whole[whole.stream]
            if block := stream.cut(whole, self.start_s, self.end_s):
                if block.stream not in self._first_index:
                    self._first_index[block.stream] = stream.clock_of(block).index_at(self.start_s)
                blocks.append(block.counted_from(self.start_s, self._first_index[block.stream]))
        return blocks


def _on_a_sample(streams: list[Stream], time_s: float) -> float:
    """The next sample of the fastest clock, so that the session's times are round."""
    fastest = max((s for s in streams if not s.stamped), key=lambda s: s.rate_hz, default=None)
    if fastest is None or time_s <= fastest.start_s:
        return time_s
    return fastest.start_s + fastest.index_at(time_s) / fastest.rate_hz


def _from_sample(stream: Stream, first: int, zero_s: float) -> Stream:
    if stream.stamped or stream.is_tracked:
        return stream
    start_s = round(stream.start_s + first / stream.rate_hz - zero_s, 9)
    return stream.model_copy(update={"start_s": start_s})
