"""One line of painted text."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gui.theme import font

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    pixels: int,
    colour: str,
    alignment: Qt.AlignmentFlag = LEFT,
) -> int:
    """Write one line, shortened to fit and bold if it is large, and return its width."""
    painter.setFont(font(pixels, bold=pixels > 13))
    painter.setPen(QColor(colour))
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()) + 1)
    painter.drawText(area, alignment | Qt.TextFlag.TextDontClip, text)
    return metrics.horizontalAdvance(text)
