"""Instruments that misbehave during a whole recording. Each script waits on samples on disk."""

import itertools
import re
import socket

import numpy as np

from acquisition.recording.headless import record
from acquisition.recording.messages import StartRun
from acquisition.sessions.session import Session
from configs.rig import Rig
from resources.progress import Progress
from tests.sources.links import (
    LOOPBACK,
    PATIENCE_S,
    Terminal,
    free_port,
    named,
    needs_terminals,
    nmea,
    plug_in,
    repeating,
    usb_port,
)

pytestmark = needs_terminals


class Script:
    """Takes its steps in turn, each once the one before returns true, and then stops the run."""

    def __init__(self):
        self.warnings, self._on_disk, self._steps = [], 0, []

    def stored(self, count):
        marks = []

        def step():
            marks.append(self._on_disk)
            return self._on_disk >= marks[0] + count

        return step

    def warned(self, words):
        return lambda: any(words in warning for warning in self.warnings)

    def record(self, library, sources, *steps):
        self._steps = list(steps)
        order = StartRun(library, seconds=PATIENCE_S)
        progress = Progress(self._report, lambda: not self._steps)
        rig = Rig(name="bench", sources=sources)
        folder = record(rig, order, progress=progress, warn=self.warnings.append)
        assert not self._steps, self.warnings
        assert [path for path in library.iterdir() if path.is_dir()] == [folder]
        return Session(folder)

    def _report(self, _share, activity):
        self._on_disk = int(re.sub(r"\D", "", activity) or 0)
        if self._steps and self._steps[0]() is not False:
            del self._steps[0]


def torque_box(port, **table):
    channels = [{"name": "drum torque", "unit": "N·m", "column": 0, "scale": 2.0}]
    return {"kind": "serial", "port": port, "rate_hz": 50, "channels": channels} | table


def assert_a_gap_parts_the_two_values(session):
    block = session.read(0)
    assert [value for value, _run in itertools.groupby(block.values[0])] == [2, 4]
    change = np.flatnonzero(np.diff(block.values[0]))[0]
    middle_s = block.times_s[change : change + 2].mean()
    assert any(gap.start_s < middle_s < gap.end_s for gap in session.metadata.gaps)


def test_a_device_that_returns_under_a_new_name_continues_its_session(tmp_path, monkeypatch):
    script = Script()
    with Terminal() as before, Terminal() as after:
        plugged = plug_in(monkeypatch, usb_port(before.name))
        unplugging = []

        def send():
            if unplugging:
                before.unplug()
                after.write(b"2\n")
            else:
                before.write(b"1\n")

        with repeating(send, 0.02):
            session = script.record(
                tmp_path,
                [torque_box(before.name)],
                script.stored(10),
                lambda: (plugged.clear(), unplugging.append(True)),
                script.warned("not plugged in"),
                lambda: plugged.append(usb_port(after.name)),
                script.stored(50),
            )
    assert_a_gap_parts_the_two_values(session)


def test_a_port_that_stays_open_but_falls_silent_is_reopened(tmp_path):
    script, line = Script(), [b"1\n"]
    with Terminal() as device, repeating(lambda: device.write(line[-1]), 0.02):
        session = script.record(
            tmp_path,
            [torque_box(device.name, silence_s=1)],
            script.stored(10),
            lambda: line.append(b""),
            script.warned("Nothing has arrived"),
            lambda: line.append(b"2\n"),
            script.stored(30),
        )
    assert_a_gap_parts_the_two_values(session)


def test_failing_sources_do_not_stop_the_others(tmp_path):
    script, port = Script(), free_port(socket.SOCK_DGRAM)
    void_fix = nmea("GNRMC,120000,V,3954.0000,N,11624.0000,E,0.0,0.0,311225,,,N")
    with Terminal() as receiver, socket.socket(type=socket.SOCK_DGRAM) as sender:

        def send():
            sender.sendto(b"7\nboot v1.2\n", (LOOPBACK, port))
            receiver.write(void_fix)

        sources = [
            {"kind": "udp", "port": port, "rate_hz": 50, "channels": named("feed")},
            {"kind": "gps", "port": receiver.name, "rate_hz": 50},
            torque_box(str(tmp_path / "ttyUSB9")),
        ]
        with repeating(send, 0.02):
            steps = script.warned("There is no port"), script.stored(200)
            session = script.record(tmp_path, sources, *steps)
    feed, fixes, torque = (session.read(stream).values for stream in range(3))
    assert set(feed[0]) == {7}
    assert fixes.size and np.isnan(fixes).all()
    assert not torque.size
    assert {"drum torque", "travel speed"} <= {gap.channel for gap in session.metadata.gaps}
    assert script.warned("boot v1.2: not a number")()
