"""The Calibration tool: correcting a channel of one session, or of many, afterwards."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from acquisition.sessions.corrections import describe_correction, with_correction
from acquisition.sessions.metadata import Metadata
from gui import widgets
from gui.review.edits import Edits
from gui.review.figures import typed_number
from resources.messages import UserError, _


class CalibrationTool(QWidget):
    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self._edits = edits
        self._sessions: dict[Path, Metadata] = {}
        self.channel = widgets.ComboBox(20)
        self.scale, self.offset = QLineEdit(placeholderText="1"), QLineEdit(placeholderText="0")
        self.unit = QLineEdit()
        self.apply = widgets.button(_("Correct"), self._apply, "check")
        self.remove = widgets.button(_("Back to as stored"), self._remove)
        self.status = widgets.label(wrap=True)
        for field in (self.scale, self.offset, self.unit):
            field.returnPressed.connect(self._apply)
        fields = widgets.row(
            widgets.captioned(_("Channel"), self.channel),
            widgets.captioned(_("Multiply the stored value by"), self.scale),
            widgets.captioned(_("Then add"), self.offset),
            widgets.captioned(_("Unit"), self.unit),
        )
        buttons = widgets.row(self.apply, self.remove, 8, widgets.grows(self.status))
        self.setLayout(widgets.column(fields, buttons, widgets.STRETCH))
        self.channel.currentIndexChanged.connect(self._show_channel)

    def show_sessions(self, sessions: dict[Path, Metadata]) -> None:
        self._sessions = sessions
        names = {c.name: None for data in sessions.values() for c in data.channels}
        self.channel.offer([(name, name) for name in names])
        self._show_channel()

    def _show_channel(self) -> None:
        name, described = self.channel.currentData(), self._sessions.values()
        found = [c for data in described for c in data.corrections if c.channel == name]
        units = (c.unit for data in described for c in data.channels if c.name == name)
        shared = found[0] if len(found) == len(described) and len(set(found)) == 1 else None
        self.scale.setText(f"{shared.scale:.15g}" if shared else "")
        self.offset.setText(f"{shared.offset:.15g}" if shared else "")
        self.unit.setText(shared.unit if shared and shared.unit != shared.stored_unit else "")
        self.unit.setPlaceholderText(found[0].stored_unit if found else next(units, ""))
        self.remove.setEnabled(bool(found))
        text = _("The stored samples never change. Plots, exports and training use the result.")
        if shared:
            text = _("In force: {correction}").format(correction=describe_correction(shared))
        elif found:
            text = _("The selected sessions have different corrections for this channel.")
        self.status.setText(text)

    def _apply(self) -> None:
        try:
            scale = typed_number(self.scale.text().strip() or "1")
            offset = typed_number(self.offset.text().strip() or "0")
        except UserError as error:
            self._edits.refuse(str(error))
        else:
            self._set(scale, offset, self.unit.text().strip() or None)

    def _remove(self) -> None:
        self._set(1.0, 0.0, None)

    def _set(self, scale: float, offset: float, unit: str | None) -> None:
        name = self.channel.currentData()
        self._edits.change(
            list(self._sessions),
            lambda _path, data: {"corrections": with_correction(data, name, scale, offset, unit)},
        )
