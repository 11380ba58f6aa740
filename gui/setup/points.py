"""Calibration points: raw readings, typed or taken live, beside their true values."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QToolButton, QWidget

from acquisition.recording.calibration import noise_band
from acquisition.recording.messages import ChannelStatus
from gui import widgets
from gui.settings_form import as_text, read_number
from gui.setup import worksheet
from gui.setup.draft import Draft
from gui.setup.forms import say
from gui.setup.outline import Table, unit_of
from resources.messages import _

# The steady reading is a mean of two seconds. Waiting keeps out all from before the press.
_STEADY_S, _TAKING_MS = 2.0, 2300
Point = list[float | str | None]


@dataclass(frozen=True)
class PointRow:
    view: QWidget
    raw: QLineEdit
    take: QPushButton
    true: QLineEdit
    remove: QToolButton


class Points(QWidget):
    edited = Signal(object)  # The channel; it may no longer be the one that is shown.

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._channel: Table = {}
        self._points: list[Point] = []
        self._taking: tuple[Table, Point] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_TAKING_MS)
        self._timer.timeout.connect(self._finish_taking)
        self.rows: list[PointRow] = []
        self._column = widgets.column(spacing=4)
        self.add = widgets.button(_("Add a point"), self._add_point, "plus")
        self.remark = widgets.label(wrap=True)
        self.setLayout(widgets.column(self._column, widgets.row(self.add, None), self.remark))
        self.remark.hide()
        draft.typing_ends.connect(self._finish_typing)

    @property
    def is_being_typed(self) -> bool:
        return any(row.raw.isModified() or row.true.isModified() for row in self.rows)

    def edit(self, channel: Table) -> None:
        if channel["_id"] != self._channel.get("_id"):
            say(self.remark, "")
        self._channel, self._points = channel, worksheet.sheet_of(channel).get("points", [])
        is_table, unit = worksheet.method_of(channel) == "table", unit_of(channel)
        while len(self.rows) < len(self._points):
            self._add_row()
        for place, row in enumerate(self.rows):
            row.view.setVisible(place < len(self._points))
        for row, point in zip(self.rows, self._points, strict=False):
            for field, value in zip((row.raw, row.true), point, strict=True):
                if not field.isModified() and _typed(field) != value:
                    field.setText(as_text(value))
            true_value = _("True value ({unit})") if unit else _("True value")
            row.true.setPlaceholderText(true_value.format(unit=unit))
            is_taken = self._taking is not None and self._taking[1] is point
            row.take.setText(_("Hold steady…") if is_taken else _("Take reading"))
            row.take.setEnabled(self._taking is None)
            row.remove.setVisible(is_table)
            row.remove.setEnabled(len(self._points) > 2)
        self.add.setVisible(is_table)

    def _add_row(self) -> None:
        place = len(self.rows)
        raw, true = QLineEdit(placeholderText=_("Raw reading")), QLineEdit()
        raw.setAccessibleName(_("Raw reading"))
        true.setAccessibleName(_("True value"))
        take = widgets.button("", partial(self._take, place), "crosshairs-gps")
        take.setMinimumWidth(132)
        remove = widgets.icon_button("close", _("Remove the point"), partial(self._remove, place))
        for field in (raw, true):
            field.editingFinished.connect(self._finish_typing)
        parts = take, raw, widgets.label(_("means"), "muted"), true, remove
        self.rows.append(PointRow(widgets.panel(widgets.row(*parts)), raw, take, true, remove))
        self._column.addWidget(self.rows[-1].view)

    def _finish_typing(self) -> None:
        for row, point in zip(self.rows, self._points, strict=False):
            for side, field in enumerate((row.raw, row.true)):
                if field.isModified():
                    field.setModified(False)
                    point[side] = _typed(field)
                    self._note_typed_noise()
                    self.edited.emit(self._channel)

    def _note_typed_noise(self) -> None:
        """Readings that all lie within the present noise were copied from it."""
        typed = [raw for raw, _true in self._points if isinstance(raw, int | float)]
        if len(typed) > 1 and (reading := self._draft.reading(self._channel)):
            band = self._noise_band(self._channel, reading)
            if all(abs(raw - reading.steady_raw) < band for raw in typed):
                self._channel.setdefault("_noise", {}).update(dict.fromkeys(typed, band))

    def _noise_band(self, channel: Table, reading: ChannelStatus) -> float:
        return noise_band(reading.raw_noise, _STEADY_S * (self._draft.rate_hz(channel) or 0))

    def _add_point(self) -> None:
        self._points.append([None, None])
        self.edited.emit(self._channel)

    def _remove(self, place: int) -> None:
        self._finish_typing()
        del self._points[place]
        self.edited.emit(self._channel)

    def _take(self, place: int) -> None:
        self._finish_typing()
        self.rows[place].true.setFocus()
        self._taking = self._channel, self._points[place]
        self._timer.start()
        say(self.remark, "")
        self.edit(self._channel)

    def _finish_taking(self) -> None:
        if self._taking is None:
            return
        (channel, point), self._taking = self._taking, None
        reading, why_not = self._draft.reading(channel), ""
        if self._draft.is_held_up:
            why_not = _("No reading was taken: what is shown is not running yet.")
        elif reading is None or not reading.alive:
            why_not = _("No reading was taken: the channel has no signal.")
        elif reading.clipped:
            why_not = _("No reading was taken: the signal is clipped.")
        else:
            point[0] = float(f"{reading.steady_raw:.7g}")
            channel.setdefault("_noise", {})[point[0]] = self._noise_band(channel, reading)
        self.edited.emit(channel)
        say(self.remark, why_not, "error")


def _typed(field: QLineEdit) -> float | str | None:
    return read_number(text) if (text := field.text().strip()) else None
