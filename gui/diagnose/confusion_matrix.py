"""The confusion matrix, with recall beside each row and precision under each column."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from analysis.results import UNKNOWN, Matrix
from gui.plots.text import CENTRE, RIGHT, write
from gui.theme import font, theme, tint
from resources.messages import _
from resources.vocabulary import shown

_TOP_PX, _BOTTOM_PX, _RIGHT_PX = 46, 30, 58
_LEAST_CELL = QSize(36, 24)
_LONGEST_NAME_PX = 150
_SLANT_DEG = 40


class ConfusionMatrix(QWidget):
    cell_chosen = Signal(str, str)  # The true class, and the verdict.

    def __init__(self) -> None:
        super().__init__()
        self.matrix: Matrix | None = None
        self.truths: list[str] = []
        self.verdicts: list[str] = []
        self.counts: list[list[int]] = []
        self._chosen: tuple[int, int] | None = None
        self._left_px = self._name_px = self._trained = 0
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_matrix(self, matrix: Matrix, untrained: Sequence[str] = ()) -> None:
        """Untrained classes come last. They have no column, and their right verdict is unknown."""
        self.matrix, self._chosen = matrix, None
        self._trained = trained = len(matrix.classes) - len(untrained)
        self.truths = matrix.classes
        self.verdicts = [*matrix.classes[:trained], *matrix.undecided]
        self.counts = [
            [*counts[:trained], *(column[row] for column in matrix.undecided.values())]
            for row, counts in enumerate(matrix.confusion)
        ]
        advance = QFontMetrics(font(13)).horizontalAdvance
        self._name_px = min(max(map(advance, self.truths + self.verdicts)), _LONGEST_NAME_PX)
        self._left_px = max(self._name_px, advance(_("Precision"))) + 14
        self.setMinimumSize(
            self._left_px + _RIGHT_PX + _LEAST_CELL.width() * len(self.verdicts),
            self._slanted_top_px + _BOTTOM_PX + _LEAST_CELL.height() * len(self.truths),
        )
        self.update()

    def is_right(self, row: int, column: int) -> bool:
        return row == column if row < self._trained else self.verdicts[column] == UNKNOWN

    def choose(self, row: int, column: int) -> None:
        self._chosen = row, column
        self.update()
        self.cell_chosen.emit(self.truths[row], self.verdicts[column])

    def cell(self, row: int, column: int) -> QRectF:
        width = self._cell_px
        top = self._slanted_top_px if self._is_slanted else _TOP_PX
        height = min((self.height() - top - _BOTTOM_PX) / len(self.truths), 0.9 * width)
        return QRectF(self._left_px + column * width, top + row * height, width, height)

    @property
    def _cell_px(self) -> float:
        return min((self.width() - self._left_px - _RIGHT_PX) / len(self.verdicts), 150)

    @property
    def _is_slanted(self) -> bool:
        """Whether the verdicts' names are too long to lie flat above their columns."""
        return self._name_px + 4 > self._cell_px

    @property
    def _slanted_top_px(self) -> int:
        return 34 + round(self._name_px * math.sin(math.radians(_SLANT_DEG)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for row in range(len(self.truths)):
            for column in range(len(self.verdicts)):
                if self.cell(row, column).contains(event.position()):
                    self.choose(row, column)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.matrix is None:
            return
        with QPainter(self) as painter:
            self._paint_margins(painter, self.matrix)
            for row, counts in enumerate(self.counts):
                for column, count in enumerate(counts):
                    self._paint_cell(painter, row, column, count / (sum(counts) or 1))

    def _paint_margins(self, painter: QPainter, matrix: Matrix) -> None:
        colours = theme.colours
        grid = self.cell(0, 0) | self.cell(len(self.truths) - 1, len(self.verdicts) - 1)

        def left(area: QRectF) -> QRectF:
            return QRectF(0, area.top(), self._left_px - 10, area.height())

        def right(area: QRectF) -> QRectF:
            return QRectF(grid.right(), area.top(), _RIGHT_PX, area.height())

        def across(area: QRectF, top: float) -> QRectF:
            return QRectF(area.left(), top, area.width(), 22)

        head, foot = grid.top() - 24, grid.bottom() + 6
        write(painter, across(grid, 2), _("Verdict"), 11, colours.muted, CENTRE)
        write(painter, left(across(grid, head)), _("Truth"), 11, colours.muted, RIGHT)
        write(painter, right(across(grid, head)), _("Recall"), 11, colours.muted, RIGHT)
        write(painter, left(across(grid, foot)), _("Precision"), 11, colours.muted, RIGHT)
        for index, name in enumerate(map(shown, self.verdicts)):
            if not self._is_slanted:
                write(painter, across(self.cell(0, index), head), name, 13, colours.text, CENTRE)
                continue
            painter.save()
            painter.translate(self.cell(0, index).center().x() - 6, grid.top() - 9)
            painter.rotate(-_SLANT_DEG)
            write(painter, QRectF(0, -9, self._name_px, 18), name, 12, colours.text)
            painter.restore()
        for index, name in enumerate(self.truths):
            area = self.cell(index, index)
            write(painter, left(area), shown(name), 13, colours.text, RIGHT)
            counts = self.counts[index]
            hits = sum(n for column, n in enumerate(counts) if self.is_right(index, column))
            recall = hits / sum(counts) if any(counts) else None
            write(painter, right(area), _share(recall), 12, colours.text, RIGHT)
            if index >= self._trained:
                continue
            precision = _share(matrix.precision[index])
            write(
                painter,
                across(area, foot),
                precision,
                12 if area.width() > 50 else 10,
                colours.text,
                CENTRE,
            )

    def _paint_cell(self, painter: QPainter, row: int, column: int, share: float) -> None:
        colours, area = theme.colours, self.cell(row, column).adjusted(1, 1, -1, -1)
        painter.fillRect(area, QColor(colours.panel))
        if share:
            missed = colours.yellow if self.verdicts[column] == UNKNOWN else colours.red
            hue = colours.blue if self.is_right(row, column) else missed
            painter.fillRect(area, tint(hue, 0.12 + 0.45 * share**0.6))
        size = 18 if area.height() > 50 and area.width() > 64 else 13
        text = f"{self.counts[row][column]:,}"
        write(painter, area, text, size, colours.text if share else colours.faint, CENTRE)
        if (row, column) == self._chosen:
            painter.setPen(QPen(QColor(colours.text), 2))
            painter.drawRect(area.adjusted(1, 1, -1, -1))


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.0%}" if value in (0, 1) else f"{value:.1%}"
