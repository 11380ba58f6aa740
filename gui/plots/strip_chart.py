"""Channels one above the other on one time axis. Live, Review and Diagnose all use it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QGraphicsSimpleTextItem, QScrollBar, QSizePolicy, QWidget

from acquisition.sessions.metadata import AlarmEvent, Marker
from acquisition.sessions.streams import Stream
from acquisition.sessions.traces import Trace
from gui import widgets
from gui.plots.axes import Axis
from gui.plots.band import Band
from gui.plots.event_band import EventBand
from gui.plots.lane import Lane
from gui.plots.time_box import TimeBox, TimeView
from gui.theme import font, theme
from resources.messages import _

_LEAST_LANE_PX = 25
_AXIS_PX = 22
_VALUE_AXIS_PX = 54
_BAND_PX = 22
_SPACING_PX = 3
_SHORTEST_SAMPLES = 8


class StripChart(QWidget):
    """Shows as many channels as fit; a scroll bar reaches the rest.

    It holds no samples. It asks its owner for traces whenever `outdated` is emitted.
    """

    outdated = Signal()
    selection_changed = Signal()
    cursor_moved = Signal()
    lane_clicked = Signal(float)

    def __init__(self, bands: Mapping[str, str], readout_px: int) -> None:
        """`bands` gives each band's title, and what it says while it is empty."""
        super().__init__()
        self.view = TimeView()
        self.limits_s: tuple[float, float] | None = None  # The mouse works only within limits.
        self.lanes: list[Lane] = []
        self._all_lanes: list[Lane] = []
        self.bands = [self.make_band(row, hint) for row, hint in enumerate(bands.values())]
        self.events = EventBand(self.view)
        self._titles = [QGraphicsSimpleTextItem(title) for title in (*bands, _("Events"))]
        self._readout_px = readout_px
        self._zero_s = 0.0
        self._streams: list[Stream] = []
        self._places: list[tuple[int, int]] = []  # Each channel's stream, and its row there.
        self._axis = Axis("bottom", spacing_px=80, suffix=" s")
        self._axis.setHeight(_AXIS_PX)
        self.canvas = pg.GraphicsView(self)
        for item in (*self.bands, self.events, *self._titles, self._axis):
            self.canvas.addItem(item)
        self._scroll = QScrollBar(Qt.Orientation.Vertical, self)
        self._scroll.valueChanged.connect(self._assign_channels)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(420, 130)
        for band in (*self.bands, self.events):
            self._connect(band)
        theme.changed.connect(self._apply_theme)
        theme.changed.connect(self._arrange)
        self._apply_theme()

    @property
    def column_s(self) -> float:
        """The time that one pixel column covers."""
        pixels = max(self._axis.geometry().width(), 200) * self.devicePixelRatioF()
        return (self.view.end_s - self.view.start_s) / round(pixels)

    @property
    def plot_px(self) -> tuple[int, int]:
        """Where the plots begin, and their width."""
        return _VALUE_AXIS_PX, round(self._axis.geometry().width())

    def make_band(self, row: int, hint: str) -> Band:
        return Band(self.view, hint)

    def show_band(self, row: int, shown: bool) -> None:
        if shown != self.bands[row].isVisible():
            self.bands[row].setVisible(shown)
            self._titles[row].setVisible(shown)
            self._arrange()

    def set_streams(self, streams: list[Stream], hidden: Collection[str] = ()) -> None:
        self._streams = streams
        self._places = [
            (index, row)
            for index, stream in enumerate(streams)
            for row, channel in enumerate(stream.channels)
            if channel.name not in hidden
        ]
        self.view.selection_s = self.view.cursor_s = None
        self._arrange()
        self._assign_channels()

    def show_events(self, markers: Sequence[Marker], alarms: Sequence[AlarmEvent]) -> None:
        """Their band takes room only while there are any."""
        self.view.markers, self.events.alarms = markers, alarms
        if self.events.isVisible() != bool(markers or alarms):
            self._arrange()

    def shown(self) -> Iterator[tuple[Lane, int, int]]:
        """Each lane with its channel's stream and row."""
        for lane, place in zip(self.lanes, self._places[self._scroll.value() :], strict=False):
            yield lane, *place

    def draw(self, trace_of: Callable[[int], Trace]) -> None:
        """Show the traces that `trace_of` gives for each stream in view."""
        traces: dict[int, Trace] = {}
        for lane, stream, row in self.shown():
            if stream not in traces:
                traces[stream] = trace_of(stream).between(self.view.start_s, self.view.end_s)
            lane.show_trace(traces[stream].part(slice(None), slice(row, row + 1)))

    def set_range(self, start_s: float, end_s: float, zero_s: float | None = None) -> None:
        """Show this stretch. The axis counts from `zero_s`, which stays until it is given again."""
        self.view.start_s, self.view.end_s = start_s, end_s
        self._zero_s = zero_s = self._zero_s if zero_s is None else zero_s
        axis_range = round(start_s - zero_s, 8), round(end_s - zero_s, 8)
        if axis_range != tuple(self._axis.range):  # A live axis stands still, and costs nothing.
            self._axis.setRange(*axis_range)
        ticks_s = self._axis.ticks(*axis_range, self._axis.geometry().width())[1]
        self.view.grid_s = [zero_s + tick_s for tick_s in ticks_s]
        for band in (*self.bands, self.events):
            band.update()
        self.outdated.emit()

    def move_to(self, start_s: float, end_s: float) -> None:
        """Show as much of this stretch as the limits allow."""
        if self.limits_s is not None and self._streams:
            first_s, last_s = self.limits_s
            shortest_s = _SHORTEST_SAMPLES / max(stream.rate_hz for stream in self._streams)
            span_s = min(max(end_s - start_s, shortest_s), last_s - first_s)
            start_s = min(max((start_s + end_s - span_s) / 2, first_s), last_s - span_s)
            self.set_range(start_s, start_s + span_s)

    def show_all(self) -> None:
        if self.limits_s is not None:
            self.move_to(*self.limits_s)

    def scroll_pages(self, pages: int) -> None:
        self._scroll.setValue(self._scroll.value() + pages * self._scroll.pageStep())

    def select(self, stretch_s: tuple[float, float] | None) -> None:
        self.view.selection_s = stretch_s
        self._repaint_plots()
        self.selection_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()
        self.set_range(self.view.start_s, self.view.end_s)

    def _arrange(self) -> None:
        has_events = bool(self.view.markers or self.events.alarms)
        self.events.setVisible(has_events)
        self._titles[-1].setVisible(has_events)
        titled = zip((*self.bands, self.events), self._titles, strict=True)
        bands = [(band, title) for band, title in titled if band.isVisible()]
        top_px = len(bands) * (_BAND_PX + _SPACING_PX)
        room_px = self.height() - top_px - _AXIS_PX + _SPACING_PX
        count = min(len(self._places), max(room_px // (_LEAST_LANE_PX + _SPACING_PX), 1))
        self._scroll.setRange(0, len(self._places) - count)
        self._scroll.setPageStep(count)
        self._scroll.setVisible(count < len(self._places))
        scroll_px = self._scroll.sizeHint().width()
        self._scroll.setGeometry(self.width() - scroll_px, top_px, scroll_px, room_px)
        self.canvas.resize(self.width() - scroll_px * (count < len(self._places)), self.height())
        readout_px = round(self._readout_px * (1.4 if theme.is_large else 1))
        readout_x = self.canvas.width() - readout_px
        plot_px = readout_x - _VALUE_AXIS_PX - 6
        for row, (band, title) in enumerate(bands):
            band.setGeometry(_VALUE_AXIS_PX, row * (_BAND_PX + _SPACING_PX), plot_px, _BAND_PX)
            title.setPos(readout_x + 11, band.y() + 3)
        changed = self._set_lane_count(count)
        for row, lane in enumerate(self.lanes):
            y = top_px + room_px * row // count
            height = top_px + room_px * (row + 1) // count - y - _SPACING_PX
            lane.axis.setGeometry(0, y, _VALUE_AXIS_PX, height)
            lane.setGeometry(_VALUE_AXIS_PX, y, plot_px, height)
            lane.readout.setGeometry(readout_x, y, readout_px, height)
        self._axis.setGeometry(_VALUE_AXIS_PX, self.height() - _AXIS_PX, plot_px, _AXIS_PX)
        if changed:
            self._assign_channels()

    def _set_lane_count(self, count: int) -> bool:
        """Show this many lanes, and say whether that is a change. Spare ones are kept, hidden."""
        while len(self._all_lanes) < count:
            self._all_lanes.append(lane := Lane(self.view))
            lane.axis.setWidth(_VALUE_AXIS_PX)
            self._connect(lane)
            lane.clicked.connect(self.lane_clicked)
            for item in (lane, lane.axis, lane.readout):
                self.canvas.addItem(item)
        for row, lane in enumerate(self._all_lanes):
            for item in (lane, lane.axis, lane.readout):
                item.setVisible(row < count)
        before, self.lanes = len(self.lanes), self._all_lanes[:count]
        return count != before

    def _assign_channels(self) -> None:
        units = list(dict.fromkeys(c.unit for stream in self._streams for c in stream.channels))
        for lane, stream, row in self.shown():
            channel = self._streams[stream].channels[row]
            lane.show_channel(channel, units.index(channel.unit))
            lane.readout.setToolTip(widgets.tooltip(channel.name))
        self.outdated.emit()
        self.cursor_moved.emit()

    def _connect(self, box: TimeBox) -> None:
        box.zoomed.connect(self.zoom)
        box.panned.connect(self.pan)
        box.selected.connect(self._drag_selection)
        box.double_clicked.connect(self.show_all)
        box.hovered.connect(self._move_cursor)

    def zoom(self, about_s: float, factor: float) -> None:
        view = self.view
        self.move_to(
            *(about_s + (time_s - about_s) * factor for time_s in (view.start_s, view.end_s))
        )

    def pan(self, by_s: float) -> None:
        self.move_to(self.view.start_s + by_s, self.view.end_s + by_s)

    def _drag_selection(self, start_s: float, end_s: float) -> None:
        if self.limits_s is not None:
            self.select((max(start_s, self.limits_s[0]), min(end_s, self.limits_s[1])))

    def _move_cursor(self, time_s: float | None) -> None:
        if self.limits_s is not None and time_s != self.view.cursor_s:
            self.view.cursor_s = time_s
            self._repaint_plots()
            self.cursor_moved.emit()

    def _repaint_plots(self) -> None:
        for box in [*self.bands, self.events, *self.lanes]:
            box.update()

    def _apply_theme(self) -> None:
        self.canvas.setBackground(theme.colours.window)
        self._axis.apply_theme()
        for title in self._titles:
            title.setFont(font(12))
            title.setBrush(QColor(theme.colours.muted))
        for lane in self._all_lanes:
            lane.axis.apply_theme()
            lane.readout.update()
