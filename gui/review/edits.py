"""Carrying out changes to sessions: one at once, many in the background, and all undoable."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QProgressBar

from acquisition.sessions.history import Change, Edited, History
from gui import widgets
from gui.background import Reader
from gui.shell import Shell
from resources.messages import _
from resources.progress import SILENT, Progress

TOPIC = "edit"
_BUSY_TOPIC = "editing"
_AT_ONCE = 4  # Each session waits for the disk, so more would hold up the window.
_LISTED_PROBLEMS = 3


class Edits(QObject):
    finished = Signal()  # Also after a refused change, so that editors show the truth again.
    reversed = Signal(list)  # The sessions that an undo or redo has touched.
    _percent = Signal(int)

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self._shell = shell
        self.history = History()
        self.take_back: Callable[[], None] | None = None  # For a last step that is not in it.
        self._worker = Reader(self)
        self._worker.done.connect(self._finish)
        self._worker.failed.connect(lambda text: self._finish(Edited(problems=[text])))
        self._worker.progressed.connect(lambda share: self._percent.emit(round(100 * share)))
        self._then: Callable[[list[Path]], object] | None = None

    @property
    def is_busy(self) -> bool:
        return self._worker.is_busy

    def change(self, paths: Sequence[Path], change: Change) -> None:
        self.run(partial(self.history.change, paths, change), len(paths))

    def undo(self) -> None:
        if self.take_back is not None:
            self.take_back()
        elif self.history.done:
            self.run(self.history.undo, len(self.history.done[-1]), self.reversed.emit)

    def redo(self) -> None:
        if self.history.undone:
            self.run(self.history.redo, len(self.history.undone[-1]), self.reversed.emit)

    def run(
        self,
        work: Callable[[Progress], Edited],
        count: float,
        then: Callable[[list[Path]], object] | None = None,
    ) -> None:
        """Do work on `count` sessions, and give `then` those that it changed."""
        if self.is_busy:
            self.refuse(_("Other sessions are still being saved. Try again in a moment."))
            return
        self._then, self.take_back = then, None
        if count <= _AT_ONCE:
            self._finish(work(SILENT))
            return
        # Stopping must still deliver what was done, which cancelling the reader would drop.
        stop, bar = threading.Event(), QProgressBar(textVisible=False)
        bar.setFixedWidth(160)
        self._percent.connect(bar.setValue)
        cancel = widgets.button(_("Stop"), stop.set)
        self._shell.banners.post(_BUSY_TOPIC, _("Saving changes"), "note", bar, cancel)
        self._worker.start(lambda progress: work(replace(progress, is_cancelled=stop.is_set)))

    def refuse(self, reason: str) -> None:
        self._shell.banners.post(TOPIC, reason, "warning")
        self.finished.emit()

    def report(self, problems: list[str], heading: str, topic: str = TOPIC) -> None:
        self._shell.banners.clear(topic)
        lines = problems[:_LISTED_PROBLEMS]
        if len(problems) > len(lines):
            lines.append(_("And {count} more.").format(count=len(problems) - len(lines)))
        if lines:
            self._shell.banners.post(topic, f"{heading} " + "\n".join(lines), "warning")

    def _finish(self, edited: Edited) -> None:
        self._shell.banners.clear(_BUSY_TOPIC)
        self.report(edited.problems, _("Not changed:"))
        self._shell.library.update(*edited.paths)
        self.finished.emit()
        if self._then is not None and edited.paths:
            self._then(edited.paths)
