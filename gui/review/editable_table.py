"""A small table of text whose rows can be edited in place and removed."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from gui import widgets
from resources.messages import _


class EditableTable(QTableWidget):
    edited = Signal(int, list)  # A row, and its texts now.
    removed = Signal(int)

    def __init__(self, headers: Sequence[str]) -> None:
        super().__init__(0, len(headers))
        self.setHorizontalHeaderLabels(list(headers))
        widgets.style_table(self, 0)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setDefaultSectionSize(22)
        self.setTabKeyNavigation(False)
        self.setToolTip(_("Double-click a cell, or press F2, to change it."))
        self.remove = widgets.icon_button("delete-outline", _("Remove the row"), self._remove)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self, self._remove)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.itemChanged.connect(self._report)
        self.itemSelectionChanged.connect(self._enable_remove)
        self._enable_remove()

    def show_rows(self, rows: Sequence[Sequence[str]], fixed: Collection[int] = ()) -> None:
        """The `fixed` columns cannot be edited."""
        self.blockSignals(True)
        self.clearSelection()
        self.setRowCount(len(rows))
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                if item := self.item(row, column):
                    item.setText(text)
                else:
                    item = QTableWidgetItem(text)
                    if column in fixed:
                        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                    self.setItem(row, column, item)
        self.blockSignals(False)
        self._enable_remove()

    def chosen_row(self) -> int | None:
        return self.selectedItems()[0].row() if self.selectedItems() else None

    def _report(self, changed: QTableWidgetItem) -> None:
        items = [self.item(changed.row(), column) for column in range(self.columnCount())]
        self.edited.emit(changed.row(), [item.text().strip() for item in items if item])

    def _remove(self) -> None:
        if (row := self.chosen_row()) is not None:
            self.removed.emit(row)

    def _enable_remove(self) -> None:
        self.remove.setEnabled(self.chosen_row() is not None)
