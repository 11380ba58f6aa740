"""The recorder: it takes commands and samples from one queue, in the order they happened."""

import queue
import time
from collections.abc import Callable
from contextlib import suppress

from acquisition.formats.options import NeedsOption
from acquisition.recording.feed import Feed
from acquisition.recording.messages import (
    Command,
    Event,
    OpenRig,
    Quit,
    RigRefused,
    RunEnded,
    Samples,
    SetCondition,
    SetSpeed,
    StartRun,
    Status,
    StopRun,
)
from acquisition.recording.run import Run
from acquisition.sessions.session import Session
from resources.messages import _, explain

_BACKLOG_READS = 1500  # Half a minute of one source: how long the disk may stall without harm.
_STATUS_EVERY_S = 0.1
_SILENT_SOURCE_S = 2.0  # How long the end of a run waits for a source that sends nothing.


class Recorder:
    """`publish` is called from several threads, and must never block."""

    def __init__(self, publish: Callable[[Event], None]) -> None:
        self._publish = publish
        self._inbox: queue.Queue[tuple[Feed | None, Samples | Command, float]]
        self._inbox = queue.Queue(_BACKLOG_READS)
        self._feed: Feed | None = None
        self._run: Run | None = None
        self._reached_s: list[float] = []
        self._heard_at: list[float] = []
        self._quitting = False

    def open(self, order: OpenRig) -> None:
        feed = Feed(order.rig)
        if self._feed is not None:
            self._feed.stop()
        self._feed = feed
        self._reached_s = [0.0] * len(feed.problems)
        self._heard_at = [time.perf_counter()] * len(feed.problems)
        self._publish(feed.opened)
        for command in order.first:
            self._guarded(command, 0.0)

        def deliver(samples: Samples) -> None:
            self._publish(samples)
            self._inbox.put((feed, samples, samples.until_s))

        feed.start(deliver)

    def submit(self, command: Command) -> None:
        """Queue a command from any thread. It counts from now, however busy the disk is."""
        feed = self._feed
        self._inbox.put((feed, command, feed.now_s() if feed else 0.0))

    def serve(self, should_quit: Callable[[], bool] = lambda: False) -> None:
        """Work until told to quit, and until any run is closed."""
        reported_at = 0.0
        try:
            while self._run is not None or not self._quitting:
                if should_quit() and not self._quitting:
                    self._guarded(Quit(), self._now_s())
                try:
                    feed, item, at_s = self._inbox.get(timeout=0.05)
                except queue.Empty:
                    self._guarded(None, 0.0)
                else:
                    if feed is self._feed:
                        self._guarded(item, at_s)
                    elif not isinstance(item, Samples):
                        self._guarded(item, self._now_s())
                if self._feed and time.perf_counter() - reported_at >= _STATUS_EVERY_S:
                    reported_at = time.perf_counter()
                    self._publish(self._status(self._feed))
        finally:
            if self._run is not None:
                self._run.abandon()
            if self._feed is not None:
                self._feed.stop()

    def _now_s(self) -> float:
        return self._feed.now_s() if self._feed else 0.0

    def _status(self, feed: Feed) -> Status:
        return Status(
            run=self._run.status(feed.now_s()) if self._run else None,
            problems=[problem for problem in feed.problems if problem],
            ended=min(self._reached_s) >= feed.end_s,
        )

    def _guarded(self, item: Samples | Command | None, at_s: float) -> None:
        try:
            self._handle(item, at_s)
            if self._run is not None:
                self._run.keep_safe()
                self._close_if_complete(self._run)
        except OSError as error:
            self._give_up(explain(error))

    def _handle(self, item: Samples | Command | None, at_s: float) -> None:
        feed, run = self._feed, self._run
        match item:
            case Samples():
                self._reached_s[item.source] = item.until_s
                self._heard_at[item.source] = time.perf_counter()
                if run is not None:
                    for block in item.blocks:
                        run.add(block)
            case SetCondition() if feed is not None:
                feed.condition = item
                if run is not None and at_s < run.end_s:
                    run.set_level(item.level, at_s)
            case StartRun() if run is None:
                self._start(item, at_s)
            case StopRun() | Quit():
                self._quitting |= isinstance(item, Quit)
                if run is not None:
                    run.end_s = min(run.end_s, at_s)
            case OpenRig():
                self._switch(item)
            case SetSpeed() if feed is not None:
                feed.set_speed(item.speed)

    def _switch(self, order: OpenRig) -> None:
        rig = order.rig
        if self._run is not None:
            self._publish(RigRefused(rig, _("Stop the run before changing the rig."), None))
            return
        try:
            self.open(order)
        except Exception as error:
            needs = error.option if isinstance(error, NeedsOption) else None
            self._publish(RigRefused(rig, explain(error), needs))

    def _start(self, order: StartRun, at_s: float) -> None:
        feed = self._feed
        if feed is None or at_s >= feed.end_s:
            self._publish(RunEnded(None, _("There is no signal to record.")))
            return
        try:
            self._run = run = Run(feed.opened, order, at_s, feed.condition.level)
        except Exception as error:
            problem = _("Recording could not start in {folder}. {cause}")
            self._publish(
                RunEnded(None, problem.format(folder=order.library, cause=explain(error)))
            )
        else:
            run.end_s = min(run.end_s, feed.end_s)

    def _close_if_complete(self, run: Run) -> None:
        now = time.perf_counter()
        if self._now_s() < run.end_s or any(
            reached_s < run.end_s and (now - heard_at < _SILENT_SOURCE_S or self._inbox.qsize())
            for reached_s, heard_at in zip(self._reached_s, self._heard_at, strict=True)
        ):
            return
        run.close()
        problem = ""
        if Session(run.folder).recovered:
            problem = _("{folder} does not hold all that was written to it. Check the disk.")
        self._run = None
        self._publish(RunEnded(run.status(run.end_s), problem.format(folder=run.folder)))

    def _give_up(self, cause: str) -> None:
        run, self._run = self._run, None
        if run is None:
            return
        run.abandon()
        problem = _("Recording stopped, because writing failed: {cause}.").format(cause=cause)
        with suppress(Exception):
            kept_s = Session(run.folder).metadata.duration_s
            problem += " " + _("The first {seconds:.1f} s are safe in {folder}.").format(
                seconds=kept_s, folder=run.folder
            )
        self._publish(RunEnded(run.status(self._now_s()), problem))
