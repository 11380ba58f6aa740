"""Forms that edit a table of the draft, and the cards that hold them."""

from collections.abc import Callable, Collection, Mapping, Sequence

from pydantic import BaseModel
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QMenu, QPushButton, QScrollArea, QWidget

from gui import widgets
from gui.settings_form import SettingsForm
from gui.setup.draft import Draft
from gui.setup.outline import Table


class DraftForm(SettingsForm):
    def __init__(
        self,
        draft: Draft,
        model: type[BaseModel],
        keys: Sequence[str],
        columns: int = 2,
        listed: Collection[str] = (),
        after_edit: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(model, set(model.model_fields) - set(keys), columns, keys, listed)
        self._draft, self._after_edit = draft, after_edit
        self.table: Table = {}
        self.edited.connect(self._store)
        draft.typing_ends.connect(self.finish_typing)

    def edit(self, table: Table, mistakes: Mapping[str, str] | None = None) -> None:
        self.table = table
        if mistakes is None:
            mistakes = {p.key: p.text for p in self._draft.problems_of(table) if p.blocks}
        self.show_values(table)
        self.show_mistakes(mistakes)

    def say_when_empty(self, text: str, *keys: str) -> None:
        for key in keys:
            if isinstance(field := self.fields[key], QLineEdit):
                field.setPlaceholderText(text)

    def _store(self, key: str) -> None:
        if (value := self.value(key)) is None:
            self.table.pop(key, None)
        else:
            self.table[key] = value
        if self._after_edit:
            self._after_edit(key)
        self._draft.commit()


def focus_field(within: QWidget, key: str) -> None:
    for form in within.findChildren(DraftForm):
        if key in form.fields and form.fields[key].isVisibleTo(within):
            field = form.fields[key]
            field.setFocus()
            if isinstance(field, QLineEdit):
                field.selectAll()
            scroll_to(field)
            return


def scroll_to(widget: QWidget) -> None:
    for area in widget.window().findChildren(QScrollArea):
        if area.isAncestorOf(widget):
            area.ensureWidgetVisible(widget, 0, 12)


def say(label: QLabel, text: str, tone: str = "") -> None:
    """A remark that takes no room while there is none."""
    label.setText(text)
    label.setHidden(not text)
    widgets.set_tone(label, tone)


def scrolled(*parts: widgets.Part, margin: int = 14) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(
        widgets.panel(widgets.column(*parts, widgets.STRETCH, spacing=10, margin=margin))
    )
    area.setStyleSheet("QScrollArea { background: transparent; }")  # Also as a tab's page.
    return area


def card(*parts: widgets.Part) -> QWidget:
    return widgets.panel(widgets.column(scrolled(*parts), margin=1), "card")


def menu_button(text: str, icon: str, fill: Callable[[QMenu], None], role: str = "") -> QPushButton:
    button = widgets.button(text, lambda: None, icon, role)
    menu = QMenu(button)

    def open_menu() -> None:
        menu.clear()
        fill(menu)
        if len(actions := menu.actions()) == 1:
            actions[0].trigger()
        else:
            menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    button.clicked.connect(open_menu)
    return button
