"""A model's rules in the rule workspace, with where each one fires."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from analysis.results import ModelCard
from analysis.rule_results import RuleTable
from analysis.rule_set import RuleSet
from gui import widgets
from gui.rules.firings import FiringView
from gui.rules.workspace import RuleWorkspace
from gui.shell import Shell
from resources.messages import _

_NO_RULES = RuleTable(rules=[], measures=[], note="")


class RuleView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._table = _NO_RULES
        self.firings = FiringView(shell)
        self.workspace = RuleWorkspace(shell, self.firings, _("Where it fired"))
        self.workspace.chosen.connect(self._show_firings)
        self.setLayout(widgets.column(self.workspace))

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._table = card.rules or _NO_RULES
        self.firings.show_model(path)
        name = _("{model} rules").format(model=path.stem)
        self.workspace.show_rules(RuleSet.of(self._table), self._table.note, name)

    def _show_firings(self, row: int | None) -> None:
        self.firings.show_rule(None if row is None else self._table.rules[row])
