"""Record waits a moment for edits in Setup to take effect, and never longer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from gui.shell import Shell
from resources.messages import _

if TYPE_CHECKING:
    from gui.setup.draft import Draft

TOPIC = "edits left out"
_PATIENCE_MS = 2000


class RecordGate(QObject):
    def __init__(self, shell: Shell, start: Callable[[], None]) -> None:
        super().__init__(shell)
        self._shell, self._start = shell, start
        self._draft: Draft | None = None
        self._timer = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._timer.timeout.connect(self._go)

    @property
    def is_waiting(self) -> bool:
        return self._timer.isActive()

    def watch(self, draft: Draft) -> None:
        self._draft = draft
        draft.changed.connect(self._give_up_if_held_up)

    def press(self) -> None:
        if self._draft is None:
            self._start()
        elif not self.is_waiting:
            self._timer.start()
            if not self._draft.when_applied(self._end_waiting) or self._draft.is_applied:
                self._end_waiting()

    def _give_up_if_held_up(self) -> None:
        if self._draft is not None and self._draft.is_held_up:
            self._end_waiting()

    def _end_waiting(self) -> None:
        if self.is_waiting:
            self._timer.stop()
            self._go()

    def _go(self) -> None:
        self._shell.banners.clear(TOPIC)
        if self._draft is not None and self._draft.is_held_up:
            text = _("This run uses the rig as it last ran, without the unfinished edits in Setup.")
            self._shell.banners.post(TOPIC, text, "warning")
        self._start()
