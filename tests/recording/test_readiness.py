"""Go or no-go, judged on what a real sender delivers."""

import socket
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from acquisition.recording import headless
from acquisition.recording.messages import OpenRig, RigOpened, StartRun, Status
from acquisition.recording.monitor import Monitor
from acquisition.recording.readiness import Disk, Grade, findings, inspect_disk
from acquisition.recording.recorder import Recorder
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Channel, Stream
from configs.rig import Rig

NAMES = ["good", "flat", "at rest", "clipped", "latitude"]


@contextmanager
def sending_rig(stated_hz, true_hz):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    channels = [
        {"name": name, "column": column, "raw_max": 10} for column, name in enumerate(NAMES)
    ]
    done = threading.Event()

    def send():
        began, sent = time.perf_counter(), 0
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            while not done.wait(0.005):
                while sent < (time.perf_counter() - began) * true_hz:
                    sent += 1
                    line = f"{sent % 7},4.2,0,{9 + sent % 2},NaN\n"
                    sender.sendto(line.encode(), ("127.0.0.1", port))

    thread = threading.Thread(target=send)
    thread.start()
    try:
        source = {"kind": "udp", "port": port, "rate_hz": stated_hz, "channels": channels}
        yield Rig(name="bench", sources=[source])
    finally:
        done.set()
        thread.join()


def test_each_kind_of_bad_channel_and_a_wrong_rate_are_named():
    latest = {}
    recorder = Recorder(lambda event: latest.update({type(event): event}))

    def has_settled():
        channels = latest.get(Status, Status()).channels
        return bool(channels) and channels["flat"].flat and channels["good"].measured_rate_hz

    with sending_rig(stated_hz=20, true_hz=200) as rig:
        recorder.open(OpenRig(rig))
        recorder.serve(has_settled)
    found = findings(latest[RigOpened], latest[Status], Disk(free_bytes=1_100_000))
    grades = {finding.subject: finding.grade for finding in found}
    no_go, check, go = Grade.NO_GO, Grade.CHECK, Grade.GO
    assert [grades[name] for name in NAMES] == [go, no_go, check, no_go, no_go]
    assert grades["Disk"] == no_go
    [rate] = [finding for finding in found if finding.subject.startswith("Rate")]
    assert rate.grade == no_go
    assert float(rate.reading.split()[0]) == pytest.approx(200, rel=0.2)


@pytest.mark.parametrize(("stated_hz", "true_hz"), [(20, 200), (500, 20)])
def test_a_session_stores_the_true_rate_where_the_rig_is_wrong(tmp_path, stated_hz, true_hz):
    warnings = []
    with sending_rig(stated_hz, true_hz) as rig:
        folder = headless.record(rig, StartRun(tmp_path, seconds=2), warn=warnings.append)
    metadata = Session(folder).metadata
    assert metadata.streams[0].rate_hz == pytest.approx(true_hz, rel=0.25)
    assert len([gap for gap in metadata.gaps if gap.channel == "good"]) < 5
    said = " ".join(warnings)
    assert "No data: latitude" in said
    assert "Clipped: clipped" in said
    assert "Flat: flat, at rest" in said


def test_a_library_that_cannot_be_written_is_found_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot be written" in inspect_disk(tmp_path / "file" / "sessions").problem
    assert inspect_disk(tmp_path / "new" / "sessions").free_bytes > 0
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_dropout_does_not_lower_the_measured_rate():
    monitor = Monitor(Stream(name="s", rate_hz=50, channels=(Channel(name="x"),)), [""], 3.0)
    values = np.ones((1, 5))
    for now_s in [*np.arange(0, 3, 0.1), *np.arange(7, 10, 0.1)]:
        monitor.add(values, values, np.zeros(1), now_s)
    assert monitor.measured_rate_hz() == pytest.approx(50)
