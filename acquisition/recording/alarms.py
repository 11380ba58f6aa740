"""Alarms: when they begin and end, and what the operator has acknowledged."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from acquisition.recording.messages import ShownAlarm
from acquisition.sessions.derived import find_channel
from acquisition.sessions.metadata import AlarmEvent
from acquisition.sessions.streams import Block, Stream
from configs.trial import Alarm, AttachedModel
from resources.messages import _

# An alarm ends only after this long back in range, so a vibrating signal raises one, not hundreds.
_CALM_S = 1.0
_KEPT_EVENTS = 10_000


@dataclass
class _Entry:
    event: AlarmEvent


@dataclass
class _Watch:
    alarm: Alarm
    stream: int
    row: int
    since_s: float | None = None  # When the value went where it would switch this alarm.
    latest: _Entry | None = None

    @property
    def is_on(self) -> bool:
        return self.latest is not None and self.latest.event.end_s is None


class AlarmBoard:
    """Its times are on the rig's timeline."""

    def __init__(self, alarms: list[Alarm], streams: list[Stream]) -> None:
        self._streams = streams
        self._watches = [_Watch(alarm, *find_channel(streams, alarm.channel)) for alarm in alarms]
        self._verdicts: dict[str, tuple[AttachedModel, _Entry]] = {}  # Each model's latest.
        self._entries: deque[_Entry] = deque(maxlen=_KEPT_EVENTS)
        self._unacknowledged: list[_Entry] = []

    @property
    def events(self) -> list[AlarmEvent]:
        return [entry.event for entry in self._entries]

    def check(self, block: Block, is_recording: bool) -> bool:
        """Follow these samples, and say whether any alarm began or ended."""
        changed = False
        for watch in self._watches:
            if watch.stream != block.stream:
                continue
            times_s = self._streams[block.stream].times_of(block)
            if is_recording or watch.alarm.when == "always":
                # A missing value neither raises an alarm nor ends one.
                present = np.isfinite(block.values[watch.row])
                changed |= self._follow(watch, times_s[present], block.values[watch.row, present])
            else:
                watch.since_s = None
                if watch.latest is not None and watch.is_on:
                    _amend(watch.latest, end_s=float(times_s[0]))
        return changed

    def set_verdict_alarm(self, model: AttachedModel, text: str, at_s: float) -> None:
        """End the model's alarm and, unless `text` is empty, raise a new one."""
        _model, latest = self._verdicts.get(model.file, (model, None))
        if latest is not None and latest.event.end_s is None:
            _amend(latest, end_s=at_s)
        if text:
            event = AlarmEvent(channel=model.name, severity=model.severity, text=text, start_s=at_s)
            self._verdicts[model.file] = model, self._enter(event)

    def acknowledge(self, at_s: float) -> None:
        for entry in self._unacknowledged:
            _amend(entry, acknowledged_s=at_s)
        self._unacknowledged.clear()

    def shown(self) -> list[ShownAlarm]:
        """Those that are on, or latched and not yet acknowledged; the most urgent first."""
        latest: list[tuple[Alarm | AttachedModel, _Entry]] = [
            (watch.alarm, watch.latest) for watch in self._watches if watch.latest is not None
        ]
        shown = [
            ShownAlarm(entry.event, alarm.sound)
            for alarm, entry in (*latest, *self._verdicts.values())
            if entry.event.end_s is None or (alarm.latch and entry.event.acknowledged_s is None)
        ]
        return sorted(shown, key=lambda s: (not s.is_new, s.event.severity != "critical"))

    def _follow(self, watch: _Watch, times_s: np.ndarray, values: np.ndarray) -> bool:
        alarm, changed = watch.alarm, False
        high = math.inf if alarm.above is None else alarm.above
        low = -math.inf if alarm.below is None else alarm.below
        while len(values):
            if watch.is_on:
                switching = (values <= high - alarm.hysteresis) & (values >= low + alarm.hysteresis)
            else:
                switching = (values > high) | (values < low)
            began_s = _run_starts(switching, times_s, watch.since_s)
            due = switching & (
                times_s - began_s >= (_CALM_S if watch.is_on else alarm.delay_s) - 1e-9
            )
            if not due.any():
                watch.since_s = float(began_s[-1]) if switching[-1] else None
                break
            at = int(due.argmax())
            if watch.latest is not None and watch.is_on:
                _amend(watch.latest, end_s=float(began_s[at]))
            else:
                self._raise(watch, float(times_s[at]), is_high=values[at] > high)
            watch.since_s, changed = None, True
            times_s, values = times_s[at + 1 :], values[at + 1 :]
        return changed

    def _raise(self, watch: _Watch, at_s: float, is_high: bool) -> None:
        alarm, unit = watch.alarm, self._streams[watch.stream].channels[watch.row].unit
        text = (
            _("{channel} above {limit:g} {unit}")
            if is_high
            else _("{channel} below {limit:g} {unit}")
        )
        text = text.format(
            channel=alarm.channel, limit=alarm.above if is_high else alarm.below, unit=unit
        )
        event = AlarmEvent(
            channel=alarm.channel, severity=alarm.severity, text=text.strip(), start_s=at_s
        )
        watch.latest = self._enter(event)

    def _enter(self, event: AlarmEvent) -> _Entry:
        self._entries.append(entry := _Entry(event))
        self._unacknowledged = [*self._unacknowledged[-_KEPT_EVENTS:], entry]
        return entry


def _amend(entry: _Entry, **changes: float) -> None:
    entry.event = entry.event.model_copy(update=changes)


def _run_starts(flags: np.ndarray, times_s: np.ndarray, since_s: float | None) -> np.ndarray:
    """For each true flag, when its unbroken run of true flags began."""
    first = np.maximum.accumulate(np.where(flags, 0, np.arange(1, len(flags) + 1)))
    starts_s = times_s[np.minimum(first, len(flags) - 1)]
    return starts_s if since_s is None else np.where(first == 0, since_s, starts_s)
