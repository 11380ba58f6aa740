"""One model over one growing recording: which windows are due, and which must be skipped."""

import math
import time
from collections import deque
from dataclasses import dataclass

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.verdicts import Verdict, skipped
from analysis.engines.protocol import Follower, LiveModel
from analysis.live.tail import Tail
from analysis.results import NO_DATA, WindowVerdict
from resources.messages import UserError, _

_MOST_AT_ONCE = 16
_BATCH_S = 0.2  # Windows are cheaper together, but none is told until all are judged.


class Watching:
    """Add samples to `tail`, and call `work` until it gives nothing.

    Verdicts begin with the window that holds `from_s`, and samples at `held_from_s`.
    Windows that have been due for longer than `patience_s` are skipped.
    """

    def __init__(
        self,
        model: LiveModel,
        metadata: Metadata,
        from_s: float = 0.0,
        held_from_s: float = 0.0,
        patience_s: float = math.inf,
    ) -> None:
        self.tail, self._patience_s, self.problem = Tail(metadata), patience_s, ""
        try:
            self._follower: Follower = model.follow(self.tail)
        except UserError as error:
            self.problem = str(error)
            self._follower = _Unsuited(self.problem)
        self.window_s = self._follower.window_s
        sound_from_s = held_from_s and held_from_s + self._follower.back_s
        first = math.floor(from_s / self.window_s + 1e-6)
        self._next = max(first, math.ceil(sound_from_s / self.window_s))
        self._due_since: deque[float] = deque()  # For each window from the next on.
        self._told_s, self._at_once = from_s, 1
        self._looked_at: float | None = None

    def work(self) -> list[Verdict]:
        now, follower = time.perf_counter(), self._follower
        while self._is_due(self._next + len(self._due_since)):
            self._due_since.append(self._looked_at or now)
        self._looked_at = now
        if not self._due_since:
            return []
        reason = _("The model was starting, and had not seen enough.")
        is_growing = math.isinf(self.tail.metadata.duration_s)
        if is_growing and len(self._due_since) > 1 and now - self._due_since[0] > self._patience_s:
            reason = _("The computer was too slow to judge every window.")
            self._next += len(self._due_since) - 1
            self._due_since = deque([now])
        numbers = range(self._next, self._next + min(len(self._due_since), self._at_once))
        said = [as_stored(window) for window in follower.verdicts(self.tail, numbers)]
        if said[0].start_s > self._told_s + 1e-6:
            said.insert(0, skipped(self._told_s, said[0].start_s, reason))
        each_s = (time.perf_counter() - now) / len(numbers)
        self._at_once = min(max(int(_BATCH_S / max(each_s, 1e-6)), 1), _MOST_AT_ONCE)
        for _number in numbers:
            self._due_since.popleft()
        self._next, self._told_s = numbers.stop, said[-1].end_s
        self.tail.forget_before(self._told_s - follower.back_s)
        return said

    def _is_due(self, number: int) -> bool:
        tail = self.tail
        if math.isfinite(tail.metadata.duration_s):
            return number < self._follower.count(tail.metadata.duration_s)
        if max(tail.reached_s) < (number + 1) * self.window_s - 1e-9:
            return False
        needed_s = self._follower.needed_s(tail, number)
        return all(tail.reached_s[stream] >= time_s for stream, time_s in needed_s.items())


def as_stored(window: WindowVerdict) -> Verdict:
    return Verdict.model_validate(window.model_dump())


@dataclass
class _Unsuited:
    """Stands in where the model's channels are lacking."""

    reason: str
    window_s: float = 1.0
    back_s: float = 0.0

    def count(self, duration_s: float) -> int:
        return math.floor(duration_s / self.window_s)

    def needed_s(self, recording: Recording, number: int) -> dict[int, float]:
        return {}

    def verdicts(self, recording: Recording, numbers: range) -> list[WindowVerdict]:
        return [
            WindowVerdict(
                start_s=number * self.window_s,
                end_s=(number + 1) * self.window_s,
                verdict=NO_DATA,
                best=NO_DATA,
                reason=self.reason,
            )
            for number in numbers
        ]
