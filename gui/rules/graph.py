"""The rules as a graph: channels above, outcomes below, and each rule a node between them."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPen

from analysis.rule_set import NO_TERM, RuleSet
from gui import widgets
from gui.plots.text import CENTRE, RIGHT, write
from gui.rules.drawing import Drawing, box
from gui.theme import theme, tint
from resources.messages import _

_MOST_RULES = 30
_BOX_PX = 36
_WIDEST_BOX_PX = 150


class RuleGraph(Drawing):
    picked = Signal(int)

    def __init__(self, rules: RuleSet) -> None:
        super().__init__()
        self.chosen: int | None = None
        self.nodes: dict[int, QPointF] = {}  # By row of the rule set, as last drawn.
        self.setMouseTracking(True)
        self.show_rules(rules, np.arange(0))

    def show_rules(self, rules: RuleSet, rows: np.ndarray) -> None:
        self._rules, self._listed, self.nodes = rules, len(rows), {}
        self._rows = sorted(rows[:_MOST_RULES].tolist(), key=lambda r: (rules.outcomes[r, 0], r))
        self.advice = "" if len(rows) else _("No rules to show.")
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self._row_at(event.position())
        self.setToolTip("" if row is None else widgets.tooltip(self._rules.when(row)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event.position())) is not None:
            self.picked.emit(row)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        rules, colours, pitch = self._rules, theme.colours, area.width() / len(self._rows)
        if self._listed > len(self._rows):
            note = _("The first {count} rules of the table").format(count=len(self._rows))
            write(
                painter,
                QRectF(area.x(), area.y() - 6, area.width(), 14),
                note,
                11,
                colours.muted,
                RIGHT,
            )
            area = area.adjusted(0, 12, 0, 0)
        node_px = max(26, 12 + 7 * len(str(rules.numbers[self._rows].max())))
        tiers = 1 if node_px < pitch else 2  # Crowded nodes stand in a zigzag.
        self.nodes = {
            row: QPointF(area.left() + (k + 0.5) * pitch, area.center().y() + 14 - k % tiers * 30)
            for k, row in enumerate(self._rows)
        }
        subjects = {
            row: [term.subject for event in rules.events_of(row) for term in event]
            for row in self._rows
        }
        outcomes = {
            row: [rules.terms[term].text for term in rules.outcomes[row] if term != NO_TERM]
            for row in self._rows
        }
        above = self._boxes(subjects, area, area.top())
        below = self._boxes(outcomes, area, area.bottom() - _BOX_PX)
        for row in sorted(self._rows, key=lambda row: row == self.chosen):
            is_chosen = row == self.chosen
            colour = tint(theme.label_colour(outcomes[row][0]), 1 if is_chosen else 0.45)
            ends = [QPointF(above[n].center().x(), above[n].bottom()) for n in subjects[row]]
            ends += [QPointF(below[n].center().x(), below[n].top()) for n in outcomes[row]]
            for end in ends:
                painter.strokePath(_curve(self.nodes[row], end), QPen(colour, 1 + 2 * is_chosen))
        for name, place in above.items():
            is_used = self.chosen in subjects and name in subjects[self.chosen]
            box(painter, place, colours.accent if is_used else colours.faint, name)
        for name, place in below.items():
            box(painter, place, theme.label_colour(name), name, 0.35)
        for row, centre in self.nodes.items():
            number, is_chosen = str(rules.numbers[row]), row == self.chosen
            node = QRectF(centre.x() - node_px / 2, centre.y() - 13, node_px, 26)
            painter.setPen(QPen(QColor(theme.label_colour(outcomes[row][0])), 1.5 + is_chosen))
            painter.setBrush(QColor(colours.selected if is_chosen else colours.panel))
            painter.drawRoundedRect(node, 13, 13, Qt.SizeMode.AbsoluteSize)
            write(painter, node, number, 11, colours.text, CENTRE)

    def _boxes(self, names: dict[int, list[str]], area: QRectF, top: float) -> dict[str, QRectF]:
        """Each name stands near the rules that use it, so that few lines cross."""
        places: dict[str, list[float]] = {}
        for row, used in names.items():
            for name in used:
                places.setdefault(name, []).append(self.nodes[row].x())
        pitch = area.width() / max(len(places), 1)
        width = min(pitch - 6, _WIDEST_BOX_PX)
        return {
            name: QRectF(area.left() + (k + 0.5) * pitch - width / 2, top, width, _BOX_PX)
            for k, name in enumerate(sorted(places, key=lambda name: np.mean(places[name])))
        }

    def _row_at(self, point: QPointF) -> int | None:
        near = (row for row, node in self.nodes.items() if (node - point).manhattanLength() < 18)
        return next(near, None)


def _curve(start: QPointF, end: QPointF) -> QPainterPath:
    path, middle = QPainterPath(start), (start.y() + end.y()) / 2
    path.cubicTo(QPointF(start.x(), middle), QPointF(end.x(), middle), end)
    return path
