"""The Channels page: every measured channel live, with its wiring and calibration."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu, QTabWidget

from configs.channels import ChannelSettings
from gui import widgets
from gui.setup import editing, readings, worksheet
from gui.setup import outline as outlines
from gui.setup.calibration import CalibrationPanel, tell_tare_dropped
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, menu_button, say, scrolled
from gui.setup.list_page import Cell, ListPage
from gui.setup.mistakes import Problem
from gui.setup.outline import Table
from resources.messages import _

_CLIPPING_KEYS = ("raw_min", "raw_max")
# The fields of a card's channel that matter only to some of the things that it can measure.
_ONLY_FOR = {
    key: measures
    for keys, measures in (
        (("range_min", "range_max"), ("voltage", "current", "iepe", "bridge")),
        (("wiring",), ("voltage", "current", "iepe")),
        (("coupling",), ("voltage", "iepe")),
        (("iepe_ma",), ("iepe",)),
        (("shunt_ohm",), ("current",)),
        (("bridge", "bridge_ohm", "excitation_v", "external_excitation"), ("bridge",)),
        (("pulse_input", "edge", "debounce_us", "average_s", "stall_s"), ("counter",)),
    )
    for key in keys
}


class ChannelsPage(ListPage):
    columns = (
        (_("Channel"), 0, False),
        (_("Device"), 150, False),
        (_("Raw"), 104, True),
        (_("Value"), 124, True),
        (_("State"), 100, False),
    )

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.naming = DraftForm(draft, ChannelSettings, ["name", "unit"])
        self.raw, self.value = widgets.label(role="figure"), widgets.label(role="figure")
        self.calibration = CalibrationPanel(draft)
        self.wiring: dict[type[ChannelSettings], DraftForm] = {}
        self._wiring_column = widgets.column()
        wiring = widgets.panel(self._wiring_column)
        self._fixed = widgets.label(role="muted", wrap=True)
        self.tabs = QTabWidget()
        self.tabs.addTab(scrolled(8, self.calibration, margin=2), _("Calibration"))
        self.tabs.addTab(scrolled(8, wiring, margin=2), _("Wiring"))
        self.lockable += [self.naming, self.calibration, wiring]
        for figure in (self.raw, self.value):
            figure.setMinimumWidth(1)
        figures = widgets.row(spacing=16)
        for title, figure in ((_("Raw reading"), self.raw), (_("Value"), self.value)):
            figures.addLayout(widgets.captioned(title, figure), 1)
        parts = self.naming, figures, self.mistake, self._fixed, self.tabs
        editor = widgets.column(*parts, widgets.STRETCH, margin=14)
        editor.setStretchFactor(self.tabs, 1000)
        self.add_button = menu_button(_("Add channel"), "plus", self._list_sources)
        self.duplicate = widgets.button(_("Duplicate"), self._duplicate, "content-copy")
        tare = partial(draft.when_applied, self._tare)
        self.tare = widgets.button(_("Tare"), tare, "scale-balance")
        self.tare.setToolTip(_("With the machine at rest, zero every channel marked for it."))
        empty = widgets.empty_view(
            _("No channels yet"), _("Channels belong to a device. Add one on the Devices page.")
        )
        tools = [self.add_button, self.duplicate, self.tare, widgets.STRETCH]
        self.assemble(tools, widgets.panel(editor, "card"), empty, 0.51)

    def entries(self) -> list[Table]:
        return outlines.measured(self.draft.outline)

    def cells(self, entry: Table) -> Sequence[Cell]:
        reading = self.draft.reading(entry)
        state = readings.channel_state(reading)
        if entry.get("_needs_tare") and state[1] != "error":
            state = _("Tare again"), "warning"
        return (
            entry["_known_as"],
            (readings.source_name(self.draft, self._source(entry)), "idle"),
            readings.raw_text(reading),
            readings.value_text(self.draft, entry),
            self.needs_correcting(entry) or state,
        )

    def show_entry(self, entry: Table) -> None:
        source = self._source(entry)
        model, is_wired = outlines.channel_class(source["kind"]), outlines.is_wired(source["kind"])
        self.naming.edit(entry)
        self.naming.say_when_empty(entry.get("_unit", ""), "unit")
        self.naming.fields["name"].setEnabled(is_wired)
        self.naming.fields["unit"].setEnabled(model is not None)
        self.add_button.setEnabled(bool(self._wired_sources()))
        self.duplicate.setEnabled(is_wired)
        self.remove.setEnabled(is_wired and len(source["_channels"]) > 1)
        self.tabs.setVisible(model is not None)
        say(self._fixed, "" if model else _("A replay shows its channels as they were recorded."))
        if model is None:
            return
        self.calibration.edit(entry)
        if model not in self.wiring:
            own = [key for key in model.model_fields if key not in ChannelSettings.model_fields]
            form = DraftForm(self.draft, model, [*own, *_CLIPPING_KEYS], after_edit=self._rewired)
            self.wiring[model] = form
            self._wiring_column.addWidget(form)
        for other, form in self.wiring.items():
            form.setVisible(other is model)
        form, measure = self.wiring[model], entry.get("measure", "voltage")
        blamed = {problem.key for problem in self.draft.problems_of(entry)}
        idle = {key for key, measures in _ONLY_FOR.items() if measure not in measures}
        form.edit(entry)
        form.show_only(form.fields.keys() - (idle - blamed))
        if blamed & form.fields.keys():
            self.tabs.setCurrentIndex(1)

    def show_readings(self) -> None:
        super().show_readings()
        if (channel := self.chosen) is not None:
            self.raw.setText(readings.raw_text(self.draft.reading(channel)))
            self.value.setText(readings.value_text(self.draft, channel))

    def remove_entry(self, entry: Table) -> None:
        editing.remove_channel(self._source(entry), entry)

    def reveal(self, problem: Problem) -> None:
        self.tabs.setCurrentIndex(0)
        super().reveal(problem)

    def _source(self, channel: Table) -> Table:
        return outlines.source_of(self.draft.outline, channel)

    def _wired_sources(self) -> list[Table]:
        return [s for s in self.draft.outline["sources"] if outlines.is_wired(s["kind"])]

    def _list_sources(self, menu: QMenu) -> None:
        for source in self._wired_sources():
            title = readings.source_name(self.draft, source)
            menu.addAction(title.replace("&", "&&"), partial(self._add, source, None))

    def _add(self, source: Table, like: Table | None) -> None:
        self.draft.typing_ends.emit()
        self.show_added(editing.add_channel(self.draft.outline, source, like), "name")

    def _duplicate(self) -> None:
        if (channel := self.chosen) is not None:
            self._add(self._source(channel), channel)

    def _rewired(self, key: str) -> None:
        if (channel := self.chosen) is None:
            return
        editing.follow_wiring(channel, key)
        if key not in _CLIPPING_KEYS and worksheet.drop_stale_tare(channel):
            tell_tare_dropped(self.draft, channel)

    def _tare(self) -> None:
        self.draft.shell.banners.clear("tare")
        self.draft.shell.rigs.tare()
