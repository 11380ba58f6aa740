"""Asking for the channels and numbers that a ready-made derived channel needs."""

import re

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui import widgets
from gui.settings_form import SettingsForm
from gui.setup.forms import card, say
from gui.setup.mistakes import mistakes_in
from gui.setup.outline import Table, channel_choices
from gui.setup.templates import Template
from resources.messages import _


class TemplatePanel(QWidget):
    filled = Signal(object)  # A `[[derived]]` table.
    closed = Signal()

    def __init__(self, template: type[Template]) -> None:
        super().__init__()
        self._template = template
        self._units: dict[str, str] = {}
        self.form = SettingsForm(template, (), 1, listed=template.channel_units())
        self.form.edited.connect(self._compare_units)
        self.caution = widgets.label(wrap=True)
        self.add = widgets.button(_("Add the channel"), self._add, "plus", "primary")
        buttons = widgets.row(self.add, widgets.button(_("Cancel"), self.closed.emit), None)
        title = widgets.label(template.title, "title")
        self.setLayout(widgets.column(card(title, self.form, self.caution, buttons)))

    def ask(self, units: dict[str, str]) -> None:
        """Channels in the right unit come first, and one that has no rival is chosen."""
        self._units, obvious = units, {}
        for key, wanted in self._template.channel_units().items():
            fitting = {name: unit for name, unit in units.items() if _fits(unit, wanted)}
            self.form.offer(key, channel_choices(fitting | units))
            if len(fitting) == 1:
                obvious[key] = next(iter(fitting))
        self.form.finish_typing()
        self.form.show_values(obvious)
        self.form.show_mistakes({})
        self._compare_units()

    def _answers(self) -> Table:
        answers = {key: self.form.value(key) for key in self.form.fields}
        return {key: value for key, value in answers.items() if value is not None}

    def _compare_units(self) -> None:
        answers = self._answers()
        text = _("“{name}” is not in {unit}. Put a factor into the expression afterwards.")
        cautions = [
            text.format(name=answers[key], unit=wanted)
            for key, wanted in self._template.channel_units().items()
            if key in answers and not _fits(self._units[answers[key]], wanted)
        ]
        say(self.caution, "\n".join(cautions), "warning")

    def _add(self) -> None:
        template = self._template
        mistakes = mistakes_in(template, self._answers())
        self.form.show_mistakes(mistakes)
        if not mistakes:
            answers = template.model_validate(self._answers()).model_dump()
            unit = template.unit or self._units[answers[next(iter(template.channel_units()))]]
            name, expression = template.name.format(**answers), template.formula.format(**answers)
            self.filled.emit({"name": name, "unit": unit, "expression": expression})


def _fits(unit: str, wanted: str) -> bool:
    plain = [re.sub(r"\W", "", text.lower()).replace("rmin", "rpm") for text in (unit, wanted)]
    return not wanted or plain[0] == plain[1]
