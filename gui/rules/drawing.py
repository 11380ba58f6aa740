"""What the painted rule views have in common."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.plots.text import CENTRE, write
from gui.theme import font, theme, tint


class Drawing(QWidget):
    """Subclasses draw themselves, unless they have only advice to give."""

    def __init__(self) -> None:
        super().__init__()
        self.advice = ""
        self.setMinimumHeight(150)
        theme.changed.connect(self.update)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            area = QRectF(self.rect())
            painter.fillRect(area, QColor(theme.colours.panel))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.advice:
                write(painter, area, self.advice, 13, theme.colours.muted, CENTRE)
            else:
                self.draw(painter, area.adjusted(12, 8, -12, -8))


def box(painter: QPainter, area: QRectF, colour: str, text: str = "", opacity: float = 0.2) -> None:
    """A tinted box. Its text wraps where it has room to, and is shortened where it has not."""
    painter.setPen(QColor(colour))
    painter.setBrush(tint(colour, opacity))
    painter.drawRoundedRect(area, 4, 4)
    inner, wrapped = area.adjusted(4, 0, -4, 0), CENTRE | Qt.TextFlag.TextWordWrap
    painter.setFont(font(12))
    needed = painter.boundingRect(inner, wrapped, text)
    if needed.height() <= inner.height() and needed.width() <= inner.width():
        painter.setPen(QColor(theme.colours.text))
        painter.drawText(inner, wrapped, text)
    elif inner.width() > 24:
        write(painter, inner, text, 12, theme.colours.text, CENTRE)
