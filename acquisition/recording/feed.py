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
    def __init__(self, rig: Rig) -> None:
        plans = plan_sources(rig)
        self._sources = sources = [plan.build() for plan in plans]
        if len({source.speed for source in sources}) > 1:
            raise UserError(
                _("{rig}: all sources must run at the same speed.").format(rig=rig.name)
            )
        self._speed = sources[0].speed
        self._clock = (0.0, 0.0, 0.0)  # A moment of real time, the rig's time then, and its speed.
        self.end_s = max(math.inf if source.end_s is None else source.end_s for source in sources)
        self.links = [
            Link(source, KINDS[plan.kind].title, self.now_s)
            for plan, source in zip(plans, sources, strict=True)
        ]
        self.stream_sources = [i for i, source in enumerate(sources) for _stream in source.streams]
        self.condition = SetCondition(None, None)
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self.adjust(rig)

    def can_adjust_to(self, rig: Rig) -> bool:
        """Whether `rig` differs in nothing that the devices or the list of channels depend on."""
        return _wiring(rig) == _wiring(self.opened.rig)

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
        # Not the wall clock, which may jump.
        return min(then_s + (time.perf_counter() - since) * speed, self.end_s)

    def set_speed(self, speed: float) -> None:
        if all(source.replayed for source in self._sources):
            self._speed = speed
            if self._threads:
                self._run_clock()

    def start(self, deliver: Callable[[Samples], None]) -> None:
        self._run_clock()
        for index in range(len(self.links)):
            thread = threading.Thread(target=self._read, args=(index, deliver), daemon=True)
            self._threads.append(thread)
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(timeout=3)

    def _run_clock(self) -> None:
        self._clock = time.perf_counter(), self.now_s(), self._speed

    def _read(self, index: int, deliver: Callable[[Samples], None]) -> None:
        link, until_s = self.links[index], 0.0
        first_stream = sum(len(earlier.streams) for earlier in self._sources[:index])
        while until_s < self.end_s and not self._stopping.is_set():
            began, now_s = time.perf_counter(), max(self.now_s(), until_s)
            until_s = (
                now_s if link.is_device else min(now_s, until_s + _LONGEST_READ_S * self._speed)
            )
            blocks, clipped = [], Counter[str]()
            try:
                for raw in link.read(until_s, self.condition):
                    placed = replace(raw, stream=first_stream + raw.stream)
                    block, counts = self.conditioning.apply(placed, self.now_s())
                    blocks.append(block)
                    clipped.update(counts)
            except Exception as error:
                link.fail(error)
            deliver(Samples(index, blocks, until_s, link.complete_s, clipped))
            if until_s == now_s:
                self._stopping.wait(_READ_EVERY_S - (time.perf_counter() - began))
        link.close()


def _wiring(rig: Rig) -> list[Any]:
    def wired(channel: Any) -> Any:
        if not isinstance(channel, dict):
            return channel
        return {key: value for key, value in channel.items() if key not in CALIBRATION_KEYS}

    sources = [
        {**s, "channels": [wired(c) for c in _listed(s.get("channels"))]} for s in rig.sources
    ]
    return [sources, rig.derived]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] * (value is not None)
