"""The log file, written by real processes."""

import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from acquisition.recording import messages as said
from acquisition.recording.logbook import Logbook
from acquisition.recording.process import RecorderProcess
from analysis.jobs import Job
from configs.rig import load_rig
from resources import log as logs
from resources.log import log, log_file, logging_as
from resources.messages import UserError, explain
from tests.recording.rigs import wait_for

WRITER = """
import sys
from resources import log
log.MAX_BYTES, log.OLDER_FILES = 4000, 30
with log.logging_as(sys.argv[1]):
    log.log.warning("Writing at once")
    for number in range(100):
        log.log.info("entry %d 滚筒", number)
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGWATCH_HOME", str(tmp_path))


def logged():
    return "".join(file.read_text("utf-8") for file in log_file().parent.glob("*.log"))


def test_processes_that_share_it_lose_no_line_as_it_rotates():
    root = Path(__file__).resolve().parents[1]
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, role], cwd=root) for role in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    entries = re.findall(r"^\S+ \S+ (\w) \d+ INFO entry (\d+) 滚筒$", logged(), re.M)
    assert sorted(entries) == sorted((role, str(n)) for role in "abc" for n in range(100))
    assert len(list(log_file().parent.glob("*.log"))) > 3


def test_it_keeps_only_the_newest(monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 1)
    with logging_as("test"):
        for number in range(20):
            log.info("entry %d", number)
    assert sorted(re.findall(r"entry (\d+)", logged())) == ["15", "16", "17", "18", "19"]
    assert "entry 19" in log_file().read_text("utf-8")


def test_entries_that_were_refused_are_written_later():
    log_file().mkdir(parents=True)  # No system opens a folder for appending.
    with logging_as("test"):
        log.warning("while it was refused")
        time.sleep(0.5)
        log_file().rmdir()
        wait_for(lambda: "while it was refused" in logged())
        log.info("afterwards")
    assert re.findall("while it was refused|afterwards", logged()) == [
        "while it was refused",
        "afterwards",
    ]


def test_a_failed_job_points_to_its_traceback():
    problem = Job("json:loads", {"s": "1"}).wait().problem
    assert str(log_file()) in problem
    assert re.search(r"job \d+ INFO Began json:loads.*Traceback.*TypeError", logged(), re.S)


def test_the_recorder_tells_of_its_rig_and_runs(tmp_path):
    process = RecorderProcess()
    process.send(said.OpenRig(load_rig("combine-sim"), (said.StartRun(tmp_path, "a", {}, 0.5),)))
    wait_for(lambda: any(isinstance(event, said.RunEnded) for event in process.take_events()))
    process.close()
    for text in ("Started Rigwatch", "Simulated combine", f"Run ended: {tmp_path / 'a'}, 0.5 s"):
        assert text in logged()


def test_a_failing_device_is_logged_once_and_without_what_it_sent():
    logbook = Logbook(lambda event: None)
    with logging_as("test"):
        for sent in ("1.25;7", "1.26;7"):
            source = said.SourceStatus("COM3", "failing", f"Does not fit: {sent}", 1, sent)
            logbook.publish(said.Status(sources=[source]))
    assert logged().count("COM3 is failing: Does not fit") == 1
    assert ";7" not in logged()


def test_a_repeated_fault_is_logged_once_and_a_mistake_not_at_all():
    with logging_as("test"):
        explain(UserError("Name a rig."))
        for _attempt in range(5):
            explain(KeyError("drum"))
    assert logged().count("Unexpected KeyError") == 1
    assert "Name a rig" not in logged()


def test_a_thread_that_dies_is_logged(monkeypatch):
    monkeypatch.setattr(threading, "excepthook", lambda failure: None)
    with logging_as("test"):
        (thread := threading.Thread(target=lambda: 1 / 0)).start()
        thread.join()
    assert "ZeroDivisionError" in logged()


def test_a_log_that_cannot_be_written_stops_nothing(tmp_path):
    (tmp_path / "Logs").touch()
    with logging_as("test"):
        assert "drum" in explain(KeyError("drum"))
