"""Editing a session's tags."""

from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from gui import widgets
from gui.library import Library
from gui.review.draft import Draft
from gui.review.editable_table import EditableTable
from resources.messages import _


class TagEditor(QWidget):
    def __init__(self, draft: Draft, library: Library) -> None:
        super().__init__()
        self._draft, self._library = draft, library
        self.table = EditableTable([_("Tag"), _("Value")])
        self.key = QLineEdit(placeholderText=_("New tag"))
        self.value = QLineEdit(placeholderText=_("Value"))
        self.add = widgets.button(_("Add"), self._add)
        self.key.returnPressed.connect(self.value.setFocus)
        self.value.returnPressed.connect(self._add)
        tools = widgets.row(self.key, self.value, self.add, self.table.remove, spacing=4)
        self.setLayout(widgets.column(self.table, tools, spacing=4))
        self.table.edited.connect(self._edit)
        self.table.removed.connect(self._remove)
        draft.changed.connect(self._show)

    def _show(self) -> None:
        self.table.show_rows(list(self._draft.metadata.tags.items()))
        # Offering the names in use keeps "Plot" and "plot" from becoming two tags.
        used = {key for e in self._library.entries if e.metadata for key in e.metadata.tags}
        self.key.setCompleter(QCompleter(sorted(used), self.key))

    def _add(self) -> None:
        key = self.key.text().strip()
        if not key:
            self._draft.refuse(_("A tag needs a name."))
            return
        self._draft.change("tags", self._draft.metadata.tags | {key: self.value.text().strip()})
        self.key.clear()
        self.value.clear()
        self.key.setFocus()

    def _edit(self, row: int, texts: list[str]) -> None:
        pairs = list(self._draft.metadata.tags.items())
        pairs[row] = texts[0], texts[1]
        if not texts[0]:
            self._draft.refuse(_("A tag needs a name."))
        elif len(dict(pairs)) < len(pairs):
            self._draft.refuse(_('There is already a tag "{name}".').format(name=texts[0]))
        else:
            self._draft.change("tags", dict(pairs))

    def _remove(self, row: int) -> None:
        pairs = list(self._draft.metadata.tags.items())
        self._draft.change("tags", dict(pairs[:row] + pairs[row + 1 :]))
