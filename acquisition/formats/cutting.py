"""A stretch of an imported file, as a recording that starts at zero."""

import math
from dataclasses import replace
from datetime import timedelta

from acquisition.sessions.recording import LoadedRecording
from resources.messages import UserError, _


def cut(whole: LoadedRecording, start_s: float | None, end_s: float | None) -> LoadedRecording:
    """The result shares the samples of `whole`, but has a description of its own to change."""
    old = whole.metadata
    metadata = old.model_copy(update={"notes": list(old.notes), "files": {}})
    blocks = list(whole.blocks(start_s or 0.0, end_s or math.inf))
    if not blocks:
        raise UserError(
            _("{file} has no samples in the chosen stretch. It lasts {seconds:g} s.").format(
                file=whole.path.name, seconds=old.duration_s
            )
        )
    if end_s and end_s > old.duration_s + 1e-6:
        metadata.notes.append(
            _("The file ends at {seconds:g} s, before the chosen end.").format(
                seconds=old.duration_s
            )
        )
    if start_s:
        zero_s = min(old.streams[block.stream].span_of(block)[0] for block in blocks)
        skipped = [max(stream.index_at(zero_s), 0) for stream in old.streams]
        metadata.streams = [
            stream
            if stream.stamped
            else stream.model_copy(
                update={"start_s": round(stream.start_s + count / stream.rate_hz - zero_s, 12)}
            )
            for stream, count in zip(old.streams, skipped, strict=True)
        ]
        blocks = [
            replace(block, first=block.first - skipped[block.stream])
            if block.times_s is None
            else replace(block, times_s=block.times_s - zero_s)
            for block in blocks
        ]
        if old.started_at:
            metadata.started_at = old.started_at + timedelta(seconds=zero_s)
    return LoadedRecording(whole.path, metadata, blocks)
