"""A page with a live list on the left, and the chosen entry's editor on the right."""

from collections.abc import Sequence
from typing import ClassVar

from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QSplitter,
    QStackedWidget,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from gui import widgets
from gui.plots.text import LEFT, RIGHT
from gui.setup.draft import Draft
from gui.setup.forms import focus_field, say
from gui.setup.mistakes import Problem
from gui.setup.outline import Table
from gui.theme import theme
from resources.messages import _

Cell = str | tuple[str, str]  # Text, perhaps with its tone.
_HUES = {"good": "green", "warning": "orange", "error": "red", "idle": "muted", "": "text"}


class Page(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.lockable: list[QWidget] = []  # What may not be used during a run.

    def refresh(self) -> None:
        """The draft has changed."""

    def show_readings(self) -> None:
        """The recorder has reported."""

    def reveal(self, problem: Problem) -> None:
        focus_field(self, problem.key)


class ListPage(Page):
    # Title, width in pixels (0 takes the rest), and whether it holds figures.
    columns: ClassVar[Sequence[tuple[str, int, bool]]]

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._chosen_id, self._chosen_row = 0, 0
        self.list = QTableWidget(0, len(self.columns))
        self.list.setHorizontalHeaderLabels([title for title, _width, _figures in self.columns])
        self.list.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.list.setWordWrap(False)
        self.list.setTabKeyNavigation(False)
        widgets.style_table(self.list, 0)
        self.list.verticalHeader().setDefaultSectionSize(30)
        for place, (_title, width, holds_figures) in enumerate(self.columns):
            mode = QHeaderView.ResizeMode.Interactive if width else QHeaderView.ResizeMode.Stretch
            self.list.horizontalHeader().setSectionResizeMode(place, mode)
            self.list.setColumnWidth(place, width or 100)
            if title_item := self.list.horizontalHeaderItem(place):
                title_item.setTextAlignment(RIGHT if holds_figures else LEFT)
        self.list.itemSelectionChanged.connect(self._row_chosen)
        self.remove = widgets.icon_button("delete-outline", _("Remove"), self._remove)
        self.mistake = widgets.label(wrap=True)  # What no one field is to blame for.
        self._right, self._views = QStackedWidget(), QStackedWidget()

    def entries(self) -> list[Table]:
        raise NotImplementedError

    def cells(self, entry: Table) -> Sequence[Cell]:
        raise NotImplementedError

    def show_entry(self, entry: Table) -> None:
        raise NotImplementedError

    def remove_entry(self, entry: Table) -> None:
        self.entries().remove(entry)

    def assemble(
        self, tools: Sequence[widgets.Part], editor: QWidget, empty: QWidget, list_share: float
    ) -> None:
        self._right.addWidget(editor)
        toolbar = widgets.panel(widgets.row(*tools, self.remove, spacing=6))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(widgets.panel(widgets.column(toolbar, self.list, spacing=6)))
        splitter.addWidget(self._right)
        splitter.setSizes([round(9000 * list_share), round(9000 * (1 - list_share))])
        self._views.addWidget(splitter)
        self._views.addWidget(empty)
        self.lockable += [toolbar, empty]
        self.setLayout(widgets.column(8, self._views, spacing=0))

    @property
    def chosen(self) -> Table | None:
        return next((entry for entry in self.entries() if entry["_id"] == self._chosen_id), None)

    def choose(self, entry_id: int) -> None:
        self.draft.typing_ends.emit()
        self._chosen_id = entry_id
        self.show_aside(None)

    def show_added(self, entry: Table, first_field: str) -> None:
        self.draft.commit()
        self.choose(entry["_id"])
        blamed = [problem.key for problem in self.draft.problems_of(entry) if problem.key]
        focus_field(self, blamed[0] if blamed else first_field)

    def show_aside(self, aside: QWidget | None) -> None:
        """Show something else in the editor's place, until an entry is chosen."""
        if aside is not None and self._right.indexOf(aside) < 0:
            self._right.addWidget(aside)
        self._right.setCurrentIndex(self._right.indexOf(aside) if aside else 0)
        self.refresh()

    def reveal(self, problem: Problem) -> None:
        self.choose(problem.table_id)
        super().reveal(problem)

    def refresh(self) -> None:
        entries, is_aside = self.entries(), self._right.currentIndex() > 0
        self._views.setCurrentIndex(0 if entries or is_aside else 1)
        ids = [entry["_id"] for entry in entries]
        self.list.blockSignals(True)
        self.list.setRowCount(len(entries))
        self.list.clearSelection()
        self.remove.setEnabled(bool(entries) and not is_aside)
        if entries and not is_aside:
            nearest = min(self._chosen_row, len(ids) - 1)
            self._chosen_row = ids.index(self._chosen_id) if self._chosen_id in ids else nearest
            self._chosen_id, entry = ids[self._chosen_row], entries[self._chosen_row]
            self.list.setCurrentCell(self._chosen_row, 0)
            self.list.selectRow(self._chosen_row)
            general = [p.text for p in self.draft.problems_of(entry) if not p.key]
            say(self.mistake, " ".join(general), "error")
            self.show_entry(entry)
        self.list.blockSignals(False)
        self.show_readings()

    def show_readings(self) -> None:
        for row, entry in enumerate(self.entries()):
            for column, cell in enumerate(self.cells(entry)):
                self._show_cell(row, column, *((cell, "") if isinstance(cell, str) else cell))

    def needs_correcting(self, entry: Table) -> Cell | None:
        problems = self.draft.problems_of(entry)
        if any(problem.blocks for problem in problems):
            return _("Correct this"), "error"
        return (_("Unfinished"), "warning") if problems else None

    def _show_cell(self, row: int, column: int, text: str, tone: str) -> None:
        if (item := self.list.item(row, column)) is None:
            item = QTableWidgetItem()
            item.setTextAlignment(RIGHT if self.columns[column][2] else LEFT)
            self.list.setItem(row, column, item)
        item.setText(text)
        item.setToolTip(widgets.tooltip(text))
        item.setForeground(QColor(getattr(theme.colours, _HUES[tone])))

    def _row_chosen(self) -> None:
        if rows := self.list.selectionModel().selectedRows():
            self.choose(self.entries()[rows[0].row()]["_id"])

    def _remove(self) -> None:
        self.draft.typing_ends.emit()
        if (entry := self.chosen) is not None:
            self.remove_entry(entry)
            self.draft.commit()
