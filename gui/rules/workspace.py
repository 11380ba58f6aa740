"""A set of rules: the table above, and below it the views of those that pass the filters."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QSplitter, QTabWidget, QWidget

from analysis.jobs import Outcome
from analysis.rule_results import RuleTable
from analysis.rule_set import RuleFilter, RuleSet
from gui import widgets
from gui.rules.bubble_chart import BubbleChart
from gui.rules.graph import RuleGraph
from gui.rules.leads import Leads
from gui.rules.table import RuleList
from gui.rules.timeline import Timeline
from gui.shell import Shell
from resources.messages import _

_JOB = "export rules"
_FILTER_EVERY_MS = 120  # While the user types or drags.


class RuleWorkspace(QWidget):
    """`evidence` is the host's view of where a rule holds. It follows `chosen`.

    Rules that are not `timed` have no order in time to draw.
    """

    chosen = Signal(object)  # A row of the rule set, or None.

    def __init__(
        self, shell: Shell, evidence: QWidget, evidence_title: str, timed: bool = True
    ) -> None:
        super().__init__()
        self._shell, self._name = shell, ""
        self.rules = RuleSet.of(RuleTable(rules=[], measures=[], note=""))
        self.row: int | None = None
        self.inputs: list[Path | str] = []  # What the rules came from, which no export may replace.
        self.note = widgets.label(role="caption", wrap=True)
        self.query = widgets.hinted_field(_("Filter by any words"))
        self.query.setClearButtonEnabled(True)
        self.query.setFixedWidth(220)
        self.count = widgets.label(role="muted")
        self.show_all = widgets.button(_("Show all"), self._clear_filters)
        self.all_measures = QCheckBox(_("All measures"))
        self.export = widgets.button(_("Export…"), self._pick_file, "export")
        self.export.setToolTip(_("Write every rule in the table to a CSV or Excel file."))
        self.table, self.chart = RuleList(self.rules), BubbleChart(self.rules)
        self.timeline, self.leads, self.graph = Timeline(), Leads(), RuleGraph(self.rules)
        self.views = QTabWidget()
        self.views.addTab(self.timeline, _("Timeline"))
        self.views.addTab(evidence, evidence_title)
        self.views.addTab(self.chart, _("Support and confidence"))
        self.views.addTab(self.leads, _("Leading channels"))
        self.views.addTab(self.graph, _("Graph"))
        for view in () if timed else (self.timeline, self.leads):
            self.views.removeTab(self.views.indexOf(view))
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(self.table)
        halves.addWidget(self.views)
        halves.setSizes([4500, 5500])
        left = self.query, self.count, self.show_all
        tools = widgets.row(*left, widgets.STRETCH, self.all_measures, self.export)
        layout = widgets.column(2, tools, self.note, halves, spacing=4)
        layout.setStretchFactor(halves, 1)
        self.setLayout(layout)

        self._filtering = QTimer(self, singleShot=True, interval=_FILTER_EVERY_MS)
        self._filtering.timeout.connect(self._filter)
        self._plotted_words = ""
        self.query.textChanged.connect(lambda: self._filtering.start())
        self.chart.thresholds_moved.connect(self._filter_soon)
        self.all_measures.toggled.connect(self.table.show_all_measures)
        self.table.chosen.connect(self._choose)
        self.table.sorted.connect(self._follow_table)
        self.table.opened.connect(lambda: self.views.setCurrentWidget(evidence))
        self.chart.picked.connect(self.table.select)
        self.graph.picked.connect(self.table.select)
        self.views.currentChanged.connect(self._show_leads)

    def show_rules(self, rules: RuleSet, note: str, name: str) -> None:
        """`name` is offered for the exported file."""
        self.rules, self._name, self._plotted_words = rules, name, ""
        self.note.setText(note)
        self.note.setVisible(bool(note))
        self.query.clear()
        self._filtering.stop()
        self.chart.show_rules(rules)
        self.table.show_rules(rules)
        self._choose(None)
        self._follow_table()

    def export_to(self, path: Path) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                self._shell.banners.post(_JOB, outcome.problem)
            elif not outcome.cancelled:
                done = _("Rules written to {path}: {count:,}.").format(path=path, count=len(rules))
                self._shell.banners.post(_JOB, done, "good")

        rules = self.rules.take(self.table.rows)
        function = "analysis.rule_set:export_rules"
        arguments = {"rules": rules, "path": path, "inputs": self.inputs}
        self._shell.jobs.start(_JOB, _("Exporting rules"), function, arguments, ended)

    def _pick_file(self) -> None:
        kinds = _("Excel or CSV") + " (*.xlsx *.csv)"
        file = Path(self._shell.preferences.last_folder) / f"{self._name}.xlsx"
        self._shell.pick(_("Export rules"), lambda p: self.export_to(p[0]), kinds, save_as=file)

    def _clear_filters(self) -> None:
        self.query.clear()
        self.chart.least.clear()
        self.chart.redraw()
        self._filter()

    def _filter_soon(self) -> None:
        if not self._filtering.isActive():
            self._filtering.start()

    def _filter(self) -> None:
        if (words := self.query.text()) != self._plotted_words:
            self._plotted_words = words
            self.chart.plot_rows(self.rules.passing(RuleFilter(words)).nonzero()[0])
        self.table.keep(self.rules.passing(RuleFilter(words, self.chart.least)))
        self._follow_table()

    def _follow_table(self) -> None:
        rows, total = self.table.rows, len(self.rules)
        limits = [
            f"{measure.title.lower()} ≥ {100 * self.chart.least[measure.key]:.3g} %"
            for measure in self.rules.measures
            if measure.key in self.chart.least
        ]
        count = _("{count:,} of {total:,} rules").format(count=len(rows), total=total)
        self.count.setText(", ".join([count, *limits]))
        self.show_all.setVisible(len(rows) < total or bool(limits))
        self.export.setEnabled(bool(len(rows)))
        self.graph.show_rules(self.rules, rows)
        self._show_leads()
        if not len(rows):
            self._choose(None)
        elif self.row is not None and self.row in rows:
            self.table.select(self.row)
            self.table.scrollToTop()
        else:
            self.table.select(int(rows[0]))

    def _show_leads(self) -> None:
        if self.views.currentWidget() is self.leads:
            self.leads.show_rules(self.rules, self.table.rows)

    def _choose(self, row: int | None) -> None:
        if row is None or row != self.row:
            self.row = self.chart.chosen = self.graph.chosen = row
            self.timeline.show_rule(self.rules, row)
            self.chart.redraw()
            self.graph.update()
            self.chosen.emit(row)
