"""The recorder's events as Qt signals, and what the window knows of its state."""

import time
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from acquisition.recording.messages import (
    Acknowledge,
    AddMarker,
    Event,
    OpenRig,
    RigAdjusted,
    RigOpened,
    RigRefused,
    RunEnded,
    RunStatus,
    Samples,
    SetCondition,
    SetSpeed,
    StartRun,
    Status,
    StopRun,
    Verdicts,
)
from acquisition.recording.process import RecorderProcess
from analysis.live import DIAGNOSER
from configs.rig import Rig

_UNRESPONSIVE_S = 3.0


class Bench(QObject):
    rig_opened = Signal(RigOpened)
    rig_adjusted = Signal(RigOpened)  # The same streams, on the same timeline.
    rig_refused = Signal(RigRefused)
    samples = Signal(Samples)
    verdicts = Signal(Verdicts)
    run_started = Signal(RunStatus)
    run_ended = Signal(RunEnded)
    died = Signal(object)  # With the run that was going on, if any.
    changed = Signal()

    def __init__(self, parent: QObject, process: RecorderProcess) -> None:
        super().__init__(parent)
        self.process = process
        self.opened: RigOpened | None = None
        self.status = Status()
        self.condition = SetCondition(None, None)
        self.speed = 1.0
        self._unanswered, self._opening_since = 0, 0.0
        self.is_switching_run = False  # Record or Stop was pressed, and has not taken effect yet.
        self.is_responding = True
        self._heard_at = time.perf_counter()
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @property
    def is_opening(self) -> bool:
        return self._unanswered > 0

    @property
    def is_recording(self) -> bool:
        """True from Record until the last run is closed, also while waiting for a trigger."""
        return self.status.run is not None or self.status.sequence is not None

    def open_rig(self, rig: Rig, keep_running: bool = False) -> None:
        self._open(OpenRig(rig, keep_running=keep_running))

    def restart(self, *first: StartRun) -> None:
        """Play the rig again from time zero, as it is set now."""
        if self.opened is not None:
            self._open(OpenRig(self.opened.rig, (self.condition, SetSpeed(self.speed), *first)))

    def set_condition(self, condition: SetCondition) -> None:
        self.condition = condition
        self.process.send(condition)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.process.send(SetSpeed(speed))

    def add_marker(self, text: str) -> None:
        self.process.send(AddMarker(text))

    def acknowledge(self) -> None:
        self.process.send(Acknowledge())

    def start_run(self, order: StartRun) -> None:
        self.is_switching_run = True
        if self.status.ended:
            self.restart(order)
        else:
            self.process.send(order)
        self.changed.emit()

    def stop_run(self) -> None:
        self.is_switching_run = True
        self.process.send(StopRun())
        self.changed.emit()

    def shut_down(self) -> None:
        self._timer.stop()
        if self.is_opening and not self.is_switching_run:
            self.process.kill()
        self.process.close()

    def _open(self, order: OpenRig) -> None:
        if self.is_recording:
            return
        is_stuck = self.is_opening and time.perf_counter() - self._opening_since > _UNRESPONSIVE_S
        if is_stuck or not self.process.is_alive():
            self.process.kill()  # It may be loading a huge file that is no longer wanted.
            self._unanswered = 0
            self.process, self.opened = RecorderProcess(), None
            self._timer.start()
        self._unanswered += 1
        self._opening_since = time.perf_counter()
        self.process.send(replace(order, diagnoser=DIAGNOSER))
        self.changed.emit()

    def _poll(self) -> None:
        events = self.process.take_events()
        for event in events:
            self._notice(event)
        if not events and not self.process.is_alive():
            self._timer.stop()
            run, self.status = self.status.run, Status()
            was_opening, self._unanswered, self.is_switching_run = self.is_opening, 0, False
            self.is_responding = False
            self.died.emit(run)
            if not was_opening:  # Otherwise the rig itself may be what kills it.
                self.restart()
            self.changed.emit()
            return
        silent_s = time.perf_counter() - self._heard_at
        responding = silent_s < _UNRESPONSIVE_S or self.is_opening or self.opened is None
        if responding != self.is_responding:
            self.is_responding = responding
            self.changed.emit()

    def _notice(self, event: Event) -> None:
        if isinstance(event, Samples):
            self.samples.emit(event)
            return
        self._heard_at = time.perf_counter()
        match event:
            case RigOpened():
                if self.opened is None or event.rig != self.opened.rig:
                    self.speed = event.speed
                self.opened, self._unanswered = event, max(self._unanswered - 1, 0)
                self.status = Status()
                self.rig_opened.emit(event)
            case RigAdjusted():
                self.opened, self._unanswered = event.opened, max(self._unanswered - 1, 0)
                self.status = replace(
                    self.status, channels={}, models=[]
                )  # Those were the old rig's.
                self.rig_adjusted.emit(event.opened)
            case RigRefused():
                self._unanswered, self.is_switching_run = max(self._unanswered - 1, 0), False
                self.rig_refused.emit(event)
            case Status():
                before, was_recording, self.status = self.status, self.is_recording, event
                if self.is_recording and not was_recording:
                    self.is_switching_run = False
                if event.run is not None and before.run is None:
                    self.run_started.emit(event.run)
            case Verdicts():
                self.verdicts.emit(event)
                return
            case RunEnded():
                self.status = replace(self.status, run=None)
                if event.is_last:
                    self.status = replace(self.status, sequence=None)
                self.is_switching_run = False
                self.run_ended.emit(event)
        self.changed.emit()
