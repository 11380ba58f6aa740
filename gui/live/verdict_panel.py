"""The verdicts of the rig's models: cards beside the traces, and a strip under them."""

import math

from PySide6.QtWidgets import QWidget

from acquisition.recording.messages import RigOpened, RunEnded, Verdicts
from acquisition.sessions.verdicts import SKIPPED, Verdict
from gui import widgets
from gui.background import Reader
from gui.live.history import LONGEST_S
from gui.live.verdict_card import VerdictCard
from gui.plots.strip_chart import StripChart
from gui.plots.verdict_strip import VerdictStrip
from gui.shell import Shell
from resources.messages import _

TOPIC = "live diagnosis"
_WIDTH_PX = 280
_LATE_S = 1.0
_BEHIND_SHOWN_S = 10.0


class VerdictPanel(QWidget):
    def __init__(self, shell: Shell, chart: StripChart) -> None:
        super().__init__()
        self._shell, self._bench = shell, shell.bench
        self.strip = VerdictStrip(chart)
        self.cards: list[VerdictCard] = []
        self._files: list[str] = []
        self._now_s, self._is_silent, self._told = 0.0, False, ""
        self._column = widgets.column(spacing=6)
        self.setLayout(self._column)
        self.setFixedWidth(_WIDTH_PX)
        self.hide()
        self._bench.rig_opened.connect(self._start)
        self._bench.rig_adjusted.connect(self._adjust)
        self._bench.verdicts.connect(self._add)
        self._queueing = Reader(self)
        self._queueing.done.connect(self._tell_unqueued)
        self._bench.run_ended.connect(self._queue_doubtful)
        self._bench.changed.connect(self._tell_trouble)

    def refresh(self, now_s: float, is_silent: bool) -> None:
        self._now_s, self._is_silent = now_s, is_silent
        status = self._bench.status
        longest_s = max((model.window_s for model in status.models), default=0)
        self.strip.least_span_s = min(10 * math.ceil(2 * longest_s), LONGEST_S)
        for card, model, (_name, stretches) in zip(
            self.cards, status.models, self.strip.rows, strict=False
        ):
            card.show_earlier(stretches, now_s)
            # A run begins its windows anew.
            since_s = max(
                card.latest.end_s if card.latest else 0, status.run.start_s if status.run else 0
            )
            is_late = now_s > since_s + model.window_s + _LATE_S * self._bench.speed
            staleness = _("ENDED") if status.ended else _("STALE") * (is_late or is_silent)
            card.show_state(model, staleness)

    def _adjust(self, opened: RigOpened) -> None:
        if [model.file for model in opened.rig.models] != self._files:
            self._start(opened)

    def _start(self, opened: RigOpened) -> None:
        for card in self.cards:
            card.hide()
            card.deleteLater()
        self._files = [model.file for model in opened.rig.models]
        self.cards = [VerdictCard() for _file in self._files]
        for card in self.cards:
            self._column.addWidget(card, 1)
        self.strip.show_rows([(model.name, []) for model in opened.rig.models])
        self.setVisible(bool(self.cards))

    def _add(self, verdicts: Verdicts) -> None:
        stretches = self.strip.rows[verdicts.model][1]
        for window in verdicts.windows:
            _lay_over(stretches, window)
            if window.verdict != SKIPPED:
                self.cards[verdicts.model].take(window)
        while stretches[0].end_s < stretches[-1].end_s - LONGEST_S:
            del stretches[0]
        self.refresh(self._now_s, self._is_silent)

    def _queue_doubtful(self, ended: RunEnded) -> None:
        opened, run = self._bench.opened, ended.run
        if run is not None and opened is not None and (models := opened.rig.models):
            from analysis.live.doubts import queue_doubtful

            self._queueing.start(lambda progress: queue_doubtful(run.folder, models))

    def _tell_unqueued(self, problems: list[str]) -> None:
        if problems:
            self._shell.banners.post("review queue", "\n".join(problems), "warning")

    def _tell_trouble(self) -> None:
        """In a banner, which shows in every workspace."""
        troubles = []
        for model, (name, stretches) in zip(
            self._bench.status.models, self.strip.rows, strict=False
        ):
            recent = [s for s in stretches[-40:] if s.end_s > stretches[-1].end_s - _BEHIND_SHOWN_S]
            lag = next((s.reason for s in reversed(recent) if s.verdict == SKIPPED), "")
            if problem := model.problem or lag:
                troubles.append(f"{name}: {problem}")
        if (text := "\n".join(troubles)) != self._told:
            self._told = text
            if text:
                text += " " + _("Recording is not affected.")
                self._shell.banners.post(TOPIC, text, "warning")
            else:
                self._shell.banners.clear(TOPIC)


def _lay_over(stretches: list[Verdict], window: Verdict) -> None:
    while stretches and stretches[-1].start_s >= window.start_s:
        stretches.pop()
    if stretches and (last := stretches[-1]).end_s > window.start_s - 1e-6:
        is_same = last.label == window.label
        stretches[-1] = last.model_copy(
            update={"end_s": window.end_s if is_same else window.start_s}
        )
        if is_same:
            return
    stretches.append(window)
