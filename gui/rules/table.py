"""The table of rules. Only the rows in sight are ever put into words."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from analysis.rule_results import Measure
from analysis.rule_set import RuleSet
from gui import widgets
from gui.plots.text import LEFT, RIGHT
from gui.tables import Index
from gui.theme import theme
from resources import vocabulary
from resources.messages import _

_Role = Qt.ItemDataRole
_NUMBER, _OUTCOME, _WHEN, _FIRST_MEASURE = range(4)
_WRAPPED_ROWS = 500  # Longer lists keep one height, which suits their first rows.
_PROBED_ROWS = 20
_TITLE_MARGIN_PX = 26
_TWO_LINES_PX = 42
_WIDEST_OUTCOME_PX = 240


def figure(measure: Measure, value: float) -> str:
    if measure.is_flag:
        return _("yes") if value else ""
    if math.isnan(value):
        return "–"
    if measure.is_share:
        return format(value, ".1%" if value >= 0.01 else ".2%")
    return format(value, measure.figure_format)


class RuleList(QTableView):
    chosen = Signal(int)  # A row of the rule set, as in `opened`.
    opened = Signal(int)
    sorted = Signal()

    def __init__(self, rules: RuleSet) -> None:
        super().__init__()
        self._rows = _Rows(self, rules)
        self._kept = np.ones(len(rules), bool)
        self._order = np.arange(len(rules))
        self.setModel(self._rows)
        widgets.style_table(self, _WHEN)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setSectionResizeMode(_WHEN, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self._sort)
        self._wrap = QTimer(self, singleShot=True, interval=0)
        self._wrap.timeout.connect(self._fit_rows)
        header.sectionResized.connect(lambda: self._wrap.start())
        self.selectionModel().currentRowChanged.connect(self._announce)
        self.activated.connect(lambda index: self.opened.emit(int(self.rows[index.row()])))

    @property
    def rows(self) -> np.ndarray:
        """The rows of the rule set that are listed, from the top."""
        return self._rows.rows

    def show_rules(self, rules: RuleSet) -> None:
        self._rows.beginResetModel()
        self._rows.rules, self._rows.rows = rules, np.arange(0)
        self._rows.endResetModel()
        self._kept, self._order = np.ones(len(rules), bool), np.arange(len(rules))
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._list()
        self._fit_columns()

    def keep(self, kept: np.ndarray) -> None:
        self._kept = kept
        self._list()

    def show_all_measures(self, everything: bool) -> None:
        self._rows.beginResetModel()
        self._rows.has_all_measures = everything
        self._rows.endResetModel()
        self._fit_columns()
        self.sorted.emit()

    def select(self, row: int) -> None:
        for place in np.flatnonzero(self.rows == row)[:1]:
            self.setCurrentIndex(self._rows.index(int(place), _NUMBER))

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        if column >= 0:
            keys = self._rows.keys(column)
            self._order = np.argsort(-keys if order == Qt.SortOrder.DescendingOrder else keys)
            self._list()
            self.sorted.emit()

    def _list(self) -> None:
        self._rows.beginResetModel()
        self._rows.rows = self._order[self._kept[self._order]]
        self._rows.endResetModel()
        self.verticalHeader().setDefaultSectionSize(_TWO_LINES_PX)
        self._wrap.start()

    def _fit_columns(self) -> None:
        header, metrics = self.horizontalHeader(), self.fontMetrics()
        for column in range(self._rows.columnCount()):
            if column != _WHEN:
                title = self._rows.headerData(column, header.orientation(), _Role.DisplayRole)
                title_px = metrics.horizontalAdvance(title) + _TITLE_MARGIN_PX
                width = max(self.sizeHintForColumn(column), title_px)
                self.setColumnWidth(column, min(width, _WIDEST_OUTCOME_PX))
        longest = f"{self._rows.rules.numbers.max(initial=10)}"
        self.setColumnWidth(_NUMBER, metrics.horizontalAdvance(longest) + 28)

    def _fit_rows(self) -> None:
        if len(self.rows) <= _WRAPPED_ROWS:
            for row in range(len(self.rows)):
                self.setRowHeight(row, self.sizeHintForRow(row) + 6)
        else:
            tallest_px = max(map(self.sizeHintForRow, range(_PROBED_ROWS)))
            self.verticalHeader().setDefaultSectionSize(max(tallest_px + 6, _TWO_LINES_PX))

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(int(self.rows[index.row()]))


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView, rules: RuleSet) -> None:
        super().__init__(parent)
        self.rules, self.rows = rules, np.arange(len(rules))
        self.has_all_measures = False

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        most = None if self.has_all_measures else self.rules.main_measures
        return _FIRST_MEASURE + len(self.rules.measures[:most])

    def keys(self, column: int) -> np.ndarray:
        rules = self.rules
        if column >= _FIRST_MEASURE:
            return rules.figures[rules.measures[column - _FIRST_MEASURE].key].astype(float)
        if column == _NUMBER:
            return rules.numbers.astype(np.int64)
        return rules.alphabetical(rules.outcomes if column == _OUTCOME else rules.conditions)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= self.columnCount():
            return None
        if section < _FIRST_MEASURE:
            title, meaning = ("#", self.rules.outcome_title, _("When"))[section], ""
        else:
            measure = self.rules.measures[section - _FIRST_MEASURE]
            title, meaning = measure.title, measure.meaning
        if role == _Role.ToolTipRole:
            return widgets.tooltip(meaning)
        return title if role == _Role.DisplayRole else _alignment(section, role)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _Role.DisplayRole:
            return self._text(index)
        if role == _Role.ToolTipRole:
            return widgets.tooltip(self._text(index))
        if role == _Role.ForegroundRole and index.column() == _OUTCOME:
            first = self.rules.outcomes[self.rows[index.row()], 0]
            return QColor(theme.label_colour(self.rules.terms[first].text))
        if role == _Role.ForegroundRole and index.column() >= _FIRST_MEASURE:
            measure = self.rules.measures[index.column() - _FIRST_MEASURE]
            value = self.rules.figures[measure.key][self.rows[index.row()]]
            if measure.doubtful_above is not None and value > measure.doubtful_above:
                return QColor(theme.colours.orange)
        return _alignment(index.column(), role)

    def _text(self, index: Index) -> str:
        rules, row, column = self.rules, self.rows[index.row()], index.column()
        if column >= _FIRST_MEASURE:
            measure = rules.measures[column - _FIRST_MEASURE]
            return figure(measure, rules.figures[measure.key][row])
        if column == _NUMBER:
            return str(rules.numbers[row])
        return vocabulary.shown(rules.then(row)) if column == _OUTCOME else rules.when(row)


def _alignment(column: int, role: int) -> Qt.AlignmentFlag | None:
    if role != _Role.TextAlignmentRole:
        return None
    return LEFT if column in (_OUTCOME, _WHEN) else RIGHT
