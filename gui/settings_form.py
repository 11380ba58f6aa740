"""A form for any settings class."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLabel, QLineEdit, QWidget

from gui import widgets
from resources.messages import _

Editor = QLineEdit | QComboBox | QCheckBox
# Half the world reads 1,250 as a thousand times what the other half does.
AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_UNITS = {"s": "s", "hz": "Hz", "mm": "mm", "kn": "kN", "mpa": "MPa", "rpm": "rpm"}


def read_number(text: str) -> float | str:
    """The number that was typed, with a point or a comma; or else the text as it is."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").strip()
    if AMBIGUOUS_NUMBER.fullmatch(plain):
        return plain
    try:
        number = float(plain.replace(",", "."))
    except ValueError:
        return text
    return number if math.isfinite(number) else text


def as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else str(value)


def field_title(key: str, info: FieldInfo) -> str:
    words, _separator, ending = key.rpartition("_")
    if words and ending in _UNITS:
        key_title = f"{words.capitalize()} ({_UNITS[ending]})"
    else:
        key_title = key.capitalize()
    return info.title or key_title.replace("_", " ")


class SettingsForm(QWidget):
    """With `columns`, each field has its title above it and its description below.

    `order` names the fields that come first, and `listed` those whose choices `offer` gives.
    """

    edited = Signal(str)  # A field's key, once its editing is finished.

    def __init__(
        self,
        settings: type[BaseModel],
        leave_out: Collection[str],
        columns: int = 0,
        order: Sequence[str] = (),
        listed: Collection[str] = (),
    ) -> None:
        super().__init__()
        self._infos, self._columns = settings.model_fields, columns
        self.fields: dict[str, Editor] = {}
        self.notes: dict[str, QLabel] = {}
        self._cells: dict[str, QWidget] = {}
        self._accepted: dict[str, str] = {}  # Each field's text when it was last shown or edited.
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(16 if columns else 8)
        self._grid.setVerticalSpacing(10 if columns else 4)
        for key in dict.fromkeys([*order, *self._infos]):
            if key not in leave_out:
                self._add(key, key in listed)
        for column in range(columns or 2):
            self._grid.setColumnStretch(column, 1)
        self._grid.setRowStretch(len(self.fields), 1)
        self.show_values({})
        self.show_mistakes({})
        self.show_only(self.fields)

    def values(self) -> dict[str, str]:
        """As text, so that they pass through the same checks as `--set` does."""
        texts = {key: self._text(key) for key in self.fields}
        for key in filter(self._is_number, texts):
            if isinstance(read_number(texts[key]), float):
                texts[key] = texts[key].replace(",", ".")
        return {key: text for key, text in texts.items() if text}

    def value(self, key: str) -> Any:
        """As a file would hold it. It is None if empty, and text if it should be a number."""
        field, text, kind = self.fields[key], self._text(key), self._infos[key].annotation
        if isinstance(field, QCheckBox):
            return field.isChecked()
        if isinstance(field, QComboBox):
            return field.currentData()
        if text and get_origin(kind) is list:
            return list(dict.fromkeys(filter(None, map(str.strip, re.split("[,;，；、]", text)))))
        if self._is_number(key) and isinstance(number := read_number(text), float):
            return int(number) if number.is_integer() and abs(number) < 1e15 else number
        return text or None

    def offer(self, key: str, choices: Sequence[tuple[str, object]]) -> None:
        if isinstance(field := self.fields[key], widgets.ComboBox):
            field.offer(choices)

    def show_values(self, values: Mapping[str, Any]) -> None:
        """Text that is still being typed stays."""
        for key, field in self.fields.items():
            info, value = self._infos[key], values.get(key)
            stated = info.default if value is None and not info.is_required() else value
            field.blockSignals(True)
            if isinstance(field, QCheckBox):
                field.setChecked(bool(stated))
            elif isinstance(field, QComboBox):
                if field.findData(stated) < 0 and stated not in (None, ""):
                    field.addItem(str(stated), stated)
                field.setCurrentIndex(max(field.findData(stated), 0))
            elif not self._is_being_typed(key) and self.value(key) != value:
                field.setText(as_text(value))
                field.setCursorPosition(0)
                self._accepted[key] = field.text()
            field.blockSignals(False)

    def show_mistakes(self, mistakes: Mapping[str, str]) -> None:
        for key, note in self.notes.items():
            note.setText(mistakes.get(key) or self._infos[key].description or "")
            note.setVisible(bool(note.text()))
            widgets.set_tone(note, "error" if key in mistakes else "")

    def show_only(self, keys: Collection[str]) -> None:
        for cell in self._cells.values():
            self._grid.removeWidget(cell)
        for place, key in enumerate(key for key in self._cells if key in keys):
            row, column = divmod(place, self._columns)
            self._grid.addWidget(self._cells[key], row, column)
        for key, cell in self._cells.items():
            cell.setVisible(key in keys)

    def finish_typing(self) -> None:
        for key in self.fields:
            self._finish(key)

    def _add(self, key: str, is_listed: bool) -> None:
        info = self._infos[key]
        name = field_title(key, info)
        self.fields[key] = field = self._editor(key, is_listed)
        title = widgets.label(name, "muted", wrap=True)
        field.setAccessibleName(name)
        if not self._columns:
            for column, widget in enumerate((title, field)):
                widget.setToolTip(widgets.tooltip(info.description or ""))
                self._grid.addWidget(widget, len(self.fields) - 1, column)
            return
        self.notes[key] = note = widgets.label("", "caption", wrap=True)
        title.setProperty("role", "")
        if isinstance(field, QCheckBox):
            field.setText(name)
            field.setMinimumSize(1, 28)
            title.setText(" " if self._columns > 1 else "")  # In line with its neighbours.
        cell = widgets.panel(widgets.column(title, field, note, widgets.STRETCH, spacing=3))
        cell.setParent(self)
        title.setVisible(bool(title.text()))
        self._cells[key] = cell

    def _editor(self, key: str, is_listed: bool) -> Editor:
        info = self._infos[key]
        kinds = (info.annotation, *get_args(info.annotation))
        literal = next((kind for kind in kinds if get_origin(kind) is Literal), None)
        if info.annotation is bool:
            box = QCheckBox()
            box.toggled.connect(lambda: self.edited.emit(key))
            return box
        if literal or is_listed:
            choices = widgets.ComboBox(4)
            choices.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            automatic = [(_("automatic"), None)] * (info.default is None)
            choices.offer([*automatic, *((str(choice), choice) for choice in get_args(literal))])
            choices.currentIndexChanged.connect(lambda: self.edited.emit(key))
            return choices
        line = QLineEdit()
        if not info.is_required() and info.default_factory is None:
            automatic_line = info.default in (None, [])
            line.setPlaceholderText(_("automatic") if automatic_line else as_text(info.default))
        line.editingFinished.connect(lambda: self._finish(key))
        return line

    @property
    def is_being_typed(self) -> bool:
        return any(map(self._is_being_typed, self.fields))

    def _is_being_typed(self, key: str) -> bool:
        field = self.fields[key]
        return isinstance(field, QLineEdit) and field.text() != self._accepted.get(key, "")

    def _finish(self, key: str) -> None:
        if isinstance(field := self.fields[key], QLineEdit) and self._is_being_typed(key):
            self._accepted[key] = field.text()
            self.edited.emit(key)

    def _is_number(self, key: str) -> bool:
        kind = self._infos[key].annotation
        return get_origin(kind) is not list and bool({kind, *get_args(kind)} & {int, float})

    def _text(self, key: str) -> str:
        field = self.fields[key]
        if isinstance(field, QCheckBox):
            return str(field.isChecked())
        return (
            as_text(field.currentData()) if isinstance(field, QComboBox) else field.text().strip()
        )
