"""One page that says go or no-go, and why."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from acquisition.recording.readiness import Finding, Grade, findings
from gui import widgets
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import _, ngettext

TONES = {Grade.GO: "good", Grade.CHECK: "warning", Grade.NO_GO: "error"}
_HUES = {Grade.GO: "green", Grade.CHECK: "orange", Grade.NO_GO: "red"}


def present_findings(shell: Shell) -> list[Finding]:
    """All that there is to say, the worst first."""
    bench = shell.bench
    if bench.opened is None or not bench.is_responding:
        return [Finding(_("Recorder"), Grade.NO_GO, _("No rig is running."))]
    found = findings(bench.opened, bench.status, shell.disk_watch.disk)
    return sorted(found, key=lambda finding: -finding.grade)


class CheckPage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.verdict = widgets.label(role="verdict")
        self.summary = widgets.label(role="title", wrap=True)
        self.tare = widgets.button(_("Tare"), shell.rigs.tare, "scale-balance")
        self.tare.setToolTip(_("With the shafts at rest, set the marked channels to zero."))
        widgets.bind(self.tare, "Ctrl+T")
        self.table = Table()
        self.table.setSortingEnabled(False)
        columns = [
            Column(
                _("State"), lambda found: found.grade.word, hue=lambda found: _HUES[found.grade]
            ),
            Column(_("What"), lambda found: found.subject),
            Column(_("Now"), lambda found: found.reading, ""),
            Column(_("Finding"), lambda found: found.text),
        ]
        self.table.fill(columns, [], 3)
        self.table.fix_widths([110, 300, 170])
        limit = widgets.label(_("Rigwatch warns. It is not a safety cut-out."), "caption")
        head = widgets.row(self.verdict, widgets.grows(self.summary), self.tare, spacing=20)
        self.setLayout(widgets.column(head, self.table, limit, margin=12))
        timer = QTimer(self, interval=400)
        timer.timeout.connect(self._show)
        timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if not self.isVisible():
            return
        found = present_findings(self._shell)
        worst = found[0]
        self.verdict.setText(worst.grade.word)
        widgets.set_tone(self.verdict, TONES[worst.grade])
        text = _("Every channel is alive, the rates are true, and the disk has room.")
        if worst.grade != Grade.GO:
            text = f"{worst.subject}: {worst.text}"
            if more := sum(finding.grade != Grade.GO for finding in found) - 1:
                others = ngettext("And {count} more.", "And {count} more.", more)
                text += " " + others.format(count=more)
        self.summary.setText(text)
        self.tare.setEnabled(not self._shell.bench.is_recording)
        self.table.refill(found)
