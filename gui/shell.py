"""What the workspaces share: the bench, the library, jobs, banners and ways between them."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from acquisition.recording.process import RecorderProcess
from acquisition.sessions.atomic import clear_drafts, keep_aside, replace_file
from acquisition.sessions.outputs import check_not_a_source
from configs.preferences import Preferences, preferences_file
from gui.banners import Banners
from gui.bench import Bench
from gui.campaign.control import CampaignControl
from gui.disk_watch import DiskWatch
from gui.job_bar import JobBar
from gui.library import Library
from gui.rig_control import RigControl
from gui.trial.siren import Siren
from resources.messages import UserError, _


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
        if preferences.is_damaged:
            text = _(
                "{file} could not be read whole, so some choices are as at first. "
                "Check the rig and the folder for sessions."
            )
            self.banners.post("preferences", text.format(file=preferences_file()), "warning")
        # The last export went there, and may have been killed. The drive may be slow to answer.
        last = Path(preferences.last_folder)
        threading.Thread(target=clear_drafts, args=(last,), daemon=True).start()

    def remember(self) -> None:
        with suppress(OSError):  # Losing a preference is not worth a banner.
            preferences_file().parent.mkdir(parents=True, exist_ok=True)
            if self.preferences.is_damaged and preferences_file().exists():
                keep_aside(preferences_file())
            self.preferences.is_damaged = False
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
                if save_as is None or self._may_write(paths[0]):
                    on_chosen(paths)

        dialog.accepted.connect(accept)
        dialog.show()

    def _may_write(self, path: Path) -> bool:
        """Each action guards what it reads. This adds the rest of what the window has open."""
        sources = [entry.metadata.source_file for entry in self.library.entries if entry.metadata]
        replayed = self.bench.opened.source_file if self.bench.opened else None
        self.banners.clear("saving")
        try:
            check_not_a_source(path, [*sources, replayed])
        except UserError as error:
            self.banners.post("saving", str(error))
            return False
        return True

    def pick_library(self) -> None:
        def use(paths: list[Path]) -> None:
            self.preferences.library = paths[0]
            self.remember()
            self.banners.clear("library")
            self.library.open(paths[0])

        self.pick(_("Choose the folder for sessions"), use, mode=QFileDialog.FileMode.Directory)
