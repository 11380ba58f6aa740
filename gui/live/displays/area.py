"""The strip chart with the displays docked around it."""

import itertools
import math
from dataclasses import replace
from functools import partial
from time import monotonic

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QTabWidget, QWidget

from gui.icons import set_icon
from gui.live.displays.display import Moment
from gui.live.displays.dock import DisplayDock
from gui.live.displays.kinds import KINDS, usual_kinds
from gui.live.displays.signals import LiveSignal, signals_of
from gui.live.displays.stored import StoredDisplay, read_layout, write_layout
from gui.live.history import History
from gui.theme import theme
from resources.messages import _

_RIGHT, _BOTTOM = Qt.DockWidgetArea.RightDockWidgetArea, Qt.DockWidgetArea.BottomDockWidgetArea
_PLACES = ((_RIGHT, 2), (_BOTTOM, 2), (_RIGHT, 3))  # Filled in this order; then come tabs.
_DRAWN_PER_FRAME = 2
_STALLED_S = 2.0
_SETTLE_MS = 500
_CRAMPED_PX, _CRAMPED_SHARE = 1100, 0.42
_STYLE = """
QMainWindow::separator {{ background: {c.window}; width: 6px; height: 6px; }}
QMainWindow::separator:hover {{ background: {c.accent}; }}
QDockWidget {{ background: {c.border}; }}
*[role="displayBar"] {{ background: {c.panel}; }}
*[role="displayBar"] QComboBox {{ padding: 2px 0 2px 6px; }}
*[role="displayBar"] QComboBox::drop-down {{ width: 18px; }}
QMenu::item {{ padding-right: 28px; }}
*[role="displayBar"] QToolButton {{ padding: 2px; }}
*[role="displayBar"] QToolButton:hover {{ background: {c.hover}; }}
*[role="displayBar"] QToolButton:focus {{ border-color: {c.accent}; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ padding: 4px 12px; }}
"""


class DisplayArea(QMainWindow):
    layout_changed = Signal()

    def __init__(self, centre: QWidget) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setCentralWidget(centre)
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomRightCorner, _RIGHT)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.docks: list[DisplayDock] = []
        self._histories: list[History] = []
        self._signals: dict[str, LiveSignal] = {}
        self._moment, self._advanced_at = Moment(), monotonic()
        self._announced = self._bearing = ""
        self.tags: dict[str, str] = {}
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self._announce)

        self.add_button = QPushButton(_("Add display"))
        set_icon(self.add_button, "plus")
        menu = QMenu(self.add_button)
        for key, kind in KINDS.items():
            menu.addAction(kind.title, partial(self.add_display, key))
        menu.addSeparator()
        menu.addAction(_("Reset to this rig's usual displays"), self._reset_layout)
        self.add_button.setMenu(menu)
        theme.changed.connect(self._apply_theme)

    def set_histories(self, histories: list[History]) -> None:
        """A copy of the histories, or a later state of them, carries on from what is shown."""
        before, self._histories = self._histories, histories
        continues = [h.stream for h in before] == [h.stream for h in histories]
        continues &= _newest_s(histories) >= _newest_s(before)
        now_s = max(self._moment.now_s if continues else 0.0, _newest_s(histories))
        self._moment = replace(self._moment, now_s=now_s, is_stalled=False)
        self._advanced_at = monotonic()
        self._signals = signals_of(histories)
        for dock in self.docks:
            dock.display.set_signals(self._signals, continues)
            self._catch_up(dock)

    def set_bearing(self, bearing: str) -> None:
        self._bearing = bearing
        for dock in self.docks:
            dock.display.set_bearing(bearing)

    def turn_to_run(self, tags: dict[str, str]) -> None:
        self.tags = tags
        for dock in self.docks:
            dock.display.turn_to_run(tags)

    def refresh(self, now_s: float, speed: float = 1.0) -> None:
        """Draw the displays that have waited longest, so that no one frame pays for them all."""
        if now_s != self._moment.now_s:
            self._advanced_at = monotonic()
        self._moment = moment = Moment(now_s, speed, monotonic() - self._advanced_at > _STALLED_S)
        due = [d.display for d in self.docks if d.display.is_due(moment) and d.is_in_view]
        due.sort(key=lambda display: display.drawn.now_s if display.drawn else -math.inf)
        for display in due[:_DRAWN_PER_FRAME]:
            display.show_moment(moment)

    def add_display(self, kind: str) -> DisplayDock:
        dock = self._open(self._suggested(kind))
        dock.raise_()
        self._announce()
        return dock

    def saved_layout(self) -> str:
        displays = [
            StoredDisplay(dock.kind, dock.objectName(), dock.display.names, dock.display.chosen)
            for dock in self.docks
        ]
        return write_layout(displays, bytes(self.saveState().data()))

    def restore_layout(self, text: str) -> None:
        for dock in list(self.docks):
            self._remove(dock)
        if (layout := read_layout(text)) is None:
            for kind in usual_kinds(list(self._signals.values()), bool(self._bearing)):
                self._open(self._suggested(kind))
        else:
            displays, dock_state = layout
            for stored in displays:
                self._open(stored)
            self.restoreState(dock_state)
        self._show_docks(floating_too=self.isVisible())
        self._announced = self.saved_layout()
        QTimer.singleShot(0, self, self._spare_chart)  # Once the docks have their sizes.

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_docks(floating_too=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spare_chart()

    def hideEvent(self, event: QHideEvent) -> None:
        """Nothing refreshes a floating display now, and it must not stay up looking live."""
        super().hideEvent(event)
        self._show_docks(floating_too=False)

    def _spare_chart(self) -> None:
        """When a model's panel takes room, the strip chart must not be the only one to pay."""
        beside = [d for d in self.docks if not d.isFloating() and self.dockWidgetArea(d) == _RIGHT]
        most_px = round(_CRAMPED_SHARE * self.width())
        is_cramped = self.isVisible() and self.width() < _CRAMPED_PX
        if is_cramped and any(dock.width() > most_px for dock in beside):
            self.resizeDocks(beside, [most_px] * len(beside), Qt.Orientation.Horizontal)

    def _show_docks(self, floating_too: bool) -> None:
        for dock in self.docks:
            dock.setVisible(floating_too or not dock.isFloating())

    def _suggested(self, kind: str) -> StoredDisplay:
        taken = {dock.objectName() for dock in self.docks}
        name = next(name for n in itertools.count(1) if (name := f"{kind} {n}") not in taken)
        return StoredDisplay(kind, name, KINDS[kind].suggest(list(self._signals.values())), {})

    def _open(self, stored: StoredDisplay) -> DisplayDock:
        dock = DisplayDock(stored.kind, stored.name)
        dock.display.configure(stored.channels, stored.options)
        dock.display.set_bearing(self._bearing)
        dock.display.turn_to_run(self.tags)
        dock.display.set_signals(self._signals, continues=False)
        self._place(dock)
        self.docks.append(dock)
        self._apply_theme()
        dock.display.show_moment(self._moment)
        dock.display.changed.connect(self._announce)
        dock.closed.connect(self._close)
        dock.moved.connect(self._settling.start)
        dock.visibilityChanged.connect(self._came_into_view)
        dock.show()
        return dock

    def _place(self, dock: DisplayDock) -> None:
        docked = [other for other in self.docks if not other.isFloating()]
        for side, most in _PLACES:
            beside = [other for other in docked if self.dockWidgetArea(other) == side]
            if len(beside) < most:
                self._place_beside(dock, beside, side)
                return
        self.addDockWidget(_RIGHT, dock)
        self.tabifyDockWidget(docked[-1], dock)

    def _place_beside(
        self, dock: DisplayDock, others: list[DisplayDock], side: Qt.DockWidgetArea
    ) -> None:
        """Share the side equally, and keep it as deep as the user made it."""
        size = others[0].size() if others and others[0].isVisible() else dock.sizeHint()
        self.addDockWidget(side, dock)
        docks = [*others, dock]
        self.resizeDocks(docks, [size.width()] * len(docks), Qt.Orientation.Horizontal)
        self.resizeDocks(docks, [size.height()] * len(docks), Qt.Orientation.Vertical)

    def _came_into_view(self, is_visible: bool) -> None:
        """While frozen, no refresh comes to draw a display whose tab is chosen."""
        dock = self.sender()
        if is_visible and isinstance(dock, DisplayDock) and dock.display.is_due(self._moment):
            dock.display.show_moment(self._moment)

    def _catch_up(self, dock: DisplayDock) -> None:
        if dock.is_in_view:
            dock.display.show_moment(self._moment)

    def _close(self, dock: DisplayDock) -> None:
        if dock in self.docks:
            self._remove(dock)
            self._announce()

    def _remove(self, dock: DisplayDock) -> None:
        self.docks.remove(dock)
        self.removeDockWidget(dock)
        dock.setObjectName("")  # Until it is deleted, it would be taken for its successor.
        dock.deleteLater()

    def _reset_layout(self) -> None:
        self.restore_layout("")
        self.layout_changed.emit()

    def _announce(self) -> None:
        if (text := self.saved_layout()) != self._announced:
            self._announced = text
            self.layout_changed.emit()

    def _apply_theme(self) -> None:
        if self.docks and (style := _STYLE.format(c=theme.colours)) != self.styleSheet():
            self.setStyleSheet(style)


def _newest_s(histories: list[History]) -> float:
    return max((float(history.last_seen_s.max()) for history in histories), default=-math.inf)
