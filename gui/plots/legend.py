"""A key to a plot's marks and lines, on as many rows as it needs."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from gui.plots.scatter_plot import Mark, paint_mark
from gui.plots.text import write
from gui.theme import font, theme
from resources.vocabulary import shown

Sample = Mark | Qt.PenStyle
_ROW_PX, _SAMPLE_PX, _GAP_PX, _WIDEST_PX = 20, 22, 6, 190


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, Sample] = {}
        self._boxes: list[QRectF] = []

    def show_entries(self, entries: dict[str, Sample]) -> None:
        self.entries = entries
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for (text, sample), box in zip(self.entries.items(), self._boxes, strict=True):
                middle = QPointF(box.left() + _SAMPLE_PX / 2, box.center().y())
                if isinstance(sample, Mark):
                    paint_mark(painter, middle, sample)
                else:
                    painter.setPen(QPen(QColor(theme.colours.text), 1.4, sample))
                    painter.drawLine(middle - QPointF(10, 0), middle + QPointF(7, 0))
                write(
                    painter, box.adjusted(_SAMPLE_PX, 0, 0, 0), shown(text), 11, theme.colours.muted
                )

    def _arrange(self) -> None:
        advance = QFontMetrics(font(11)).horizontalAdvance
        self._boxes, left, top = [], 4, 0
        for text in self.entries:
            width = _SAMPLE_PX + min(advance(shown(text)), _WIDEST_PX) + 2
            if left + width > self.width() and self._boxes:
                left, top = 4, top + _ROW_PX
            self._boxes.append(QRectF(left, top, width, _ROW_PX))
            left += width + _GAP_PX
        self.setFixedHeight(top + _ROW_PX)
        self.update()
