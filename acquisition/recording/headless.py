"""Recording with no window."""

import math
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from acquisition.recording import messages as said
from acquisition.recording.logbook import Logbook
from acquisition.recording.recorder import Recorder
from acquisition.recording.run_check import check_run
from acquisition.sessions.verdicts import Verdict
from configs.rig import Rig
from resources.messages import UserError, _
from resources.progress import SILENT, Progress


def record(
    rig: Rig,
    order: said.StartRun,
    level: str | None = None,
    progress: Progress = SILENT,
    warn: Callable[[str], None] = lambda text: None,
) -> Path:
    """Record in this process, and return the last session."""
    return record_all(rig, order, level, progress, warn)[-1]


def record_all(
    rig: Rig,
    order: said.StartRun,
    level: str | None = None,
    progress: Progress = SILENT,
    warn: Callable[[str], None] = lambda text: None,
    diagnoser: str = "",
    tell: Callable[[str, Verdict], None] = lambda model, window: None,
) -> list[Path]:
    """Record what one press of Record would. Cancelling ends the run early, and keeps it.

    A rig with models needs a `diagnoser`. `tell` hears each of their verdicts as it comes.
    """
    watcher = _Watcher(progress, warn, lambda index, window: tell(rig.models[index].name, window))
    scheme = next((s for s in rig.trial_schemes() if s.tag == order.tags.get("scheme")), None)
    order = replace(order, scheme=order.scheme or scheme, is_unattended=True)
    recorder = Recorder(Logbook(watcher.notice).publish)
    recorder.open(said.OpenRig(rig, (said.SetCondition(scheme, level), order), diagnoser=diagnoser))
    recorder.serve(lambda: watcher.is_done or progress.is_cancelled())
    if watcher.problem:
        raise UserError(watcher.problem)
    if watcher.refusals and (kept := [run for run in watcher.runs if run.samples_on_disk]):
        stopped = _("Recording stopped, because no source is left.")
        safe = _("The first {seconds:.1f} s are safe in {folder}.")
        safe = safe.format(seconds=kept[-1].elapsed_s, folder=kept[-1].folder)
        raise UserError(" ".join([stopped, *watcher.refusals, safe]))
    for source in watcher.status.sources:
        if source.rejected:
            text = _("{source}: {count:,} rejected. The latest: {text}")
            warn(text.format(source=source.title, count=source.rejected, text=source.last_rejected))
    if not any(run.samples_on_disk for run in watcher.runs):
        for run in watcher.runs:
            shutil.rmtree(run.folder)
        raise UserError(" ".join([_("Nothing was recorded."), *watcher.status.problems]))
    for run in watcher.runs:
        check = check_run(run)
        if not check.is_intact:
            raise UserError(f"{run.folder}: {check.doubts[0]}")
        for doubt in check.doubts:
            warn(f"{run.folder.name}: {doubt}")
    return [run.folder for run in watcher.runs]


class _Watcher:
    def __init__(
        self, progress: Progress, warn: Callable[[str], None], tell: Callable[[int, Verdict], None]
    ) -> None:
        self._progress, self._warn, self._tell = progress, warn, tell
        self.runs: list[said.RunStatus] = []
        self.status = said.Status()
        self.problem = ""
        self.refusals: list[str] = []  # Of every source, if they ended the recording.
        self.is_done = False
        self._end_s = math.inf
        self._told: set[str] = set()

    def notice(self, event: said.Event) -> None:
        match event:
            case said.RigOpened(end_s=float(end_s)):
                self._end_s = end_s
            case said.RunEnded():
                self.runs += [event.run] if event.run else []
                self.problem = event.problem
                self.is_done |= event.is_last
            case said.Verdicts():
                for window in event.windows:
                    self._tell(event.model, window)
            case said.Status():
                self._report(event)

    def _report(self, status: said.Status) -> None:
        self.status = status
        if all(source.state == "refused" for source in status.sources):
            if not self.is_done:
                self.refusals = list(status.problems)
            self.is_done = True
            return
        alarms = [shown.event for shown in status.alarms if shown.event.end_s is None]
        news = {*status.problems, *(_("Alarm: {text}").format(text=a.text) for a in alarms)}
        news |= {f"{m.identity.name}: {m.problem}" for m in status.models if m.problem}
        for text in sorted(news - self._told):
            self._warn(text)
        self._told = news
        if status.run is not None and status.sequence is not None:
            share = status.run.elapsed_s / min(status.sequence.length_s, self._end_s)
            text = _("Recording: {count:,} samples on disk").format(
                count=status.run.samples_on_disk
            )
            self._progress.report(min(share, 1.0), text)
        elif status.sequence is not None:
            self._progress.report(0.0, _("Waiting for the next run"))
