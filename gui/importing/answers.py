"""What the user says about a file that the file does not say itself."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from acquisition.formats.options import ImportOptions
from configs.settings import validate
from gui import widgets
from gui.choice_box import ChoiceBox
from resources.messages import _

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": _("Chinese (GBK)"),
    "big5": _("Chinese (Big5)"),
    "cp1252": _("Western"),
    "cp1250": _("Central European"),
    "cp1251": _("Cyrillic"),
    "shift_jis": _("Japanese"),
}


class Answers(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rate = QLineEdit(placeholderText=_("From the file"))
        self.rate.setMinimumWidth(120)
        self.rate.editingFinished.connect(self._rate_typed)
        choices = {
            "encoding": [(title, name) for name, title in _ENCODINGS.items()],
            "decimal": [(_("Point: 1.5"), "."), (_("Comma: 1,5"), ",")],
            "date_order": [(_("Day first"), "dmy"), (_("Month first"), "mdy")],
        }
        self.boxes = {name: ChoiceBox(_("From the file"), 10) for name in choices}
        for name, box in self.boxes.items():
            box.offer(choices[name])
            box.changed.connect(self.changed)
        self.for_all = QCheckBox(_("For all files"))
        self.for_all.setChecked(True)
        self.for_all.setToolTip(_("Untick to answer for the chosen file alone."))
        line = widgets.row(
            widgets.captioned(_("Sample rate (Hz)"), self.rate),
            widgets.captioned(_("Encoding"), self.boxes["encoding"]),
            widgets.captioned(_("Decimal sign"), self.boxes["decimal"]),
            widgets.captioned(_("Date order"), self.boxes["date_order"]),
            widgets.column(widgets.STRETCH, self.for_all, 5, spacing=0),
        )
        self.setLayout(line)
        self.setFixedHeight(self.sizeHint().height())

    def options(self) -> ImportOptions:
        typed = {name: box.value for name, box in self.boxes.items()}
        typed["rate_hz"] = self.rate.text().strip()
        return validate(ImportOptions, {k: v for k, v in typed.items() if v}, _("Import"))

    def show_options(self, options: ImportOptions) -> None:
        self.blockSignals(True)
        self.rate.setText(f"{options.rate_hz:.12g}" if options.rate_hz else "")
        for name, box in self.boxes.items():
            box.choose(getattr(options, name) or "")
        self.blockSignals(False)

    def ask(self, option: str) -> None:
        (self.boxes[option].list if option in self.boxes else self.rate).setFocus()

    def _rate_typed(self) -> None:
        if self.rate.isModified():
            self.rate.setModified(False)
            self.changed.emit()
