"""A table to type or paste into, which always ends in an empty row."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableWidget, QTableWidgetItem

from gui import widgets
from resources.messages import _

_MOST_PASTED_ROWS = 5000


class TypedTable(QTableWidget):
    edited = Signal()

    def __init__(self, title: str) -> None:
        super().__init__(1, 1)
        self.setAccessibleName(title)
        widgets.style_table(self, 0)
        self.setShowGrid(True)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectItems)
        self.setSelectionMode(QTableWidget.SelectionMode.ContiguousSelection)
        self.setTabKeyNavigation(False)  # While a cell is being typed, Tab still goes to the next.
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setToolTip(_("Type, or paste from a spreadsheet. Empty rows are left out."))
        self.itemChanged.connect(self._grow)

    def show_rows(self, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.blockSignals(True)
        self.clear()
        self.setColumnCount(len(headers))
        self.setHorizontalHeaderLabels(list(headers))
        self.setRowCount(len(rows) + 1)
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                self.setItem(row, column, QTableWidgetItem(text))
        self.blockSignals(False)

    def rows(self) -> list[list[str]]:
        """With a cell that is still being typed, and without empty rows."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
        return [texts for row in range(self.rowCount()) if any(texts := self._texts(row))]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste(QApplication.clipboard().text())
        elif event.key() == Qt.Key.Key_Delete:
            for item in self.selectedItems():
                item.setText("")
        elif event.key() == Qt.Key.Key_Insert:
            self.insertRow(max(self.currentRow(), 0))
        else:
            super().keyPressEvent(event)

    def _paste(self, text: str) -> None:
        top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
        for row, line in enumerate(text.splitlines()[: _MOST_PASTED_ROWS + 1], top):
            self.setRowCount(max(self.rowCount(), row + 2))
            for column, cell in zip(
                range(left, self.columnCount()), line.split("\t"), strict=False
            ):
                self.setItem(row, column, QTableWidgetItem(cell))

    def _texts(self, row: int) -> list[str]:
        items = (self.item(row, column) for column in range(self.columnCount()))
        return [item.text().strip() if item else "" for item in items]

    def _grow(self) -> None:
        if any(self._texts(self.rowCount() - 1)):
            self.insertRow(self.rowCount())
        self.edited.emit()
