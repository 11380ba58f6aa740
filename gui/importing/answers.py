"""What the user says about a file that the file does not say itself."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions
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
_TIME_UNITS = {
    "ns": _("Nanoseconds (ns)"),
    "us": _("Microseconds (µs)"),
    "ms": _("Milliseconds (ms)"),
    "s": _("Seconds (s)"),
    "min": _("Minutes (min)"),
    "h": _("Hours (h)"),
    "d": _("Days (d)"),
}


class Answers(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rate, self.start = (QLineEdit(placeholderText=_("From the file")) for _n in range(2))
        self.start.setToolTip(_("For this file alone. Write it as 2025-05-06 08:00"))
        self.fields = {"rate_hz": self.rate, "started_at": self.start}
        for field in self.fields.values():
            field.editingFinished.connect(partial(self._typed, field))
        choices = {
            "time_column": [],
            "time_unit": [(title, unit) for unit, title in _TIME_UNITS.items()],
            "encoding": [(title, name) for name, title in _ENCODINGS.items()],
            "decimal": [(_("Point: 1.5"), "."), (_("Comma: 1,5"), ",")],
            "date_order": [
                (_("Day first"), "dmy"),
                (_("Month first"), "mdy"),
                (_("Year first"), "ymd"),
            ],
        }
        self.boxes = {name: ChoiceBox(_("From the file"), 10) for name in choices}
        for name, box in self.boxes.items():
            box.offer(choices[name])
            box.changed.connect(self.changed)
        self.for_all = QCheckBox(_("For all similar files"))
        self.for_all.setChecked(True)
        self.for_all.setToolTip(_("Untick to answer for the chosen file alone."))
        parts = [
            widgets.captioned(_("Time column"), self.boxes["time_column"]),
            widgets.captioned(_("Its unit"), self.boxes["time_unit"]),
            widgets.captioned(_("Sample rate (Hz)"), self.rate),
            widgets.captioned(_("Started"), self.start),
            widgets.captioned(_("Encoding"), self.boxes["encoding"]),
            widgets.captioned(_("Decimal sign"), self.boxes["decimal"]),
            widgets.captioned(_("Date order"), self.boxes["date_order"]),
            widgets.column(widgets.STRETCH, self.for_all, 5, spacing=0),
        ]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, part in enumerate(parts):
            grid.addLayout(part, *divmod(place, 4))
            grid.setColumnStretch(place % 4, 1)
        self.setFixedHeight(self.sizeHint().height())

    def options(self) -> ImportOptions:
        typed = {name: box.value for name, box in self.boxes.items()}
        typed |= {name: field.text().strip() for name, field in self.fields.items()}
        return validate(ImportOptions, {k: v for k, v in typed.items() if v}, _("Import"))

    def show_options(self, options: ImportOptions) -> None:
        self.blockSignals(True)
        self.rate.setText(f"{options.rate_hz:.12g}" if options.rate_hz else "")
        self.start.setText(options.started_at.isoformat(" ") if options.started_at else "")
        for name, box in self.boxes.items():
            box.choose(getattr(options, name) or "")
        self.blockSignals(False)

    def offer_columns(self, names: list[str]) -> None:
        box = self.boxes["time_column"]
        box.offer([(_("No time column"), NO_TIME_COLUMN), *((n, n) for n in names)], box.value)

    def ask(self, option: str) -> None:
        (self.boxes[option].list if option in self.boxes else self.rate).setFocus()

    def _typed(self, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self.changed.emit()
