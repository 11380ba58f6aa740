"""The Live workspace: every channel as it happens."""

import copy
import time
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from acquisition.recording.messages import RigOpened, RunEnded, RunStatus, Samples
from acquisition.sessions.metadata import Label
from gui import widgets, wording
from gui.live.history import LONGEST_S, History
from gui.live.readings import live_reading
from gui.plots.strip_chart import StripChart
from gui.shell import Shell
from resources.messages import _

_SPANS_S = [0.05, 0.2, 1, 2, 5, 10, 30, 60, 120, 300, LONGEST_S]
_SPEEDS = [1, 2, 5, 10, 30, 100]
_FRAME_MS = 28
_READOUT_MS = 250
_SILENT_S = 2.0


class LiveWorkspace(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._bench = bench = shell.bench
        self._opened: RigOpened | None = None
        self._histories: list[History] = []
        self._frozen: list[History] | None = None
        self._past_runs: list[Label] = []
        self.now_s = self._drawn_s = self._heard_at = 0.0

        self.chart = StripChart({_("Recorded"): _("Press Record to keep a run.")}, readout_px=190)
        self.summary = widgets.label(role="muted")
        self.span = widgets.ComboBox(6)
        self.speed = widgets.ComboBox(4)
        self.restart = widgets.button(_("Restart"), bench.restart, "skip-previous")
        self.freeze = widgets.button(_("Freeze"), self._toggle_freeze, "pause")
        self.freeze.setCheckable(True)
        self.freeze.setShortcut("Ctrl+Space")
        self.freeze.setToolTip(_("Hold the traces still. Recording goes on. (Ctrl+Space)"))
        self._replay_controls = widgets.panel(
            widgets.row(widgets.label(_("Speed"), "muted"), self.speed, self.restart, 10)
        )
        tools = widgets.row(
            54,
            self.summary,
            widgets.STRETCH,
            self._replay_controls,
            widgets.label(_("Show"), "muted"),
            self.span,
            self.freeze,
        )
        self._pages = QStackedWidget()
        self._waiting = widgets.empty_view(_("No signal yet"), _("Choose a rig at the top left."))
        self._pages.addWidget(self._waiting)
        self._pages.addWidget(widgets.panel(widgets.column(tools, self.chart, spacing=6, margin=8)))
        self.setLayout(widgets.column(self._pages))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self.span.currentIndexChanged.connect(self._change_span)
        self.speed.currentIndexChanged.connect(lambda: bench.set_speed(self.speed.currentData()))
        self.chart.outdated.connect(self._draw)
        bench.rig_opened.connect(self._start)
        bench.samples.connect(self._add)
        bench.run_ended.connect(self._keep_run)
        bench.changed.connect(self._show_state)
        for interval_ms, work in (
            (_FRAME_MS, self._next_frame),
            (_READOUT_MS, self._show_readings),
        ):
            timer = QTimer(self, interval=interval_ms, timerType=Qt.TimerType.PreciseTimer)
            timer.timeout.connect(work)
            timer.start()
        self._show_state()

    def _start(self, opened: RigOpened) -> None:
        if self._opened is None or self._opened.rig != opened.rig:
            fastest_hz = max(stream.rate_hz for stream in opened.streams)
            usual_s = 300 if fastest_hz < 5 else 30 if fastest_hz < 500 else 2
            fitting_s = min(
                span_s for span_s in _SPANS_S if span_s >= min(opened.end_s or usual_s, usual_s)
            )
            span_s = opened.rig.history_s or fitting_s
            _offer(self.span, {s: wording.duration(s) for s in (*_SPANS_S, span_s)}, span_s)
            _offer(self.speed, {s: f"{s:g}×" for s in (*_SPEEDS, opened.speed)}, opened.speed)
        self._opened = opened
        self._histories = [History(stream) for stream in opened.streams]
        self._past_runs, self.now_s, self._heard_at = [], 0.0, time.perf_counter()
        self.freeze.setChecked(False)
        self._frozen = None
        self.chart.set_streams(opened.streams)
        self._toggle_freeze()
        self._replay_controls.setVisible(opened.replayed)
        self._pages.setCurrentIndex(1)

    def _add(self, samples: Samples) -> None:
        for block in samples.blocks:
            self._histories[block.stream].add(block)
        self.now_s, self._heard_at = max(self.now_s, samples.until_s), time.perf_counter()

    def _keep_run(self, ended: RunEnded) -> None:
        self._past_runs = [
            label for label in self._past_runs if label.end_s > self.now_s - LONGEST_S
        ]
        self._past_runs += _on_rig_timeline(ended.run)
        self._drawn_s = -1.0

    def _next_frame(self) -> None:
        if self._frozen is None and self.now_s != self._drawn_s and self.isVisible():
            self._follow()

    def _follow(self) -> None:
        self._drawn_s = now_s = self.now_s
        self.chart.bands[0].intervals = self._past_runs + _on_rig_timeline(self._bench.status.run)
        self.chart.set_range(now_s - self.span.currentData(), now_s, zero_s=now_s)

    def _draw(self) -> None:
        histories, view, column_s = (
            self._frozen or self._histories,
            self.chart.view,
            self.chart.column_s,
        )
        self.chart.draw(lambda stream: histories[stream].trace(view.start_s, view.end_s, column_s))

    def _change_span(self) -> None:
        if self._frozen is None:
            self._follow()
        else:
            end_s = self.chart.view.end_s
            self.chart.move_to(end_s - self.span.currentData(), end_s)

    def _toggle_freeze(self) -> None:
        self._follow()
        self._frozen = self.chart.limits_s = self.chart.view.cursor_s = None
        self.chart.select(None)
        if self.freeze.isChecked():
            self._frozen = copy.deepcopy(self._histories)
            first_s = min(self.chart.view.start_s, max(self.now_s - LONGEST_S, 0.0))
            self.chart.limits_s = first_s, self.now_s
        else:
            self._follow()
        self._show_state()

    def _show_readings(self) -> None:
        if not self.isVisible():
            return
        silent = time.perf_counter() - self._heard_at > _SILENT_S
        for lane, stream, row in self.chart.shown():
            reading = live_reading(self._histories[stream], row, self.now_s, self._bench.speed)
            if self._bench.status.ended:
                reading = replace(reading, warning=_("ENDED"))
            elif silent:
                reading = replace(reading, warning=_("STALE"))
            lane.readout.show_reading(reading)

    def _show_state(self) -> None:
        bench, opened = self._bench, self._opened
        self._waiting.setVisible(opened is None and not bench.is_opening)
        self.restart.setEnabled(not bench.is_recording)
        if opened is None:
            return
        text = wording.channels(opened.streams)
        if opened.end_s is not None:
            text += f"  ·  {wording.clock(self.now_s)} / {wording.clock(opened.end_s)}"
        if self._frozen is not None:
            text = _("FROZEN. Drag to pan, scroll to zoom. The readouts stay live.")
            if bench.is_recording:
                text = _("FROZEN, and still recording. Drag to pan, scroll to zoom.")
        self.summary.setText(text)
        widgets.set_tone(self.summary, "" if self._frozen is None else "warning")


def _offer(box: widgets.ComboBox, titles: dict[float, str], chosen: float) -> None:
    box.offer([(titles[value], float(value)) for value in sorted(titles)])
    box.blockSignals(True)
    box.setCurrentIndex(sorted(titles).index(chosen))
    box.blockSignals(False)


def _on_rig_timeline(run: RunStatus | None) -> list[Label]:
    """A run's labels, with its unlabelled stretches filled in, so that all of it shows."""
    if run is None:
        return []
    shown, reached_s = [], 0.0
    for label in [*run.labels, Label(label="", start_s=run.elapsed_s, end_s=run.elapsed_s)]:
        shown += [
            (_("not labelled"), reached_s, label.start_s),
            (label.label, label.start_s, label.end_s),
        ]
        reached_s = label.end_s
    return [
        Label(label=name, start_s=run.start_s + start_s, end_s=run.start_s + end_s)
        for name, start_s, end_s in shown
        if end_s > start_s
    ]
