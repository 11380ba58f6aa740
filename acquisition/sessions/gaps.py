"""Finding gaps in samples as they pass. Writing and checking a session use this one rule."""

from collections.abc import Iterator

import numpy as np

from acquisition.sessions.metadata import Gap
from acquisition.sessions.streams import Block, Stream, tidy

# Keeps `session.json` small when a channel flickers. Later gaps are still NaN in the samples.
MAX_LISTED_GAPS = 10_000
# Streams never start or end at quite the same moment.
_ENDS_EARLY_S = 0.1
_LAGS_S = 1.0  # While it connects, or until its newest samples have been delivered.
_LATE_START_SHARE = 0.1  # Of the run. A short capture has less time to spare.

Span = tuple[float, float]


class GapFinder:
    def __init__(self, streams: list[Stream]) -> None:
        self._streams = streams
        self._starts_s = [0.0] * len(streams)
        self._ends_s: list[float | None] = [None] * len(streams)
        self._spans: list[list[list[Span]]] = [
            [[] for _channel in stream.channels] for stream in streams
        ]

    def add(self, block: Block) -> None:
        stream, spans = self._streams[block.stream], self._spans[block.stream]
        period_s = 1 / stream.rate_hz
        start_s, end_s = stream.span_of(block)
        shared = []
        before_s = self._ends_s[block.stream]
        if before_s is None:
            self._starts_s[block.stream] = start_s
        elif start_s - before_s + period_s > stream.gap_limit_s:
            shared.append((before_s, start_s))
        if block.times_s is not None:
            jumps = np.flatnonzero(np.diff(block.times_s) > stream.gap_limit_s)[:MAX_LISTED_GAPS]
            shared += zip(block.times_s[jumps] + period_s, block.times_s[jumps + 1], strict=True)
        self._ends_s[block.stream] = end_s

        missing = np.isnan(block.values)
        if not shared and not missing.any():
            return
        edges_s = np.append(stream.times_of(block), end_s)
        for row, channel_spans in zip(missing, spans, strict=True):
            changes = np.flatnonzero(np.diff(row, prepend=False, append=False))
            own = map(tuple, edges_s[changes].reshape(-1, 2)[:MAX_LISTED_GAPS])
            for span in sorted([*shared, *own]):
                _extend(channel_spans, span, period_s)

    def gaps(self, duration_s: float, is_growing: bool = False) -> list[Gap]:
        """All gaps so far, with those of streams that began late or ended before `duration_s`."""
        found = [
            Gap(channel=channel, start_s=tidy(start_s), end_s=tidy(end_s))
            for channel, spans in self._spans_until(duration_s, is_growing)
            for start_s, end_s in spans
        ]
        return sorted(found, key=lambda gap: gap.start_s)

    def count(self, duration_s: float) -> int:
        return sum(len(spans) for _channel, spans in self._spans_until(duration_s, True))

    def _spans_until(self, duration_s: float, is_growing: bool) -> Iterator[tuple[str, list[Span]]]:
        late_s = _LAGS_S if is_growing else min(_LAGS_S, _LATE_START_SHARE * duration_s)
        early_s = _LAGS_S if is_growing else min(_ENDS_EARLY_S, late_s)
        for index, stream in enumerate(self._streams):
            start_s, end_s = self._starts_s[index], self._ends_s[index] or 0.0
            period_s = 1 / stream.rate_hz
            for channel, spans in zip(stream.channels, self._spans[index], strict=True):
                if start_s > max(late_s, stream.gap_limit_s):
                    later, spans = spans, [(0.0, start_s)]
                    for span in later[:1]:
                        _extend(spans, span, period_s)
                    spans += later[1 : MAX_LISTED_GAPS - 1]
                if duration_s - end_s > max(early_s, stream.gap_limit_s):
                    spans = list(spans)
                    _extend(spans, (end_s, duration_s), period_s)
                yield channel.name, spans


def _extend(spans: list[Span], span: tuple[float, ...], period_s: float) -> None:
    if spans and span[0] <= spans[-1][1] + period_s / 2:
        spans[-1] = spans[-1][0], max(spans[-1][1], float(span[1]))
    elif len(spans) < MAX_LISTED_GAPS:
        spans.append((float(span[0]), float(span[1])))
