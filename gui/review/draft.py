"""The name, tags and labels of the open session. Changes are saved at once, and can be undone."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from acquisition.sessions.labels import with_label
from acquisition.sessions.library import edit_session
from acquisition.sessions.metadata import Label, Metadata
from gui.shell import Shell
from resources.messages import UserError, _, explain

_TOPIC = "edit"


class Draft(QObject):
    changed = Signal()  # Also after a refused change, so that editors show the truth again.

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self._shell = shell
        self._path = Path()
        self.metadata = Metadata(name="", origin="recorded", streams=[])
        self._undo: list[dict[str, Any]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def open(self, path: Path, metadata: Metadata) -> None:
        self._path, self.metadata, self._undo = path, metadata.model_copy(), []
        self._shell.banners.clear(_TOPIC)
        self.changed.emit()

    def change(self, field: str, value: Any) -> None:
        before = getattr(self.metadata, field)
        if value != before and self._save({field: value}):
            self._undo.append({field: before})
        self.changed.emit()

    def put_label(self, new: Label, replacing: Label | None = None) -> None:
        others = [label for label in self.metadata.labels if label != replacing]
        try:
            self.change("labels", with_label(others, new, self.metadata.duration_s))
        except UserError as error:
            self.refuse(str(error))

    def undo(self) -> None:
        if self._undo and self._save(self._undo[-1]):
            self._undo.pop()
        self.changed.emit()

    def refuse(self, reason: str) -> None:
        self._shell.banners.post(_TOPIC, reason, "warning")
        self.changed.emit()

    def _save(self, fields: dict[str, Any]) -> bool:
        try:
            edit_session(self._path, **fields)
        except (UserError, OSError) as error:
            text = _("The change was not saved. {cause}").format(cause=explain(error))
            self._shell.banners.post(_TOPIC, text)
            return False
        self.metadata = self.metadata.model_copy(update=fields)
        self._shell.banners.clear(_TOPIC)
        self._shell.library.update(self._path)
        return True
