"""Choosing a table: a CSV file, a sheet of a workbook, or the library at a row for each run."""

import time
import uuid
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from acquisition.formats.options import NO_OPTIONS, ImportOptions
from analysis.jobs import Outcome
from analysis.quality.columns import Column
from analysis.quality.kept import map_table
from analysis.quality.reading import WORKBOOK_SUFFIXES, Sheets
from analysis.quality.table import Table
from configs.preferences import preferences_file
from gui import widgets
from gui.background import Reader
from gui.shell import Shell
from resources.messages import _

_STALE_S = 7 * 86_400


@dataclass(frozen=True, eq=False)
class OpenTable:
    """Its file lasts as long as it does."""

    table: Table
    kept: Path  # What jobs are given.
    columns: list[Column]

    @property
    def name(self) -> str:
        return Path(self.table.source).stem


class TableSource(QWidget):
    """`topic` names its job and its banner. A table that fails to open replaces nothing."""

    opened = Signal(OpenTable)

    def __init__(self, shell: Shell, topic: str, propose: bool = False) -> None:
        super().__init__()
        self._shell, self._topic, self._propose = shell, topic, propose
        self._path = Path()
        self.current: OpenTable | None = None
        self.sheet = widgets.ComboBox(14)
        self._sheet_row = widgets.panel(widgets.row(widgets.label(_("Sheet"), "muted"), self.sheet))
        self._sheet_row.hide()
        self.about = widgets.label(role="muted")
        self.about.setMinimumWidth(1)
        self.simulated = widgets.label(_("SIMULATED"), "badge")
        self.simulated.hide()
        badge = widgets.column(widgets.STRETCH, self.simulated, widgets.STRETCH, spacing=0)
        parts = *self.buttons(), self._sheet_row, self.about, badge, widgets.STRETCH
        self.setLayout(widgets.row(*parts))
        self._reader = Reader(self)
        self._reader.done.connect(self._take)
        self._reader.failed.connect(lambda problem: shell.banners.post(topic, problem))
        self.sheet.activated.connect(lambda: self.open(self._path, self.sheet.currentData()))
        shell.jobs.interim.connect(self._offer_sheets)

    def buttons(self, role: str = "") -> list[QPushButton]:
        library = widgets.button(_("Use the library"), self.open_library, "archive-outline")
        library.setToolTip(_("A row for each run, with its tags and its channels' statistics."))
        return [widgets.button(_("Open a table…"), self._pick, "table", role), library]

    def open_library(self) -> None:
        self.open(self._shell.library.folder)

    def open(
        self, path: Path, sheet: str | None = None, options: ImportOptions = NO_OPTIONS
    ) -> None:
        banners, topic, kept = self._shell.banners, self._topic, _place_to_keep()

        def ended(outcome: Outcome) -> None:
            if outcome.needs:
                banners.ask_option(topic, outcome.problem, outcome.needs, options, retry)
            elif outcome.problem:
                banners.post(topic, outcome.problem)
            elif not outcome.cancelled:
                self._reader.start(lambda _p: OpenTable(map_table(kept), kept, outcome.result))
                return
            _discard(kept)

        def retry(answered: ImportOptions) -> None:
            self.open(path, sheet, answered)

        banners.clear(topic)
        self._path = path
        self._sheet_row.setVisible(sheet is not None)
        arguments = {"path": path, "sheet": sheet, "options": options, "kept": kept}
        function, propose = "analysis.quality.kept:open_and_keep", {"propose": self._propose}
        self._shell.jobs.start(topic, _("Reading the table"), function, arguments | propose, ended)

    def _pick(self) -> None:
        suffixes = " ".join(f"*{end}" for end in (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES))
        kinds = _("Tables") + f" ({suffixes})"
        self._shell.pick(_("Open a table"), lambda paths: self.open(paths[0]), kinds)

    def _offer_sheets(self, job: str, sheets: object) -> None:
        if job == self._topic and isinstance(sheets, Sheets):
            self.sheet.offer([(name, name) for name in sheets.names])
            self.sheet.setCurrentIndex(sheets.names.index(sheets.chosen))
            self._sheet_row.setVisible(len(sheets.names) > 1)

    def _take(self, opened: OpenTable) -> None:
        weakref.finalize(opened, _discard, opened.kept)
        self.current, table = opened, opened.table
        about = _("{name}: {rows:,} rows, {columns:,} columns")
        name = Path(table.source).name
        self.about.setText(about.format(name=name, rows=len(table), columns=len(table.series)))
        self.about.setToolTip(widgets.tooltip(table.source))
        self.simulated.setVisible(table.simulated)
        if table.notes:
            self._shell.banners.post(self._topic, " ".join(table.notes), "note")
        self.opened.emit(opened)


def _place_to_keep() -> Path:
    folder = preferences_file().parent / "open tables"
    for left in folder.glob("*.arrow"):  # By a crash, or on Windows while still mapped.
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _STALE_S:
                left.unlink()
    return folder / f"{uuid.uuid4().hex}.arrow"


def _discard(kept: Path) -> None:
    with suppress(OSError):
        kept.unlink()
