"""One session's diagnosis: the verdict, its course over the traces, and the reasons."""

import math
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from acquisition.sessions.library import read_entry
from acquisition.sessions.metadata import Label
from analysis.jobs import Outcome
from analysis.results import Diagnosis, ModelCard, WindowVerdict
from analysis.shelf import learnt_by
from configs.class_order import ClassOrder
from gui import widgets
from gui.diagnose.fitting import fitting
from gui.diagnose.preview import adopt_model, is_about_vibration
from gui.diagnose.verdicts import verdict_runs
from gui.inspect.evidence import EvidenceTool
from gui.plots.recording_chart import ChartPanel
from gui.reports import ask_report
from gui.shell import Shell
from gui.tables import Column, Table
from gui.theme import theme
from resources.messages import _, sentence
from resources.vocabulary import label_of, shown_verdict

_JOB = "diagnose"


class DiagnosisView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._model: Path | None = None
        self._card: ModelCard | None = None
        self.diagnosis: Diagnosis | None = None
        self.session = widgets.ComboBox(24)
        self.run = widgets.button(_("Diagnose"), self.start, "stethoscope")
        self.report = widgets.icon_button(
            "file-document-outline", _("Report on this diagnosis…"), self._report
        )
        self.verdict = widgets.label(role="figure")
        self.verdict.setMaximumWidth(300)
        self.reason = widgets.label(wrap=True)
        self._panel = ChartPanel({_("Verdicts"): "", _("Labels"): _("No labels")})
        self.chart = self._panel.chart
        self.table = Table()
        self.why = widgets.label(role="muted", wrap=True)
        self.why.hide()
        verdicts = widgets.column(self.table, self.why, spacing=4)
        self.evidence = EvidenceTool(shell)
        self._below = widgets.panel(widgets.row(verdicts, self.evidence))
        self.evidence.setFixedWidth(470)
        self._waiting = widgets.empty_view(
            _("Choose a session"), _("Then press Diagnose, to see this model's verdict and why.")
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self._waiting)
        self._pages.addWidget(widgets.panel(widgets.column(self._panel, self._below, spacing=4)))
        top = widgets.row(
            self.session, self.run, self.report, 8, self.verdict, widgets.grows(self.reason)
        )
        self.setLayout(widgets.column(2, top, self._pages, spacing=4))
        self.session.activated.connect(self.start)
        self.chart.loaded.connect(self._show_labels)
        self.chart.bands[0].clicked.connect(self._select_at)
        self.table.chosen.connect(self._select_in_chart)
        shell.library.changed.connect(self._list_sessions)
        theme.changed.connect(self._colour_verdict)
        self._list_sessions()

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._model, self._card = path, card
        adopt_model(self.evidence, card)
        self.evidence.setVisible(is_about_vibration(card))
        self._below.setFixedHeight(300 if is_about_vibration(card) else 108)
        suited = fitting(card, self._shell.library.entries)
        if suited and Path(self.session.currentData() or "") not in suited:
            self.choose(next(iter(suited)))
        self._clear()

    def choose(self, session: Path) -> None:
        self.session.setCurrentIndex(self.session.findData(str(session)))

    def start(self) -> None:
        if self._model is not None and self.session.currentData():
            self._clear()
            arguments = {"model": self._model, "paths": [Path(self.session.currentData())]}
            function = "analysis.actions:diagnose"
            self._shell.jobs.start(_JOB, _("Diagnosing"), function, arguments, self._ended)

    def _list_sessions(self) -> None:
        entries = self._shell.library.entries
        self.session.offer([(e.metadata.name, str(e.path)) for e in entries if e.metadata])
        self.run.setEnabled(self.session.count() > 0)

    def _clear(self) -> None:
        self._shell.jobs.drop(_JOB)
        self._shell.banners.clear(_JOB)
        self.diagnosis = None
        self.report.setEnabled(False)
        self.verdict.clear()
        self.reason.clear()
        self.why.hide()
        self._pages.setCurrentWidget(self._waiting)

    def _ended(self, outcome: Outcome) -> None:
        if outcome.problem:
            self._shell.banners.post(_JOB, outcome.problem)
        if not outcome.result:
            return
        self.diagnosis = diagnosis = outcome.result[0]
        remarks = [sentence(diagnosis.reason)]
        if (data := read_entry(Path(diagnosis.session)).metadata) and data.restored:
            remarks.append(data.restored)
        if diagnosis.simulated:
            remarks.append(_("Simulated data."))
        if self._card and learnt_by(self._card, at_once=True)(Path(diagnosis.session)):
            remarks.append(_("The model was trained on this session."))
        self.report.setEnabled(True)
        self.verdict.setText(shown_verdict(diagnosis.verdict, diagnosis.unchecked))
        self.reason.setText(" ".join(remarks))
        self._colour_verdict()
        columns = [
            Column(_("From (s)"), lambda run: run.start_s, ".2f"),
            Column(_("To (s)"), lambda run: run.end_s, ".2f"),
            Column(_("Verdict"), lambda run: run.label, is_class=True),
            Column(_("Why"), lambda run: run.reason),
        ]
        # A bearing's reasons differ from window to window, and its evidence needs a long stretch.
        by_reason = self.evidence.isHidden()
        theme.adopt(self._card.order if self._card else ClassOrder())
        self.table.fill(columns, verdict_runs(diagnosis.windows, by_reason), 3)
        runs = verdict_runs(diagnosis.windows, by_reason=False)
        self.chart.bands[0].show_intervals(
            [Label(label=run.label, start_s=run.start_s, end_s=run.end_s) for run in runs]
        )
        self._panel.open(Path(diagnosis.session))
        self._pages.setCurrentIndex(1)
        end_s = diagnosis.windows[-1].end_s if diagnosis.windows else math.inf
        self.evidence.show_stretch(Path(diagnosis.session), 0.0, end_s)

    def _report(self) -> None:
        if self.diagnosis is not None:
            ask_report(self._shell, [Path(self.diagnosis.session)], self._model)

    def _show_labels(self) -> None:
        if self.chart.session is not None:
            self.chart.bands[1].show_intervals(self.chart.session.metadata.labels)

    def _colour_verdict(self) -> None:
        if self.diagnosis is not None:
            colour = theme.label_colour(label_of(self.diagnosis.verdict, self.diagnosis.unchecked))
            self.verdict.setStyleSheet(f"color: {colour}")

    def _select_in_chart(self, run: WindowVerdict) -> None:
        self.chart.select((run.start_s, run.end_s))
        self.why.setText(run.reason)
        self.why.setVisible(self.evidence.isVisible())  # Beside it, the table cuts reasons short.
        if self.diagnosis is not None:
            self.evidence.show_stretch(Path(self.diagnosis.session), run.start_s, run.end_s)

    def _select_at(self, time_s: float) -> None:
        for row, run in enumerate(self.table.rows):
            if run.start_s <= time_s < run.end_s:
                self.table.selectRow(row)
