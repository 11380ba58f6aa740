"""A computer that shuts down must not end a run unasked, nor leave it unclosed."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from PySide6.QtGui import QSessionManager

from acquisition.sessions.library import session_paths
from acquisition.sessions.session import Session
from tests.gui.driving import button, start_run
from tests.recording.rigs import MAIN, wait_for


def test_the_window_objects_only_during_a_run(window, until):
    manager = Mock(QSessionManager)  # Only the system can make a real one.
    window.shutdown.answer(manager)
    manager.cancel.assert_not_called()
    start_run(window, until)
    window.shutdown.answer(manager)
    manager.cancel.assert_called_once()
    assert window.shell.bench.is_recording
    button(window.shell.banners, "Stop the run and quit").click()
    [folder] = session_paths(window.shell.library.folder)
    assert not Session(folder).recovered


# A window that names its handle once it is recording.
RECORDING = """
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from acquisition.recording.process import RecorderProcess
from configs.preferences import Preferences
from gui.window import MainWindow
from tests.gui.driving import start_run

def until(condition):
    while not condition():
        QTest.qWait(20)

app = QApplication([])
window = MainWindow(RecorderProcess(), Preferences.load(), "combine-sim")
window.show()
start_run(window, until)
print(window.winId(), window.shell.library.folder, sep="\\n", flush=True)
app.exec()
"""
QUERY_END_SESSION, END_SESSION = 0x11, 0x16


@pytest.mark.skipif(sys.platform != "win32", reason="Windows' way to shut down")
def test_windows_is_refused_and_if_it_insists_the_run_is_closed_first(tmp_path):
    env = os.environ | {"QT_QPA_PLATFORM": "windows", "RIGWATCH_HOME": str(tmp_path)}
    command = [sys.executable, "-X", "utf8", "-c", RECORDING]
    with subprocess.Popen(
        command, cwd=MAIN.parent, env=env, stdout=subprocess.PIPE, encoding="utf-8"
    ) as program:
        try:
            handle = ctypes.c_void_p(int(program.stdout.readline()))
            [folder] = session_paths(Path(program.stdout.readline().strip()))
            assert ctypes.windll.user32.IsWindow(handle)
            send = ctypes.windll.user32.SendMessageW
            assert send(handle, QUERY_END_SESSION, None, None) == 0
            send(handle, END_SESSION, False, None)
            seen_s = Session(folder).metadata.duration_s
            wait_for(lambda: Session(folder).metadata.duration_s > seen_s + 0.5)
            send(handle, QUERY_END_SESSION, None, None)
            send(handle, END_SESSION, True, None)
            session = Session(folder)  # From here on, Windows may end the process.
            assert session.metadata.closed
            assert not session.recovered
        finally:
            program.kill()
