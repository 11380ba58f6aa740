"""Every rule of a model that was mined from a table."""

from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from analysis.quality.rules import MinedRules
from analysis.quality.stored import load_rules
from analysis.results import ModelCard
from gui import widgets
from gui.background import Reader
from gui.quality.rule_rows import RulesAndRows
from gui.quality.source import TableSource
from gui.shell import Shell
from resources.messages import _


class StoredView(QStackedWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._name = ""
        self.source = TableSource(shell, "rule rows")
        self.original = widgets.button(_("Use the mined table"), self._open_original, "history")
        self.results = RulesAndRows(shell, widgets.row(self.original, self.source))
        self.problem = widgets.label(role="muted", wrap=True)
        self.addWidget(self.problem)
        self.addWidget(self.results)
        self._reader = Reader(self)
        self._reader.done.connect(self._show_rules)
        self._reader.failed.connect(self.problem.setText)
        self.source.opened.connect(lambda opened: self.results.show_table(opened.table))

    def show_model(self, path: Path, _card: ModelCard) -> None:
        self._name = path.stem
        self.problem.clear()
        self.setCurrentWidget(self.problem)
        self._reader.start(lambda _progress: load_rules(path))

    def _show_rules(self, rules: MinedRules) -> None:
        opened = self.source.current
        note = _("Mined from {count:,} rows of {name}.")
        notes = [note.format(count=rules.rows, name=Path(rules.source).name), *rules.notes]
        table = opened.table if opened else None
        self.results.show_rules(rules, table, " ".join(notes), self._name)
        self.original.setToolTip(widgets.tooltip(rules.source))
        self.setCurrentWidget(self.results)

    def _open_original(self) -> None:
        assert self.results.rules is not None
        self.source.open(Path(self.results.rules.source), self.results.rules.sheet)
