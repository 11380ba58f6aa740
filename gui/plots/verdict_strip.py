"""What models said, as one row each, to stand under a strip chart and share its time axis."""

from bisect import bisect_right

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from acquisition.sessions.verdicts import NO_DATA, SKIPPED, Verdict
from gui import widgets, wording
from gui.plots.strip_chart import StripChart
from gui.plots.text import CENTRE, write
from gui.plots.time_box import TimeView
from gui.theme import theme, tint
from resources.messages import _
from resources.vocabulary import shown_verdict

_ROW_PX, _SPACING_PX = 22, 3


def verdict_colour(window: Verdict) -> str:
    return theme.label_colour(NO_DATA if window.verdict == SKIPPED else window.label)


class VerdictStrip(QWidget):
    chosen = Signal(Verdict)

    def __init__(self, chart: StripChart) -> None:
        super().__init__()
        self._chart = chart
        self.least_span_s = 0.0  # Under a chart that shows less, it keeps a time scale of its own.
        self.setMouseTracking(True)
        chart.outdated.connect(self.update)
        self.show_rows([])

    def show_rows(self, rows: list[tuple[str, list[Verdict]]]) -> None:
        """Each has a title, and stretches in order of time."""
        self.rows = rows
        self.setFixedHeight(len(rows) * (_ROW_PX + _SPACING_PX))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        view, colours, (left, width) = self._view(), theme.colours, self._chart.plot_px
        scale = width / (view.end_s - view.start_s)
        with QPainter(self) as painter:
            for place, (title, stretches) in enumerate(self.rows):
                row = QRectF(left, place * (_ROW_PX + _SPACING_PX) + _SPACING_PX, width, _ROW_PX)
                painter.fillRect(row, QColor(colours.plot))
                beside = QRectF(
                    row.right() + 17, row.top(), self.width() - row.right() - 20, _ROW_PX
                )
                if view is not self._chart.view:
                    span = wording.duration(self.least_span_s)
                    title = _("last {span}: {name}").format(span=span, name=title)
                write(painter, beside, title, 12, colours.muted)
                index = bisect_right(stretches, view.start_s, key=lambda stretch: stretch.end_s)
                while index < len(stretches) and (stretch := stretches[index]).start_s < view.end_s:
                    from_x = left + max(stretch.start_s - view.start_s, 0) * scale
                    to_x = left + min((stretch.end_s - view.start_s) * scale, width)
                    area = QRectF(from_x, row.top(), max(to_x - from_x, 1), _ROW_PX)
                    _paint_stretch(painter, area, stretch)
                    next_s = view.start_s + (area.right() - left) / scale  # One to a pixel at most.
                    index = max(index + 1, bisect_right(stretches, next_s, key=lambda s: s.end_s))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        stretch = self._under(event)
        self.setToolTip(widgets.tooltip(f"{stretch.verdict}\n{stretch.reason}" if stretch else ""))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if stretch := self._under(event):
            self.chosen.emit(stretch)

    def _view(self) -> TimeView:
        view = self._chart.view
        if view.end_s - view.start_s >= self.least_span_s / 3:
            return view
        return TimeView(view.end_s - self.least_span_s, view.end_s)

    def _under(self, event: QMouseEvent) -> Verdict | None:
        view, (left, width) = self._view(), self._chart.plot_px
        share = (event.position().x() - left) / width
        place = int(event.position().y()) // (_ROW_PX + _SPACING_PX)
        if not (0 <= share <= 1 and 0 <= place < len(self.rows)):
            return None
        time_s = view.start_s + share * (view.end_s - view.start_s)
        return next((s for s in self.rows[place][1] if s.start_s <= time_s < s.end_s), None)


def _paint_stretch(painter: QPainter, area: QRectF, stretch: Verdict) -> None:
    verdict, colour = stretch.verdict, verdict_colour(stretch)
    if verdict in (NO_DATA, SKIPPED):
        painter.fillRect(area, QBrush(tint(colour, 0.55), Qt.BrushStyle.BDiagPattern))
    else:
        painter.fillRect(area, tint(colour, 0.3))
    painter.fillRect(QRectF(area.left(), area.bottom() - 3, area.width(), 3), QColor(colour))
    if area.width() > 30:
        text = shown_verdict(verdict, stretch.unchecked)
        write(painter, area.adjusted(2, 0, -2, -3), text, 12, theme.colours.text, CENTRE)
