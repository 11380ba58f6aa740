"""The status bar: what has reached the disk, how much room is left, and running jobs."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStatusBar

from acquisition.recording.readiness import disk_finding
from gui import widgets, wording
from gui.language import LanguageButton
from gui.shell import Shell
from resources.messages import _


class StatusBar(QStatusBar):
    def __init__(self, shell: Shell, toggle_help: Callable[[], None]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._shell = shell
        self.samples, self.gaps, self.rejected, self.disk = (widgets.label() for _i in range(4))
        self.disk.setMaximumWidth(420)
        for label in (self.samples, self.gaps, self.rejected, self.disk):
            self.addWidget(label)
        self.addPermanentWidget(shell.jobs)
        self.language = LanguageButton(shell.banners)
        self.help = widgets.button(_("Help"), toggle_help)
        self.help.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        widgets.bind(self.help, "F1")
        self.addPermanentWidget(self.language)
        self.addPermanentWidget(self.help)
        self.setContentsMargins(0, 0, 6, 0)
        self.setFixedHeight(30)
        widgets.set_tone(self.rejected, "warning")
        shell.bench.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        bench, disk = self._shell.bench, self._shell.disk_watch.disk
        run, sources = bench.status.run, bench.status.sources
        self.gaps.setVisible(run is not None)
        if run is None:
            self.samples.setText(_("Not recording"))
        else:
            self.samples.setText(_("{count:,} samples on disk").format(count=run.samples_on_disk))
            is_open = any(source.state != "live" for source in sources)  # Counted once it ends.
            self.gaps.setText(_("A device is missing") if is_open else wording.gaps(run.gaps))
            widgets.set_tone(self.gaps, "error" if is_open else "warning" if run.gaps else "")
        count = sum(source.rejected for source in sources)
        self.rejected.setVisible(count > 0)
        self.rejected.setText(_("{count:,} rejected").format(count=count))
        latest = [
            f"{source.title}: {source.last_rejected}" for source in sources if source.rejected
        ]
        self.rejected.setToolTip(widgets.tooltip("\n".join(latest)))
        if bench.opened is not None and disk is not None:
            finding = disk_finding(disk, bench.opened)
            self.disk.setText(f"{finding.subject}: {finding.text}")
            widgets.set_tone(self.disk, ("", "warning", "error")[finding.grade])
