"""Diagnose now: one verdict on the last seconds that the Live view shows."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Clock, Stream
from acquisition.sessions.traces import Trace
from analysis import model_store
from analysis.live.diagnoser import live
from analysis.live.tail import Tail
from analysis.methods.spectrum import measured_rate_hz
from analysis.review.versions import path_in_use
from analysis.run_verdict import Judgement
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

_LATE_S = 1.0


def diagnose_shown(
    model: Path,
    streams: list[Stream],
    held: list[Trace],
    shown_s: tuple[float, float],
    progress: Progress = SILENT,
) -> Judgement:
    """Judge whole windows, one at least, that end where the view does and that `held` covers."""
    progress(0, _("Loading the model"))
    _card, fitted = model_store.load_model(path_in_use(model))
    described = Metadata(name=_("Live"), origin="recorded", streams=streams)
    window_s = live(fitted, model).follow(Tail(described)).window_s
    start_s, end_s = shown_s
    start_s = max([start_s, *(trace.times_s[0] for trace in held if len(trace))])
    # Samples come a little after their time. Only a longer silence is a lack of data.
    newest_s = [trace.times_s[-1] + trace.step_s for trace in held if len(trace)]
    end_s = min([end_s, *(time_s for time_s in newest_s if time_s > end_s - _LATE_S)])
    if start_s >= end_s:
        raise UserError(
            _("These samples are no longer held. Show the newest ones, or record a run.")
        )
    length_s = max(math.floor((end_s - start_s) / window_s + 1e-6), 1) * window_s
    zero_s = max(end_s - length_s, 0.0)
    moved, blocks = [], []
    for index, (stream, trace) in enumerate(zip(streams, held, strict=True)):
        inside = (trace.times_s >= zero_s) & (trace.times_s < end_s)
        times_s, values = trace.times_s[inside] - zero_s, trace.low[:, inside]
        block = Block(index, values, 0, times_s)
        if stream.is_tracked:
            # Its true rate shows in its times. Over these few seconds, one clock will do.
            rate_hz = measured_rate_hz(times_s, stream.gap_limit_s) or stream.rate_hz
            steps = np.rint(np.diff(times_s, prepend=times_s[:1]) * rate_hz).astype(int)
            places = np.maximum(steps, 1).cumsum() - 1
            clock = Clock(float(times_s[0]) if len(times_s) else 0.0, rate_hz)
            block = replace(stream.missing(index, 0, places.max(initial=-1) + 1), clock=clock)
            block.values[:, places] = values
        elif not stream.stamped:
            first_s = stream.start_s + stream.index_at(zero_s) / stream.rate_hz - zero_s
            stream = stream.model_copy(update={"start_s": first_s})
            places = np.rint((times_s - first_s) * stream.rate_hz).astype(int)
            block = stream.missing(index, 0, places.max(initial=-1) + 1)
            block.values[:, places] = values
        moved.append(stream)
        blocks.append(block)
    tail = Tail(described.model_copy(update={"streams": moved}))
    tail.add(blocks)
    tail.metadata.duration_s = end_s - zero_s
    return fitted.judge([fitted.read(tail, progress.part(0.3, 0.7))], progress.part(0.7, 1))[0]
