"""Names of classes written on a scatter plot, each where it hides the fewest points."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from gui.plots.text import CENTRE
from gui.theme import font, theme, tint
from resources.vocabulary import shown

_HEIGHT_PX, _WIDEST_PX, _CLEARANCE_PX = 18, 150, 9
_TURNS = np.exp(1j * np.radians([270, 90, 0, 180, 315, 225, 45, 135]))  # Above comes first.
_OFFSETS = (np.arange(20, 200, 12)[:, None] * _TURNS).ravel()  # Nearest first.


def paint_names(
    painter: QPainter, area: QRectF, members: Mapping[str, np.ndarray], everything: np.ndarray
) -> None:
    """Points are pixels as complex numbers: those of each class, and all that must stay seen."""
    painter.setFont(font(11, bold=True))
    metrics, taken = painter.fontMetrics(), list[QRectF]()
    for name, own in members.items():
        own = own[_within(own, area)]
        if not len(own):
            continue
        text = metrics.elidedText(shown(name), Qt.TextElideMode.ElideRight, _WIDEST_PX)
        middle = complex(np.median(own.real), np.median(own.imag))
        box = _free_box(middle, metrics.horizontalAdvance(text) + 14, area, everything, taken)
        if box is None:
            continue
        taken.append(box.adjusted(-3, -3, 3, 3))
        nearest = own[np.abs(own - complex(box.center().x(), box.center().y())).argmin()]
        colour = theme.label_colour(name)
        painter.setPen(QPen(tint(colour, 0.6), 1))
        painter.drawLine(box.center(), QPointF(nearest.real, nearest.imag))
        painter.setBrush(QColor(theme.colours.plot))
        painter.drawRoundedRect(box, _HEIGHT_PX / 2, _HEIGHT_PX / 2)
        painter.setPen(QColor(colour))
        painter.drawText(box, CENTRE, text)


def _free_box(
    middle: complex, width_px: int, area: QRectF, points: np.ndarray, taken: list[QRectF]
) -> QRectF | None:
    """None where every place nearby would hide points: zooming in makes room."""
    for centre in (middle + _OFFSETS).tolist():
        box = QRectF(centre.real - width_px / 2, centre.imag - _HEIGHT_PX / 2, width_px, _HEIGHT_PX)
        if area.contains(box) and not any(map(box.intersects, taken)):
            clear = box.adjusted(-_CLEARANCE_PX, -_CLEARANCE_PX, _CLEARANCE_PX, _CLEARANCE_PX)
            if not _within(points, clear).any():
                return box
    return None


def _within(points: np.ndarray, box: QRectF) -> np.ndarray:
    across = np.abs(points.real - box.center().x()) <= box.width() / 2
    return across & (np.abs(points.imag - box.center().y()) <= box.height() / 2)
