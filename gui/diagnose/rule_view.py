"""A model's rules in plain words, and where each one fires."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from analysis.jobs import Outcome
from analysis.results import Diagnosis, ModelCard, Stretch
from analysis.rule_results import Measure, Rule
from gui import widgets
from gui.diagnose.stretch_list import StretchList
from gui.diagnose.verdicts import verdict_runs
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import _

_MAIN_MEASURES = 3
_WRAPPED_ROWS = 1000


class RuleView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._model = Path()
        self._card: ModelCard | None = None
        self._diagnoses: list[Diagnosis] | None = None
        self.note = widgets.label(role="muted", wrap=True)
        self.query = QLineEdit(
            placeholderText=_("Filter by class or channel"), clearButtonEnabled=True
        )
        self.query.setFixedWidth(240)
        self.all_measures = QCheckBox(_("All measures"))
        self.table = Table()
        self.firings = StretchList(shell)
        self.firings.setFixedHeight(170)
        hint = widgets.label(_("Double-click a rule to see where it fires."), "caption")
        tools = widgets.row(self.query, hint, widgets.STRETCH, self.all_measures)
        self.setLayout(widgets.column(2, self.note, tools, self.table, self.firings))
        self._wrap = QTimer(self, singleShot=True, interval=0)
        self._wrap.timeout.connect(self._fit_rows)
        self.table.horizontalHeader().sectionResized.connect(lambda: self._wrap.start())
        self.table.model().modelReset.connect(lambda: self._wrap.start())
        self.query.textChanged.connect(self._fill)
        self.all_measures.toggled.connect(self._fill)
        self.table.opened.connect(self._find_firings)

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._shell.jobs.drop("firings")
        self._model, self._card, self._diagnoses = path, card, None
        self.note.setText(card.rules.note if card.rules else "")
        self.firings.hide()
        self._fill()

    def _fill(self) -> None:
        if self._card is None or self._card.rules is None:
            return
        table, words = self._card.rules, self.query.text().casefold().split()
        rules = [
            r for r in table.rules if all(w in f"{r.label} {r.text}".casefold() for w in words)
        ]
        measures = table.measures[: None if self.all_measures.isChecked() else _MAIN_MEASURES]
        columns = [
            Column("#", lambda rule: rule.number, "d"),
            Column(_("Verdict"), lambda rule: rule.label, is_class=True),
            Column(_("When"), lambda rule: rule.text),
            *(_measure_column(measure, table.rules) for measure in measures),
        ]
        self.table.fill(columns, rules, 2)

    def _fit_rows(self) -> None:
        for row in range(min(len(self.table.rows), _WRAPPED_ROWS)):
            self.table.setRowHeight(row, self.table.sizeHintForRow(row) + 8)

    def _find_firings(self, rule: Rule) -> None:
        def ended(outcome: Outcome) -> None:
            self._diagnoses = outcome.result
            if outcome.problem:
                self._shell.banners.post("diagnose", outcome.problem)
            elif not outcome.cancelled:
                self._find_firings(rule)

        if self._diagnoses is None and self._card is not None:
            arguments = {"model": self._model, "paths": list(map(Path, self._card.sessions))}
            function = "analysis.actions:diagnose"
            self._shell.jobs.start("firings", _("Finding firings"), function, arguments, ended)
            return
        stretches = [
            Stretch(
                session=found.session,
                start_s=run.start_s,
                end_s=run.end_s,
                truth="",
                verdict=run.verdict,
            )
            for found in self._diagnoses or []
            for run in verdict_runs(found.windows)
            if run.rule == rule.number
        ]
        title = _("Stretches of the training sessions that rule {number} decides: {count:,}.")
        self.firings.fill(title.format(number=rule.number, count=len(stretches)), stretches)
        self.firings.show()


def _measure_column(measure: Measure, rules: list[Rule]) -> Column:
    is_count = all((rule.measures.get(measure.key) or 0) % 1 == 0 for rule in rules)
    figure_format = ".1%" if measure.is_share else ",.0f" if is_count else ".2f"
    return Column(
        measure.title,
        lambda rule: rule.measures.get(measure.key),
        figure_format,
        meaning=measure.meaning,
    )
