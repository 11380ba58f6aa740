"""Starting the window."""

import gc
import os
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from acquisition.recording.process import RecorderProcess
from resources.log import log
from resources.messages import UserError, _, explain

_ERROR_ICON = 0x10


def launch(rig: str | None = None, library: Path | None = None) -> int:
    screen_hints = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screen_hints)):
        raise UserError(
            _("There is no screen for the window. See --help for commands without one.")
        )
    try:
        return _show_window(rig, library)
    except Exception as error:
        if sys.platform == "win32" and sys.__stderr__ is None:
            import ctypes  # With no console this is the only way to tell: Qt may be what failed.

            ctypes.windll.user32.MessageBoxW(None, explain(error), "Rigwatch", _ERROR_ICON)
        raise


def _show_window(rig: str | None, library: Path | None) -> int:
    gc.disable()  # Loading makes little garbage, and searching for it takes time.
    process = RecorderProcess()  # Early, so that it loads while Qt does.

    from PySide6.QtWidgets import QApplication

    from configs.preferences import Preferences
    from gui.language import translate_qt
    from gui.window import MainWindow

    if sys.platform == "win32":
        import ctypes  # Or the task bar would show Python's icon.

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Rigwatch")
    gc.freeze()
    gc.enable()
    app = QApplication(["Rigwatch"])
    translate_qt(app)
    preferences = Preferences.load()
    if library is not None:
        preferences.library = library.absolute()
    window = MainWindow(process, preferences, rig)

    def show_error(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(kind, error, trace)
        window.shell.banners.post("unexpected", explain(error))

    sys.excepthook = show_error
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: app.exit())
    window.show()
    log.info("Opened the window on the library %s", preferences.library)
    code = app.exec()
    window.close()
    log.info("Closed the window")
    return code
