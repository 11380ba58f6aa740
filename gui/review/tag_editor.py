"""Editing the tags of one session, or of many at once."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QWidget

from acquisition.sessions.tags import renamed_tag, shared_tags, with_tag, without_tag
from gui import widgets
from gui.library import Library
from gui.review.editable_table import EditableTable
from gui.review.edits import Edits
from resources.messages import _

Tags = dict[str, str]


class TagEditor(QWidget):
    def __init__(self, edits: Edits, library: Library) -> None:
        super().__init__()
        self._edits, self._library = edits, library
        self._paths: list[Path] = []
        self._rows: list[tuple[str, str]] = []
        self.table = EditableTable([_("Tag"), _("Value")])
        self.key = widgets.hinted_field(_("Tag, such as plot"))
        self.value = widgets.hinted_field(_("Value"))
        self.add = widgets.button(_("Set"), self._add)
        # Offering the names in use keeps "Plot" and "plot" from becoming two tags.
        self._used = QStringListModel(self)
        completer = QCompleter(self._used, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.key.setCompleter(completer)
        self.key.textEdited.connect(self._offer_names)
        self.key.returnPressed.connect(self.value.setFocus)
        self.value.returnPressed.connect(self._add)
        tools = widgets.row(self.key, self.value, self.add, self.table.remove, spacing=4)
        self.setLayout(widgets.column(self.table, tools, spacing=4))
        self.table.edited.connect(self._edit)
        self.table.removed.connect(self._remove)

    def show_tags(self, tags: dict[Path, Tags]) -> None:
        self._paths = list(tags)
        shared = shared_tags(list(tags.values()))
        self._rows = [(key, _("(differs)") if v is None else v) for key, v in shared.items()]
        self.table.show_rows(self._rows)

    def _offer_names(self) -> None:
        entries = self._library.entries
        used = sorted({key for entry in entries if entry.metadata for key in entry.metadata.tags})
        if used != self._used.stringList():
            self._used.setStringList(used)

    def _change(self, change: Callable[[Tags], Tags]) -> None:
        self._edits.change(self._paths, lambda _path, data: {"tags": change(data.tags)})

    def _add(self) -> None:
        key, value = self.key.text(), self.value.text()
        if not key.strip():
            self._edits.refuse(_("A tag needs a name."))
            return
        self._change(lambda tags: with_tag(tags, key, value))
        self.key.clear()
        self.value.clear()
        self.key.setFocus()

    def _edit(self, row: int, texts: list[str]) -> None:
        (old, _shown), (key, value) = self._rows[row], texts
        if key == old.strip():
            self._change(lambda tags: with_tag(tags, old, value))
        else:
            self._change(lambda tags: renamed_tag(tags, old, key))

    def _remove(self, row: int) -> None:
        key = self._rows[row][0]
        self._change(lambda tags: without_tag(tags, key))
