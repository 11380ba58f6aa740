"""One rule as a timeline: a lane for each channel, and its conditions in order of time."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from analysis.rule_results import Span, Term
from analysis.rule_set import RuleSet
from gui.plots.axes import tick_step
from gui.plots.text import CENTRE, LEFT, RIGHT, write
from gui.rules.drawing import Drawing, box
from gui.theme import font, theme
from resources.messages import _
from resources.vocabulary import shown

_NAMES_SHARE = 0.3
_OUTCOME_PX = 130
_AXIS_PX = 20
_TALLEST_LANE_PX = 76
_ARROWS = {"high": "▲ ", "low": "▼ ", "": ""}


class Timeline(Drawing):
    def __init__(self) -> None:
        super().__init__()
        self.events: list[list[Term]] = []
        self._outcome = self._colour_name = ""
        self.advice = _("Select a rule.")

    def show_rule(self, rules: RuleSet, row: int | None) -> None:
        self.events = [] if row is None else rules.events_of(row)
        self.advice = "" if self.events else _("Select a rule.")
        if row is not None:
            self._outcome = shown(rules.then(row))
            self._colour_name = rules.terms[rules.outcomes[row, 0]].text
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        timed = [(k, term) for k, event in enumerate(self.events) for term in event]
        has_times = all(term.span_s for _k, term in timed)
        lanes: dict[tuple[str, int], list[tuple[int, Term]]] = {}
        for k, term in timed:  # Conditions that would overlap get a lane each.
            twins = [t for j, t in timed if t.subject == term.subject and (has_times or j == k)]
            lanes.setdefault((term.subject, twins.index(term)), []).append((k, term))
        height = min((area.height() - _AXIS_PX) / len(lanes), _TALLEST_LANE_PX)
        widest = max(QFontMetrics(font(13)).horizontalAdvance(subject) for subject, _twin in lanes)
        names_px = min(widest + 12, area.width() * _NAMES_SHARE)
        field = area.adjusted(names_px, 0, -_OUTCOME_PX - 36, 0)
        field.setTop(area.center().y() - (height * len(lanes) + _AXIS_PX) / 2)
        field.setHeight(height * len(lanes))
        painter.fillRect(field, QColor(theme.colours.plot))
        colour = theme.label_colour(self._colour_name)
        whole = self._whole_span([term for _k, term in timed])
        if has_times:
            self._draw_seconds(painter, field, whole)
        else:
            self._draw_order(painter, field)
        for place, ((subject, _twin), terms) in enumerate(lanes.items()):
            lane = QRectF(field.left(), field.top() + place * height, field.width(), height)
            name = QRectF(area.left(), lane.top(), names_px - 10, height)
            _write_name(painter, name, subject)
            painter.fillRect(QRectF(lane.left(), lane.top(), lane.width(), 1), theme.colours.border)
            for k, term in terms:
                words = _ARROWS[term.sense] + term.text.removeprefix(term.subject).strip()
                if has_times:
                    self._draw_stretch(painter, lane, whole, term, words, colour)
                else:
                    width = lane.width() / len(self.events)
                    cell = QRectF(lane.left() + k * width, lane.top(), width, height)
                    box(painter, cell.adjusted(8, height / 8, -8, -height / 8), colour, words)
        arrow = QRectF(field.right(), field.top(), 36, field.height())
        write(painter, arrow, "→", 20, theme.colours.muted, CENTRE)
        outcome = QRectF(arrow.right(), field.center().y() - 30, _OUTCOME_PX, 60)
        box(painter, outcome, colour, self._outcome, 0.35)

    @staticmethod
    def _whole_span(terms: list[Term]) -> Span:
        times_s = [0, *(s for t in terms for span in (t.span_s, t.base_span_s) for s in span or ())]
        return 1.1 * min(times_s), 1.05 * max(times_s)

    def _draw_order(self, painter: QPainter, field: QRectF) -> None:
        width = field.width() / len(self.events)
        for k in range(len(self.events)):
            word = _("at once") if len(self.events) == 1 else _("then") if k else _("first")
            below = QRectF(field.left() + k * width, field.bottom(), width, _AXIS_PX)
            write(painter, below, word, 12, theme.colours.muted, CENTRE)

    def _draw_seconds(self, painter: QPainter, field: QRectF, whole: Span) -> None:
        step = tick_step(whole[1] - whole[0], field.width(), 80)
        for count in range(int(whole[0] / step), int(whole[1] / step) + 1):
            x = _x_of(count * step, field, whole)
            painter.fillRect(QRectF(x, field.top(), 1, field.height()), theme.colours.grid)
            is_now = not count and whole[0] < 0
            text = _("now") if is_now else _("{seconds:g} s").format(seconds=count * step)
            below = QRectF(x - 40, field.bottom(), 80, _AXIS_PX)
            write(painter, below, text, 11, theme.colours.muted, CENTRE)

    def _draw_stretch(
        self, painter: QPainter, lane: QRectF, whole: Span, term: Term, words: str, colour: str
    ) -> None:
        def bar(span: Span) -> QRectF:
            left, right = (_x_of(seconds, lane, whole) for seconds in span)
            top, bottom = lane.center().y() + 1, lane.bottom() - lane.height() / 8
            return QRectF(QPointF(left, top), QPointF(max(right, left + 3), bottom))

        own = bar(term.span_s or whole)
        if term.base_span_s:
            painter.setPen(QPen(QColor(theme.colours.muted), 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(bar(term.base_span_s), 4, 4)
        box(painter, own, colour, opacity=0.5)
        above = QRectF(lane.left() + 6, lane.top(), lane.width() - 12, lane.height() / 2)
        if own.center().x() > lane.center().x():
            above.setRight(min(own.right(), above.right()))
            write(painter, above, words, 12, theme.colours.text, RIGHT)
        else:
            above.setLeft(max(own.left(), above.left()))
            write(painter, above, words, 12, theme.colours.text, LEFT)


def _write_name(painter: QPainter, area: QRectF, name: str) -> None:
    """A sum of channels has a long name: wrap it, in smaller letters if need be."""
    flags = RIGHT | Qt.TextFlag.TextWordWrap
    for pixels in (13, 11, 10):
        painter.setFont(font(pixels))
        if area.contains(painter.boundingRect(area, flags, name)):
            painter.setPen(QColor(theme.colours.text))
            painter.drawText(area, flags, name)
            return
    write(painter, area, name, 11, theme.colours.text, RIGHT)


def _x_of(seconds: float, field: QRectF, whole: Span) -> float:
    return field.left() + field.width() * (seconds - whole[0]) / (whole[1] - whole[0])
