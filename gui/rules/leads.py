"""Which channel leads at each position of the rules, for each outcome."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from analysis.rule_set import RuleSet
from gui.plots.text import CENTRE, LEFT, RIGHT, write
from gui.rules.drawing import Drawing
from gui.theme import theme, tint
from resources.messages import _

_MOST_OUTCOMES = 6
_NAMES_PX = 130
_HEADING_PX = 20
_BAR_PX = 19


class Leads(Drawing):
    def __init__(self) -> None:
        super().__init__()
        self.leads: dict[str, list[dict[str, int]]] = {}

    def show_rules(self, rules: RuleSet, rows: np.ndarray) -> None:
        self.leads = rules.leads(rows, _MOST_OUTCOMES)
        self.advice = "" if self.leads else _("No rules to show.")
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        positions = max(map(len, self.leads.values()))
        width = (area.width() - _NAMES_PX) / positions
        height = (area.height() - _HEADING_PX) / len(self.leads)
        for k in range(positions):
            title = _("Share of the conditions")
            if positions > 1:
                title = _("Event {number}: share of its conditions").format(number=k + 1)
            above = QRectF(area.left() + _NAMES_PX + k * width, area.top(), width, _HEADING_PX)
            write(painter, above, title, 11, theme.colours.muted, LEFT)
        for place, (outcome, events) in enumerate(self.leads.items()):
            top, colour = area.top() + _HEADING_PX + place * height, theme.label_colour(outcome)
            painter.fillRect(QRectF(area.left(), top, area.width(), 1), theme.colours.border)
            write(painter, QRectF(area.left(), top, _NAMES_PX - 14, height), outcome, 13, colour)
            for k, counts in enumerate(events):
                cell = QRectF(area.left() + _NAMES_PX + k * width, top + 3, width - 14, height - 5)
                self._draw_shares(painter, cell, counts, colour)

    def _draw_shares(
        self, painter: QPainter, cell: QRectF, counts: dict[str, int], colour: str
    ) -> None:
        if not counts:
            write(painter, cell, "–", 12, theme.colours.faint, CENTRE)
        shown = [*counts.items()][: max(int(cell.height() // _BAR_PX), 1)]
        for rank, (subject, count) in enumerate(shown):
            top = cell.center().y() + (rank - len(shown) / 2) * _BAR_PX
            line, share = (
                QRectF(cell.left(), top, cell.width(), _BAR_PX - 2),
                count / sum(counts.values()),
            )
            painter.fillRect(line, theme.colours.plot)
            bar = QRectF(line.left(), top, line.width() * share, line.height())
            painter.fillRect(bar, tint(colour, 0.45 if count == shown[0][1] else 0.2))
            write(painter, line.adjusted(6, 0, -44, 0), subject, 12, theme.colours.text)
            write(
                painter, line.adjusted(0, 0, -6, 0), f"{share:.0%}", 12, theme.colours.text, RIGHT
            )
