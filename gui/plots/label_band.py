"""A strip of labels that the mouse can trim and move."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal

from acquisition.sessions.labels import label_at, moved, trimmed
from acquisition.sessions.metadata import Label
from gui.plots.band import Band
from gui.plots.time_box import TimeView


class LabelBand(Band):
    """Dragging an edge trims, dragging the chosen label moves it, and any other drag selects."""

    reshaped = Signal(object, float, float)  # A label, and its new start and end.
    slid = Signal(object, float)

    def __init__(self, view: TimeView, hint: str) -> None:
        super().__init__(view, hint)
        self.duration_s = 0.0
        self.snap: Callable[[float], float] = lambda time_s: time_s
        self._held: tuple[Label, float | None] | None = None  # With the edge that is held.
        self._before: Sequence[Label] = []

    def pointer_at(self, x: float) -> Qt.CursorShape:
        if (held := self._hold(x)) is None:
            return super().pointer_at(x)
        return Qt.CursorShape.OpenHandCursor if held[1] is None else Qt.CursorShape.SplitHCursor

    def mouseDragEvent(self, event: Any) -> None:
        pressed_x = event.buttonDownPos().x()
        if event.isStart() and event.button() == Qt.MouseButton.LeftButton:
            selects = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._held, self._before = None if selects else self._hold(pressed_x), self.intervals
        if self._held is None:
            super().mouseDragEvent(event)
            return
        event.accept()
        (label, edge_s), labels = self._held, list(self._before)
        by_s = self.time_at(event.pos().x()) - self.time_at(pressed_x)
        start_s, end_s = label.start_s, label.end_s
        if edge_s is None:
            by_s = self.snap(start_s + by_s) - start_s
        elif edge_s == start_s:
            start_s = self.snap(self.time_at(event.pos().x()))
        else:
            end_s = self.snap(self.time_at(event.pos().x()))
        if event.isFinish():
            self._held = None
            self.show_intervals(self._before)
            if edge_s is None:
                self.slid.emit(label, by_s)
            elif start_s < end_s:
                self.reshaped.emit(label, start_s, end_s)
        elif edge_s is None:
            self.show_intervals(moved(labels, label, by_s, self.duration_s))
        elif start_s < end_s:
            self.show_intervals(trimmed(labels, label, start_s, end_s, self.duration_s))

    def _hold(self, x: float) -> tuple[Label, float | None] | None:
        under = label_at(self.intervals, self.time_at(x))
        for label in filter(None, (self.chosen, under, *self.intervals)):
            if (edge_s := self.nearest((label.start_s, label.end_s), x)) is not None:
                return label, edge_s
        return (under, None) if under is not None and under == self.chosen else None
