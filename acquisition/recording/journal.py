"""What happened on the rig's timeline besides samples. Each run takes its own stretch of it."""

import math
from collections import deque

from acquisition.recording.alarms import AlarmBoard
from acquisition.sessions.metadata import AlarmEvent, Label, Marker

_KEPT = 10_000


class Journal:
    def __init__(self, alarms: AlarmBoard) -> None:
        self.alarms = alarms
        self.markers: deque[Marker] = deque(maxlen=_KEPT)
        self._levels: deque[tuple[float, str | None]] = deque([(0.0, None)], maxlen=_KEPT)

    def set_level(self, level: str | None, at_s: float) -> None:
        if level != self._levels[-1][1]:
            self._levels.append((at_s, level))

    def labels_in(self, start_s: float, end_s: float, earliest_s: float = -math.inf) -> list[Label]:
        """Like the others here, it counts time from `start_s`. None begins before `earliest_s`."""
        ends_s = [*(at_s for at_s, _level in self._levels), math.inf][1:]
        spans = (
            (level, _since(max(from_s, start_s, earliest_s), start_s), min(to_s, end_s) - start_s)
            for (from_s, level), to_s in zip(self._levels, ends_s, strict=True)
        )
        return [
            Label(label=level, start_s=from_s, end_s=round(to_s, 6))
            for level, from_s, to_s in spans
            if level and round(to_s, 6) > from_s
        ]

    def level_at(self, time_s: float) -> str | None:
        return next((level for at_s, level in reversed(self._levels) if at_s <= time_s), None)

    def markers_in(self, start_s: float, end_s: float) -> list[Marker]:
        return [
            Marker(time_s=_since(marker.time_s, start_s), text=marker.text)
            for marker in self.markers
            if start_s <= marker.time_s <= end_s
        ]

    def alarms_in(self, start_s: float, end_s: float) -> list[AlarmEvent]:
        def moved(time_s: float | None) -> float | None:
            return None if time_s is None or time_s > end_s else max(_since(time_s, start_s), 0.0)

        times = ("start_s", "end_s", "acknowledged_s")
        return [
            event.model_copy(update={key: moved(getattr(event, key)) for key in times})
            for event in self.alarms.events
            if event.start_s < end_s and (event.end_s is None or event.end_s > start_s)
        ]


def _since(time_s: float, start_s: float) -> float:
    return round(time_s - start_s, 6)
