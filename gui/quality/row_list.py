"""Some rows of a table. Only those in sight are read, and a library's rows open their sessions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from analysis.quality.table import Series, Table
from gui import widgets
from gui.plots.text import LEFT, RIGHT
from gui.shell import Shell
from gui.tables import Column, Index
from resources.messages import _

_Role = Qt.ItemDataRole
_WIDEST_PX = 420
_FITTED_COLUMNS = 60


class RowList(QTableView):
    def __init__(self, shell: Shell) -> None:
        super().__init__(wordWrap=False)
        self._shell, self._table = shell, Table([], np.arange(0))
        self._cells = _Cells(self)
        self.setModel(self._cells)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.activated.connect(self._open_session)
        self.show_rows(self._table, np.arange(0), {}, [])

    @property
    def rows(self) -> np.ndarray:
        return self._cells.rows

    @property
    def advice(self) -> str:
        has_sessions = self._table.sessions and len(self.rows)
        return _("Double-click one to open its session in Review.") if has_sessions else ""

    def clear(self) -> None:
        self.show_rows(Table([], np.arange(0)), np.arange(0), {}, [])

    def show_rows(
        self,
        table: Table,
        rows: np.ndarray,
        said: Mapping[str, Callable[[int], str]],
        first: Sequence[Series],
    ) -> None:
        """`said` gives, by title, what to say of a row before its cells, which `first` leads."""
        place = Column(_("Line"), lambda row: table.lines[row], "d")
        if table.sessions:
            place = Column(_("Session"), lambda row: table.sessions[row].name)
        series = {own.name: own for own in (*first, *table.series)}.values()
        columns = [place, *(Column(*pair) for pair in said.items()), *map(_column, series)]
        self._table = table
        self._cells.beginResetModel()
        self._cells.columns, self._cells.rows = columns if table.series else [place], rows
        self._cells.endResetModel()
        widgets.style_table(self, 0)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setResizeContentsPrecision(0)
        header.setVisible(bool(table.series))
        for column in range(min(len(self._cells.columns), _FITTED_COLUMNS)):
            width = max(self.sizeHintForColumn(column), header.sectionSizeHint(column))
            self.setColumnWidth(column, min(width + 8, _WIDEST_PX))

    def _open_session(self, index: QModelIndex) -> None:
        if self._table.sessions:
            self._shell.review_wanted.emit(self._table.sessions[self.rows[index.row()]], None)


def _column(series: Series) -> Column:
    def value(row: int) -> object:
        [cell] = series.cells(np.array([row]))
        return f"{cell:.8g}" if isinstance(cell, float) else cell

    return Column(series.heading, value, None if series.numbers is None else "")


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns: list[Column] = []
        self.rows = np.arange(0)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        is_text = role == _Role.DisplayRole
        return self.columns[section].title if is_text else self._alignment(section, role)

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return self._alignment(index.column(), role)
        value = self.columns[index.column()].value(int(self.rows[index.row()]))
        text = "–" if value is None else str(value)
        return text if role == _Role.DisplayRole else widgets.tooltip(text)

    def _alignment(self, column: int, role: int) -> Qt.AlignmentFlag | None:
        if role != _Role.TextAlignmentRole:
            return None
        return LEFT if self.columns[column].figure_format is None else RIGHT
