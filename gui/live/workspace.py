"""The Live workspace: every channel as it happens."""

import copy
import time
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from acquisition.recording.messages import RigOpened, RunEnded, Samples
from acquisition.sessions.metadata import Label
from configs.preferences import LiveView
from gui import widgets, wording
from gui.live.diagnose_button import DiagnoseButton, Shown
from gui.live.displays.area import DisplayArea
from gui.live.history import LONGEST_S, History
from gui.live.readings import live_reading, trouble_with
from gui.live.run_band import on_rig_timeline
from gui.live.step_strip import StepStrip
from gui.live.toolbar import LiveToolbar
from gui.live.verdict_panel import VerdictPanel
from gui.plots.strip_chart import StripChart
from gui.shell import Shell
from resources.messages import _

_FRAME_MS = 25
_READOUT_MS = 250
_SILENT_S = 2.0
_REMEMBERED_RIGS = 30


class LiveWorkspace(QWidget):
    def __init__(self, shell: Shell, keys: QWidget) -> None:
        super().__init__()
        self._shell, self._bench = shell, shell.bench
        self._opened: RigOpened | None = None
        self._histories: list[History] = []
        self._frozen: list[History] | None = None
        self._past_runs: list[Label] = []
        self.now_s = self._drawn_s = self._heard_at = 0.0

        self.chart = StripChart({_("Recorded"): _("Press Record to keep a run.")}, readout_px=190)
        self.verdicts = VerdictPanel(shell, self.chart)
        self.displays = DisplayArea(
            widgets.panel(widgets.column(self.chart, self.verdicts.strip, spacing=0))
        )
        self.diagnose = DiagnoseButton(shell, self._shown)
        self.steps = StepStrip(shell)
        self.tools = tools = LiveToolbar(
            shell.bench, self.displays.add_button, self.diagnose, self.steps
        )
        self._pages = QStackedWidget()
        self._waiting = widgets.empty_view(_("No signal yet"), _("Choose a rig at the top left."))
        middle = widgets.row(self.displays, self.verdicts, spacing=6)
        body = widgets.column(tools, middle, keys, spacing=5, margin=7)
        body.setStretchFactor(middle, 1)
        self._pages.addWidget(widgets.panel(widgets.column(self._waiting)))
        self._pages.addWidget(widgets.panel(body))
        self.setLayout(widgets.column(self._pages))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        tools.span.currentIndexChanged.connect(self._change_span)
        tools.freeze.toggled.connect(self._apply_freeze)
        tools.channels_changed.connect(self._choose_channels)
        self.displays.layout_changed.connect(self.remember_view)
        self.displays.layout_changed.connect(shell.remember)
        self.chart.outdated.connect(self._draw)
        for opened in (shell.bench.rig_opened, shell.bench.rig_adjusted):
            opened.connect(lambda opened: self.displays.set_bearing(opened.rig.bearing))
        shell.bench.rig_opened.connect(self._start)
        shell.bench.samples.connect(self._add)
        shell.bench.run_ended.connect(self._keep_run)
        shell.bench.run_ended.connect(lambda: self.displays.turn_to_run(self.displays.tags))
        shell.bench.changed.connect(self._follow_tags)
        shell.bench.changed.connect(self._show_state)
        shell.campaign.changed.connect(self._show_state)
        for interval_ms, work in (
            (_FRAME_MS, self._next_frame),
            (_READOUT_MS, self._show_readings),
        ):
            timer = QTimer(self, interval=interval_ms, timerType=Qt.TimerType.PreciseTimer)
            timer.timeout.connect(work)
            timer.start()
        self._show_state()

    def remember_view(self) -> None:
        if self._opened is not None:
            views, name = self._shell.preferences.live_views, self._opened.rig.name
            views.pop(name, None)
            views[name] = LiveView(
                span_s=self.tools.span.currentData(),
                hidden_channels=self.tools.hidden_channels,
                displays=self.displays.saved_layout(),
            )
            for oldest in list(views)[:-_REMEMBERED_RIGS]:
                del views[oldest]

    def _start(self, opened: RigOpened) -> None:
        self.remember_view()
        self._opened = None  # So that a half-restored view is not remembered.
        view = self._shell.preferences.live_views.get(opened.rig.name, LiveView())
        self._past_runs, self.now_s, self._heard_at = [], 0.0, time.perf_counter()
        self._frozen = None
        self.tools.show_rig(opened, view, self._bench.speed)
        # Not before, since the toolbar may redraw the last rig's lanes.
        self._histories = [History(stream) for stream in opened.streams]
        self.chart.set_streams(opened.streams, self.tools.hidden_channels)
        self.tools.freeze.setChecked(False)
        self._apply_freeze()
        self._pages.setCurrentIndex(1)
        self.displays.restore_layout(view.displays)
        self._opened = opened

    def _add(self, samples: Samples) -> None:
        for block in samples.blocks:
            self._histories[block.stream].add(block)
        self.now_s, self._heard_at = max(self.now_s, samples.until_s), time.perf_counter()

    def _keep_run(self, ended: RunEnded) -> None:
        recent = [label for label in self._past_runs if label.end_s > self.now_s - LONGEST_S]
        self._past_runs, self._drawn_s = recent + on_rig_timeline(ended.run), -1.0

    def _follow_tags(self) -> None:
        if (tags := self._bench.condition.tags) != self.displays.tags:
            self.displays.turn_to_run(tags)

    def _next_frame(self) -> None:
        if self._frozen is None and self._opened is not None and self.isVisible():
            if self.now_s != self._drawn_s:
                self._follow()
            self.displays.refresh(self.now_s, self._bench.speed)

    def _follow(self) -> None:
        self._drawn_s = now_s = self.now_s
        status = self._bench.status
        self.chart.bands[0].intervals = self._past_runs + on_rig_timeline(status.run)
        self.chart.show_events([m for m in status.markers if m.time_s > now_s - LONGEST_S], [])
        self.chart.set_range(now_s - self.tools.span.currentData(), now_s, zero_s=now_s)

    def _draw(self) -> None:
        histories, view, column_s = (
            self._frozen or self._histories,
            self.chart.view,
            self.chart.column_s,
        )
        self.chart.draw(lambda stream: histories[stream].trace(view.start_s, view.end_s, column_s))

    def _shown(self) -> Shown:
        histories, view = self._frozen or self._histories, self.chart.view
        held = copy.deepcopy([history.samples() for history in histories])
        return [history.stream for history in histories], held, (view.start_s, view.end_s)

    def _change_span(self) -> None:
        if self._frozen is None:
            self._follow()
        else:
            end_s = self.chart.view.end_s
            self.chart.move_to(end_s - self.tools.span.currentData(), end_s)

    def _choose_channels(self) -> None:
        self.chart.set_streams([h.stream for h in self._histories], self.tools.hidden_channels)

    def _apply_freeze(self) -> None:
        self._frozen = self.chart.limits_s = self.chart.view.cursor_s = None
        self.chart.select(None)
        self._follow()
        if self.tools.freeze.isChecked():
            self._frozen = copy.deepcopy(self._histories)
            first_s = min(self.chart.view.start_s, max(self.now_s - LONGEST_S, 0.0))
            self.chart.limits_s = first_s, self.now_s
        self.displays.set_histories(self._frozen or self._histories)
        self._show_state()

    def _show_readings(self) -> None:
        if not self.isVisible():
            return
        status, silent = self._bench.status, time.perf_counter() - self._heard_at > _SILENT_S
        self.verdicts.refresh(self.now_s, silent)
        for lane, stream, row in self.chart.shown():
            reading = live_reading(self._histories[stream], row, self.now_s, self._bench.speed)
            if status.ended or silent:
                reading = replace(reading, warning=_("ENDED") if status.ended else _("STALE"))
            lane.readout.show_reading(
                replace(reading, alarm=trouble_with(lane.channel.name, status))
            )

    def _show_state(self) -> None:
        bench, opened = self._bench, self._bench.opened
        self._waiting.setVisible(opened is None and not bench.is_opening)
        self.tools.restart.setEnabled(not bench.is_recording)
        self.steps.refresh()
        self.tools.summary.setVisible(self._frozen is not None or not self.steps.has_news)
        if opened is None:
            return
        text = wording.channels(opened.streams)
        if opened.end_s is not None:
            text += f"  ·  {wording.clock(self.now_s)} / {wording.clock(opened.end_s)}"
        if self._frozen is not None:
            text = _("FROZEN. Drag to pan, scroll to zoom. The readouts stay live.")
            if bench.is_recording:
                text = _("FROZEN, and still recording. Drag to pan, scroll to zoom.")
            if self.steps.has_news:
                text = _("FROZEN")
        self.tools.summary.setText(text)
        widgets.set_tone(self.tools.summary, "" if self._frozen is None else "warning")
