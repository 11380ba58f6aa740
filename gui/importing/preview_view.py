"""What one file would give: its channels, their traces, and what was assumed or left out."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea, QStackedWidget

from acquisition.formats.declaring import overruled_units
from acquisition.formats.preview import Preview
from acquisition.sessions.streams import Channel
from acquisition.sessions.traces import Trace
from gui import widgets, wording
from gui.importing.channel_table import ChannelTable
from gui.plots.lane import Reading
from gui.plots.strip_chart import StripChart
from resources.messages import _

_NOTE_LINES = 4


class PreviewView(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.message = widgets.label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(20)
        self.first_lines = QPlainTextEdit(readOnly=True)
        self.first_lines.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.first_lines.setAccessibleName(_("The file begins"))
        self._beginning = widgets.panel(widgets.captioned(_("The file begins"), self.first_lines))
        self.summary, self.tags = widgets.ShortLine("heading"), widgets.ShortLine("muted")
        self.notes = widgets.label(wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        widgets.set_tone(self.notes, "warning")
        self._notes_area = QScrollArea(widgetResizable=True)
        self._notes_area.setFrameShape(QScrollArea.Shape.NoFrame)
        self._notes_area.setWidget(self.notes)
        self.channels, self.chart = ChannelTable(), StripChart({}, readout_px=180)
        self._preview = Preview()
        self._traces: list[Trace] = []
        self.chart.outdated.connect(self._draw)
        self.addWidget(
            widgets.panel(widgets.column(self.message, self._beginning, margin=12), "card")
        )
        hint = widgets.label(_("Click a name or unit to change it."), "caption")
        parts = (
            widgets.row(self.summary, hint),
            self._notes_area,
            self.channels,
            self.chart,
            self.tags,
        )
        self.addWidget(widgets.panel(widgets.column(*parts, spacing=6)))
        parts[0].setStretch(0, 1)

    def show_preview(self, preview: Preview | None) -> None:
        self._preview, self._traces = preview or Preview(), []
        if preview is None or not (metadata := preview.metadata):
            self.message.setText(preview.problem if preview else _("Reading the file…"))
            tone = "idle" if not preview else "warning" if preview.needs else "error"
            widgets.set_tone(self.message, tone)
            self.first_lines.setPlainText(self._preview.first_lines)
            self._beginning.setVisible(bool(self._preview.first_lines))
            self.setCurrentIndex(0)
            return
        started = metadata.started_at
        facts = [
            wording.duration(metadata.duration_s),
            _("began {when}").format(when=f"{started:%Y-%m-%d %H:%M:%S %Z}".strip())
            if started
            else _("no start time"),
            wording.gaps(len(metadata.gaps)),
        ]
        self.summary.show_text("  ·  ".join(facts + [_("simulated")] * metadata.simulated))
        self.channels.show_streams(metadata.streams)
        self.setCurrentIndex(1)

    def show_declared(self, channels: list[Channel]) -> None:
        """The channels of the shown file, under the names and units that they will get."""
        if not (metadata := self._preview.metadata):
            return
        self.channels.show_declared(channels)
        notes = "\n".join(metadata.notes + overruled_units(metadata.channels, channels))
        self.notes.setText(notes)
        highest_px = _NOTE_LINES * (self.notes.fontMetrics().lineSpacing() + 1)
        wanted_px = max(self.notes.heightForWidth(self.width()), 0)
        self._notes_area.setFixedHeight(min(wanted_px, highest_px))
        self._notes_area.setVisible(bool(notes))
        rest = iter(channels)
        self.chart.set_streams(
            [
                stream.model_copy(update={"channels": [next(rest) for _old in stream.channels]})
                for stream in metadata.streams
            ]
        )
        self._traces = self._preview.traces
        self.chart.set_range(0.0, metadata.duration_s)

    def show_tags(self, tags: str) -> None:
        self.tags.show_text(_("Tags: {tags}").format(tags=tags))
        self.tags.setToolTip(widgets.tooltip(tags))
        self.tags.setVisible(bool(tags))

    def _draw(self) -> None:
        if traces := self._traces:
            self.chart.draw(traces.__getitem__)
            for lane, stream, row in self.chart.shown():
                largest = np.fmax.reduce(traces[stream].high[row], initial=np.nan)
                lane.readout.show_reading(Reading(float(largest), _("max")))
