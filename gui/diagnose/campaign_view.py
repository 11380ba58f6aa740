"""Many sessions diagnosed at once: their trends, and a table of which each row opens."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from acquisition.sessions.search import search
from analysis.batch.runs import Run, grouped, tags_of, verdicts_of
from analysis.jobs import Outcome
from analysis.results import ModelCard
from gui import widgets, wording
from gui.diagnose.fitting import fitting, unlearnt
from gui.diagnose.trend_plots import NoveltyPlot, SharePlot
from gui.plots.legend import Legend
from gui.plots.scatter_plot import Mark
from gui.reports import ask_report
from gui.session_list import search_field
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import _

_JOB, _EXPORT = "campaign diagnosis", "campaign table"


def _name(run: Run) -> str:
    return _("{name} (set aside)").format(name=run.name) if run.is_set_aside else run.name


class CampaignView(QWidget):
    diagnosis_wanted = Signal(Path)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model = shell, Path()
        self._card: ModelCard | None = None
        self._scopes: list[list[Path]] = []
        self.runs: list[Run] = []
        self.scope, self.against = widgets.ComboBox(20), widgets.ComboBox(12)
        self.scope.setAccessibleName(_("Sessions"))
        self.query = search_field()
        self.run = widgets.button(_("Diagnose"), self.start, "stethoscope")
        self.export = widgets.button(_("Export…"), self._pick_file, "table-arrow-right")
        self.report = widgets.button(_("Report…"), self._report, "file-document-outline")
        self.shares, self.novelty, self.legend = SharePlot(), NoveltyPlot(), Legend()
        self.table, self.summary = Table(), widgets.label(role="caption", wrap=True)
        self.table.setWordWrap(False)
        plots = widgets.panel(widgets.row(self.shares, self.novelty, spacing=4))
        plots.setFixedHeight(200)
        against = widgets.label(_("Against"), "muted"), self.against
        key = widgets.row(widgets.grows(self.legend), *against)
        results = widgets.column(plots, key, self.table, self.summary, spacing=4)
        self._pages = QStackedWidget()
        advice = _("Press Diagnose. If you cancel, or Rigwatch is closed, it goes on from there.")
        self._pages.addWidget(widgets.empty_view(_("Diagnose a whole campaign"), advice))
        self._pages.addWidget(widgets.panel(results))
        top = widgets.row(self.scope, self.query, self.run, 16, self.export, self.report, spacing=4)
        self.setLayout(widgets.column(2, top, self._pages, spacing=6))
        self.query.textChanged.connect(self._list_scopes)
        self.against.activated.connect(self._show_runs)
        self.table.opened.connect(lambda run: self.diagnosis_wanted.emit(Path(run.session)))
        self.table.chosen.connect(self._ring)
        self.shares.chosen.connect(self._select)
        self.novelty.chosen.connect(lambda index: self._select(self.novelty.runs[index]))
        shell.library.changed.connect(self._list_scopes)
        shell.jobs.changed.connect(self._show_running)

    def show_model(self, path: Path, card: ModelCard) -> None:
        if (path, card) != (self._model, self._card):
            self._shell.jobs.drop(_JOB)
            self._model, self._card = path, card
            self._list_scopes()
            self._show([])

    def start(self) -> None:
        shell, paths = self._shell, self._scopes[self.scope.currentIndex()]
        if shell.jobs.is_running(_JOB):
            shell.jobs.cancel(_JOB)
        elif paths:
            shell.banners.clear(_JOB)
            arguments = {"model": self._model, "paths": paths[::-1]}  # The oldest first.
            function = "analysis.batch.runs:diagnose_runs"
            shell.jobs.start(_JOB, _("Diagnosing"), function, arguments, self._ended)
        else:
            shell.banners.post(_JOB, _("No session is chosen. Choose others."), "warning")

    def export_to(self, out: Path) -> None:
        banners = self._shell.banners

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                banners.post(_EXPORT, outcome.problem)
            elif outcome.result:
                banners.post(_EXPORT, _("Exported {file}").format(file=out), "good")

        arguments = {"model": self._model, "runs": list(self.table.rows), "out": out}
        function = "analysis.batch.runs:export_runs"
        self._shell.jobs.start(_EXPORT, _("Exporting"), function, arguments, ended)

    def _list_scopes(self) -> None:
        if (card := self._card) is None:
            return
        found = search(self._shell.library.entries, self.query.text())
        suited = list(fitting(card, found))
        self._scopes = [
            suited,
            unlearnt(card, suited),
            [e.path for e in found if not e.is_recording],
        ]
        titles = _("Sessions that suit it"), _("Those it was not trained on"), _("All sessions")
        self.scope.offer([(f"{t} ({len(self._scopes[n]):,})", n) for n, t in enumerate(titles)])

    def _show_running(self) -> None:
        self.run.setText(_("Cancel") if self._shell.jobs.is_running(_JOB) else _("Diagnose"))

    def _ended(self, outcome: Outcome) -> None:
        if outcome.problem:
            self._shell.banners.post(_JOB, outcome.problem)
        elif outcome.cancelled:
            text = _("Cancelled. Press Diagnose to go on from where it stopped.")
            self._shell.banners.post(_JOB, text, "note")
        else:
            self._show(outcome.result)

    def _show(self, runs: list[Run]) -> None:
        self.runs = runs
        self._pages.setCurrentIndex(bool(runs))
        for button in (self.export, self.report):
            button.setEnabled(bool(runs))
        self.against.offer([(_("Time"), None), *((tag, tag) for tag in tags_of(runs))])
        if runs and self._card:
            counted = [Path(run.session) for run in runs if not run.is_set_aside]
            learnt = len(counted) - len(unlearnt(self._card, counted))
            aside = _("Set aside, and counted nowhere: {count:,}.")
            lines = [
                _("{sessions}.").format(sessions=wording.sessions(len(counted))),
                _("The model was trained on {count:,} of them.").format(count=learnt)
                * bool(learnt),
                aside.format(count=len(runs) - len(counted)) * (len(counted) < len(runs)),
                _("Simulated data.") * any(run.simulated for run in runs),
                _("Double-click a row to open its diagnosis."),
            ]
            self.summary.setText(" ".join(filter(None, lines)))
            self._show_runs()

    def _show_runs(self) -> None:
        runs, tag = self.runs, self.against.currentData()
        groups = grouped(runs, tag)
        verdicts = verdicts_of([run for group in groups for run in group.runs], as_drawn=True)
        self.shares.show_groups(groups, verdicts)
        self.novelty.show_groups(groups)
        self.novelty.setVisible(bool(self.novelty.runs))
        self.legend.show_entries({v: Mark(0, 0, "", v, shape="s", size_px=10) for v in verdicts})
        share = _("Of its windows, those with this verdict")
        columns = [
            Column(_("Session"), _name),
            Column(tag, lambda run: run.tags.get(tag))
            if tag
            else Column(_("Time"), lambda run: run.time, "%Y-%m-%d %H:%M"),
            Column(_("Verdict"), lambda run: run.label, is_class=True),
            Column(_("Share"), lambda run: run.share(run.verdict), ".0%", meaning=share),
            Column(_("Singular"), lambda run: run.singular, ","),
            Column(_("Novelty"), lambda run: run.novelty, ".2f"),
            Column(_("Why"), lambda run: run.reason),
        ]
        if not self.novelty.runs:
            del columns[4:6]
        self.table.fill(columns, runs, len(columns) - 1)
        self.table.fix_widths([280])

    def _select(self, run: Run) -> None:
        self.table.selectRow(self.table.rows.index(run))

    def _ring(self, run: Run) -> None:
        runs = self.novelty.runs
        self.novelty.selected = runs.index(run) if run in runs else None
        self.novelty.redraw()

    def _pick_file(self) -> None:
        name = _("{model} verdicts").format(model=self._model.stem) + ".xlsx"
        self._shell.pick(
            _("Export the table"),
            lambda paths: self.export_to(paths[0]),
            _("Tables") + " (*.xlsx *.csv)",
            save_as=Path(self._shell.preferences.last_folder) / name,
        )

    def _report(self) -> None:
        ask_report(self._shell, [Path(run.session) for run in self.runs], self._model)
