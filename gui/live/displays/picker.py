"""The list of channels in a display's title bar."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QStyle, QStyleOptionComboBox, QStylePainter

from gui.widgets import ComboBox
from resources.messages import _

_WIDEST_CHARACTERS = 26


class ChannelPicker(ComboBox):
    def __init__(self, role: str) -> None:
        super().__init__(characters=3)
        self._role = role
        self.setToolTip(role)
        self.setAccessibleName(role)
        self.setMaximumWidth(_WIDEST_CHARACTERS * self.fontMetrics().averageCharWidth())

    def show_channels(self, names: Collection[str], chosen: str) -> None:
        """A chosen channel that the rig lacks stays listed, since its device may come back."""
        title = _("{name} (missing)").format(name=chosen) if chosen else f"{self._role}…"
        missing = [] if chosen in names else [(title, chosen)]
        self.offer(missing + [(name, name) for name in names])
        self.blockSignals(True)
        self.setCurrentIndex(self.findData(chosen))
        self.blockSignals(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Shorten a name in the middle: channels often differ only in a number at the end."""
        painter, option = QStylePainter(self), QStyleOptionComboBox()
        self.initStyleOption(option)
        control = QStyle.ComplexControl.CC_ComboBox
        field = self.style().subControlRect(
            control, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideMiddle, field.width() - 2
        )
        painter.drawComplexControl(control, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
