"""Stretches of signal behind a result. Opening one shows it in Review."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from analysis.results import Stretch
from analysis.shelf import is_here
from gui import widgets
from gui.diagnose.preview import absence
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import _


class StretchList(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.title = widgets.label(role="muted", wrap=True)
        self.table = Table()
        self.table.setWordWrap(False)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)  # Names differ at their ends.
        self.table.opened.connect(self._open)
        self.setLayout(widgets.column(self.title, self.table, spacing=4))

    def fill(self, title: str, stretches: Sequence[Stretch]) -> None:
        advice = _("Double-click one to open it in Review.") if stretches else ""
        self.title.setText(f"{title} {advice}")
        columns = [
            Column(_("Session"), lambda stretch: Path(stretch.session).name),
            Column(_("From (s)"), lambda stretch: stretch.start_s, ".2f"),
            Column(_("To (s)"), lambda stretch: stretch.end_s, ".2f"),
        ]
        self.table.fill(columns, stretches, 0)

    def _open(self, stretch: Stretch) -> None:
        if not is_here(stretch.session):
            self._shell.banners.post("absent", absence(stretch.session), "note")
            return
        self._shell.review_wanted.emit(Path(stretch.session), (stretch.start_s, stretch.end_s))
