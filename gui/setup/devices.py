"""The Devices page: the rig's sources, their settings, and how each is doing."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from acquisition.sources import KINDS
from gui import widgets
from gui.setup import editing, readings
from gui.setup.draft import Draft
from gui.setup.forms import card, menu_button, say
from gui.setup.found import FoundDevices
from gui.setup.list_page import Cell, ListPage
from gui.setup.outline import Table
from gui.setup.source_form import SourceForm
from resources.messages import _

_RATE_TOLERANCE = 0.1


class DevicesPage(ListPage):
    columns = ((_("Device"), 0, False), (_("Channels"), 76, True), (_("State"), 108, False))

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.found = FoundDevices(draft.shell.jobs)
        self.found.wanted.connect(self.add)
        self.found.closed.connect(lambda: self.show_aside(None))
        self._title = widgets.label(role="title", wrap=True)
        titles = {
            "state": _("State"),
            "rate": _("Rate in use"),
            "arriving": _("Arriving"),
            "rejected": _("Rejected"),
        }
        self.facts = {key: widgets.label(role="heading") for key in titles}
        self.trouble = widgets.label(wrap=True)
        self.garbage = widgets.label(role="muted", wrap=True)
        self.forms: dict[str, SourceForm] = {}
        self._form_column = widgets.column()
        facts = widgets.row(
            *(widgets.captioned(titles[key], fact) for key, fact in self.facts.items()), margin=10
        )
        settings = widgets.panel(self._form_column)
        self.lockable += [settings, self.found]
        remarks = self.trouble, self.garbage, self.mistake
        editor = card(self._title, widgets.panel(facts, "card"), *remarks, settings)
        self.find_button, self.add_button = self._adding_buttons()
        empty = widgets.empty_view(
            _("No devices yet"),
            _("Plug in a card, a serial instrument or a GPS receiver, and press Find devices."),
            *self._adding_buttons("primary"),
        )
        self.assemble([self.find_button, self.add_button, widgets.STRETCH], editor, empty, 0.32)

    def add(self, table: Table) -> None:
        self.draft.typing_ends.emit()
        self.show_added(editing.add_source(self.draft.outline, table), "name")

    def entries(self) -> list[Table]:
        return self.draft.outline["sources"]

    def cells(self, entry: Table) -> Sequence[Cell]:
        state = readings.source_state(self.draft.source_status(entry))
        return (
            readings.source_name(self.draft, entry),
            str(len(entry["_channels"])),
            self.needs_correcting(entry) or state,
        )

    def show_entry(self, entry: Table) -> None:
        kind = entry["kind"]
        if kind not in self.forms:
            self.forms[kind] = SourceForm(self.draft, kind)
            self._form_column.addWidget(self.forms[kind])
        for other, form in self.forms.items():
            form.setVisible(other == kind)
        self.forms[kind].edit(entry)

    def show_readings(self) -> None:
        super().show_readings()
        if (source := self.chosen) is None:
            return
        draft, status = self.draft, self.draft.source_status(source)
        set_hz = [draft.rate_hz(channel) for channel in source["_channels"]]
        live = map(draft.reading, source["_channels"])
        seen_hz = [reading.measured_rate_hz if reading else None for reading in live]
        is_off = any(
            rate and seen and abs(seen / rate - 1) > _RATE_TOLERANCE
            for rate, seen in zip(set_hz, seen_hz, strict=True)
        )
        rejected = status.rejected if status else 0
        self._title.setText(readings.source_name(draft, source))
        say(self.facts["state"], *readings.source_state(status))
        say(self.facts["rate"], readings.rates(set_hz))
        arriving = readings.rates(seen_hz, digits=3)
        differs = _("{rate}, not as set").format(rate=arriving)
        say(self.facts["arriving"], *((differs, "warning") if is_off else (arriving, "")))
        say(self.facts["rejected"], f"{rejected:,}", "warning" if rejected else "")
        say(self.trouble, status.problem if status else "", readings.source_state(status)[1])
        latest = status.last_rejected if status else ""
        say(self.garbage, latest and _("Latest rejected: {text}").format(text=latest))

    def _adding_buttons(self, role: str = "") -> tuple[QPushButton, QPushButton]:
        find = widgets.button(_("Find devices"), self._find, "magnify", role)
        return find, menu_button(_("Add by hand"), "plus", self._list_kinds)

    def _list_kinds(self, menu: QMenu) -> None:
        for name, kind in KINDS.items():
            menu.addAction(kind.title, partial(self.add, {"kind": name}))

    def _find(self) -> None:
        self.show_aside(self.found)
        self.found.search()
