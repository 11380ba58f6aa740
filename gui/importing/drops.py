"""Files dropped anywhere on a window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget


class Drops(QObject):
    def __init__(self, window: QWidget, on_drop: Callable[[list[Path]], None]) -> None:
        super().__init__(window)
        self._on_drop = on_drop
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QDropEvent):  # Entering and moving are kinds of it.
            urls = event.mimeData().urls()
            if paths := [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]:
                # Accepting a move would tell the file manager to delete the originals.
                event.setDropAction(Qt.DropAction.CopyAction)
                event.accept()
                if event.type() == QEvent.Type.Drop:
                    self._on_drop(paths)
                return True
        elif isinstance(watched, QWidget) and event.type() == QEvent.Type.Show:
            # The native window sees a drop before the plots and fields, which would swallow it.
            watched.windowHandle().installEventFilter(self)
        return False
