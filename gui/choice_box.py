"""A list of usual answers that also takes a typed one, with no dialog."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QStackedWidget

from gui.widgets import ComboBox
from resources.messages import _
from resources.vocabulary import meant


class ChoiceBox(QStackedWidget):
    """Its value is text; the empty text stands for "none"."""

    changed = Signal()
    offered = Signal()

    def __init__(self, none_title: str, characters: int) -> None:
        super().__init__()
        self._none_title = none_title
        self.value = ""
        self.list, self.field = ComboBox(characters), QLineEdit()
        self.field.setPlaceholderText(_("Type, then press Enter"))
        self.addWidget(self.list)
        self.addWidget(self.field)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.list.currentIndexChanged.connect(self._picked)
        self.field.editingFinished.connect(self._typed)
        self.offer([])

    def offer(self, choices: Sequence[tuple[str, str]], value: str = "") -> None:
        self.list.offer([(self._none_title, ""), *choices, (_("Type another…"), None)])
        self.choices = [choice for _title, choice in choices]
        self._show(value)
        self.offered.emit()

    def choose(self, value: str) -> None:
        before = self.value
        self._show(value)
        if value != before:
            self.changed.emit()

    def _show(self, value: str) -> None:
        self.list.blockSignals(True)
        if self.list.findData(value) < 0:
            self.list.insertItem(self.list.count() - 1, value, value)
        self.list.setCurrentIndex(self.list.findData(value))
        self.list.blockSignals(False)
        self.value = value

    def _picked(self) -> None:
        if self.list.currentData() is not None:
            self.choose(self.list.currentData())
            return
        self._show(self.value)
        self.field.clear()
        self.setCurrentWidget(self.field)
        self.field.setFocus()

    def _typed(self) -> None:
        if self.currentWidget() is self.field:
            self.setCurrentWidget(self.list)
            typed = self.field.text().strip()
            self.choose(meant(typed, self.choices) or self.value)
