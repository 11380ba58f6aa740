"""Reading a rig's sources, each in a thread of its own, on one timeline."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from acquisition.recording.conditioning import Conditioning
from acquisition.recording.link import Link
from acquisition.recording.messages import RigOpened, Samples, SetCondition
from acquisition.sessions.derived import find_channel
from acquisition.sources import KINDS, plan_sources
from configs.channels import CALIBRATION_KEYS
from configs.rig import Rig
from resources.messages import UserError, _

_READ_EVERY_S = 0.02
_LONGEST_READ_S = 0.1  # A source that has fallen behind catches up in steps, in bounded memory.
_MAX_PRE_TRIGGER_BYTES = 1e9


class Feed:
    def __init__(
        self, rig: Rig, before: Feed | None = None, real_s: Callable[[], float] = time.perf_counter
    ) -> None:
        """Devices that are wired as they were `before` will run on, once that has handed over.

        `real_s` tells the time. It is not the wall clock, which may jump.
        """
        plans, self._real_s = plan_sources(rig), real_s
        self._inherited = before.links_for(rig) if before else {}
        self._sources = sources = [
            self._inherited[index].source if index in self._inherited else plan.build()
            for index, plan in enumerate(plans)
        ]
        if len({source.speed for source in sources}) > 1:
            raise UserError(
                _("{rig}: all sources must run at the same speed.").format(rig=rig.name)
            )
        self._speed = sources[0].speed
        self._clock = (0.0, 0.0, 0.0)  # A moment of real time, the rig's time then, and its speed.
        self.end_s = max(math.inf if source.end_s is None else source.end_s for source in sources)
        self.links = [
            self._inherited.get(index) or Link(source, KINDS[plan.kind].title, self.now_s)
            for index, (plan, source) in enumerate(zip(plans, sources, strict=True))
        ]
        self.stream_sources = [i for i, source in enumerate(sources) for _stream in source.streams]
        self.condition = SetCondition(None, None)
        self._until_s = [0.0] * len(sources)
        self._stopping = [threading.Event() for _source in sources]
        self._threads: list[threading.Thread] = []
        self._handed_over: list[Link] = []
        self.adjust(rig)

    @property
    def is_outdated(self) -> bool:
        return any(link.wants_rebuilding for link in self.links)

    def can_adjust_to(self, rig: Rig) -> bool:
        """Whether `rig` differs in nothing that the devices or the list of channels depend on."""
        present = self.opened.rig
        return _wiring(rig) == _wiring(present) and rig.derived == present.derived

    def links_for(self, rig: Rig) -> dict[int, Link]:
        """Those that `rig` can take over as they are, by their place in it."""
        pairs = zip(_wiring(self.opened.rig), self.links, strict=True)
        spare, found = [(wired, link) for wired, link in pairs if link.can_run_on], {}
        for index, wanted in enumerate(_wiring(rig)):
            if pair := next((pair for pair in spare if pair[0] == wanted), None):
                spare.remove(pair)
                found[index] = pair[1]
        return found

    def adjust(self, rig: Rig) -> None:
        """Take up a rig's calibration, alarms and the like, while the sources run on."""
        plans = plan_sources(rig)
        try:
            conditioning = Conditioning(rig, plans, self._sources)
            watched = [alarm.channel for alarm in rig.alarms]
            for name in watched + [rig.capture.channel] * (rig.capture.mode == "level"):
                find_channel(conditioning.streams, name)
            if rig.capture.mode == "verdict" and not any(m.record_on for m in rig.models):
                raise UserError(_('Runs are to start on a verdict, but no model has "record_on".'))
        except UserError as error:
            raise UserError(f"{rig.name}: {error}") from None
        opened = RigOpened(
            rig=rig,
            streams=conditioning.streams,
            simulated=any(source.simulated for source in self._sources),
            replayed=any(source.replayed for source in self._sources),
            speed=self._speed,
            end_s=self.end_s if math.isfinite(self.end_s) else None,
            source_file=next(filter(None, (s.source_file for s in self._sources)), None),
            lineage=[origin for source in self._sources for origin in source.lineage],
        )
        if rig.capture.pre_trigger_s > (longest_s := _MAX_PRE_TRIGGER_BYTES / opened.bytes_per_s):
            problem = _("{rig}: at this rate, at most {seconds:.0f} s can be kept before a run.")
            raise UserError(problem.format(rig=rig.name, seconds=longest_s))
        self.conditioning, self.opened = conditioning, opened

    def now_s(self) -> float:
        since, then_s, speed = self._clock
        return min(then_s + (self._real_s() - since) * speed, self.end_s)

    def set_speed(self, speed: float) -> None:
        if all(source.replayed for source in self._sources):
            self._speed = speed
            if self._threads:
                self.run_clock()

    def start(self, deliver: Callable[[Samples], None]) -> None:
        self.run_clock()
        for index in range(len(self.links)):
            thread = threading.Thread(target=self._keep_reading, args=(index, deliver), daemon=True)
            self._threads.append(thread)
            thread.start()

    def stop(self, heir: Feed | None = None) -> None:
        """Let go of the devices, but for those that `heir` takes over. They stop last."""
        self._handed_over = heir.links if heir else []
        for is_kept in (False, True):
            due = [i for i, link in enumerate(self.links) if (link in self._handed_over) == is_kept]
            for index in due:
                self._stopping[index].set()
            for index in due:
                if self._threads:
                    self._threads[index].join(timeout=3)
                elif not is_kept:  # It may have been open when it was taken over.
                    self.links[index].close()

    def run_clock(self) -> None:
        self._clock = self._real_s(), self.now_s(), self._speed

    def read(self, index: int, now_s: float) -> Samples:
        """What one source has by `now_s`, or the next part of it."""
        link, until_s = self.links[index], max(now_s, self._until_s[index])
        if self._inherited.pop(index, None):
            link.move_to(self.now_s)
        if not link.is_device:
            until_s = min(until_s, self._until_s[index] + _LONGEST_READ_S * self._speed)
        self._until_s[index], first_stream = until_s, self.stream_sources.index(index)
        blocks, clipped = [], Counter[str]()
        try:
            for raw in link.read(until_s, self.condition):
                placed = replace(raw, stream=first_stream + raw.stream)
                block, counts = self.conditioning.apply(placed, self.now_s())
                blocks.append(block)
                clipped.update(counts)
        except Exception as error:
            link.fail(error)
        return Samples(index, blocks, until_s, link.complete_s, clipped)

    def _keep_reading(self, index: int, deliver: Callable[[Samples], None]) -> None:
        link, stopping = self.links[index], self._stopping[index]
        with link.in_use:  # The thread of the rig before may still be waiting for the device.
            while self._until_s[index] < self.end_s and not stopping.is_set():
                began, now_s = time.perf_counter(), self.now_s()
                deliver(samples := self.read(index, now_s))
                if samples.until_s >= now_s:
                    stopping.wait(_READ_EVERY_S - (time.perf_counter() - began))
            if link not in self._handed_over:
                link.close()


def _wiring(rig: Rig) -> list[Any]:
    def wired(channel: Any) -> Any:
        if not isinstance(channel, dict):
            return channel
        return {key: value for key, value in channel.items() if key not in CALIBRATION_KEYS}

    return [{**s, "channels": [wired(c) for c in _listed(s.get("channels"))]} for s in rig.sources]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] * (value is not None)
