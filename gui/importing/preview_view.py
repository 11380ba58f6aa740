"""What one file would give: its channels, their traces, and what is left out."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from acquisition.formats.preview import Preview
from acquisition.sessions.traces import Trace
from gui import widgets, wording
from gui.plots.lane import Reading
from gui.plots.strip_chart import StripChart
from gui.tables import Column, Table
from resources.messages import _

_LONGEST_NOTES = 420


class PreviewView(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.message = widgets.label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(40)
        self.summary, self.notes = (
            widgets.label(role="heading", wrap=True),
            widgets.label(wrap=True),
        )
        widgets.set_tone(self.notes, "warning")
        self.channels, self.chart = Table(), StripChart({}, readout_px=200)
        self.channels.setFixedHeight(138)
        self._traces: list[Trace] = []
        self.chart.outdated.connect(self._draw)
        self.addWidget(widgets.panel(widgets.column(self.message), "card"))
        self.addWidget(
            widgets.panel(widgets.column(self.summary, self.channels, self.chart, self.notes))
        )

    def show_preview(self, preview: Preview | None) -> None:
        self._traces = []
        if preview is None or not (metadata := preview.metadata):
            self.message.setText(preview.problem if preview else _("Reading the file…"))
            tone = "idle" if not preview else "warning" if preview.needs else "error"
            widgets.set_tone(self.message, tone)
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
        self.summary.setText("  ·  ".join(facts + [_("simulated")] * metadata.simulated))
        notes = "\n".join(metadata.notes)
        self.notes.setText(notes[:_LONGEST_NOTES] + "…" * (len(notes) > _LONGEST_NOTES))
        self.notes.setToolTip(widgets.tooltip(notes))
        self.notes.setVisible(bool(notes))
        columns = [
            Column(_("Channel"), lambda row: row[0].name),
            Column(_("Unit"), lambda row: row[0].unit or None),
            Column(_("Rate (Hz)"), lambda row: row[1].rate_hz, ",.7g"),
            Column(_("Steps"), lambda row: _("uneven") if row[1].stamped else _("even")),
        ]
        rows = [(channel, stream) for stream in metadata.streams for channel in stream.channels]
        self.channels.fill(columns, rows, wide_column=0)
        self.setCurrentIndex(1)
        self.chart.set_streams(metadata.streams)
        self._traces = preview.traces
        self.chart.set_range(0.0, metadata.duration_s)

    def _draw(self) -> None:
        if self._traces:
            self.chart.draw(self._traces.__getitem__)
            for lane, stream, row in self.chart.shown():
                largest = np.fmax.reduce(self._traces[stream].high[row], initial=np.nan)
                lane.readout.show_reading(Reading(float(largest), _("max")))
