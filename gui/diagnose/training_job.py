"""Training in the background, as the Train panel says."""

from datetime import datetime
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtCore import QObject, Signal

from analysis.jobs import Outcome
from analysis.model_store import SUFFIX
from configs.preferences import models_folder
from gui.diagnose.train_panel import TrainPanel
from gui.shell import Shell
from resources.messages import _

JOB = "train"


class TrainingJob(QObject):
    started = Signal()
    trained = Signal(Path)

    def __init__(self, shell: Shell, panel: TrainPanel) -> None:
        super().__init__(panel)
        self._shell, self._panel = shell, panel
        panel.train_wanted.connect(self._start_or_cancel)
        shell.jobs.changed.connect(self._name_button)

    @property
    def is_running(self) -> bool:
        return self._shell.jobs.is_running(JOB)

    def _start_or_cancel(self) -> None:
        shell, arguments = self._shell, self._panel.arguments()
        if self.is_running:
            shell.jobs.cancel(JOB)
            return
        if not arguments["settings"]["channels"]:
            shell.banners.post(JOB, _("Tick at least one channel to train on."), "warning")
            return
        if self._panel.channels.count() == 1:  # Whatever each session calls its one channel.
            arguments["settings"]["channels"] = []
        about = " ".join(filter(None, [self._panel.group_name[:30], arguments["target"]]))
        name = sanitize_filename(f"{datetime.now():%Y-%m-%d %H.%M.%S} {about}", "-", max_len=90)
        out = models_folder() / (name + SUFFIX)

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                shell.banners.post(JOB, outcome.problem)
            elif not outcome.cancelled:
                self.trained.emit(out)

        shell.banners.clear(JOB)
        self.started.emit()
        function = "analysis.actions:train"
        shell.jobs.start(JOB, _("Training"), function, arguments | {"out": out}, ended)

    def _name_button(self) -> None:
        self._panel.train.setText(_("Cancel training") if self.is_running else _("Train"))
