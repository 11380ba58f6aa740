"""The chart of the Review workspace: two cursors, labels to drag, other runs, and the keyboard."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QPainter, QResizeEvent

from acquisition.sessions.labels import on_a_sample
from acquisition.sessions.metadata import Metadata
from analysis.channels import locate
from analysis.results import ExpectedChannel
from configs.units import Conversion
from gui.plots.band import Band
from gui.plots.label_band import LabelBand
from gui.plots.lane import Lane
from gui.plots.plot import Pane
from gui.plots.recording_chart import RecordingChart
from gui.plots.session_traces import SessionTraces
from gui.plots.text import CENTRE, write
from gui.review.figures import exact_seconds
from gui.theme import theme
from resources.messages import UserError, _

LABELS, PROPOSALS = 0, 1
_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_FLAG_PX, _FOOT_PX = 15, 22
_KEY_STEP_PX = 8


class ReviewChart(RecordingChart):
    def __init__(self) -> None:
        hint = _("Drag here to select a stretch, then press a number key to label it.")
        super().__init__({_("Labels"): hint, _("Proposed, not yet accepted"): ""})
        self.overlays: dict[int, SessionTraces] = {}  # By hue.
        self.view.cursors_move = True
        self._foot = Pane(self._paint_foot)
        self._foot.setZValue(10)
        self.canvas.addItem(self._foot)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(_("Traces"))
        self.show_band(PROPOSALS, False)
        self.lane_clicked.connect(self._place_cursor)
        self.events.clicked.connect(self._place_cursor)
        self.selection_changed.connect(self._foot.update)

    def make_band(self, row: int, hint: str) -> Band:
        if row == PROPOSALS:
            return Band(self.view, hint, tentative=True)
        self.label_band = LabelBand(self.view, hint)
        self.label_band.snap = self.snap
        return self.label_band

    @property
    def stretch_s(self) -> tuple[float, float] | None:
        """What lies between the cursors, if they stand apart."""
        selection_s = self.view.selection_s
        return selection_s if selection_s and selection_s[0] < selection_s[1] else None

    @property
    def key_step_s(self) -> float:
        streams = self.session.metadata.streams if self.session else []
        return max(_KEY_STEP_PX * self.column_s, min((1 / s.rate_hz for s in streams), default=0))

    def snap(self, time_s: float) -> float:
        return on_a_sample(self.session.metadata, time_s) if self.session else time_s

    def put_cursors(self, one_s: float, other_s: float) -> None:
        self.select((self.snap(min(one_s, other_s)), self.snap(max(one_s, other_s))))

    def zoom_by(self, factor: float) -> None:
        """About the selection if it is in view, or else about the middle."""
        view = self.view
        about_s = sum(view.selection_s or (view.start_s, view.end_s)) / 2
        is_in_view = view.start_s <= about_s <= view.end_s
        self.zoom(about_s if is_in_view else (view.start_s + view.end_s) / 2, factor)

    def zoom_to_selection(self) -> None:
        if stretch_s := self.stretch_s:
            margin_s = (stretch_s[1] - stretch_s[0]) / 20
            self.move_to(stretch_s[0] - margin_s, stretch_s[1] + margin_s)

    def reveal(self, start_s: float, end_s: float) -> None:
        if end_s < self.view.start_s or start_s > self.view.end_s:
            self.pan(start_s - (3 * self.view.start_s + self.view.end_s) / 4)

    def redraw(self) -> None:
        units = [c.unit for c in self.session.metadata.channels] if self.session else []
        hues, traces = list(dict.fromkeys(units)), {}
        for lane, _stream, _row in self.shown() if self.session else ():
            # With other runs in the plots, colour tells runs apart, and no longer units.
            hue = 0 if self.overlays else hues.index(lane.channel.unit)
            if hue != lane.hue:
                lane.hue = hue
                lane.readout.update()
            lane.overlays = []
            for hue, other in self.overlays.items():
                if place := self._twin(lane, other.overview.session.metadata):
                    if (hue, place[0]) not in traces:
                        shown = self.view.start_s, self.view.end_s, self.column_s
                        traces[hue, place[0]] = other.trace(place[0], *shown)
                    row = slice(place[1], place[1] + 1)
                    lane.overlays.append((traces[hue, place[0]].part(slice(None), row), hue))
        super().redraw()
        if self.view.selection_s:
            self._foot.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        view, key, held = self.view, _Key(event.key()), event.modifiers()
        way = {_Key.Key_Left: -1, _Key.Key_Right: 1}.get(key)
        if way and held & (_Modifier.ShiftModifier | _Modifier.ControlModifier):
            cursors_s = list(view.selection_s or [(view.start_s + view.end_s) / 2] * 2)
            which = 0 if held & _Modifier.ControlModifier else 1
            cursors_s[which] += way * self.key_step_s
            if cursors_s[0] > cursors_s[1]:  # One cursor pushes the other.
                cursors_s[1 - which] = cursors_s[which]
            self.put_cursors(*cursors_s)
            self.reveal(cursors_s[which], cursors_s[which])
        elif way:
            self.pan(way * (view.end_s - view.start_s) / 8)
        elif key in (_Key.Key_Plus, _Key.Key_Equal, _Key.Key_Up):
            self.zoom_by(0.5)
        elif key in (_Key.Key_Minus, _Key.Key_Down):
            self.zoom_by(2)
        elif key in (_Key.Key_PageUp, _Key.Key_PageDown):
            self.scroll_pages(1 if key == _Key.Key_PageDown else -1)
        elif key == _Key.Key_Home:
            self.show_all()
        elif key == _Key.Key_Z and not held:
            self.zoom_to_selection()
        elif key == _Key.Key_A and held & _Modifier.ControlModifier:
            self.select(self.limits_s)
        elif key == _Key.Key_Escape:
            self.select(None)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._foot.setGeometry(0, self.height() - _FOOT_PX, self.width(), _FOOT_PX)
        super().resizeEvent(event)

    def _twin(self, lane: Lane, other: Metadata) -> tuple[int, int] | None:
        """The other run's channel of the same name and unit."""
        wanted = ExpectedChannel(name=lane.channel.name, unit=lane.channel.unit, rate_hz=0)
        is_lone = self.session is not None and len(self.session.metadata.channels) == 1
        if len(other.channels) == 1 and not is_lone and other.channels[0].name != wanted.name:
            return None
        try:
            place = locate([wanted], other)[0]
        except UserError:
            return None
        return (place.stream, place.row) if place.to_wanted == Conversion() else None

    def _drag_selection(self, start_s: float, end_s: float) -> None:
        self.put_cursors(start_s, end_s)

    def _place_cursor(self, time_s: float) -> None:
        extends = QGuiApplication.keyboardModifiers() & _Modifier.ShiftModifier
        selection_s = self.view.selection_s
        self.put_cursors(selection_s[0] if extends and selection_s else time_s, time_s)

    def _paint_foot(self, painter: QPainter, area: QRectF) -> None:
        view, colours, (left, width) = self.view, theme.colours, self.plot_px
        if view.selection_s is None or self.session is None:
            return
        for name, time_s, side in zip("AB", view.selection_s, (-_FLAG_PX + 1, 0), strict=True):
            if view.start_s <= time_s <= view.end_s and (name == "A" or self.stretch_s):
                x = left + round(self.label_band.x_at(time_s)) + side
                flag = QRectF(x, 1, _FLAG_PX, _FLAG_PX + 2)
                painter.fillRect(flag, QColor(colours.accent))
                write(painter, flag, name, 11, colours.on_accent, CENTRE)
        start_s, end_s = view.selection_s
        a, b, length = (
            exact_seconds(time_s, self.session.metadata)
            for time_s in (start_s, end_s, end_s - start_s)
        )
        text = f"A {a}   B {b}   Δ {length} s" if self.stretch_s else f"A {a} s"
        write(painter, area.adjusted(left + width + 22, 0, 0, 0), text, 11, colours.text)
