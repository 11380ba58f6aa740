"""Keeping an eye on the disk that sessions go to."""

from PySide6.QtCore import QObject, QTimer, Signal

from acquisition.recording.readiness import Disk, inspect_disk
from gui.background import Reader
from gui.library import Library


class DiskWatch(QObject):
    changed = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._library = library
        self.disk: Disk | None = None
        self._reader = Reader(self)  # A network drive may take long to answer.
        self._reader.done.connect(self._note)
        timer = QTimer(self, interval=5000)
        timer.timeout.connect(self._inspect)
        timer.start()
        library.changed.connect(self._inspect)
        self._inspect()

    def _inspect(self) -> None:
        folder = self._library.folder
        if not self._reader.is_busy:
            self._reader.start(lambda _progress: inspect_disk(folder))

    def _note(self, disk: Disk) -> None:
        self.disk = disk
        self.changed.emit()
