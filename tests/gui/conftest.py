import multiprocessing

import pytest

from acquisition.recording.process import RecorderProcess
from configs.preferences import Preferences
from gui.window import MainWindow

PATIENCE_MS = 90_000


@pytest.fixture
def open_window(qtbot, tmp_path, monkeypatch):
    """Opens real windows, each with its own recorder process, on a home folder of their own."""
    monkeypatch.setenv("RIGWATCH_HOME", str(tmp_path / "home"))
    windows = []

    def open_(rig=None, wait=True):
        window = MainWindow(RecorderProcess(), Preferences.load(), rig and str(rig))
        windows.append(window)
        window.resize(1366, 768)
        window.show()
        if wait:
            qtbot.waitUntil(lambda: bool(window.shell.bench.status.sources), timeout=PATIENCE_MS)
        return window

    yield open_
    for window in windows:
        window.close()
        window.deleteLater()
    qtbot.waitUntil(lambda: not multiprocessing.active_children(), timeout=PATIENCE_MS)


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def until(qtbot):
    """Waits for a condition, with patience enough for a busy machine."""
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)
