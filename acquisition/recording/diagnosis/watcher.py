"""One attached model: its worker, kept alive if it can be, and how far it has judged."""

import math
import time
from pathlib import Path

from acquisition.recording.diagnosis.worker import Failed, Judged, Order, Ready, Worker
from acquisition.recording.messages import ModelStatus
from acquisition.sessions.verdicts import ModelIdentity, Verdict, skipped
from configs.trial import model_name
from resources.messages import _, explain

_LOADING_S = 180.0  # The first time on a computer, kernels are compiled.
_SILENT_S = 15.0
_RESTART_AFTER_S = 2.0
_MOST_RESTARTS = 3  # In a row, each within `_SOUND_S` of the last.
_SOUND_S = 300.0


class Watcher:
    def __init__(self, diagnoser: str, file: Path) -> None:
        self._diagnoser, self.file = diagnoser, file
        self.identity = ModelIdentity(
            name=model_name(file), version=0, checksum="", engine="", classes=[]
        )
        self.ready: Ready | None = None
        self.problem = ""
        self.turn = -1  # The one that its worker has been told of.
        self.judged_s = 0.0  # On the present turn's timeline.
        self.is_finished = False
        self._is_idle = True
        self._worker: Worker | None = None
        self._restart_at = self._started_at = self._heard_at = 0.0
        self._restarts = 0

    @property
    def is_running(self) -> bool:
        return self._worker is not None

    @property
    def is_loading(self) -> bool:
        return self.ready is None and not self.problem

    @property
    def is_busy(self) -> bool:
        worker = self._worker
        return worker is not None and (worker.untaken_bytes > 0 or not self._is_idle)

    def status(self) -> ModelStatus:
        if (ready := self.ready) is not None:
            return ModelStatus(self.identity, ready.file, "watching", ready.problem, ready.window_s)
        state = "failed" if self.problem else "loading"
        return ModelStatus(self.identity, self.file, state, self.problem)

    def send(self, order: Order) -> None:
        if self._worker is not None:
            if not self.is_busy:
                self._heard_at = time.perf_counter()
            self._worker.send(order)

    def start_if_due(self) -> None:
        now = time.perf_counter()
        if self._worker is None and now >= self._restart_at:
            self.turn, self._started_at, self._heard_at = -1, now, now
            try:
                self._worker = Worker(self._diagnoser, self.file)
            except OSError as error:
                self._fail(explain(error))

    def try_again(self) -> None:
        """Its file may have been put right."""
        if self._worker is None:
            self._restart_at, self._restarts, self.problem = 0.0, 0, ""

    def take_verdicts(self) -> list[Verdict]:
        if (worker := self._worker) is None:
            return []
        windows, now = [], time.perf_counter()
        for reply in worker.take_replies():
            self._heard_at = now
            match reply:
                case Ready():
                    self.ready, self.identity, self.problem = reply, reply.identity, ""
                case Judged() if reply.turn == self.turn:
                    windows += reply.windows
                    self._is_idle, self.is_finished = reply.is_idle, reply.is_finished
                case Failed():
                    self._fail(reply.problem, reply.is_hopeless)
        is_silent = now - self._heard_at > (_SILENT_S if self.ready else _LOADING_S)
        if self._worker is not None and not worker.is_alive:
            self._fail(_("The model stopped unexpectedly."))
        elif self._worker is not None and (worker.is_swamped or (self.is_busy and is_silent)):
            self._fail(_("The model was too slow, and was stopped."))
        if windows:
            self.judged_s = windows[-1].end_s
        return windows

    def skip_to(self, time_s: float) -> list[Verdict]:
        if time_s <= self.judged_s:
            return []
        reason = self.problem or _("The run ended before the model had judged this.")
        start_s, self.judged_s = self.judged_s, time_s
        return [skipped(start_s, time_s, reason)]

    def stop(self, wait_s: float = 0.0) -> None:
        worker, self._worker, self.ready = self._worker, None, None
        if worker is not None:
            worker.stop(wait_s)

    def _fail(self, problem: str, is_hopeless: bool = False) -> None:
        self.stop()
        now = time.perf_counter()
        self._restarts = 1 if now - self._started_at > _SOUND_S else self._restarts + 1
        if is_hopeless or self._restarts > _MOST_RESTARTS:
            self.problem, self._restart_at = problem, math.inf
        else:
            self.problem = problem + " " + _("It is being started again.")
            self._restart_at = now + _RESTART_AFTER_S
