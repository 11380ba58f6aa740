"""The frame around a display: a title bar with its channels, options and window buttons."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDockWidget, QMenu

from gui import widgets
from gui.live.displays.kinds import KINDS, build_display
from resources.messages import _


class DisplayDock(QDockWidget):
    closed = Signal(object)
    moved = Signal()

    def __init__(self, kind: str, name: str) -> None:
        super().__init__(KINDS[kind].title)
        self.setObjectName(name)
        self.kind = kind
        self.display = build_display(kind)
        self.setWidget(self.display)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self._options = widgets.icon_button("tune", _("Options"), self._show_menu, "flat")
        title = widgets.label(KINDS[kind].title, "heading")
        bar = widgets.row(6, title, 6, spacing=2, margin=3)
        for control in [*self.display.pickers, *self.display.controls]:
            bar.addWidget(control, 20)
            bar.addSpacing(3)
        bar.addStretch(1)
        for button in (
            self._options,
            widgets.icon_button("dock-window", _("Float or dock"), self._toggle_floating, "flat"),
            widgets.icon_button("close", _("Close this display"), self.close, "flat"),
        ):
            bar.addWidget(button)
        self.setTitleBarWidget(widgets.panel(bar, "displayBar"))

    @property
    def is_in_view(self) -> bool:
        """A dock behind another's tab is still visible to Qt, which moves it off the area."""
        return self.isVisible() and (self.isFloating() or self.geometry().right() >= 0)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self.moved.emit()
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.closed.emit(self)

    def _toggle_floating(self) -> None:
        self.setFloating(not self.isFloating())
        if self.isFloating():  # Left where it was, it would look as if nothing had happened.
            self.move(max(self.x() - 40, self.screen().geometry().left()), self.y() - 24)

    def _show_menu(self) -> None:
        self.menu.popup(self._options.mapToGlobal(self._options.rect().bottomLeft()))

    def _fill_menu(self) -> None:
        for old in self.menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            old.deleteLater()
        self.menu.clear()
        self.display.fill_menu(self.menu)
