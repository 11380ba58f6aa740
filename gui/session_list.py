"""A searchable list of the library's sessions."""

from itertools import groupby
from pathlib import Path

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from acquisition.sessions.library import Entry
from acquisition.sessions.search import search
from gui import widgets, wording
from gui.library import Library
from gui.plots.text import RIGHT, write
from gui.theme import theme
from resources.messages import _
from resources.vocabulary import shown

Index = QModelIndex | QPersistentModelIndex
_Flag = QItemSelectionModel.SelectionFlag


class SessionList(QWidget):
    """Sessions that a search hides are no longer selected, so no action reaches one unseen."""

    selection_changed = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._paths: set[Path] = set()
        self._is_filling = False
        self.query = search_field()
        self.count = widgets.label(role="caption")
        self._model = _Entries(self)
        self.view = QListView(uniformItemSizes=True)
        self.view.setAccessibleName(_("Sessions"))
        self.view.setModel(self._model)
        self.view.setItemDelegate(_Row(self._model))
        self.view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.footer = widgets.row(widgets.grows(self.count))
        self.setLayout(widgets.column(self.query, self.view, self.footer, spacing=6))
        self.view.selectionModel().selectionChanged.connect(self._picked)
        self.query.textChanged.connect(self._fill)
        self.query.returnPressed.connect(self.view.setFocus)
        library.changed.connect(self._fill)
        self._fill()

    @property
    def entries(self) -> list[Entry]:
        return self._model.entries

    @property
    def selected(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.path in self._paths]

    def show_library(self, library: Library) -> None:
        self._library.changed.disconnect(self._fill)
        self._library = library
        library.changed.connect(self._fill)
        self.query.clear()
        self._fill()

    def mark(self, path: Path) -> None:
        """Select one session without announcing it. It may still be on its way into the list."""
        if path not in (entry.path for entry in self.entries):
            self.query.clear()
        self._paths = {path}
        self._highlight()
        self.view.scrollTo(self.view.currentIndex())

    def _fill(self) -> None:
        before, scrolled = len(self.selected), self.view.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.entries = search(self._library.entries, self.query.text())
        self._model.endResetModel()
        self.view.doItemsLayout()
        self._highlight()
        self.view.verticalScrollBar().setValue(scrolled)
        if before > 1 and len(self.selected) != before:
            self._paths = {entry.path for entry in self.selected}
            self.selection_changed.emit()

    def _highlight(self) -> None:
        rows = [row for row, entry in enumerate(self.entries) if entry.path in self._paths]
        selection, model = QItemSelection(), self.view.selectionModel()
        for _offset, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            adjacent = [row for _number, row in run]
            selection.select(self._model.index(adjacent[0]), self._model.index(adjacent[-1]))
        self._is_filling = True
        if rows:
            model.setCurrentIndex(self._model.index(rows[0]), _Flag.NoUpdate)
        model.select(selection, _Flag.ClearAndSelect)
        self._is_filling = False
        self._count()

    def _picked(self) -> None:
        if not self._is_filling:
            indexes = self.view.selectionModel().selectedIndexes()
            self._paths = {self.entries[index.row()].path for index in indexes}
            self._count()
            self.selection_changed.emit()

    def _count(self) -> None:
        text = wording.sessions(len(self._library.entries))
        if self.query.text().strip():
            text = _("{count:,} of {sessions}").format(count=len(self.entries), sessions=text)
        self.count.setText(text)


def search_field() -> QLineEdit:
    field = QLineEdit(clearButtonEnabled=True)
    field.setPlaceholderText(_("Search, such as: severe scheme=1"))
    field.setToolTip(_("Words match names, dates, tags and labels. name=value matches one tag."))
    field.setAccessibleName(_("Search"))
    return field


class _Entries(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        entry = self.entries[index.row()]
        name = entry.metadata.name if entry.metadata else entry.path.name
        if role == Qt.ItemDataRole.ToolTipRole:
            return widgets.tooltip("\n".join([name, *_details(entry)]))
        return name if role == Qt.ItemDataRole.DisplayRole else None


class _Row(QStyledItemDelegate):
    def __init__(self, model: _Entries) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 61)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, colours, area = (
            self._model.entries[index.row()],
            theme.colours,
            option.rect.toRectF(),
        )
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, QColor(colours.selected))
        painter.fillRect(area.adjusted(0, area.height() - 1, 0, 0), QColor(colours.window))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(area.adjusted(0, 0, 3 - area.width(), 0), QColor(colours.accent))
        line = area.adjusted(10, 5, -10, 0)
        line.setHeight(18)
        write(painter, line, index.data(), 13, colours.text)
        when, tags = _details(entry)
        line.translate(0, 17)
        write(painter, line.translated(0, 15), tags, 11, colours.muted)
        used = write(painter, line, _warning(entry), 11, colours.orange, RIGHT)
        write(painter, line.adjusted(0, 0, -used - 4, 0), when, 11, colours.muted)
        painter.restore()


def _details(entry: Entry) -> tuple[str, str]:
    data = entry.metadata
    if data is None:
        return entry.problem, ""
    when = f"{data.started_at or data.stored_at:%Y-%m-%d %H:%M}"
    tags = [f"{key} {value}" for key, value in data.tags.items()]
    labels = ", ".join(dict.fromkeys(shown(label.label) for label in data.labels))
    return f"{when} · {wording.duration(data.duration_s)}", " · ".join(
        filter(None, [*tags, labels])
    )


def _warning(entry: Entry) -> str:
    if entry.metadata is None:
        return _("unreadable")
    if entry.is_recording:
        return _("recording")
    if entry.metadata.restored or not entry.metadata.closed:
        return _("recovered")
    data = entry.metadata
    states = (
        (_("set aside"), data.is_set_aside),
        (_("proposed"), data.proposals),
        (_("corrected"), data.corrections),
        (_("simulated"), data.simulated),
    )
    return ", ".join(word for word, holds in states if holds)
