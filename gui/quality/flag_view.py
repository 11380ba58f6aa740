"""Applying a model's rules to another table, to flag the rows at risk."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from analysis.jobs import Outcome
from analysis.quality.flags import Flags
from analysis.results import ModelCard
from gui import widgets
from gui.quality.row_list import RowList
from gui.quality.source import TableSource
from gui.shell import Shell
from resources.messages import _

_JOB = "flag rows"
_EXPORT_JOB = "export flags"


class FlagView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model, self._session = shell, Path(), Path()
        self.flags: Flags | None = None
        self.source = TableSource(shell, "table to flag")
        self.export = widgets.button(_("Export…"), self._pick_file, "export")
        self.export.setToolTip(_("Write every row, with its flag, to a CSV or Excel file."))
        self.which, self.rows = widgets.ComboBox(14), RowList(shell)
        self.which.addItems([_("Rows at risk"), _("Incomplete rows"), _("All rows")])
        self.summary = widgets.label(wrap=True)
        self._empty = widgets.empty_view(
            _("Flag the rows at risk"),
            _("Open a table with the columns that the rules speak of. It needs no results."),
            *self.source.buttons("primary"),
        )
        found = widgets.column(widgets.row(self.which, widgets.grows(self.summary)), self.rows)
        found.setStretchFactor(self.rows, 1)
        self._found, self._pages = widgets.panel(found), QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self._found)
        layout = widgets.column(
            0, widgets.row(widgets.grows(self.source), self.export), self._pages
        )
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self.source.opened.connect(self._flag)
        self.which.currentIndexChanged.connect(self._list)

    def show_model(self, path: Path, _card: ModelCard) -> None:
        self._model = path
        self._flag()

    def choose(self, session: Path) -> None:
        self._session = session

    def start(self) -> None:
        """Flag the chosen session, as a table of one row."""
        self.source.open(self._session)

    def export_to(self, path: Path) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                self._shell.banners.post(_EXPORT_JOB, outcome.problem)
            elif not outcome.cancelled and opened is not None:
                done = _("Rows written to {path}: {count:,}.")
                text = done.format(path=path, count=len(opened.table))
                self._shell.banners.post(_EXPORT_JOB, text, "good")

        if (opened := self.source.current) and self.flags:
            function = "analysis.quality.kept:export_kept_flags"
            arguments = {"kept": opened.kept, "flags": self.flags, "path": path}
            self._shell.jobs.start(_EXPORT_JOB, _("Exporting flags"), function, arguments, ended)

    def _pick_file(self) -> None:
        assert self.source.current is not None
        name = _("{name} flagged").format(name=self.source.current.name)
        file = Path(self._shell.preferences.last_folder) / f"{name}.xlsx"
        kinds = _("Excel or CSV") + " (*.xlsx *.csv)"
        self._shell.pick(_("Export flags"), lambda p: self.export_to(p[0]), kinds, save_as=file)

    def _flag(self) -> None:
        self.flags = None
        self.export.setEnabled(False)
        self.rows.clear()
        if opened := self.source.current:
            self._say(_("Applying the rules…"))
            self._pages.setCurrentWidget(self._found)
            arguments = {"kept": opened.kept, "model": self._model}
            function = "analysis.quality.kept:flag_kept"
            self._shell.jobs.start(_JOB, _("Applying rules"), function, arguments, self._take)

    def _take(self, outcome: Outcome) -> None:
        self.flags = outcome.result
        self.export.setEnabled(self.flags is not None)
        self._say(outcome.problem or _("Cancelled. Open the table to try again."), "error")
        self._list()

    def _say(self, text: str, tone: str = "") -> None:
        self.summary.setText(text)
        widgets.set_tone(self.summary, tone)

    def _list(self) -> None:
        if (flags := self.flags) is None or self.source.current is None:
            return
        table, rules, rule = self.source.current.table, flags.rules.listing, flags.rule
        confidence, came_true = rules.figures["confidence"], flags.came_true

        def risk(row: int) -> str:
            if rule[row] >= 0:
                return rules.then(rule[row])
            return _("incomplete") if flags.is_incomplete[row] else _("not flagged")

        said = {
            _("Risk"): risk,
            _("Confidence"): lambda row: f"{confidence[rule[row]]:.1%}" if rule[row] >= 0 else "",
            _("Because"): lambda row: rules.when(rule[row]) if rule[row] >= 0 else "",
        }
        if came_true is not None:
            said[_("Came true")] = lambda row: (
                "" if rule[row] < 0 else _("yes") if came_true[row] else _("no")
            )
        at_risk = flags.at_risk
        surest_first = at_risk[np.argsort(-confidence[rule[at_risk]], kind="stable")]
        rows = (surest_first, flags.unchecked, np.arange(len(table)))[self.which.currentIndex()]
        self.rows.show_rows(table, rows, said, [])
        self._say(" ".join([*flags.in_words(table), *flags.rules.notes, self.rows.advice]))
