"""A model's held-out score: the confusion matrix, and the signal behind each of its cells."""

from pathlib import Path

from PySide6.QtWidgets import QScrollArea, QWidget

from analysis.results import ModelCard
from gui import widgets
from gui.diagnose.confusion_matrix import ConfusionMatrix
from gui.diagnose.stretch_list import StretchList
from gui.shell import Shell
from resources.messages import _


class ScoreView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.matrix = ConfusionMatrix()
        self.protocol = widgets.label(role="muted", wrap=True)
        self.stretches = StretchList(shell)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(self.matrix)
        body = widgets.row(scroll, self.stretches)
        body.setStretch(0, 5)
        body.setStretch(1, 4)
        self.setLayout(widgets.column(2, self.protocol, body))
        self.matrix.cell_chosen.connect(self._list_cell)

    def show_model(self, _path: Path, card: ModelCard) -> None:
        evaluation = card.evaluation
        assert evaluation is not None
        folds = [fold.accuracy for fold in evaluation.folds if fold.accuracy is not None]
        spread = _("Between the held-out parts, accuracy runs from {low:.1%} to {high:.1%}.")
        lines = [
            evaluation.protocol,
            spread.format(low=min(folds), high=max(folds)) if folds else "",
        ]
        self.protocol.setText(" ".join([*lines, *evaluation.notes]))
        self.matrix.show_evaluation(evaluation)
        # The commonest mistake is what there is most to learn from.
        cells = [
            (count > 0 and row != column, count, row, column)
            for row, counts in enumerate(self.matrix.counts)
            for column, count in enumerate(counts)
        ]
        self.matrix.choose(*max(cells)[2:])

    def _list_cell(self, truth: str, verdict: str) -> None:
        assert self.matrix.evaluation is not None
        stretches = self.matrix.evaluation.stretches
        found = [s for s in stretches if (s.truth, s.verdict) == (truth, verdict)]
        title = _("Stretches that are “{truth}” and were called “{verdict}”: {count:,}.")
        self.stretches.fill(title.format(truth=truth, verdict=verdict, count=len(found)), found)
