"""The open session's description, as its editors see it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from acquisition.sessions.history import Fields
from acquisition.sessions.library import read_entry
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recalculation import recalculation_basis
from acquisition.sessions.session import Session
from gui.review.edits import Edits


class Draft(QObject):
    changed = Signal()
    recalibrated = Signal()  # The samples must be read again.

    def __init__(self, edits: Edits, parent: QObject) -> None:
        super().__init__(parent)
        self.edits = edits
        self.session: Session | None = None  # None while another is loading.
        self.metadata = Metadata(name="", origin="recorded", streams=[])
        edits.finished.connect(self._read)

    @property
    def paths(self) -> list[Path]:
        return [self.session.path] if self.session else []

    def open(self, session: Session) -> None:
        self.session, self.metadata = session, session.metadata
        # Its labels were fitted to what is left, but edits meet them whole.
        if session.recovered and not session.damage:
            self._read()
        else:
            self.changed.emit()

    def change(self, change: Callable[[Metadata], Fields]) -> None:
        self.edits.change(self.paths, lambda _path, metadata: change(metadata))

    def _read(self) -> None:
        if self.session is None or (stored := read_entry(self.session.path).metadata) is None:
            return
        is_retagged = recalculation_basis(stored) != recalculation_basis(self.metadata)
        if is_retagged or stored.corrections != self.metadata.corrections:
            self.recalibrated.emit()
            return
        for name in ("name", "tags", "labels", "proposals"):
            setattr(self.metadata, name, getattr(stored, name))
        self.changed.emit()
