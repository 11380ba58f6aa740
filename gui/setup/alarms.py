"""The Alarms page."""

from collections.abc import Sequence

from configs.trial import Alarm
from gui import widgets
from gui.settings_form import as_text
from gui.setup import outline as outlines
from gui.setup import readings
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, card
from gui.setup.list_page import Cell, ListPage
from gui.setup.outline import Table
from resources.messages import _

_SEVERITIES = {"warning": _("Warning"), "critical": _("Critical")}
_KEYS = ("channel", "severity", "above", "below", "hysteresis", "delay_s", "latch", "sound", "when")


class AlarmsPage(ListPage):
    columns = (
        (_("Channel"), 0, False),
        (_("Limits"), 190, False),
        (_("Severity"), 80, False),
        (_("Value"), 108, True),
        (_("State"), 108, False),
    )

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.form = DraftForm(draft, Alarm, _KEYS, listed=["channel"])
        self.form.offer("severity", [(title, key) for key, title in _SEVERITIES.items()])
        self.form.offer("when", [(_("Always"), "always"), (_("While recording"), "recording")])
        self.form.say_when_empty(_("no limit"), "above", "below")
        self.lockable.append(self.form)
        caution = _("An alarm warns the operator. It is not a safety cut-out, and stops nothing.")
        editor = card(self.form, self.mistake, widgets.label(caution, "muted", wrap=True))
        self.add_button = widgets.button(_("Add alarm"), self._add, "plus")
        empty = widgets.empty_view(
            _("No alarms"),
            _("Be warned when a torque climbs too high, or a shaft slows down."),
            widgets.button(_("Add alarm"), self._add, "plus", "primary"),
        )
        self.assemble([self.add_button, widgets.STRETCH], editor, empty, 0.55)

    def entries(self) -> list[Table]:
        return self.draft.outline["alarms"]

    def cells(self, entry: Table) -> Sequence[Cell]:
        name, channels = entry.get("channel", ""), outlines.every_channel(self.draft.outline)
        channel = next((channel for channel in channels if channel["_known_as"] == name), None)
        words = {"below": _("below {limit}"), "above": _("above {limit}")}
        limits = [
            text.format(limit=as_text(entry[key])) for key, text in words.items() if key in entry
        ]
        unit = outlines.unit_of(channel) if channel and limits else ""
        return (
            name or "–",
            f"{', '.join(limits) or '–'} {unit}".strip(),
            _SEVERITIES[entry.get("severity", "warning")],
            readings.value_text(self.draft, channel) if channel else "–",
            self.needs_correcting(entry) or self._state(entry, channel),
        )

    def show_entry(self, entry: Table) -> None:
        self.form.offer("channel", outlines.channel_choices(outlines.units(self.draft.outline)))
        self.form.edit(entry)

    def _state(self, alarm: Table, channel: Table | None) -> Cell:
        reading = self.draft.reading(channel) if channel else None
        if reading is None or not reading.alive:
            return readings.channel_state(reading)
        if reading.value > alarm.get("above", reading.value):
            return _("Too high"), "warning"
        if reading.value < alarm.get("below", reading.value):
            return _("Too low"), "warning"
        return _("Within limits"), "good"

    def _add(self) -> None:
        self.draft.typing_ends.emit()
        self.entries().append(outlines.identified({}))
        self.show_added(self.entries()[-1], "channel")
