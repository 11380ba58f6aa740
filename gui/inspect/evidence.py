"""The physical evidence of a bearing's state in a stretch of a session."""

from pathlib import Path

from acquisition.sessions.metadata import Metadata
from analysis.bearing_results import Evidence
from analysis.engines.bearing.channels import vibration_channels
from analysis.results import ExpectedChannel
from gui import widgets
from gui.inspect.evidence_view import BearingBox, EvidenceView, SpeedBox
from gui.inspect.stretch_tool import StretchTool
from gui.shell import Shell
from resources.messages import UserError
from resources.progress import Progress


class EvidenceTool(StretchTool):
    def __init__(self, shell: Shell) -> None:
        self.view = EvidenceView()
        super().__init__(shell, self.view)
        self.bearing, self.speed = BearingBox(), SpeedBox()
        controls = widgets.row(self.channel, self.bearing, self.speed, widgets.STRETCH, spacing=4)
        for box in (self.channel, self.bearing):
            box.setMaximumWidth(220)
            controls.setStretchFactor(box, 50)
        self.setLayout(widgets.column(controls, self.pages, spacing=4))
        self._preferred_bearing = self._own_bearing = ""
        self.bearing.entered.connect(self._bearing_entered)
        self._offer_bearing()
        self.speed.valueChanged.connect(self.refresh)

    def prefer_bearing(self, bearing: str) -> None:
        """A model's, which comes before the session's own."""
        self._preferred_bearing = bearing
        self._offer_bearing()

    def meet(self, metadata: Metadata) -> None:
        self._own_bearing = metadata.bearing
        self._offer_bearing()

    def rank(self, channels: list[ExpectedChannel]) -> list[ExpectedChannel]:
        try:
            return vibration_channels(channels)
        except UserError:
            return super().rank(channels)

    def begin(self, session: Path, channel: str, start_s: float, end_s: float) -> None:
        bearing, rpm = self.bearing.currentText(), self.speed.value() or None

        def examine(progress: Progress) -> Evidence:
            # Slow to import, so not in the window's thread.
            from analysis.engines.bearing.stretch_evidence import examine_stretch

            return examine_stretch(session, start_s, end_s, bearing, channel, rpm, progress)

        self.work(examine)

    def show_result(self, evidence: Evidence) -> None:
        self.view.plot.up.forget()
        self.view.show_evidence(evidence, self.shortfall(evidence.duration_s))

    def _offer_bearing(self) -> None:
        known = self._preferred_bearing or self._own_bearing
        self.bearing.setEditText(known or self._shell.preferences.bearing)

    def _bearing_entered(self) -> None:
        if self._preferred_bearing:
            self._preferred_bearing = self.bearing.currentText()
        elif not self._own_bearing:
            self._shell.preferences.bearing = self.bearing.currentText()
            self._shell.remember()
        self.refresh()
