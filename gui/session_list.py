"""A searchable list of the library's sessions."""

from pathlib import Path

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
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

Index = QModelIndex | QPersistentModelIndex


class SessionList(QWidget):
    chosen = Signal(Path)

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self.current: Path | None = None
        self.query = search_field()
        self.count = widgets.label(role="caption")
        self._model = _Entries(self)
        self.view = QListView(uniformItemSizes=True)
        self.view.setModel(self._model)
        self.view.setItemDelegate(_Row(self._model))
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(widgets.column(self.query, self.view, self.count, spacing=6))
        self.view.selectionModel().currentChanged.connect(self._picked)
        self.query.textChanged.connect(self._fill)
        library.changed.connect(self._fill)
        self._fill()

    @property
    def entries(self) -> list[Entry]:
        return self._model.entries

    def mark(self, path: Path) -> None:
        """Highlight a session without announcing it."""
        self.current = path
        if path not in (entry.path for entry in self.entries):
            self.query.clear()
        self._highlight()

    def _fill(self) -> None:
        everything = self._library.entries
        scrolled = self.view.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.entries = search(everything, self.query.text())
        self._model.endResetModel()
        self.view.doItemsLayout()
        self.view.verticalScrollBar().setValue(scrolled)
        self._highlight()
        text = wording.sessions(len(everything))
        if self.query.text().strip():
            text = _("{count:,} of {sessions}").format(count=len(self.entries), sessions=text)
        self.count.setText(text)

    def _highlight(self) -> None:
        for row, entry in enumerate(self.entries):
            if entry.path == self.current:
                self.view.setCurrentIndex(self._model.index(row))
                return

    def _picked(self, index: QModelIndex) -> None:
        if index.isValid() and self.entries[index.row()].path != self.current:
            self.current = self.entries[index.row()].path
            self.chosen.emit(self.current)


def search_field() -> QLineEdit:
    field = QLineEdit(clearButtonEnabled=True)
    field.setPlaceholderText(_("Search, such as: severe scheme=1"))
    field.setToolTip(_("Words match names, dates, tags and labels. name=value matches one tag."))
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
    labels = ", ".join(dict.fromkeys(label.label for label in data.labels))
    return f"{when} · {wording.duration(data.duration_s)}", " · ".join(
        filter(None, [*tags, labels])
    )


def _warning(entry: Entry) -> str:
    if entry.metadata is None:
        return _("unreadable")
    if entry.is_recording:
        return _("recording")
    if not entry.metadata.closed:
        return _("recovered")
    return _("simulated") if entry.metadata.simulated else ""
