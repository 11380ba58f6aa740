"""Reading a rig's sources, each in a thread of its own, on one timeline."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from acquisition.recording.messages import RigOpened, Samples, SetCondition
from acquisition.sources import build_sources, rig_streams
from configs.rig import Rig
from resources.messages import explain

_READ_EVERY_S = 0.02
_LONGEST_READ_S = 0.1  # A source that has fallen behind catches up in steps, in bounded memory.
_RETRY_AFTER_S = 1.0


class Feed:
    def __init__(self, rig: Rig) -> None:
        self._sources = sources = build_sources(rig)
        ends_s = [source.end_s for source in sources if source.end_s is not None]
        self.opened = RigOpened(
            rig=rig,
            streams=rig_streams(sources),
            simulated=any(source.simulated for source in sources),
            replayed=any(source.replayed for source in sources),
            speed=sources[0].speed,
            end_s=max(ends_s) if len(ends_s) == len(sources) else None,
        )
        self.end_s = math.inf if self.opened.end_s is None else self.opened.end_s
        self.condition = SetCondition(None, None)
        self.problems = [""] * len(sources)
        self._speed = self.opened.speed
        self._clock = (0.0, 0.0, 0.0)  # A moment of real time, the rig's time then, and its speed.
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def now_s(self) -> float:
        since, then_s, speed = self._clock
        # Not the wall clock, which may jump.
        return min(then_s + (time.perf_counter() - since) * speed, self.end_s)

    def set_speed(self, speed: float) -> None:
        if all(source.replayed for source in self._sources):
            self._speed = speed
            if self._threads:
                self._run_clock()

    def _run_clock(self) -> None:
        self._clock = time.perf_counter(), self.now_s(), self._speed

    def start(self, deliver: Callable[[Samples], None]) -> None:
        self._run_clock()
        for index in range(len(self._sources)):
            thread = threading.Thread(target=self._read, args=(index, deliver), daemon=True)
            self._threads.append(thread)
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(timeout=2)

    def _read(self, index: int, deliver: Callable[[Samples], None]) -> None:
        source = self._sources[index]
        first_stream = sum(len(earlier.streams) for earlier in self._sources[:index])
        until_s, acted_out = 0.0, None
        while until_s < self.end_s and not self._stopping.is_set():
            now_s = max(self.now_s(), until_s)
            until_s = min(now_s, until_s + _LONGEST_READ_S * self._speed)
            try:
                if (condition := self.condition) != acted_out:
                    source.set_condition(condition.scheme, condition.level)
                    acted_out = condition
                blocks = [replace(b, stream=first_stream + b.stream) for b in source.read(until_s)]
                self.problems[index] = ""
                wait_s = _READ_EVERY_S if until_s == now_s else 0.0
            except Exception as error:  # One failing source must not stop the others.
                self.problems[index] = explain(error)
                blocks, until_s, wait_s = [], now_s, _RETRY_AFTER_S
            deliver(Samples(index, blocks, until_s))
            self._stopping.wait(wait_s)
