"""A model tested on new sessions whose truth is known: the common-rail paper's Table 3."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from analysis.assessment import Assessment, StateRow, kept_assessment
from analysis.jobs import Outcome
from analysis.results import Evaluation, ModelCard
from gui import widgets, wording
from gui.background import Reader
from gui.diagnose.fitting import fitting, unlearnt
from gui.diagnose.score_view import ScoreView
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import _

_JOB = "test"
_ROWS_SEEN = 6


class _Count(tuple[int, int]):
    def __format__(self, _spec: str) -> str:
        return f"{self[0]:,} / {self[1]:,}"


def _state(row: StateRow) -> str:
    return row.state if row.trained else _("{state} (untrained)").format(state=row.state)


def _right(title: str, field: str, meaning: str) -> Column:
    return Column(
        title,
        lambda row: _Count((getattr(row, field), row.count)),
        "",
        hue=lambda row: "text" if getattr(row, field) == row.count else "orange",
        meaning=meaning,
    )


_COLUMNS = [
    Column(_("State"), _state),
    _right(_("Without guard"), "right_unguarded", _("Right by the nearest trained class")),
    _right(_("With it"), "right_guarded", _("For an untrained state, “unknown” is right.")),
    Column(
        _("Singular"),
        lambda row: _Count((row.singular_found, row.singular)) if row.singular else None,
        "",
        meaning=_("Of those tagged singular=yes, how many were flagged and kept their class"),
    ),
    Column(_("Others"), lambda row: row.flagged, ",", meaning=_("Other cases flagged as singular")),
]


class AssessmentView(QStackedWidget):
    model_changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model = shell, Path()
        self._card: ModelCard | None = None
        self.assessment: Assessment | None = None
        self.run = widgets.button(_("Test on new sessions"), self.start, "play", "primary")
        again = widgets.icon_button("refresh", _("Test on the library's new sessions"), self.start)
        self.summary, self.table, self.score = widgets.label(wrap=True), Table(), ScoreView(shell)
        self.table.setSortingEnabled(False)
        self.score.above.addLayout(widgets.row(widgets.grows(self.summary), again))
        self.score.above.addWidget(self.table)
        advice = _(
            "Score this model on labelled sessions that it never saw. They may hold states that it "
            "never learnt, for which the right answer is “unknown”."
        )
        self._blank = QWidget()
        self._untested = widgets.empty_view(_("Not tested yet"), advice, self.run)
        for page in (self._blank, self._untested, self.score):
            self.addWidget(page)
        self._reader = Reader(self)
        self._reader.done.connect(self._show)

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._model, self._card, self.assessment = path, card, None
        self.setCurrentWidget(self._blank)
        self._reader.start(lambda _progress: kept_assessment(path, card))

    def start(self) -> None:
        shell, model, card = self._shell, self._model, self._card
        assert card is not None

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                shell.banners.post(_JOB, outcome.problem)
            elif outcome.result and model == self._model:
                self._show(outcome.result)
                self.model_changed.emit()

        shell.banners.clear(_JOB)
        if paths := unlearnt(card, fitting(card, shell.library.entries)):
            function = "analysis.assessment:assess_and_keep"
            shell.jobs.start(_JOB, _("Testing"), function, {"model": model, "paths": paths}, ended)
        else:
            text = _("The library has no new sessions that suit this model. Record or import some.")
            shell.banners.post(_JOB, text, "warning")

    def _show(self, result: Assessment | None) -> None:
        self.assessment = result
        self.setCurrentWidget(self.score if result else self._untested)
        if result is None or self._card is None:
            return
        shares = [
            (_("Trained states: {share:.1%} right."), result.share_right(trained=True)),
            (_("Untrained: {share:.1%} unknown."), result.share_right(trained=False)),
        ]
        size = _("{sessions}, simulated.") if result.simulated else _("{sessions}.")
        lines = [size.format(sessions=wording.sessions(len(result.diagnoses)))]
        lines += [text.format(share=share) for text, share in shares if share is not None]
        self.summary.setText(" ".join(lines))
        self.table.fill(_COLUMNS, result.rows, 0)
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.setFixedHeight(34 + 22 * min(len(result.rows), _ROWS_SEEN))
        evaluation = Evaluation(
            **vars(result.unguarded),
            guarded=result.guarded,
            folds=[],
            simulated=result.simulated,
            protocol="",
            notes=result.notes[:3],
        )
        untrained = [row.state for row in result.rows if not row.trained]
        self.score.show_scores(self._card, evaluation, untrained)
