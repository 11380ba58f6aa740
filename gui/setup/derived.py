"""The Derived channels page: values worked out from other channels."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from PySide6.QtWidgets import QLineEdit, QMenu

from configs.trial import Derived
from gui import widgets
from gui.setup import editing, readings
from gui.setup import outline as outlines
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, card, menu_button, say
from gui.setup.list_page import Cell, ListPage
from gui.setup.outline import Table
from gui.setup.template_panel import TemplatePanel
from gui.setup.templates import TEMPLATES, Template
from resources.messages import _

_LANGUAGE = _(
    "Put channels in [brackets], and write numbers with a point.\n"
    "A tag of the run: {tag}, or with a default, {tag_or_default}\n"
    "Arithmetic: + − * / ^ ( ) pi\n"
    "Functions: abs, sqrt, ln, log10, exp, sin, cos, min(a, b), max(a, b)\n"
    "Over time: mean([channel], seconds), rms([channel], seconds)"
).format(tag="{crop_kg_m2}", tag_or_default="{crop_kg_m2 or 1.45}")


class DerivedPage(ListPage):
    columns = (
        (_("Derived channel"), 160, False),
        (_("Expression"), 0, False),
        (_("Value"), 108, True),
        (_("State"), 100, False),
    )

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.templates: dict[type[Template], TemplatePanel] = {}
        self.naming = DraftForm(draft, Derived, ["name", "unit"])
        self.formula = DraftForm(draft, Derived, ["expression"], columns=1)
        self.value = widgets.label(role="figure")
        self.reason = widgets.label(wrap=True)
        self.insert = menu_button(_("Insert a channel"), "code-brackets", self._list_channels)
        self.lockable += [self.naming, self.formula, self.insert]
        editor = card(
            self.naming,
            widgets.captioned(_("Value"), self.value),
            self.reason,
            self.mistake,
            self.formula,
            widgets.row(self.insert, widgets.STRETCH),
            widgets.label(_LANGUAGE, "muted", wrap=True),
        )
        self.add_button = menu_button(_("Add derived channel"), "plus", self._list_templates)
        empty = widgets.empty_view(
            _("No derived channels"),
            _("Work out power, feed rate, slip or RMS. Each is recorded like any other."),
            menu_button(_("Add derived channel"), "plus", self._list_templates, "primary"),
        )
        self.assemble([self.add_button, widgets.STRETCH], editor, empty, 0.55)

    def add(self, table: Table) -> None:
        self.draft.typing_ends.emit()
        self.entries().append(editing.named_anew(self.draft.outline, table, table["name"]))
        self.show_added(self.entries()[-1], "name")

    def entries(self) -> list[Table]:
        return self.draft.outline["derived"]

    def cells(self, entry: Table) -> Sequence[Cell]:
        reading = self.draft.reading(entry)
        state = readings.channel_state(reading)
        if reading and not reading.alive:  # Slip at a standstill is no fault.
            state = _("No value"), "warning"
        return (
            entry["_known_as"],
            (entry.get("expression", ""), "idle"),
            readings.value_text(self.draft, entry),
            self.needs_correcting(entry) or state,
        )

    def show_entry(self, entry: Table) -> None:
        self.naming.edit(entry)
        self.formula.edit(entry)

    def show_readings(self) -> None:
        super().show_readings()
        if (channel := self.chosen) is not None:
            self.value.setText(readings.value_text(self.draft, channel))
            reading = self.draft.reading(channel)
            say(self.reason, reading.problem if reading else "", "warning")

    def _list_templates(self, menu: QMenu) -> None:
        for template in TEMPLATES:
            menu.addAction(template.title, partial(self._ask, template))
        menu.addAction(_("Your own expression"), partial(self.add, {"name": _("derived")}))

    def _ask(self, template: type[Template]) -> None:
        if template not in self.templates:
            self.templates[template] = panel = TemplatePanel(template)
            panel.filled.connect(self.add)
            panel.closed.connect(lambda: self.show_aside(None))
            self.lockable.append(panel)
        self.templates[template].ask(outlines.units(self.draft.outline))
        self.show_aside(self.templates[template])

    def _list_channels(self, menu: QMenu) -> None:
        chosen, channels = self.chosen, outlines.every_channel(self.draft.outline)
        for channel in takewhile(lambda channel: channel is not chosen, channels):
            name = channel["_known_as"]
            menu.addAction(name.replace("&", "&&"), partial(self._insert, name))

    def _insert(self, name: str) -> None:
        if isinstance(field := self.formula.fields["expression"], QLineEdit):
            field.insert(f"[{name}]")
            field.setFocus()
