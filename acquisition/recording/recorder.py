"""The recorder: it takes commands and samples from one queue, in the order they happened."""

import math
import queue
import time
from collections.abc import Callable
from datetime import datetime

from acquisition.formats.options import NeedsOption
from acquisition.recording import messages as said
from acquisition.recording.awake import Awake
from acquisition.recording.diagnosis.panel import Panel
from acquisition.recording.feed import Feed
from acquisition.recording.station import Station
from acquisition.sessions.metadata import Marker
from resources.messages import UserError, _, explain

_BACKLOG_READS = 3000  # A minute of one source: how long the disk may stall without harm.
_STATUS_EVERY_S = 0.1
_QUIT_WITHIN_S = 5.0
_REBUILD_EVERY_S = 5.0
_REPLAY_WAITS_S = 60.0  # For its models to load. Unlike a machine, it loses nothing by waiting.

_Item = said.Samples | said.Command


class Recorder:
    """`publish` is called from several threads, and must never block."""

    def __init__(self, publish: Callable[[said.Event], None]) -> None:
        self._publish = publish
        self._inbox: queue.Queue[tuple[Station | None, _Item, float]] = queue.Queue(_BACKLOG_READS)
        self._station: Station | None = None
        self._quit_at = math.inf
        self._reported_at = self._opened_at = 0.0
        self._awake = Awake()
        self._panel, self._diagnoser = Panel(publish), ""
        self._is_feeding = False

    def open(self, order: said.OpenRig) -> None:
        old = self._station
        if old is not None and old.is_busy:
            raise UserError(_("Stop the run before changing the rig."))
        self._diagnoser = order.diagnoser or self._diagnoser
        if order.rig.models and not self._diagnoser:
            raise ValueError("a rig with models needs a diagnoser")
        running = old.feed if old and order.keep_running else None
        if old and running and running.can_adjust_to(order.rig) and not running.is_outdated:
            before = old.feed.opened.rig
            old.adjust(order.rig)
            self._panel.attach(old.feed.opened, self._diagnoser, before.alarms != order.rig.alarms)
            self._publish(said.RigAdjusted(old.feed.opened))
            return
        station = Station(Feed(order.rig, running), self._panel, self._publish)
        if old is not None:
            old.feed.stop(heir=station.feed)
        self._station, self._opened_at = station, time.perf_counter()
        self._panel.forgotten_s, self._is_feeding = 0.0, False
        self._panel.attach(station.feed.opened, self._diagnoser, afresh=True)
        self._publish(station.feed.opened)
        for command in order.first:
            self._step(command, 0.0)
        self._start_feed(station)

    def _start_feed(self, station: Station) -> None:
        waits = station.feed.opened.replayed and self._panel.is_loading
        if self._is_feeding or (waits and time.perf_counter() - self._opened_at < _REPLAY_WAITS_S):
            return
        self._is_feeding = True

        def deliver(samples: said.Samples) -> None:
            self._publish(samples)
            self._inbox.put((station, samples, samples.until_s))

        if station.run is not None and not station.feed.opened.replayed:
            station.run.metadata.started_at = datetime.now().astimezone()  # Its clock starts here.
        station.feed.start(deliver)

    def submit(self, command: said.Command) -> None:
        """Queue a command from any thread. It counts from now, however busy the disk is."""
        self._inbox.put((self._station, command, self._now_s()))

    def serve(self, should_quit: Callable[[], bool] = lambda: False) -> None:
        """Work until told to quit, and until any run is closed."""
        try:
            while math.isinf(self._quit_at) or (self._station and self._station.is_busy):
                if math.isinf(self._quit_at) and should_quit():
                    self._step(said.Quit(), self._now_s())
                try:
                    station, item, at_s = self._inbox.get(timeout=0.05)
                except queue.Empty:
                    self._step(None, 0.0)
                else:
                    if station is self._station:
                        self._step(item, at_s)
                    elif not isinstance(item, said.Samples):
                        self._step(item, self._now_s())
                if self._station is not None:
                    self._start_feed(self._station)
                self._report()
            if self._station is not None and self._panel:  # A model may have failed just now.
                self._publish(self._station.status())
        finally:
            self._awake.keep(False)
            if self._station is not None:
                self._station.give_up(_("the recorder was interrupted"))
                self._station.feed.stop()
            self._panel.stop()

    def _now_s(self) -> float:
        station = self._station
        return station.feed.now_s() if station else 0.0

    def _report(self) -> None:
        station, now = self._station, time.perf_counter()
        if station is None or now - self._reported_at < _STATUS_EVERY_S:
            return
        self._reported_at = now
        self._publish(station.status())
        self._awake.keep(station.is_busy)
        feed = station.feed
        if feed.is_outdated and not station.is_busy and now - self._opened_at > _REBUILD_EVERY_S:
            self._opened_at = now
            self._switch(said.OpenRig(feed.opened.rig, (feed.condition,), keep_running=True))

    def _step(self, item: _Item | None, at_s: float) -> None:
        if isinstance(item, said.OpenRig):
            self._switch(item)
        elif isinstance(item, said.Quit):
            self._quit_at = min(self._quit_at, time.perf_counter())
        if (station := self._station) is None:
            if isinstance(item, said.StartRun):
                self._publish(said.RunEnded(None, _("There is no signal to record.")))
            return
        try:
            _handle(station, item, at_s)
            is_behind = not self._inbox.empty()
            is_hurried = time.perf_counter() - self._quit_at > _QUIT_WITHIN_S and not is_behind
            station.work(is_behind, is_hurried)
        except OSError as error:
            station.give_up(explain(error))

    def _switch(self, order: said.OpenRig) -> None:
        try:
            self.open(order)
        except Exception as error:
            needs = error.option if isinstance(error, NeedsOption) else None
            self._publish(said.RigRefused(order.rig, explain(error), needs))


def _handle(station: Station, item: _Item | None, at_s: float) -> None:
    match item:
        case said.Samples():
            station.add(item)
        case said.SetCondition():
            station.feed.condition = item
            station.journal.set_level(item.level, at_s)
            station.note(at_s)
        case said.AddMarker():
            station.journal.markers.append(Marker(time_s=at_s, text=item.text))
            station.note(at_s)
        case said.Acknowledge():
            station.journal.alarms.acknowledge(at_s)
            station.note(at_s)
        case said.SetSpeed():
            station.feed.set_speed(item.speed)
        case said.StartRun():
            station.start(item, at_s)
        case said.StopRun() | said.Quit():
            station.stop(at_s)
