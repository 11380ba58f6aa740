"""The Review workspace: the library on the left, one session on the right."""

from pathlib import Path

from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from acquisition.recording.messages import RunEnded
from gui import widgets
from gui.intake import Intake
from gui.review.viewer import Viewer
from gui.session_list import SessionList
from gui.shell import Shell
from resources.messages import _


class ReviewWorkspace(QWidget):
    def __init__(self, shell: Shell, intake: Intake) -> None:
        super().__init__()
        self._shell = shell
        self.sessions = SessionList(shell.library)
        self.viewer = Viewer(shell)
        self.import_button, self.demo = intake.import_button(), intake.demo_button()
        self._folder = widgets.icon_button("folder-cog-outline", "", shell.pick_library)
        self._folder.setAccessibleName(_("Choose the folder for sessions"))
        empty = widgets.empty_view(
            _("No sessions yet"),
            _("Press Record to keep a run, import your own files, or try the demo campaign."),
            intake.demo_button("primary"),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(empty)
        self._pages.addWidget(self.viewer)
        tools = widgets.row(self.import_button, widgets.grows(self.demo), self._folder, spacing=4)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(widgets.panel(widgets.column(tools, self.sessions, spacing=6)))
        splitter.addWidget(self._pages)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([310, 950])
        self.setLayout(widgets.column(splitter, margin=8))
        self.sessions.chosen.connect(self.open)
        intake.added.connect(self.open)
        shell.library.changed.connect(self._follow_library)
        shell.bench.run_ended.connect(self._reload_run)
        self._follow_library()

    def open(self, path: Path, stretch_s: tuple[float, float] | None = None) -> None:
        self.sessions.mark(path)
        self.viewer.open(path, stretch_s)
        self._pages.setCurrentWidget(self.viewer)

    def _follow_library(self) -> None:
        library, current = self._shell.library, self.sessions.current
        tip = _("Sessions are kept in {folder}. Click to choose another folder.")
        self._folder.setToolTip(widgets.tooltip(tip.format(folder=library.folder)))
        if current is not None and current.parent == library.folder and current.exists():
            return
        if library.entries:
            self.open(library.entries[0].path)
        else:
            self.sessions.current = None
            self._pages.setCurrentIndex(0)

    def _reload_run(self, ended: RunEnded) -> None:
        if ended.run is not None and ended.run.folder == self.sessions.current:
            self.open(ended.run.folder)
