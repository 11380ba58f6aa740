"""Sound files for the faults to strike."""

from functools import cache
from pathlib import Path

import numpy as np

from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Channel, Stream
from analysis.actions import train

_RATE_HZ = 2000


def hum(library: Path, fault: str, tone_hz: float, seed: int) -> Path:
    stream = Stream(name="bench", rate_hz=_RATE_HZ, channels=(Channel(name="vibration"),))
    times_s = np.arange(4 * _RATE_HZ) / _RATE_HZ
    noise = np.random.default_rng(seed).normal(0, 0.2, (1, len(times_s)))
    described = Metadata(name=fault, origin="generated", streams=[stream], tags={"fault": fault})
    return store_session(library, described, [Block(0, np.sin(6.28 * tone_hz * times_s) + noise)])


@cache
def lessons(folder: Path) -> list[Path]:
    tones = [("sound", 50), ("worn", 170)] * 3
    return [hum(folder / "lessons", *tone, seed) for seed, tone in enumerate(tones)]


@cache
def trained_model(folder: Path) -> Path:
    train("open-set", lessons(folder), folder / "hum.rigmodel", "fault")
    return folder / "hum.rigmodel"
