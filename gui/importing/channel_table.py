"""A file's channels, whose names and units can be typed over."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from acquisition.sessions.streams import Channel, Stream
from gui import widgets
from gui.theme import theme
from resources.messages import _

NAME, UNIT = 1, 2
_SHOWN_ROWS = 4


class ChannelTable(QTableWidget):
    typed = Signal(str, int, str)  # The channel's name in the file, the column, and the text.

    def __init__(self) -> None:
        super().__init__(0, 5)
        self.setHorizontalHeaderLabels(
            [_("In the file"), _("Name"), _("Unit"), _("Rate (Hz)"), _("Time steps")]
        )
        widgets.style_table(self, NAME)
        self.horizontalHeader().setMinimumSectionSize(90)
        self.horizontalHeader().setMaximumSectionSize(300)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectItems)
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.itemChanged.connect(self._changed)
        self._in_file: list[str] = []

    def show_streams(self, streams: list[Stream]) -> None:
        rows = [(channel, stream) for stream in streams for channel in stream.channels]
        self.blockSignals(True)
        self.setRowCount(0)
        self.setRowCount(len(rows))
        self._in_file = [channel.name for channel, _stream in rows]
        for place, (channel, stream) in enumerate(rows):
            steps = _("uneven") if stream.stamped else _("even")
            heading = f"{channel.name} ({channel.unit})" if channel.unit else channel.name
            for column, text in enumerate([heading, "", "", f"{stream.rate_hz:,.7g}", steps]):
                cell = QTableWidgetItem(text)
                if column not in (NAME, UNIT):
                    cell.setFlags(Qt.ItemFlag.NoItemFlags)
                    cell.setForeground(QColor(theme.colours.muted))
                self.setItem(place, column, cell)
        self.blockSignals(False)
        rows_px = min(len(rows), _SHOWN_ROWS + 0.5) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + round(rows_px) + 4)

    def show_declared(self, channels: list[Channel]) -> None:
        self.blockSignals(True)
        for place, channel in enumerate(channels):
            for column, text in (NAME, channel.name), (UNIT, channel.unit):
                if cell := self.item(place, column):
                    cell.setText(text)
        self.blockSignals(False)

    def _changed(self, cell: QTableWidgetItem) -> None:
        self.typed.emit(self._in_file[cell.row()], cell.column(), cell.text().strip())
