"""Deleting sessions, looking into the trash, and bringing them back."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from acquisition.sessions.trash import empty_trash, move_to_trash, restore, trash_folder
from gui import widgets, wording
from gui.library import Library
from gui.review.edits import Edits
from gui.shell import Shell
from resources.messages import _

_TOPIC = "trash"


class Trash(QObject):
    restored = Signal(Path)  # The first of them, in its new place.

    def __init__(self, shell: Shell, edits: Edits, parent: QObject) -> None:
        super().__init__(parent)
        self._shell, self._edits = shell, edits
        self.library = Library(self, trash_folder(shell.library.folder))
        self.button = widgets.button(_("Trash"), self._open, "delete-outline")
        self.button.setCheckable(True)
        self.button.setToolTip(_("Show deleted sessions, to restore them."))
        self.empty = widgets.button(_("Empty…"), self._ask_to_empty)
        self.empty.hide()
        self.button.toggled.connect(self.empty.setVisible)
        shell.library.changed.connect(self._follow_folder)
        self.library.changed.connect(lambda: self.empty.setEnabled(bool(self.library.entries)))

    @property
    def is_shown(self) -> bool:
        return self.button.isChecked()

    def discard(self, paths: list[Path]) -> None:
        def tell(moved: list[Path]) -> None:
            self._edits.take_back = partial(self.restore, moved)
            self._shell.library.update(*paths)
            text = _("Moved to the trash: {sessions}.").format(
                sessions=wording.sessions(len(moved))
            )
            undo = widgets.button(_("Restore"), lambda: self.restore(moved))
            self._shell.banners.post(_TOPIC, text, "note", undo)

        self._edits.run(partial(move_to_trash, paths), len(paths), tell)

    def restore(self, paths: list[Path]) -> None:
        def tell(moved: list[Path]) -> None:
            self.library.update(*paths)
            if not self.is_shown:
                self.restored.emit(moved[0])
            text = _("Restored: {sessions}.").format(sessions=wording.sessions(len(moved)))
            self._shell.banners.post(_TOPIC, text, "good")

        self._edits.run(partial(restore, paths), len(paths), tell)

    def _follow_folder(self) -> None:
        if self.library.folder.parent != self._shell.library.folder:
            self.button.setChecked(False)

    def _open(self) -> None:
        self._shell.banners.clear(_TOPIC)
        self.library.open(trash_folder(self._shell.library.folder))

    def _ask_to_empty(self) -> None:
        def erase() -> None:
            self._shell.banners.clear(_TOPIC)
            self._edits.run(partial(empty_trash, library), math.inf, lambda _gone: self._open())

        library, count = self.library.folder.parent, len(self.library.entries)
        text = _("Erase {sessions} for good? This cannot be undone.")
        button = widgets.button(_("Erase for good"), erase)
        self._shell.banners.post(
            _TOPIC, text.format(sessions=wording.sessions(count)), "warning", button
        )
