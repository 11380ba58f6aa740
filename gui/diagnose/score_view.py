"""A model's held-out score: the confusion matrix, and the signal behind each of its cells."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QScrollArea, QWidget

from analysis.results import UNKNOWN, Evaluation, Matrix, ModelCard, Stretch
from gui import widgets
from gui.diagnose.confusion_matrix import ConfusionMatrix
from gui.diagnose.preview import Preview
from gui.diagnose.shares import shares
from gui.diagnose.stretch_list import StretchList
from gui.shell import Shell
from resources import vocabulary
from resources.messages import _


class ScoreView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._evaluation: Evaluation | None = None
        self._untrained: Sequence[str] = ()
        self.above = widgets.column(spacing=4)  # For what another view puts over the matrix.
        self.matrix = ConfusionMatrix()
        self.protocol = widgets.label(role="caption", wrap=True)
        self.guarded = widgets.button(_("As told"), self._show_matrix)
        self.guarded.setToolTip(_("What the operator is told, which may be “unknown”"))
        self.unguarded = widgets.button(_("Nearest class"), self._show_matrix)
        self.unguarded.setToolTip(_("Always the nearest trained class"))
        choice = QButtonGroup(self)
        for button in (self.guarded, self.unguarded):
            button.setCheckable(True)
            choice.addButton(button)
        self.shares = widgets.label(wrap=True)
        self._switch = widgets.panel(
            widgets.row(self.guarded, self.unguarded, 6, widgets.grows(self.shares), spacing=3)
        )
        self.stretches, self.preview = StretchList(shell), Preview(shell)
        self.stretches.setFixedHeight(168)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.matrix)
        left = widgets.column(self.above, self._switch, scroll, self.protocol, spacing=4)
        right = widgets.panel(widgets.column(self.stretches, self.preview, spacing=2))
        right.setFixedWidth(340)
        self.setLayout(widgets.column(6, widgets.row(left, right), spacing=0))
        self.matrix.cell_chosen.connect(self._list_cell)
        self.stretches.table.chosen.connect(self._show_stretch)

    def show_model(self, _path: Path, card: ModelCard) -> None:
        assert card.evaluation is not None
        self.show_scores(card, card.evaluation)

    def show_scores(
        self, card: ModelCard, evaluation: Evaluation, untrained: Sequence[str] = ()
    ) -> None:
        self._evaluation, self._untrained = evaluation, untrained
        folds = [fold.accuracy for fold in evaluation.folds if fold.accuracy is not None]
        spread = _("Between the held-out parts, accuracy runs from {low:.1%} to {high:.1%}.")
        lines = [
            evaluation.protocol,
            spread.format(low=min(folds), high=max(folds)) if folds else "",
        ]
        self.protocol.setText(" ".join([*lines, *evaluation.notes]).strip())
        self.protocol.setVisible(bool(self.protocol.text()))
        self._switch.setVisible(evaluation.guarded is not None)
        self.guarded.setChecked(True)
        self.preview.show_model(card)
        self._show_matrix()

    def _show_matrix(self) -> None:
        assert self._evaluation is not None
        shown: Matrix = self._evaluation
        if self._evaluation.guarded and self.guarded.isChecked():
            none = {UNKNOWN: [0] * len(shown.classes)}  # That nothing was unknown is a result too.
            shown = self._evaluation.guarded
            shown = shown.model_copy(update={"undecided": none | shown.undecided})
        self.matrix.show_matrix(shown, self._untrained)
        text = _("{right:.1%} right, {wrong:.1%} wrong")
        if UNKNOWN in shown.undecided:
            text = _("{right:.1%} right, {wrong:.1%} wrong, {unknown:.1%} unknown")
        self.shares.setText("" if self._untrained else text.format(**shares(shown)))
        # The commonest mistake is what there is most to learn from.
        cells = [
            (count > 0 and not self.matrix.is_right(row, column), count, row, column)
            for row, counts in enumerate(self.matrix.counts)
            for column, count in enumerate(counts)
        ]
        self.matrix.choose(*max(cells)[2:])

    def _list_cell(self, truth: str, verdict: str) -> None:
        assert self.matrix.matrix is not None
        stretches = self.matrix.matrix.stretches
        found = [s for s in stretches if (s.truth, s.verdict) == (truth, verdict)]
        title = _("Stretches of “{truth}” called “{verdict}”: {count:,}.")
        self.stretches.fill(
            title.format(
                truth=vocabulary.shown(truth), verdict=vocabulary.shown(verdict), count=len(found)
            ),
            found,
        )
        self.preview.clear(_("This cell is empty."))
        self.stretches.table.selectRow(0)

    def _show_stretch(self, stretch: Stretch) -> None:
        self.preview.show_stretch(stretch.session, stretch.start_s, stretch.end_s)
