"""The Copy page: a verified copy of the library, or of some of its sessions."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QWidget

from acquisition.campaigns.wording import summary
from analysis.jobs import Outcome
from gui import widgets, wording
from gui.session_list import SessionList
from gui.shell import Shell
from resources.messages import _

TOPIC = "copy"
_FOLDER = QFileDialog.FileMode.Directory


class CopyPage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.sessions = SessionList(shell.library)
        self.sessions.setFixedWidth(390)
        self.copy_all = widgets.button(
            _("Copy the whole library…"),
            lambda: self._pick([shell.library.folder]),
            "content-copy",
            "primary",
        )
        self.copy_some = widgets.button(
            "", lambda: self._pick([entry.path for entry in self.sessions.selected])
        )
        self.verify = widgets.button(_("Verify a copy…"), self._pick_copy, "check-decagram-outline")
        self.verdict, self.details = widgets.label("", "title", True), QPlainTextEdit(readOnly=True)
        self.details.hide()
        advice = _(
            "Sessions go with their run lists and schemes. Each file is read back from the copy "
            "and compared by checksum. Copy to the same folder again to go on after a break, or "
            "to add new runs. Data that is there and differs is never overwritten."
        )
        body = widgets.column(
            widgets.label(_("A verified copy"), "title"),
            widgets.label(advice, "muted", wrap=True),
            widgets.row(self.copy_all, self.copy_some, self.verify, widgets.STRETCH),
            8,
            self.verdict,
            self.details,
            widgets.STRETCH,
            margin=14,
        )
        body.setStretchFactor(self.details, 1000)
        line = widgets.row(self.sessions, widgets.panel(body, "card"), spacing=12)
        self.setLayout(widgets.column(8, line, spacing=0))
        self.sessions.selection_changed.connect(self.refresh)
        shell.jobs.changed.connect(self.refresh)

    def refresh(self) -> None:
        count, is_free = len(self.sessions.selected), not self._shell.jobs.is_running(TOPIC)
        chosen = wording.sessions(count) if count else _("a selection")
        self.copy_some.setText(_("Copy {sessions}…").format(sessions=chosen))
        self.copy_some.setEnabled(is_free and count > 0)
        self.copy_all.setEnabled(is_free)
        self.verify.setEnabled(is_free)

    def enable(self) -> None:
        """Copying may go on beside a run."""

    def _pick(self, sources: list[Path]) -> None:
        def copy(paths: list[Path]) -> None:
            self._start(_("Copying"), "copying:copy_campaign", sources=sources, target=paths[0])

        self._shell.pick(_("Choose the folder for the copy"), copy, mode=_FOLDER)

    def _pick_copy(self) -> None:
        def verify(paths: list[Path]) -> None:
            self._start(_("Verifying"), "checksums:verify_copy", folder=paths[0])

        self._shell.pick(_("Choose the copy to verify"), verify, mode=_FOLDER)

    def _start(self, title: str, function: str, **arguments: Any) -> None:
        if not self._shell.jobs.is_running(TOPIC):
            self._shell.banners.clear(TOPIC)
            self._say(f"{title}…", "idle", [])
            name = f"acquisition.campaigns.{function}"
            self._shell.jobs.start(TOPIC, title, name, arguments, self._report)

    def _report(self, outcome: Outcome) -> None:
        text, tone, problems = outcome.problem, "error", []
        if outcome.cancelled:
            text, tone = _("Cancelled. The copy is not verified; start again to go on."), "warning"
        elif outcome.result is not None:
            text, problems = summary(outcome.result), outcome.result.problems
            tone = "error" if problems else "good"
        self._say(text, tone, problems)
        if not self.isVisible():
            self._shell.banners.post(TOPIC, " ".join([text, *problems[:1]]), tone)

    def _say(self, text: str, tone: str, problems: list[str]) -> None:
        self.verdict.setText(text)
        widgets.set_tone(self.verdict, tone)
        self.details.setPlainText("\n".join(problems))
        self.details.setVisible(bool(problems))
