"""One column: its role, its bins or limits, and the rows that each of them holds."""

import re

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from analysis.quality.columns import MAX_CUTS, Column, Limits
from analysis.quality.spread import Spread, spread_of, starting_limits
from analysis.quality.table import Table
from gui import tables, widgets
from gui.background import Reader
from gui.quality.histogram import Histogram
from gui.settings_form import as_text, read_number
from resources.messages import UserError, _

ROLES = {
    "condition": _("Condition"),
    "indicator": _("Indicator with limits"),
    "outcome": _("Outcome"),
    "ignore": _("Left out"),
}
_MEANINGS = {
    "condition": _("It may stand on either side of a rule."),
    "indicator": _("Rules explain why it leaves its limits. Type those of your specification."),
    "outcome": _("Rules explain it, and never offer it as a cause."),
    "ignore": _("No rule speaks of it."),
}
_LIMITS = {
    "failed_low": _("Failed below"),
    "low": _("Normal from"),
    "high": _("Normal up to"),
    "failed_high": _("Failed above"),
}


def role_of(column: Column) -> str:
    return "indicator" if column.role == "condition" and column.limits else str(column.role)


class ColumnForm(QWidget):
    changed = Signal(object)  # New values for fields of the column.

    def __init__(self) -> None:
        super().__init__()
        self.spread: Spread | None = None
        self.mistake = ""
        self._column, self._rows = Column(name=" "), 1
        self._last_limits: dict[tuple[str, str], Limits] = {}
        self.title, self.role = widgets.label(role="heading", wrap=True), widgets.ComboBox(18)
        self.role.offer([(title, role) for role, title in ROLES.items()])
        self.note = widgets.label(role="caption", wrap=True)
        self.histogram, self.states = Histogram(), tables.Table()
        self.cuts = QLineEdit(placeholderText=_("None: each value stands for itself"))
        self.automatic = widgets.button(_("Automatic"), lambda: self.changed.emit({"cuts": None}))
        self.automatic.setToolTip(_("Cut where the results change, each time the table is mined."))
        self.limits = {key: QLineEdit(placeholderText=_("none")) for key in _LIMITS}
        cuts = widgets.row(self.cuts, self.automatic)
        caption = widgets.label(_("Cuts between bins, such as 45; 67.5. Or drag them."), "caption")
        self._cut_row = widgets.panel(widgets.column(caption, cuts, spacing=2))
        fields = (widgets.captioned(_LIMITS[key], line) for key, line in self.limits.items())
        self._limit_row = widgets.panel(widgets.row(*fields))
        top = widgets.row(widgets.grows(self.title), self.role)
        parts = top, self.note, self.histogram, self._cut_row, self._limit_row, self.states
        layout = widgets.column(*parts, spacing=6)
        layout.setStretchFactor(self.histogram, 1)
        layout.setStretchFactor(self.states, 1)
        self.setLayout(layout)
        self._reader = Reader(self)
        self._reader.done.connect(self._show_spread)
        self._reader.failed.connect(self.histogram.advise)
        self.role.activated.connect(self._change_role)
        self.histogram.moved.connect(self._move_marks)
        for line in (self.cuts, *self.limits.values()):
            line.editingFinished.connect(self.finish_typing)

    def show_column(self, table: Table, column: Column, has_own_cuts: bool) -> None:
        if column.name != self._column.name:
            self.histogram.advise(" ")
        self._column, self._rows, self.spread, self.mistake = column, len(table), None, ""
        if column.limits:
            self._last_limits[column.name, column.unit] = column.limits
        self.title.setText(f"{column.name} [{column.unit}]" if column.unit else column.name)
        self.role.setCurrentIndex(self.role.findData(role_of(column)))
        why = _("Proposed as {why}.").format(why=column.why) if column.why else ""
        self._say(f"{_MEANINGS[role_of(column)]} {why}")
        self.cuts.setText("; ".join(map(as_text, column.cuts or [])))
        self.automatic.setEnabled(has_own_cuts)
        for key, line in self.limits.items():
            line.setText(as_text(getattr(column.limits, key, None)))
        is_cut = column.role != "ignore" and table.get(column.sources[0]).numbers is not None
        self._cut_row.setVisible(is_cut and not column.limits)
        self._limit_row.setVisible(column.role != "ignore" and bool(column.limits))
        self._reader.start(lambda _progress: spread_of(table, column))

    def finish_typing(self) -> None:
        try:
            if self.cuts.isModified():
                cuts = [_number(part) for part in re.split(r",?\s+|;", self.cuts.text()) if part]
                if len(cuts) > MAX_CUTS:
                    raise UserError(_("Give at most {count} cuts.").format(count=MAX_CUTS))
                self.changed.emit({"cuts": cuts})
            elif any(line.isModified() for line in self.limits.values()):
                typed = {key: line.text().strip() for key, line in self.limits.items()}
                limits = {key: _number(text) for key, text in typed.items() if text}
                if not limits or [*limits.values()] != sorted(limits.values()):
                    raise UserError(_("Give one to four limits that rise from left to right."))
                self.changed.emit({"limits": Limits(**limits)})
        except UserError as error:
            self.mistake = str(error)
            self._say(self.mistake, "error")

    def _say(self, text: str, tone: str = "") -> None:
        self.note.setText(text)
        widgets.set_tone(self.note, tone)

    def _change_role(self) -> None:
        column = self._column
        if (role := self.role.currentData()) != "indicator":
            self.changed.emit({"role": role, "limits": None})
        elif self.spread is not None and len(self.spread.counts):
            limits = self._last_limits.get((column.name, column.unit))
            self.changed.emit(
                {"role": "condition", "limits": limits or starting_limits(self.spread)}
            )
        else:
            self.role.setCurrentIndex(self.role.findData(role_of(column)))
            self._say(_("Limits need a column of numbers."), "error")

    def _move_marks(self, marks: list[float]) -> None:
        if limits := self._column.limits:
            keys = limits.model_dump(exclude_none=True)
            self.changed.emit({"limits": Limits(**dict(zip(keys, marks, strict=True)))})
        else:
            self.changed.emit({"cuts": marks})

    def _show_spread(self, spread: Spread) -> None:
        self.spread, rows = spread, self._rows
        self.histogram.show_spread(spread, self._column)
        columns = [
            tables.Column(_("In rules"), lambda state: state[0]),
            tables.Column(_("Rows"), lambda state: state[1], ","),
            tables.Column(_("Share"), lambda state: state[1] / rows, ".1%"),
        ]
        empty = [(_("Empty cells"), spread.missing)] if spread.missing else []
        self.states.fill(columns, [*spread.states, *empty], 0)


def _number(text: str) -> float:
    if isinstance(number := read_number(text), str):
        message = _('"{text}" is not a number. Write it as 1250 or 1.25, with ; between numbers.')
        raise UserError(message.format(text=text))
    return number
