"""A stored model: its headline score, its rules, its confusion matrix, and its verdicts."""

from pathlib import Path

from PySide6.QtWidgets import QTabWidget, QWidget

from analysis.engines import ENGINES
from analysis.results import ModelCard
from gui import widgets, wording
from gui.diagnose.diagnosis_view import DiagnosisView
from gui.diagnose.rule_view import RuleView
from gui.diagnose.score_view import ScoreView
from gui.shell import Shell
from resources.messages import _


class ModelView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.card: ModelCard | None = None
        self.accuracy = widgets.label(role="figure")
        self.meaning = widgets.label(role="muted")
        self.simulated = widgets.label(_("SIMULATED"), "badge")
        self.simulated.setToolTip(
            _("This shows that the software works, not that the method does.")
        )
        self.rules, self.score = RuleView(shell), ScoreView(shell)
        self.diagnosis = DiagnosisView(shell)
        self.about = widgets.label(wrap=True)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.rules, _("Rules"))
        self.tabs.addTab(self.score, _("Confusion matrix"))
        self.tabs.addTab(self.diagnosis, _("Diagnose a session"))
        self.tabs.addTab(
            widgets.panel(widgets.column(self.about, widgets.STRETCH, margin=10)), _("About")
        )
        badge = widgets.column(widgets.STRETCH, self.simulated, widgets.STRETCH)
        self.headline = widgets.panel(widgets.row(self.accuracy, self.meaning, badge))
        self.setLayout(widgets.column(self.tabs))

    def show_model(self, path: Path, card: ModelCard) -> None:
        self.card, evaluation = card, card.evaluation
        self.accuracy.setText(f"{evaluation.accuracy:.1%}" if evaluation else "")
        self.meaning.setText(
            _("right on held-out sessions") if evaluation else _("No held-out score; see About.")
        )
        self.simulated.setVisible(card.simulated)
        self.tabs.setTabVisible(0, card.rules is not None)
        self.tabs.setTabVisible(1, evaluation is not None)
        self.tabs.setTabText(
            0, _("Rules ({count})").format(count=len(card.rules.rules) if card.rules else 0)
        )
        self.rules.show_model(path, card)
        if evaluation is not None:
            self.score.show_evaluation(evaluation)
        self.diagnosis.show_model(path, card.sessions)
        self.about.setText("\n\n".join([*card.notes, *_facts(path, card)]))


def _facts(path: Path, card: ModelCard) -> list[str]:
    engine = ENGINES[card.engine].title if card.engine in ENGINES else card.engine
    learnt = _("the tag “{name}”").format(name=card.target) if card.target else _("interval labels")
    channels = [
        f"{c.name} ({', '.join(filter(None, [c.unit, f'{c.rate_hz:g} Hz']))})"
        for c in card.channels
    ]
    settings = [
        f"{k} {v}" for k, v in card.settings.items() if v not in (None, []) and k != "channels"
    ]
    return [
        _("{engine}, trained {time:%Y-%m-%d %H:%M} on {sessions} to learn {what}.").format(
            engine=engine,
            time=card.trained_at,
            sessions=wording.sessions(len(card.sessions)),
            what=learnt,
        ),
        _("Classes: {names}").format(names=", ".join(card.classes)),
        _("It needs: {names}").format(names=", ".join(channels)),
        _("Settings: {names}").format(names=", ".join(settings)),
        _("File: {path}").format(path=path),
    ]
