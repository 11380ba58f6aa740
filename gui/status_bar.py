"""The status bar: what has reached the disk, how much room is left, and running jobs."""

import shutil
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from gui import widgets, wording
from gui.background import Reader
from gui.shell import Shell
from resources.messages import _

_PLENTY_H = 1000


class StatusBar(QStatusBar):
    def __init__(self, shell: Shell) -> None:
        super().__init__(sizeGripEnabled=False)
        self._shell = shell
        self.samples, self.gaps, self.disk = widgets.label(), widgets.label(), widgets.label()
        for label in (self.samples, self.gaps, self.disk):
            self.addWidget(label)
        self.addPermanentWidget(shell.jobs)
        self.setFixedHeight(30)
        self._free_space = Reader(self)  # A network drive may take long to answer.
        self._free_space.done.connect(self._show_disk)
        self._free_space.failed.connect(self._show_no_disk)
        timer = QTimer(self, interval=5000)
        timer.timeout.connect(self._measure_disk)
        timer.start()
        shell.bench.rig_opened.connect(self._measure_disk)
        shell.bench.changed.connect(self._show_run)
        self._show_run()

    def _show_run(self) -> None:
        run = self._shell.bench.status.run
        self.gaps.setVisible(run is not None)
        if run is None:
            self.samples.setText(_("Not recording"))
            return
        self.samples.setText(_("{count:,} samples on disk").format(count=run.samples_on_disk))
        self.gaps.setText(wording.gaps(run.gaps))
        widgets.set_tone(self.gaps, "warning" if run.gaps else "")

    def _measure_disk(self) -> None:
        folder = self._shell.library.folder
        if not self._free_space.is_busy:
            self._free_space.start(lambda _progress: _free_bytes(folder))

    def _show_disk(self, free_bytes: int) -> None:
        opened = self._shell.bench.opened
        if opened is None:
            return
        bytes_per_s = sum(
            s.rate_hz * (len(s.channels) * np.dtype(s.dtype).itemsize + 8 * s.stamped)
            for s in opened.streams
        )
        left_s = free_bytes / bytes_per_s
        text = _("Disk: room for {time}").format(time=wording.duration(left_s))
        if left_s >= _PLENTY_H * 3600:
            text = _("Disk: room for over {hours:,} h").format(hours=_PLENTY_H)
        self.disk.setText(text)
        widgets.set_tone(self.disk, "error" if left_s < 3600 else "")

    def _show_no_disk(self) -> None:
        self.disk.setText(_("Disk: not found"))
        widgets.set_tone(self.disk, "error")


def _free_bytes(folder: Path) -> int:
    existing = next((path for path in (folder, *folder.parents) if path.exists()), folder)
    return shutil.disk_usage(existing).free
