"""Storing the rate at which a device really sent, where its rig file states another."""

from collections import deque
from pathlib import Path

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Stream
from acquisition.sessions.survey import survey
from resources.messages import _

RATE_TOLERANCE = 0.1
_LEAST_STEPS = 8


class TrueRates:
    """A stamped stream's rate is measured here, and a tracked one's by the writer."""

    def __init__(self, streams: list[Stream]) -> None:
        self._last_s = [np.nan] * len(streams)
        # For each block: its samples, and the time since the block before.
        self._steps: list[deque[tuple[int, float]]] = [deque(maxlen=5000) for _stream in streams]

    def add(self, block: Block) -> None:
        if block.times_s is not None:
            elapsed_s = block.times_s[-1] - self._last_s[block.stream]
            if elapsed_s > 0:
                self._steps[block.stream].append((len(block), elapsed_s))
            self._last_s[block.stream] = block.times_s[-1]

    def correct(self, folder: Path, metadata: Metadata) -> None:
        corrected = False
        for index, (stream, steps) in enumerate(zip(metadata.streams, self._steps, strict=True)):
            rate_hz = float(f"{_usual_hz(steps) or stream.rate_hz:.3g}")
            if abs(rate_hz / stream.stated_hz - 1) > RATE_TOLERANCE:
                stated = "nominal_hz" if stream.is_tracked else "rate_hz"
                metadata.streams[index] = stream.model_copy(update={stated: rate_hz})
                note = _("{name} sent at {true:g} Hz, not at the {stated:g} Hz in the rig.")
                metadata.notes.append(
                    note.format(name=stream.name, true=rate_hz, stated=stream.stated_hz)
                )
                if stream.is_tracked and rate_hz > stream.stated_hz and _has_sender(metadata):
                    metadata.notes[-1] += " " + _("Check the number and types of its fields too.")
                corrected = True
        if corrected:  # What counts as a gap depends on the rate.
            metadata.gaps = survey(Session(folder, metadata)).gaps


def _has_sender(metadata: Metadata) -> bool:
    """If a record is read as two, a sender's samples seem to come twice as fast."""
    return any(table.get("hardware_clock") for table in (metadata.rig or {}).get("sources", []))


def _usual_hz(steps: deque[tuple[int, float]]) -> float | None:
    if len(steps) < _LEAST_STEPS:
        return None
    counts, elapsed_s = np.array(steps).T
    unbroken = elapsed_s / counts < 3.5 * np.median(elapsed_s / counts)
    return float(counts[unbroken].sum() / elapsed_s[unbroken].sum())
