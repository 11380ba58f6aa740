"""Starting the window."""

import os
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from acquisition.recording.process import RecorderProcess
from resources.messages import UserError, _, explain


def launch(rig: str | None = None, library: Path | None = None) -> int:
    screen_hints = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screen_hints)):
        raise UserError(
            _("There is no screen for the window. See --help for commands without one.")
        )
    process = RecorderProcess()  # First, so that it loads while Qt does.

    from PySide6.QtWidgets import QApplication

    from configs.preferences import Preferences
    from gui.window import MainWindow

    app = QApplication(["Rigwatch"])
    preferences = Preferences.load()
    if library is not None:
        preferences.library = library.absolute()
    window = MainWindow(process, preferences, rig)

    def show_error(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        if sys.stderr is not None:
            traceback.print_exception(kind, error, trace)
        window.shell.banners.post("unexpected", explain(error))

    sys.excepthook = show_error
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: app.exit())
    window.show()
    code = app.exec()
    window.close()
    return code
