"""The Compare tool: other runs laid over the open one, each with a time shift."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QWidget

from acquisition.sessions.overview import Overview
from acquisition.sessions.session import Session
from analysis.alignment import landmarks
from gui import widgets
from gui.background import Reader
from gui.library import Library
from gui.plots.session_traces import SessionTraces
from gui.review.chart import ReviewChart
from gui.theme import theme
from resources.messages import _
from resources.progress import Progress

MOST_OVERLAYS = 5  # One for each colour that is left.


class CompareTool(QWidget):
    def __init__(self, chart: ReviewChart, library: Library, refuse: Callable[[str], None]) -> None:
        super().__init__()
        self._chart, self._library, self._refuse = chart, library, refuse
        self.other, self.align = widgets.ComboBox(30), widgets.ComboBox(18)
        self.other.setAccessibleName(_("Overlay a run"))
        self.align.setAccessibleName(_("Line up on"))
        self.status = widgets.label(role="muted")
        self.shifts: dict[int, QDoubleSpinBox] = {}
        self._rows = QGridLayout()
        self._rows.setSpacing(4)
        self.reader = Reader(self)
        self.reader.done.connect(self._add)
        self.reader.failed.connect(refuse)
        self.reader.failed.connect(self.status.clear)
        self.reader.progressed.connect(lambda share: self.status.setText(f"{share:.0%}"))
        top = widgets.row(self.other, 8, widgets.label(_("Line up on"), "muted"), self.align)
        top.addWidget(widgets.grows(self.status))
        self.setLayout(widgets.column(top, self._rows, widgets.STRETCH, spacing=4))
        self.other.activated.connect(self._pick)
        self.align.activated.connect(self._line_up)
        library.changed.connect(self._offer)
        theme.changed.connect(self._list)

    def overlay(self, paths: list[Path]) -> None:
        def load(progress: Progress) -> list[Overview]:
            parts = (progress.part(n / len(paths), (n + 1) / len(paths)) for n in range(len(paths)))
            return [Overview(Session(p), progress=x) for p, x in zip(paths, parts, strict=True)]

        if len(self._chart.overlays) + len(paths) > MOST_OVERLAYS:
            text = _("At most {count} runs can be laid over another.")
            self._refuse(text.format(count=MOST_OVERLAYS))
        else:
            self.reader.start(load)

    def clear(self) -> None:
        self.reader.cancel()
        self.status.clear()
        for hue in list(self._chart.overlays):
            self._remove(hue)

    def showEvent(self, _event: object) -> None:
        self._offer()

    def follow_session(self) -> None:
        self._offer()
        self._list()

    def _offer(self) -> None:
        session = self._chart.session
        if session is None or not self.isVisible():
            return
        others = [other.overview.session for other in self._chart.overlays.values()]
        shown = {session.path, *(other.path for other in others)}
        entries = [entry for entry in self._library.entries if entry.path not in shown]
        runs = [(entry.metadata.name, str(entry.path)) for entry in entries if entry.metadata]
        self.other.offer([(_("Overlay a run…"), ""), *runs])
        self.other.setCurrentIndex(0)
        theirs = [landmarks(other.metadata) for other in others]
        shared = [name for name in landmarks(session.metadata) if all(name in t for t in theirs)]
        self.align.offer([(name, name) for name in shared])
        self.align.setEnabled(bool(others))

    def _pick(self) -> None:
        if path := self.other.currentData():
            self.overlay([Path(path)])

    def _add(self, overviews: list[Overview]) -> None:
        self.status.clear()
        chart = self._chart
        free = [hue for hue in range(1, MOST_OVERLAYS + 1) if hue not in chart.overlays]
        for hue, overview in zip(free, overviews, strict=False):
            chart.overlays[hue] = SessionTraces(self, overview)
            chart.overlays[hue].sharpened.connect(chart.redraw)
        self.follow_session()
        self._line_up(free[: len(overviews)])
        chart.redraw()
        if chart.session and not any(
            hue == free[0] for lane in chart.lanes for _trace, hue in lane.overlays
        ):
            self.status.setText(_("It has none of the channels in view, by name and unit."))

    def _remove(self, hue: int) -> None:
        self._chart.overlays.pop(hue).close()
        self.follow_session()
        self._chart.redraw()

    def _line_up(self, only: object = None) -> None:
        session, name = self._chart.session, self.align.currentData()
        for hue, other in self._chart.overlays.items():
            ours = landmarks(session.metadata) if session else {}
            theirs = landmarks(other.overview.session.metadata)
            if name in ours and name in theirs and (not isinstance(only, list) or hue in only):
                self.shifts[hue].setValue(ours[name] - theirs[name])

    def _shift(self, other: SessionTraces, shift_s: float) -> None:
        other.shift_s = shift_s
        self._chart.redraw()

    def _list(self) -> None:
        while (item := self._rows.takeAt(0)) is not None:
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        self.shifts = {}
        for place, (hue, other) in enumerate(self._chart.overlays.items()):
            name = widgets.label("━  " + other.overview.session.metadata.name)
            name.setMinimumWidth(1)
            name.setStyleSheet(f"color: {theme.colours.series[hue]}")
            self.shifts[hue] = shift = QDoubleSpinBox(suffix=" s", minimum=-1e7, maximum=1e7)
            rate_hz = max(stream.rate_hz for stream in other.overview.session.metadata.streams)
            shift.setDecimals(3 if rate_hz <= 1000 else 6)
            shift.setSingleStep(0.1 if rate_hz <= 1000 else 0.001)
            shift.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
            shift.setFixedWidth(110)
            shift.setToolTip(_("Time shift. Type it, or use the wheel or the arrow keys."))
            shift.setAccessibleName(_("Time shift"))
            shift.setValue(other.shift_s)
            shift.valueChanged.connect(partial(self._shift, other))
            remove = widgets.icon_button("close", _("Remove"), partial(self._remove, hue), "flat")
            row = widgets.panel(widgets.row(shift, widgets.grows(name), remove, spacing=6))
            self._rows.addWidget(row, *divmod(place, 2))
