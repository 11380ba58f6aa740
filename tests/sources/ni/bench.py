"""Running the source against the stand-in, on a clock that the test drives."""

import numpy as np

from acquisition.recording.headless import record
from acquisition.recording.messages import StartRun
from acquisition.sources.ni import NiSettings, NiSource
from tests.sources.ni.stand_in import StandIn, multifunction


def channel(terminal, **settings):
    return {"name": terminal, "terminal": terminal, **settings}


def build(*channels, **settings):
    tables = [channel(item) if isinstance(item, str) else item for item in channels]
    return NiSource(NiSettings(channels=tables, **settings))


def opened(driver, *channels, **settings):
    source = build(*channels, **settings)
    source.open(driver.now)
    return source


def run(driver, source, seconds):
    blocks, end_s = [], driver.now() + seconds
    while driver.now() < end_s:
        driver.sleep(0.02)
        blocks += source.read(driver.now())
    assert all(map(len, blocks))
    return blocks


def trace(source, blocks, name):
    """One channel's times and values."""
    for index, stream in enumerate(source.streams):
        names = [channel.name for channel in stream.channels]
        if name in names:
            own = [block for block in blocks if block.stream == index]
            times_s = np.concatenate([stream.times_of(block) for block in own])
            return times_s, np.concatenate([block.values[names.index(name)] for block in own])
    raise KeyError(name)


def sine(frequency_hz, amplitude=1.0):
    return lambda times_s: amplitude * np.sin(2 * np.pi * frequency_hz * times_s)


def clock_face(times_s):
    """A voltage that tells when it was sampled, for the first 100 s."""
    return times_s / 10


def record_in_this_process(rig, library):
    """What a spawned process runs. The stand-in has to be installed there anew."""
    driver = StandIn(multifunction())
    driver.signals["Dev1/ai0"] = lambda times_s: 0.25
    driver.install()
    return record(rig, StartRun(library, seconds=2))
