"""What one press of Record does: one run or several, begun by hand, by time or by a trigger."""

import math
from collections.abc import Iterable

import numpy as np

from acquisition.recording.messages import RigOpened, SequenceStatus, StartRun
from acquisition.sessions.derived import find_channel
from acquisition.sessions.streams import Block
from configs.trial import Capture


class Sequence:
    def __init__(self, opened: RigOpened, order: StartRun, at_s: float) -> None:
        self.order, self._streams = order, opened.streams
        self.capture: Capture = opened.rig.capture
        if order.seconds is not None:
            several = self.capture.mode if self.is_triggered else "repeated"
            mode = several if order.series else "timed"
            self.capture = self.capture.model_copy(
                update={"mode": mode, "seconds": order.seconds, "count": 0}
            )
        self.runs_begun = 0
        self.from_s = at_s  # The next run is triggered no earlier.
        self._last_value = math.nan

    @property
    def is_triggered(self) -> bool:
        return self.capture.mode in ("level", "verdict")

    @property
    def length_s(self) -> float:
        return math.inf if self.capture.mode == "manual" else self.capture.seconds

    @property
    def planned(self) -> int:
        """How many runs there will be; 0 for no limit."""
        count = self.capture.count if self.capture.mode == "repeated" or self.is_triggered else 1
        listed = len(self.order.series)
        return min(count, listed) if count and listed else count or listed

    @property
    def is_finished(self) -> bool:
        return 0 < self.planned <= self.runs_begun

    @property
    def next_tags(self) -> dict[str, str]:
        listed = self.order.series[self.runs_begun :]
        return listed[0][1] if listed else self.order.tags

    def name_and_tags(self) -> tuple[str, dict[str, str]]:
        """Those of the run that has just begun."""
        name, tags = self.order.name.strip(), self.order.tags
        if self.order.series:
            return self.order.series[self.runs_begun - 1]
        if self.planned == 1:
            return name, tags
        return name and f"{name} {self.runs_begun:03}", tags | {"capture": str(self.runs_begun)}

    def status(self, now_s: float) -> SequenceStatus:
        waits_s = None if self.is_triggered else max(self.from_s - now_s, 0.0)
        return SequenceStatus(self.runs_begun, self.planned, self.length_s, waits_s)

    def trigger_s(self, now_s: float, recent: Iterable[Block]) -> float | None:
        """When the next run was triggered, if it has been."""
        if self.capture.mode != "level":
            return self.from_s if now_s >= self.from_s else None
        index, row = find_channel(self._streams, self.capture.channel)
        stream, sign = self._streams[index], 1 if self.capture.edge == "rising" else -1
        for whole in recent:
            if whole.stream == index and (block := stream.cut(whole, self.from_s, math.inf)):
                values = np.append(
                    self._last_value, sign * (block.values[row] - self.capture.level)
                )
                present = np.flatnonzero(np.isfinite(values))
                crossings = present[1:][(values[present[:-1]] < 0) & (values[present[1:]] >= 0)]
                times_s = stream.times_of(block)
                if len(crossings):
                    return float(times_s[crossings[0] - 1])
                self._last_value = values[present[-1]] if len(present) else math.nan
                self.from_s = float(times_s[-1]) + 0.01 / stream.rate_hz
        return None

    def verdict_trigger_s(self, triggers_s: Iterable[float], seen_s: float) -> float | None:
        """The same, from the moments at which models found a fault."""
        trigger_s = next((at_s for at_s in triggers_s if at_s >= self.from_s), None)
        if trigger_s is None:
            self.from_s = max(self.from_s, seen_s)
        return trigger_s

    def note_run(self, trigger_s: float) -> None:
        self.runs_begun += 1
        self.from_s = trigger_s + self.length_s + self.capture.pause_s
        self._last_value = math.nan
