"""How many of the new captures are known, singular and unknown, each with its mark on the map."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.plots.boundary_plot import OUTCOMES
from gui.plots.scatter_plot import paint_mark
from gui.plots.text import write
from gui.theme import theme
from resources.vocabulary import shown

_GAP_PX = 4


class Tally(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts = dict.fromkeys(OUTCOMES, 0)
        self.setFixedHeight(48)

    def show_counts(self, counts: Mapping[str, int]) -> None:
        self.counts = {outcome: counts.get(outcome, 0) for outcome in OUTCOMES}
        said = (f"{mark.text} {self.counts[outcome]}" for outcome, mark in OUTCOMES.items())
        self.setAccessibleName(", ".join(said))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, step = theme.colours, (self.width() + _GAP_PX) / len(OUTCOMES)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (outcome, mark) in enumerate(OUTCOMES.items()):
                tile = QRectF(index * step + 0.5, 0.5, step - _GAP_PX - 1, self.height() - 1)
                painter.setPen(QColor(colours.border))
                painter.setBrush(QColor(colours.panel))
                painter.drawRoundedRect(tile, 5, 5)
                paint_mark(painter, QPointF(tile.left() + 16, 36), mark)
                count = self.counts[outcome]
                figure = colours.text if count else colours.faint
                write(painter, tile.adjusted(10, 2, -4, -20), f"{count:,}", 20, figure)
                write(painter, tile.adjusted(27, 27, -4, -3), shown(mark.text), 11, colours.muted)
