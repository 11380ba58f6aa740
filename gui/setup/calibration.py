"""The calibration of one channel, and its tare."""

from PySide6.QtWidgets import QWidget

from configs.channels import ChannelSettings
from gui import widgets
from gui.setup import worksheet
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, say
from gui.setup.outline import Table, unit_of
from gui.setup.points import Points
from resources.messages import _

_ADVICE = {
    "line": _("Value = slope × raw reading + offset."),
    "two_points": _(
        "Apply a known load, press Take reading and type its true value. Then do so with another."
    ),
    "table": _(
        "For a sensor that is not linear. Straight lines join the points, and go on beyond."
    ),
    "sensitivity_mv": _("For an accelerometer or the like. Slope and offset apply afterwards."),
    "pulses_per_rev": _("For a Hall sensor or an encoder. The slope may carry a gear ratio."),
}


def tell_tare_dropped(draft: Draft, channel: Table) -> None:
    text = _("The tare of {name} no longer fitted, and was cleared. Press Tare again at rest.")
    draft.shell.banners.post("tare", text.format(name=channel["_known_as"]), "warning")


class CalibrationPanel(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._channel: Table = {}
        self.method = widgets.ComboBox(20)
        self.method.setAccessibleName(_("Calibrate by"))
        self.method.offer([(title, method) for method, title in worksheet.METHODS.items()])
        self.method.currentIndexChanged.connect(self._choose_method)
        self._advice = widgets.label(role="caption", wrap=True)
        self.points = Points(draft)
        self.points.edited.connect(self._commit)
        self.numbers = DraftForm(
            draft,
            ChannelSettings,
            [*worksheet.SENSOR_KEYS, "scale", "offset"],
            columns=3,
            after_edit=lambda _key: self._recalibrate(self._channel),
        )
        self.numbers.say_when_empty("", *worksheet.SENSOR_KEYS)
        self.outcome = widgets.label(wrap=True)
        self.zeroing = DraftForm(
            draft, ChannelSettings, ["zero_at_rest"], 1, after_edit=lambda _key: self._untare()
        )
        self.tare_note = widgets.label(role="muted", wrap=True)
        self.clear_tare = widgets.button(_("Clear tare"), self._clear_tare)
        method = widgets.row(widgets.label(_("Calibrate by")), widgets.grows(self.method))
        tare = widgets.row(self.zeroing, self.tare_note, self.clear_tare, spacing=12, margin=8)
        tare.setStretch(0, 1)
        tare.setStretch(1, 1)
        parts = self._advice, self.points, self.numbers, self.outcome, widgets.panel(tare, "card")
        self.setLayout(widgets.column(method, *parts))

    def edit(self, channel: Table) -> None:
        self._channel, method = channel, worksheet.method_of(channel)
        numbers, mistakes = worksheet.work_out(channel)
        self.method.blockSignals(True)
        self.method.setCurrentIndex(self.method.findData(method))
        self.method.blockSignals(False)
        self._advice.setText(_ADVICE[method])
        sheet = worksheet.sheet_of(channel)
        self.points.setVisible("points" in sheet)
        self.points.edit(channel)
        # A table needs no slope and offset, but a rig file may have given it some.
        self.numbers.setVisible("points" not in sheet or len(sheet) > 1)
        self.numbers.show_only({method, "scale", "offset"})
        self.numbers.edit(sheet, mistakes)
        if mistakes:
            unfinished = _("Until then, the old calibration is in use.")
            say(self.outcome, f"{mistakes.get('points', '')} {unfinished}".strip(), "warning")
        elif method == "two_points":
            say(
                self.outcome,
                _("Slope {scale:.6g}, offset {offset:z.6g}.").format(**numbers),
                "good",
            )
        else:
            say(self.outcome, "")
        self._show_tare(channel)

    def _show_tare(self, channel: Table) -> None:
        self.zeroing.edit(channel)
        self.clear_tare.setEnabled(bool(channel.get("tare") or channel.get("_needs_tare")))
        if tare := channel.get("tare"):
            amount = f"{float(tare):.5g} {unit_of(channel)}".strip()
            say(self.tare_note, _("Tare takes off {amount}.").format(amount=amount))
        elif channel.get("_needs_tare"):
            say(self.tare_note, _("The old tare was cleared. Tare again."), "warning")
        else:
            say(self.tare_note, _("Not tared."))

    def _choose_method(self) -> None:
        method = self.method.currentData()
        self._draft.typing_ends.emit()
        self._channel["_method"] = method
        self._commit(self._channel)

    def _recalibrate(self, channel: Table) -> None:
        if worksheet.take_effect(channel):
            tell_tare_dropped(self._draft, channel)

    def _commit(self, channel: Table) -> None:
        self._recalibrate(channel)
        self._draft.commit()

    def _untare(self) -> None:
        self._channel.pop("tare", None)
        self._channel.pop("_needs_tare", None)

    def _clear_tare(self) -> None:
        self._untare()
        self._draft.commit()
