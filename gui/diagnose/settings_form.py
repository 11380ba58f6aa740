"""A form for any settings class."""

from typing import Literal, get_args, get_origin

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from configs.settings import Settings
from gui import widgets
from resources.messages import _


class SettingsForm(QWidget):
    """Its values are text, so they pass through the same checks as `--set` does."""

    def __init__(self, settings: type[Settings], leave_out: set[str]) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        for key, info in settings.model_fields.items():
            if key in leave_out:
                continue
            field: QLineEdit | QComboBox
            if get_origin(info.annotation) is Literal or info.annotation is bool:
                field = widgets.ComboBox(4)
                field.addItems(
                    [str(choice) for choice in get_args(info.annotation) or (True, False)]
                )
                field.setCurrentText(str(info.default))
            else:
                automatic = info.default in (None, [])
                field = QLineEdit(
                    placeholderText=_("automatic") if automatic else str(info.default)
                )
            title = widgets.label(info.title or key, "muted")
            for widget in (title, field):
                widget.setToolTip(widgets.tooltip(info.description or ""))
            form.addRow(title, field)
            self.fields[key] = field

    def values(self) -> dict[str, str]:
        texts = {
            key: field.currentText() if isinstance(field, QComboBox) else field.text().strip()
            for key, field in self.fields.items()
        }
        return {key: text for key, text in texts.items() if text}
