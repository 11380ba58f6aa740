"""What the workspaces share: the bench, the library, jobs, banners and ways between them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from acquisition.recording.process import RecorderProcess
from acquisition.sessions.atomic import replace_file
from configs.preferences import Preferences, preferences_file
from gui.banners import Banners
from gui.bench import Bench
from gui.campaign.control import CampaignControl
from gui.disk_watch import DiskWatch
from gui.job_bar import JobBar
from gui.library import Library
from gui.rig_control import RigControl
from gui.trial.siren import Siren
from resources.messages import _


class Shell(QObject):
    review_wanted = Signal(Path, object)  # A session, and a stretch of it in seconds or None.
    check_wanted = Signal()
    replay_wanted = Signal(Path)
    diagnosis_wanted = Signal(Path)

    def __init__(self, window: QWidget, preferences: Preferences, process: RecorderProcess) -> None:
        super().__init__(window)
        self._window = window
        self.preferences = preferences
        self.bench = Bench(self, process)
        self.library = Library(self, preferences.library)
        self.banners = Banners()
        self.jobs = JobBar()
        self.siren = Siren(self)
        self.disk_watch = DiskWatch(self.library)
        self.rigs = RigControl(self.bench, self.banners, preferences, self.remember)
        self.campaign = CampaignControl(
            self.bench, self.library, self.banners, preferences, self.remember
        )
        self.library.reader.failed.connect(lambda text: self.banners.post("library", text))

    def remember(self) -> None:
        with suppress(OSError):  # Losing a preference is not worth a banner.
            preferences_file().parent.mkdir(parents=True, exist_ok=True)
            replace_file(preferences_file(), self.preferences.model_dump_json(indent=1).encode())

    def pick(
        self,
        title: str,
        on_chosen: Callable[[list[Path]], None],
        kinds: str = "",
        mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFile,
        save_as: Path | None = None,
    ) -> None:
        """Ask for files, a folder, or where to save, without blocking Record or Stop."""
        dialog = QFileDialog(self._window, title, str(save_as or self.preferences.last_folder))
        dialog.setFileMode(mode if save_as is None else QFileDialog.FileMode.AnyFile)
        if save_as is not None:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(save_as.suffix)
        if kinds:
            dialog.setNameFilters([kinds, _("All files") + " (*)"])
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def accept() -> None:
            if paths := [Path(name) for name in dialog.selectedFiles()]:
                self.preferences.last_folder = str(paths[0].parent)
                on_chosen(paths)

        dialog.accepted.connect(accept)
        dialog.show()

    def pick_library(self) -> None:
        def use(paths: list[Path]) -> None:
            self.preferences.library = paths[0]
            self.remember()
            self.banners.clear("library")
            self.library.open(paths[0])

        self.pick(_("Choose the folder for sessions"), use, mode=QFileDialog.FileMode.Directory)
