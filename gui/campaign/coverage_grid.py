"""The grid of independent runs, in words as well as colours."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor

from acquisition.campaigns.coverage import Coverage
from gui.tables import Index
from gui.theme import theme, tint
from resources.messages import _, ngettext
from resources.vocabulary import shown

_Role = Qt.ItemDataRole


class CoverageGrid(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.coverage, self.wanted = Coverage([], [], {}, 0), 1

    def show(self, coverage: Coverage, wanted: int) -> None:
        self.beginResetModel()
        self.coverage, self.wanted = coverage, wanted
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.coverage.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.coverage.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_across = orientation == Qt.Orientation.Horizontal
        titles = self.coverage.columns if is_across else self.coverage.rows
        is_title = role == _Role.DisplayRole and section < len(titles)
        return shown(titles[section]) if is_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        cell, colours = self.coverage.at(index.row(), index.column()), theme.colours
        lacking = self.wanted - cell.runs
        is_met = lacking <= 0 and not cell.owed
        if role == _Role.DisplayRole:
            text = ngettext("{count:,} run", "{count:,} runs", cell.runs).format(count=cell.runs)
            if is_met:
                return f"✓ {text}"
            more = _("{count:,} on the list") if cell.owed else _("{count:,} lacking")
            return f"{text}\n{more.format(count=len(cell.owed) or lacking)}"
        if role == _Role.BackgroundRole:
            hue = colours.green if is_met else colours.orange if cell.runs else colours.red
            return tint(hue, 0.3 if cell.runs else 0.12)
        if role == _Role.ForegroundRole:
            return QColor(colours.text)
        return Qt.AlignmentFlag.AlignCenter if role == _Role.TextAlignmentRole else None
