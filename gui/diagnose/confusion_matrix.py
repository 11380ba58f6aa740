"""The confusion matrix, with recall beside each row and precision under each column."""

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from analysis.results import Evaluation
from gui.plots.text import CENTRE, RIGHT, write
from gui.theme import font, theme, tint
from resources.messages import _

_TOP_PX, _BOTTOM_PX, _RIGHT_PX = 46, 34, 70
_LEAST_CELL = QSize(52, 26)


class ConfusionMatrix(QWidget):
    cell_chosen = Signal(str, str)  # The true class, and the verdict.

    def __init__(self) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        self.truths: list[str] = []
        self.verdicts: list[str] = []
        self.counts: list[list[int]] = []
        self._chosen: tuple[int, int] | None = None
        self._left_px = 0
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_evaluation(self, evaluation: Evaluation) -> None:
        self.evaluation, self._chosen = evaluation, None
        self.truths = evaluation.classes
        self.verdicts = [*evaluation.classes, *evaluation.undecided]
        self.counts = [
            [*counts, *(column[row] for column in evaluation.undecided.values())]
            for row, counts in enumerate(evaluation.confusion)
        ]
        widest = max(map(QFontMetrics(font(13)).horizontalAdvance, [_("Precision"), *self.truths]))
        self._left_px = min(widest, 150) + 14
        self.setMinimumSize(
            self._left_px + _RIGHT_PX + _LEAST_CELL.width() * len(self.verdicts),
            _TOP_PX + _BOTTOM_PX + _LEAST_CELL.height() * len(self.truths),
        )
        self.update()

    def choose(self, row: int, column: int) -> None:
        self._chosen = row, column
        self.update()
        self.cell_chosen.emit(self.truths[row], self.verdicts[column])

    def cell(self, row: int, column: int) -> QRectF:
        width = min((self.width() - self._left_px - _RIGHT_PX) / len(self.verdicts), 150)
        height = min((self.height() - _TOP_PX - _BOTTOM_PX) / len(self.truths), 0.8 * width)
        return QRectF(self._left_px + column * width, _TOP_PX + row * height, width, height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for row in range(len(self.truths)):
            for column in range(len(self.verdicts)):
                if self.cell(row, column).contains(event.position()):
                    self.choose(row, column)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.evaluation is None:
            return
        with QPainter(self) as painter:
            self._paint_margins(painter, self.evaluation)
            for row, counts in enumerate(self.counts):
                for column, count in enumerate(counts):
                    self._paint_cell(painter, row, column, count / (sum(counts) or 1))

    def _paint_margins(self, painter: QPainter, evaluation: Evaluation) -> None:
        colours = theme.colours
        grid = self.cell(0, 0) | self.cell(len(self.truths) - 1, len(self.verdicts) - 1)

        def left(area: QRectF) -> QRectF:
            return QRectF(0, area.top(), self._left_px - 10, area.height())

        def right(area: QRectF) -> QRectF:
            return QRectF(grid.right(), area.top(), _RIGHT_PX, area.height())

        def across(area: QRectF, top: float) -> QRectF:
            return QRectF(area.left(), top, area.width(), 22)

        head, foot = _TOP_PX - 24, grid.bottom() + 6
        write(painter, across(grid, 2), _("Verdict"), 11, colours.muted, CENTRE)
        write(painter, left(across(grid, head)), _("Truth"), 11, colours.muted, RIGHT)
        write(painter, right(across(grid, head)), _("Recall"), 13, colours.muted, CENTRE)
        write(painter, left(across(grid, foot)), _("Precision"), 13, colours.muted, RIGHT)
        for index, name in enumerate(self.verdicts):
            write(painter, across(self.cell(0, index), head), name, 13, colours.text, CENTRE)
        for index, name in enumerate(self.truths):
            area = self.cell(index, index)
            write(painter, left(area), name, 13, colours.text, RIGHT)
            write(painter, right(area), _share(evaluation.recall[index]), 13, colours.text, CENTRE)
            precision = _share(evaluation.precision[index])
            write(painter, across(area, foot), precision, 13, colours.text, CENTRE)

    def _paint_cell(self, painter: QPainter, row: int, column: int, share: float) -> None:
        colours, area = theme.colours, self.cell(row, column).adjusted(1, 1, -1, -1)
        painter.fillRect(area, QColor(colours.panel))
        if share:
            hue = colours.blue if row == column else colours.red
            painter.fillRect(area, tint(hue, 0.12 + 0.45 * share**0.6))
        size = 18 if area.height() > 50 and area.width() > 64 else 13
        text = f"{self.counts[row][column]:,}"
        write(painter, area, text, size, colours.text if share else colours.faint, CENTRE)
        if (row, column) == self._chosen:
            painter.setPen(QPen(QColor(colours.text), 2))
            painter.drawRect(area.adjusted(1, 1, -1, -1))


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"
