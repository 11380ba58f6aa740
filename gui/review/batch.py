"""What can be changed in many sessions at once: tags, proposed labels and calibration."""

from PySide6.QtWidgets import QWidget

from acquisition.sessions.library import Entry
from gui import widgets, wording
from gui.review.calibration_tool import CalibrationTool
from gui.review.edits import Edits
from gui.review.propose_tool import ProposeTool
from gui.review.tag_editor import TagEditor
from gui.shell import Shell
from resources.messages import _


class Batch(QWidget):
    def __init__(self, shell: Shell, edits: Edits) -> None:
        super().__init__()
        self.facts = widgets.label(role="muted")
        self.tags = TagEditor(edits, shell.library)
        self.propose, self.calibration = ProposeTool(shell, edits), CalibrationTool(edits)
        whole = widgets.column(widgets.row(4, self.facts))
        for title, tool in (
            (_("Tags"), self.tags),
            (_("Propose labels"), self.propose),
            (_("Calibration"), self.calibration),
        ):
            card = widgets.column(widgets.label(title, "heading"), tool, spacing=6, margin=10)
            whole.addWidget(widgets.panel(card, "card"), stretch=tool is self.tags)
        self.setLayout(whole)

    def show_entries(self, entries: list[Entry]) -> None:
        sessions = {entry.path: entry.metadata for entry in entries if entry.metadata}
        total_s = sum(data.duration_s for data in sessions.values())
        text = _("{duration} in all. What you change here is changed in every one of them.")
        self.facts.setText(text.format(duration=wording.duration(total_s)))
        self.tags.show_tags({path: data.tags for path, data in sessions.items()})
        self.propose.show_sessions(sessions)
        self.calibration.show_sessions(sessions)
