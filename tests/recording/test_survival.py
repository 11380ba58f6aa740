"""Real processes, killed or starved of disk."""

import json
import signal
import subprocess
import sys
import time
from contextlib import suppress

import nptdms
import psutil
import pytest

from acquisition.recording import headless
from acquisition.recording.messages import OpenRig, RunEnded, StartRun, Status, StopRun
from acquisition.recording.process import RecorderProcess
from acquisition.sessions.library import edit_session, list_sessions, session_paths
from acquisition.sessions.session import Session, sample_files
from configs.rig import load_rig
from configs.trial import Capture
from resources.messages import UserError
from tests.recording.rigs import start, unbroken_ramp_s, wait_for

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or limits")


@pytest.fixture(autouse=True)
def no_recorder_outlives_its_test():
    yield
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if {"--rig", WINDOW} & set(child.cmdline()):
                child.kill()


def recorded_s(library):
    entries = [entry for entry in list_sessions(library) if entry.metadata]
    return entries[0].metadata.duration_s if entries else 0


def test_the_stress_rig_records_every_sample(tmp_path):
    folder = headless.record(load_rig("stress-sim"), StartRun(tmp_path, seconds=3))
    session = Session(folder)
    assert unbroken_ramp_s(folder) == session.metadata.duration_s == 3
    assert not session.recovered
    assert not session.metadata.gaps
    assert nptdms.TdmsFile(sample_files(folder)[0]).groups()[0]


def test_a_killed_recorder_leaves_what_it_had_written_with_its_label(tmp_path):
    recorder = start("record", "--rig", "stress-sim", "--level", "outer", "--out", tmp_path)
    seen_s = wait_for(lambda: (seconds := recorded_s(tmp_path)) > 1.5 and seconds)
    [folder] = session_paths(tmp_path)
    assert Session(folder).is_recording
    with pytest.raises(UserError, match="still being recorded"):
        edit_session(folder, tags={})
    recorder.kill()
    recorder.communicate()
    session = Session(folder)
    assert session.recovered
    assert not session.is_recording
    assert unbroken_ramp_s(folder) == session.metadata.duration_s >= seen_s
    [label] = session.metadata.labels
    assert (label.label, label.start_s, label.end_s) == ("outer", 0, session.metadata.duration_s)
    edit_session(folder, tags={"plot": "7"})
    assert Session(folder).metadata.labels == [label]


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_closes_the_run_properly(tmp_path, number):
    recorder = start("record", "--rig", "combine-sim", "--out", tmp_path, "--json")
    wait_for(lambda: recorded_s(tmp_path))
    recorder.send_signal(number)
    [folder] = session_paths(tmp_path)
    assert json.loads(recorder.communicate()[0])["session"] == str(folder)
    assert not Session(folder).recovered


windows_only = pytest.mark.skipif(sys.platform != "win32", reason="Windows' way to end a process")
BREAK, CONSOLE_CLOSED, SHUTDOWN = 1, 2, 6


def end_as_windows_does(pid, event):
    """It runs the process's handlers in a new thread, and ends the process when they return."""
    import _winapi
    from ctypes import WinDLL, c_void_p

    process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid)
    handlers = WinDLL("kernelbase").CtrlRoutine
    start_thread = WinDLL("kernel32").CreateRemoteThread
    thread = start_thread(c_void_p(process), None, None, handlers, c_void_p(event), 0, None)
    assert _winapi.WaitForSingleObject(thread, 90_000) == _winapi.WAIT_OBJECT_0
    with suppress(PermissionError):  # It has ended already.
        _winapi.TerminateProcess(process, 1)


@windows_only
@pytest.mark.parametrize("event", [BREAK, CONSOLE_CLOSED, SHUTDOWN])
def test_a_command_that_windows_ends_closes_the_run_properly(tmp_path, event):
    command = start("record", "--rig", "combine-sim", "--out", tmp_path)
    wait_for(lambda: recorded_s(tmp_path))
    started = psutil.Process(command.pid)  # In a .venv, this only launches the real Python.
    pythons = [each for each in started.children() if each.name() == "python.exe"]
    end_as_windows_does((pythons or [started])[0].pid, event)
    command.communicate()
    [folder] = session_paths(tmp_path)
    assert not Session(folder).recovered


def test_a_recorder_that_the_system_ends_closes_the_run_properly(tmp_path):
    process = RecorderProcess()
    process.send(OpenRig(load_rig("combine-sim"), (StartRun(tmp_path),)))
    wait_for(lambda: recorded_s(tmp_path))
    if sys.platform == "win32":
        end_as_windows_does(process.pid, CONSOLE_CLOSED)
    else:
        psutil.Process(process.pid).terminate()
    wait_for(lambda: not process.take_events() and not process.is_alive())
    process.close()
    [folder] = session_paths(tmp_path)
    assert not Session(folder).recovered


@posix_only
def test_failing_writes_stop_the_run_and_leave_earlier_data_sound(tmp_path):
    import resource

    recorder = start("record", "--rig", "stress-sim", "--out", tmp_path)
    seen_s = wait_for(lambda: recorded_s(tmp_path))
    psutil.Process(recorder.pid).rlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    output, message = recorder.communicate()
    assert (recorder.returncode, output) == (1, "")
    assert "writing failed" in message
    assert "Traceback" not in message
    [folder] = session_paths(tmp_path)
    assert Session(folder).recovered
    assert unbroken_ramp_s(folder) >= seen_s
    [file] = sample_files(folder)
    assert len(nptdms.TdmsFile(file)["stress"]["ramp"]) / 51_200 == unbroken_ramp_s(folder)


def test_a_run_is_closed_properly_before_the_disk_is_full(tmp_path):
    rig = load_rig("stress-sim").model_copy(update={"capture": Capture(reserve_mb=1e12)})
    with pytest.raises(UserError, match=r"disk is full.*are safe"):
        headless.record(rig, StartRun(tmp_path))
    [folder] = session_paths(tmp_path)
    assert not Session(folder).recovered
    assert unbroken_ramp_s(folder) > 0.4


def test_a_hung_window_loses_nothing(tmp_path):
    process = RecorderProcess()
    process.send(OpenRig(load_rig("stress-sim"), (StartRun(tmp_path),)))
    wait_for(lambda: any(isinstance(e, Status) and e.run for e in process.take_events()))
    wait_for(lambda: recorded_s(tmp_path) > 14)  # Long enough to fill every queue on the way.
    process.send(StopRun())
    [ended] = wait_for(lambda: [e for e in process.take_events() if isinstance(e, RunEnded)])
    process.close()
    assert not ended.problem
    assert unbroken_ramp_s(ended.run.folder) == pytest.approx(ended.run.elapsed_s, abs=1e-4)


WINDOW = """
import sys, time
from pathlib import Path
from acquisition.recording.messages import OpenRig, StartRun
from acquisition.recording.process import RecorderProcess
from configs.rig import load_rig
process = RecorderProcess()
process.send(OpenRig(load_rig("stress-sim"), (StartRun(Path(sys.argv[1])),)))
time.sleep(200)
"""


def test_a_killed_window_has_its_run_closed_and_leaves_no_process(tmp_path):
    window = subprocess.Popen([sys.executable, "-c", WINDOW, tmp_path])
    wait_for(lambda: recorded_s(tmp_path))
    time.sleep(0.3)
    children, seen_s = psutil.Process(window.pid).children(recursive=True), recorded_s(tmp_path)
    window.kill()
    window.wait()

    def is_gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(is_gone, children)))
    [folder] = session_paths(tmp_path)
    session = Session(folder)
    assert not session.recovered
    assert unbroken_ramp_s(folder) == pytest.approx(session.metadata.duration_s, abs=1e-4)
    assert session.metadata.duration_s >= seen_s
