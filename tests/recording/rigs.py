"""Ways to run the recorder in tests."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block, Channel, Stream
from configs.rig import Rig

MAIN = Path(__file__).resolve().parents[2] / "main.py"


def rigwatch(*arguments):
    return [sys.executable, str(MAIN), *map(str, arguments)]


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(rigwatch(*arguments), encoding="utf-8", **pipes, **options)


def wait_for(condition, patience_s=90):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def unbroken_ramp_s(folder):
    """The seconds of the stress rig's ramp in a session, after proving that none is amiss."""
    ramp = np.concatenate([block.values[0].copy() for block in Session(folder).blocks()])
    assert (np.diff(ramp) == 1).all()
    return len(ramp) / 51_200


def scripted_rig(folder, signals, rate_hz=100, speed=200, **settings):
    """A rig that plays the given signals, by name."""
    stream = Stream(name="s", rate_hz=rate_hz, channels=tuple(Channel(name=n) for n in signals))
    described = Metadata(name="script", origin="imported", streams=[stream])
    script = store_session(folder, described, [Block(0, np.array(list(signals.values()), float))])
    source = {"kind": "replay", "file": str(script), "speed": speed}
    return Rig(name="scripted", sources=[source], **settings)
