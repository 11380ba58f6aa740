"""The computer's shutting down, or the user's signing out, while the window is open."""

import ctypes
import sys

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QSessionManager
from PySide6.QtWidgets import QWidget

from gui import widgets
from gui.shell import Shell
from resources.messages import _

_ASKED_FIRST = 0x3FF


class ShutdownGuard(QObject):
    """Objects during a run. If the system goes on all the same, closes the run first."""

    def __init__(self, window: QWidget, shell: Shell) -> None:
        super().__init__(window)
        self._window, self._shell = window, shell
        self._has_reason = False
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.commitDataRequest.connect(self.answer)
        app.aboutToQuit.connect(window.close)  # Windows ends the process straight after this.
        if sys.platform == "win32":
            # Or Windows might end the recorder before it asks the window.
            ctypes.windll.kernel32.SetProcessShutdownParameters(_ASKED_FIRST, 0)
            shell.bench.changed.connect(self._update_reason)

    def answer(self, manager: QSessionManager) -> None:
        if self._shell.bench.is_recording:
            manager.allowsInteraction()  # X11 heeds only a program that has asked for this.
            manager.cancel()
            self.offer_to_quit()

    def offer_to_quit(self) -> None:
        leave = widgets.button(_("Stop the run and quit"), self._window.close)
        self._shell.banners.post("quit", _("A run is being recorded."), "warning", leave)

    def _update_reason(self) -> None:
        """Windows shows it on its own screen, and waits even for a window that is busy."""
        if sys.platform == "win32" and self._has_reason != self._shell.bench.is_recording:
            self._has_reason = not self._has_reason
            user32, handle = ctypes.windll.user32, ctypes.c_void_p(self._window.winId())
            if self._has_reason:
                user32.ShutdownBlockReasonCreate(handle, _("A run is being recorded."))
            else:
                user32.ShutdownBlockReasonDestroy(handle)
