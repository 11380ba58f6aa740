"""One session: what it is, its traces, and its tags and labels."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QWidget

from gui import widgets, wording
from gui.plots.recording_chart import ChartPanel
from gui.review.draft import Draft
from gui.review.label_editor import LabelEditor
from gui.review.tag_editor import TagEditor
from gui.shell import Shell
from resources.messages import _

_EDITORS_PX = 152


class Viewer(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.path = Path()
        self.draft = Draft(shell, self)
        self._panel = ChartPanel({_("Labels"): _("Drag here to select a stretch, then label it.")})
        self.chart = self._panel.chart
        self.name = QLineEdit()
        self.name.setObjectName("sessionName")
        self.name.setToolTip(_("Click to rename."))
        self.facts = widgets.label(role="muted", wrap=True)
        self.simulated = widgets.label(_("SIMULATED"), "badge")
        self.warning = widgets.label(wrap=True)
        widgets.set_tone(self.warning, "warning")
        self.tags = TagEditor(self.draft, shell.library)
        self.labels = LabelEditor(self.draft, self.chart, shell.library)
        self.undo = widgets.icon_button("undo", _("Undo the last change (Ctrl+Z)"), self.draft.undo)
        self.undo.setShortcut("Ctrl+Z")
        self.replay = widgets.button(
            _("Replay"), lambda: shell.replay_wanted.emit(self.path), "play"
        )
        self.diagnose = widgets.button(
            _("Diagnose"), lambda: shell.diagnosis_wanted.emit(self.path), "stethoscope"
        )
        folder = widgets.icon_button("folder-open-outline", _("Show its folder"), self._show_folder)
        self._editors = widgets.panel(widgets.row(self.tags, self.labels))
        self._editors.setFixedHeight(_EDITORS_PX)
        self.setLayout(
            widgets.column(
                widgets.row(self.name, self.undo, folder, self.replay, self.diagnose, spacing=6),
                widgets.row(4, self.simulated, widgets.grows(self.facts)),
                self.warning,
                self._panel,
                self._editors,
                spacing=4,
            )
        )
        self.name.editingFinished.connect(self._rename)
        self.chart.loaded.connect(self._show_session)
        self.draft.changed.connect(self._show_draft)

    def open(self, path: Path, stretch_s: tuple[float, float] | None = None) -> None:
        self.name.clearFocus()  # A half-typed name belongs to the session that is being left.
        self.path = path
        self._allow_editing(False)  # Until it has loaded, the editors show another session.
        self.name.setText(path.name)
        self.facts.setText(" ")
        self._panel.open(path, stretch_s)

    def _show_session(self) -> None:
        session, overview = self.chart.session, self.chart.overview
        assert session is not None and overview is not None
        data = session.metadata
        origins = {
            "recorded": _("Recorded"),
            "replayed": _("Recorded from a replay"),
            "generated": _("Generated"),
            "imported": _("Imported"),
        }
        facts = [
            origins[data.origin],
            f"{data.started_at:%Y-%m-%d %H:%M:%S}" if data.started_at else "",
            wording.duration(data.duration_s),
            wording.channels(data.streams),
            wording.gaps(len(overview.gaps)),
        ]
        self.facts.setText("  ·  ".join(filter(None, facts)))
        self.simulated.setVisible(data.simulated)
        warnings = list(data.notes)
        if session.is_recording:
            warnings.append(_("Still being recorded. It can be edited once the run has stopped."))
        if session.recovered:
            warnings.append(_("Recovered after a crash or damage. Only checked samples are shown."))
        self.warning.setText(" ".join(warnings))
        self.warning.setVisible(bool(warnings))
        self._allow_editing(not session.is_recording)
        self.draft.open(self.path, data)

    def _allow_editing(self, allowed: bool) -> None:
        self.name.setReadOnly(not allowed)
        self._editors.setEnabled(allowed)
        self.undo.setEnabled(False)

    def _show_draft(self) -> None:
        self.name.setText(self.draft.metadata.name)
        self.name.setCursorPosition(0)
        self.undo.setEnabled(self.draft.can_undo)

    def _rename(self) -> None:
        if self.name.isModified() and not self.name.isReadOnly():
            self.draft.change("name", self.name.text().strip())

    def _show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(self.path))
