"""The sessions in the library, as every workspace sees them."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from acquisition.sessions.library import Entry, list_sessions, read_entry
from gui.background import Reader

_READ_AT_ONCE = 100  # More would hold up the window.


class Library(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, folder: Path) -> None:
        super().__init__(parent)
        self.folder = folder
        self.entries: list[Entry] = []  # Newest first.
        self.reader = Reader(self)
        self.reader.done.connect(self._set_entries)

    def open(self, folder: Path) -> None:
        self.folder = folder
        self._set_entries([])
        self.refresh()

    def refresh(self) -> None:
        folder, known = self.folder, self.entries
        self.reader.start(lambda progress: list_sessions(folder, progress, known))

    def update(self, *paths: Path) -> None:
        """Read these sessions again, after they were made, changed or removed."""
        changed = {path for path in paths if path.parent == self.folder}
        if len(changed) > _READ_AT_ONCE:
            self.refresh()
        elif changed:
            kept = [entry for entry in self.entries if entry.path not in changed]
            self._set_entries(kept + [read_entry(path) for path in changed if path.exists()])
            if self.reader.is_busy:  # That listing may be older than this change.
                self.refresh()

    def _set_entries(self, entries: list[Entry]) -> None:
        self.entries = sorted(
            entries,
            key=lambda e: (e.metadata.stored_at.timestamp() if e.metadata else 0, e.path.name),
            reverse=True,
        )
        self.changed.emit()
