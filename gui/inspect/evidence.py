"""The physical evidence of a bearing's state in a stretch of a session."""

from pathlib import Path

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
        self.bearing.entered.connect(self.refresh)
        self.speed.valueChanged.connect(self.refresh)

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
