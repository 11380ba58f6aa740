"""Mined rules in the rule workspace, with the rows of a table that the selected one covers."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QWidget

from analysis.quality.items import series_for
from analysis.quality.rules import MinedRules, rows_of
from analysis.quality.table import Series, Table
from gui import widgets
from gui.background import Reader
from gui.quality.row_list import RowList
from gui.rules.workspace import RuleWorkspace
from gui.shell import Shell
from resources.messages import _


@dataclass(frozen=True)
class _Covered:
    table: Table
    rows: np.ndarray
    held: np.ndarray  # For each of `rows`.
    named: list[Series]

    @classmethod
    def by(cls, rules: MinedRules, rule: int, table: Table) -> _Covered:
        rows, held = rows_of(rules, rule, table)
        items = [item for side in rules.sides(rule) for item in side]
        return cls(table, rows, held, [series_for(table, i.column, i.difference) for i in items])


class RulesAndRows(QWidget):
    """`above` stands over the rows."""

    def __init__(self, shell: Shell, *above: widgets.Part) -> None:
        super().__init__()
        self.rules: MinedRules | None = None
        self._table: Table | None = None
        self._covered: _Covered | None = None
        self.rows, self.summary = RowList(shell), widgets.label(role="muted", wrap=True)
        self.which = widgets.ComboBox(16)
        kinds = _("All its rows"), _("Where it held"), _("Exceptions")
        self.which.offer(list(zip(kinds, (None, True, False), strict=True)))
        top = widgets.row(self.which, widgets.grows(self.summary))
        evidence = widgets.column(2, *above, top, self.rows, spacing=4)
        evidence.setStretchFactor(self.rows, 1)
        self.workspace = RuleWorkspace(shell, widgets.panel(evidence), _("Rows"), timed=False)
        self.setLayout(widgets.column(self.workspace))
        self._reader = Reader(self)
        self._reader.done.connect(self._take)
        self._reader.failed.connect(self.summary.setText)
        self.workspace.chosen.connect(self._find_rows)
        self.which.currentIndexChanged.connect(self._list)

    def show_rules(self, rules: MinedRules, table: Table | None, note: str, name: str) -> None:
        self.rules = rules
        self._use(table)
        self.workspace.show_rules(rules.listing, note, _("{name} rules").format(name=name))

    def show_table(self, table: Table) -> None:
        self._use(table)
        self._find_rows(self.workspace.row)

    def _use(self, table: Table | None) -> None:
        self._table = table
        self.workspace.inputs = [] if table is None else [table.source]

    def _find_rows(self, rule: int | None) -> None:
        rules, table, self._covered = self.rules, self._table, None
        self._reader.cancel()
        self.rows.clear()
        if table is None:
            self.summary.setText(_("Open a table to see the rows that a rule covers."))
        elif rule is None or rules is None:
            self.summary.setText(_("Select a rule."))
        else:
            self.summary.clear()
            self._reader.start(lambda _progress: _Covered.by(rules, rule, table))

    def _take(self, covered: _Covered) -> None:
        self._covered = covered
        self._list()

    def _list(self) -> None:
        if (covered := self._covered) is None:
            return

        def held(row: int) -> str:
            return _("yes") if covered.held[covered.rows.searchsorted(row)] else _("no")

        wanted = self.which.currentData()
        rows = covered.rows if wanted is None else covered.rows[covered.held == wanted]
        self.rows.show_rows(covered.table, rows, {_("Held"): held}, covered.named)
        text = _("Rows that meet the conditions: {count:,}. The result held in {held:,}.")
        counts = text.format(count=len(covered.rows), held=covered.held.sum())
        self.summary.setText(f"{counts} {self.rows.advice}")
