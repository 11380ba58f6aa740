"""Painting a map's regions: the relaxed boundary, the SVM's edge, and the tight shapes."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from analysis.open_set_results import Boundaries, Patch, Region
from gui.theme import theme, tint

TIGHT, SVM, RELAXED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_GLOW_PX = (9, 5)


def paint_regions(
    painter: QPainter, boundaries: Boundaries, onto: QTransform, outside_too: bool
) -> None:
    """`onto` turns the map's units into pixels. Outer layers go first, so none hides a state."""

    def paint(patches: list[Patch], fill: QColor, pen: QPen) -> None:
        painter.setPen(pen)
        painter.setBrush(fill)
        painter.drawPath(onto.map(_path(patches)))

    for region in boundaries.regions:
        colour = _colour(region)
        paint(region.relaxed, tint(colour, 0.045), QPen(tint(colour, 0.6), 1.2, RELAXED))
        if outside_too:
            painter.setPen(QPen(tint(colour, 0.55), 2.2, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(onto.map(QPolygonF([QPointF(*point) for point in region.outside])))
    for region in boundaries.regions:
        colour = _colour(region)
        paint(region.svm, tint(colour, 0.08), QPen(tint(colour, 0.85), 1.3, SVM))
    for region in boundaries.regions:
        colour, clear = _colour(region), QColor(Qt.GlobalColor.transparent)
        for width_px in _GLOW_PX:
            paint(region.tight, clear, _round(tint(colour, 0.09), width_px))
        for name in region.classes:
            own = theme.label_colour(name)
            paint(boundaries.states[name], tint(own, 0.2), _round(tint(own, 0.7), 1))
        paint(region.tight, clear, _round(QColor(colour), 1.6))


def _colour(region: Region) -> str:
    """A fused region belongs to no one state."""
    is_fused = len(region.classes) > 1
    return theme.colours.muted if is_fused else theme.label_colour(region.classes[0])


def _round(colour: QColor, width_px: float) -> QPen:
    return QPen(colour, width_px, TIGHT, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _path(patches: list[Patch]) -> QPainterPath:
    path = QPainterPath()
    for patch in patches:
        for ring in (patch.outline, *patch.holes):
            path.addPolygon(QPolygonF([QPointF(*point) for point in ring]))
            path.closeSubpath()
    return path
