"""Proving values. With a seed, `stress-sim` can be played again, and its ramp says from where."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.overview import Overview
from acquisition.sessions.recording import Recording
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block
from acquisition.sessions.traces import Trace
from acquisition.sessions.writer import SessionWriter
from acquisition.sources.simulators.simulator import SimulatorSettings
from acquisition.sources.simulators.stress import RATE_HZ, StressSimulator

from .trial import require

_SEED = 1
_MADE_AT_ONCE_S = 5


def stress_rig(folder: Path, capture: str = "") -> Path:
    """Its files are short, so that faults also strike where one ends and the next begins."""
    folder.mkdir(parents=True, exist_ok=True)
    source = f'[[sources]]\nkind = "stress-sim"\nseed = {_SEED}'
    path = folder / "stress.toml"
    path.write_text(f'name = "Stress"\n{source}\n[capture]\nsplit_mb = 5\n{capture}')
    return path


@lru_cache(maxsize=2)
def _played(seconds: int) -> np.ndarray:
    return StressSimulator(SimulatorSettings(seed=_SEED)).read(seconds)[0].values


def true_values(first: int, stop: int) -> np.ndarray:
    require(0 <= first <= stop < 600 * RATE_HZ, f"the ramp cannot have been at {first}")
    return _played(_MADE_AT_ONCE_S * math.ceil(stop / RATE_HZ / _MADE_AT_ONCE_S))[:, first:stop]


def stored_session(folder: Path, seconds: float, first: int = 0, step: int = RATE_HZ // 4) -> Path:
    """As the recorder writes it, without the wait."""
    folder.mkdir(parents=True)
    streams = StressSimulator(SimulatorSettings(seed=_SEED)).streams
    described = Metadata(name="Stress", origin="generated", streams=streams, tags={"plot": "7"})
    writer = SessionWriter(folder, described, max_file_bytes=5_000_000)
    for index in range(0, round(seconds * RATE_HZ), step):
        writer.append(Block(0, true_values(first + index, first + index + step), index))
        writer.flush()
    writer.close()
    return folder


def proven_samples(recording: Recording, first: int | None = None) -> int:
    """How many samples it gives, once every channel's values and times have proved right."""
    count = 0
    for block in recording.blocks():
        first = int(block.values[0, 0]) - block.first if first is None else first
        due = true_values(first + block.first, first + block.first + len(block))
        require(np.array_equal(block.values, due), f"a wrong value after sample {block.first}")
        span_s = np.array(recording.metadata.streams[0].span_of(block))
        due_s = np.array([block.first, block.first + len(block)]) / RATE_HZ
        require(np.abs(span_s - due_s).max() < 0.5 / RATE_HZ, "samples at wrong times")
        require(span_s[1] < recording.metadata.duration_s + 0.5 / RATE_HZ, "samples past the end")
        count += len(block)
    return count


def prove_trace(trace: Trace, first: int, stop: int, is_whole: bool) -> None:
    """Each column's extremes are the true ones; or, where samples are lost, lie within them."""
    if not len(trace):
        require(not is_whole, "the view is empty")
        return
    starts, values = np.round(trace.times_s * RATE_HZ).astype(int), true_values(first, stop)
    require(np.array_equal(trace.low[0], first + starts), "the view's ramp is wrong")
    low, high = (extreme.reduceat(values, starts, axis=1) for extreme in (np.minimum, np.maximum))
    require((trace.low >= low).all() and (trace.high <= high).all(), "the view has a wrong value")
    if is_whole:
        require((trace.low == low).all() and (trace.high == high).all(), "the view lacks a peak")


def unbroken_s(folder: Path) -> float:
    """The seconds of a run, once it has proved right and without a gap, in the overview too."""
    session = Session(folder)
    count = proven_samples(session)
    require(abs(count - session.metadata.duration_s * RATE_HZ) < 1.5, "the run has a gap")
    if count:
        first = int(next(session.blocks()).values[0, 0])
        prove_trace(Overview(session).traces[0], first, first + count, is_whole=True)
    return count / RATE_HZ


def lost_s(folder: Path, struck_at: float) -> float:
    """The age, at this moment of the wall clock, of the oldest sample that was not kept."""
    started_at = Session(folder).metadata.started_at
    assert started_at is not None
    return struck_at - started_at.timestamp() - unbroken_s(folder)


def runs_in(library: Path) -> list[Path]:
    return sorted(file.parent for file in library.glob("[!.]*/session.json"))
