"""A card that lies over the workspace. It blocks nothing: the keys of a run go on working."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from gui import widgets
from resources.messages import _

_LEFT_PX = 88  # Clear of the scales of the traces.


class Overlay(QFrame):
    dismissed = Signal()

    def __init__(self, beneath: QWidget, title: str, body: QLayout, width_px: int) -> None:
        super().__init__(beneath.window())
        self._beneath, self._width_px = beneath, width_px
        self.setObjectName("overlay")
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.close_button = widgets.icon_button("close", _("Close (Esc)"), self.dismiss, "flat")
        head = widgets.row(widgets.label(title, "title"), widgets.STRETCH, self.close_button)
        self.setLayout(widgets.column(head, body, spacing=6, margin=16))
        beneath.installEventFilter(self)

    def present(self) -> None:
        self.show()
        self.raise_()
        self.setFocus()

    def dismiss(self) -> None:
        if not self.isHidden():
            self.hide()
            self.dismissed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move) and self.isVisible():
            self._place()
        return False

    def _place(self) -> None:
        """At the left, where the traces are oldest."""
        room = self._beneath.rect().adjusted(_LEFT_PX, 8, -8, -8)
        width = min(self._width_px, room.width())
        self.resize(QSize(width, self.heightForWidth(width)).boundedTo(room.size()))
        room.setTop(room.top() + (room.height() - self.height()) // 2)
        self.move(self._beneath.mapTo(self.window(), room.topLeft()))
