"""Real loopback senders under the real recorder, in real time."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np

from acquisition.recording import messages as said
from acquisition.recording.recorder import Recorder
from acquisition.sessions.session import Session
from configs.rig import Rig
from tests.recording.rigs import wait_for
from tests.sources.links import LOOPBACK, meanwhile

RATE_HZ = 1000


class Counting:
    """Serves its count, on a clock of its own, to whoever connects."""

    def __init__(self, name, drift=0.0):
        self.name, self.connections, self.true_hz = name, 0, RATE_HZ * (1 + drift)
        self._server = socket.create_server((LOOPBACK, 0))
        self._server.settimeout(0.05)
        self._stopping = threading.Event()

    def table(self, **settings):
        table = {"kind": "tcp", "role": "connect", "port": self._server.getsockname()[1]}
        table |= {"rate_hz": RATE_HZ, "hardware_clock": True, "fields": 1}
        return table | {"channels": [{"name": self.name}]} | settings

    @contextmanager
    def serving(self):
        with self._server, meanwhile(self._serve):
            try:
                yield self
            finally:
                self._stopping.set()

    def _serve(self):
        while not self._stopping.is_set():
            with suppress(OSError), self._server.accept()[0] as connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections += 1
                sent, began = 0, time.perf_counter()
                while not self._stopping.wait(0.005):
                    due = int((time.perf_counter() - began) * self.true_hz)
                    connection.sendall("".join(f"{n}\n" for n in range(sent, due)).encode())
                    sent = due


@contextmanager
def recording(rig):
    events = []
    recorder = Recorder(events.append)
    recorder.open(said.OpenRig(rig))
    with meanwhile(recorder.serve):
        try:
            yield recorder, events
        finally:
            recorder.submit(said.Quit())


def heard(events, source, after_s=0.0):
    return any(
        isinstance(e, said.Samples) and e.source == source and e.blocks and e.until_s > after_s
        for e in list(events)
    )


def test_a_fast_sender_stays_on_time_and_connected_while_another_is_rewired(tmp_path):
    with Counting("fast", 0.05).serving() as fast, Counting("other").serving() as other:
        rig = Rig(name="Two", sources=[other.table(), fast.table()])
        with recording(rig) as (recorder, events):
            wait_for(lambda: heard(events, 0) and heard(events, 1, after_s=2))
            rewired = Rig(name="Two", sources=[fast.table(), other.table(rate_hz=990)])
            recorder.submit(said.OpenRig(rewired, keep_running=True))
            wait_for(lambda: other.connections == 2)
            recorder.submit(said.StartRun(tmp_path, seconds=1.5))
            (ended,) = wait_for(lambda: [e for e in list(events) if isinstance(e, said.RunEnded)])
    assert fast.connections == 1
    session = Session(ended.run.folder)
    counts = session.read(0).values[0]
    assert (np.diff(counts) == 1).all() and counts[0] > 2000
    assert abs(len(counts) / fast.true_hz - 1.5) < 0.05
    assert "fast" not in {gap.channel for gap in session.metadata.gaps}
