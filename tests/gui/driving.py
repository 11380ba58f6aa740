"""What an operator does with the mouse."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from acquisition.sessions.library import session_paths


def click(widget):
    assert widget.isVisible()
    assert widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def button(parent, text):
    QTest.qWait(1)  # A new widget is shown by the next turn of the event loop.
    [found] = [b for b in parent.findChildren(QPushButton) if b.text() == text and b.isVisible()]
    return found


def recorded_s(window):
    run = window.shell.bench.status.run
    return run.elapsed_s if run else 0


def start_run(window, until, seconds=0.2):
    until(window.top_bar.record.isEnabled)
    click(window.top_bar.record)
    until(lambda: recorded_s(window) >= seconds)


def finished_run(window, until):
    """Waits for the run to be verified, and gives its folder."""
    until(lambda: "verified" in window.shell.banners.text("run"))
    return session_paths(window.shell.library.folder)[-1]


def stop_run(window, until):
    click(window.top_bar.record)
    return finished_run(window, until)
