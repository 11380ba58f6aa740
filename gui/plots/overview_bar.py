"""The whole session in one strip, with a frame round the part in view."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap, QWheelEvent
from PySide6.QtWidgets import QWidget

from acquisition.sessions.metadata import Label
from gui.plots.recording_chart import RecordingChart
from gui.plots.trace_painter import paint_trace
from gui.theme import theme, tint
from resources.messages import _

_LEAST_FRAME_PX = 5
_GRAB_PX = 5


class OverviewBar(QWidget):
    def __init__(self, chart: RecordingChart) -> None:
        super().__init__()
        self._chart = chart
        self._labels: list[Label] = []
        self._picture: QPixmap | None = None
        self._drawn: tuple[object, ...] = ()
        self._anchor_s: float | None = None  # The edge that stays while the other is dragged.
        self._grip_s = 0.0
        self.setFixedHeight(28)
        self.setAccessibleName(_("Overview"))
        self.setToolTip(_("The whole session. Drag the frame to pan, or its edges to zoom."))
        chart.outdated.connect(self.update)
        theme.changed.connect(self.update)

    def show_labels(self, labels: list[Label]) -> None:
        self._labels = labels
        self.update()

    def paintEvent(self, _event: object) -> None:
        chart = self._chart
        if chart.overview is None:
            return
        left, width = chart.plot_px
        place = next(((stream, row) for _lane, stream, row in chart.shown()), None)
        wanted = chart.overview, self._labels, place, width, theme.name, self.devicePixelRatioF()
        if self._picture is None or wanted != self._drawn:
            self._picture, self._drawn = self._draw(width, place), wanted
        painter, frame = QPainter(self), self._frame().translated(left, 0)
        painter.drawPixmap(left, 0, self._picture)
        for outside in (
            QRectF(left, 0, frame.left() - left, self.height()),
            QRectF(frame.right(), 0, left + width - frame.right(), self.height()),
        ):
            painter.fillRect(outside, tint(theme.colours.window, 0.55))
        painter.setPen(QPen(QColor(theme.colours.accent), 2))
        painter.drawRect(frame.adjusted(1, 1, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        view, frame = self._chart.view, self._frame()
        x, time_s = event.position().x() - self._chart.plot_px[0], self._time_at(event)
        self._anchor_s = None
        if frame.width() > 4 * _GRAB_PX and abs(x - frame.left()) <= _GRAB_PX:
            self._anchor_s = view.end_s
        elif frame.width() > 4 * _GRAB_PX and abs(x - frame.right()) <= _GRAB_PX:
            self._anchor_s = view.start_s
        is_inside = frame.left() <= x <= frame.right()
        self._grip_s = time_s - view.start_s if is_inside else (view.end_s - view.start_s) / 2
        self._chart.setFocus()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            if self._anchor_s is None:
                self._chart.pan(self._time_at(event) - self._grip_s - self._chart.view.start_s)
            else:
                self._chart.move_to(*sorted([self._anchor_s, self._time_at(event)]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._chart.show_all()

    def wheelEvent(self, event: QWheelEvent) -> None:
        view = self._chart.view
        self._chart.zoom((view.start_s + view.end_s) / 2, 0.998 ** event.angleDelta().y())

    @property
    def _duration_s(self) -> float:
        return (self._chart.limits_s or (0, 1))[1]

    def _time_at(self, event: QMouseEvent) -> float:
        left, width = self._chart.plot_px
        return min(max((event.position().x() - left) / width, 0), 1) * self._duration_s

    def _area(self, start_s: float, end_s: float, top: float, height: float) -> QRectF:
        scale = self._chart.plot_px[1] / self._duration_s
        return QRectF(start_s * scale, top, max((end_s - start_s) * scale, 1), height)

    def _frame(self) -> QRectF:
        frame = self._area(self._chart.view.start_s, self._chart.view.end_s, 0, self.height())
        short_px = max(_LEAST_FRAME_PX - frame.width(), 0) / 2
        return frame.adjusted(-short_px, 0, short_px, 0)

    def _draw(self, width: int, place: tuple[int, int] | None) -> QPixmap:
        """The topmost channel in view, with gaps, alarms, markers and labels."""
        overview, colours, height = self._chart.overview, theme.colours, self.height()
        assert overview is not None
        ratio, data = self.devicePixelRatioF(), overview.session.metadata
        picture = QPixmap(round(width * ratio), round(height * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(QColor(colours.plot))
        with QPainter(picture) as painter:
            if place is not None:
                trace = overview.traces[place[0]].part(slice(None), slice(place[1], place[1] + 1))
                trace = trace.thinned(self._duration_s / width)
                if values := trace.extent():
                    spare = (values[1] - values[0]) / 10 or 1.0
                    area, times_s = QRectF(0, 4, width, height - 8), (0.0, self._duration_s)
                    values = values[0] - spare, values[1] + spare
                    paint_trace(painter, area, trace, times_s, values, colours.muted)
            for start_s, end_s in {(gap.start_s, gap.end_s) for gap in overview.gaps}:
                painter.fillRect(self._area(start_s, end_s, 4, height - 8), tint(colours.red, 0.3))
            for label in self._labels:
                area = self._area(label.start_s, label.end_s, height - 6, 6)
                painter.fillRect(area, QColor(theme.label_colour(label.label)))
            for alarm in data.alarms:
                area = self._area(alarm.start_s, alarm.end_s or self._duration_s, 0, 6)
                is_critical = alarm.severity == "critical"
                painter.fillRect(area, QColor(colours.red if is_critical else colours.orange))
            for marker in data.markers:
                area = self._area(marker.time_s, marker.time_s, 0, height)
                painter.fillRect(area, QColor(colours.purple))
        return picture
