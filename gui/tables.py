"""Read-only tables that sort, and stay quick however many rows they have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from gui import widgets
from gui.plots.text import LEFT, RIGHT
from gui.theme import theme
from resources.vocabulary import shown

_Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Column:
    title: str
    value: Callable[[Any], Any]
    figure_format: str | None = None  # Figures stand to the right.
    is_class: bool = False  # Shown with its class's colour.
    hue: Callable[[Any], str] | None = None  # Or with this colour of the theme.
    meaning: str = ""


class Table(QTableView):
    chosen = Signal(object)
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().currentRowChanged.connect(self._announce)
        self.activated.connect(lambda index: self.opened.emit(self.rows[index.row()]))

    @property
    def rows(self) -> list[Any]:
        return self._rows.rows

    def fill(self, columns: Sequence[Column], rows: Sequence[Any], wide_column: int) -> None:
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._rows.beginResetModel()
        self._rows.columns, self._rows.rows = columns, list(rows)
        self._rows.endResetModel()
        widgets.style_table(self, wide_column)

    def refill(self, rows: Sequence[Any]) -> None:
        """Show newer rows, without losing the place that the user has scrolled to."""
        self._rows.layoutAboutToBeChanged.emit()
        self._rows.rows = list(rows)
        self._rows.layoutChanged.emit()

    def fix_widths(self, widths_px: Sequence[int]) -> None:
        """For changing values, which would make their columns twitch."""
        for column, width_px in enumerate(widths_px):
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Interactive)
            self.setColumnWidth(column, width_px)

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.rows[index.row()])


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column] = []
        self.rows: list[Any] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _Role.ToolTipRole:
            return widgets.tooltip(column.meaning)
        return column.title if role == _Role.DisplayRole else _alignment(column, role)

    def data(self, index: Index, role: int = 0) -> Any:
        column = self.columns[index.column()]
        if role == _Role.DisplayRole or role == _Role.ToolTipRole:
            value = column.value(self.rows[index.row()])
            text = "–" if value is None else format(value, column.figure_format or "")
            text = shown(text) if column.is_class else text
            return text if role == _Role.DisplayRole else widgets.tooltip(text)
        if role == _Role.ForegroundRole and column.is_class:
            return QColor(theme.label_colour(column.value(self.rows[index.row()])))
        if role == _Role.ForegroundRole and column.hue:
            return QColor(getattr(theme.colours, column.hue(self.rows[index.row()])))
        return _alignment(column, role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.columns):
            value, descending = self.columns[column].value, order == Qt.SortOrder.DescendingOrder
            self.beginResetModel()
            self.rows.sort(key=lambda r: (value(r) is not None, value(r)), reverse=descending)
            self.endResetModel()


def _alignment(column: Column, role: int) -> Qt.AlignmentFlag | None:
    if role != _Role.TextAlignmentRole:
        return None
    return LEFT if column.figure_format is None else RIGHT
