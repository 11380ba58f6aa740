"""What one model's verdicts set off: an alarm, or a run. Times are on the rig's timeline."""

import math
from collections import deque

from acquisition.recording.alarms import AlarmBoard
from acquisition.recording.diagnosis.debounce import Debounce, verdict_key
from acquisition.sessions.verdicts import NO_DATA, Verdict
from configs.class_order import ClassOrder
from configs.trial import AttachedModel
from resources.messages import _
from resources.vocabulary import shown


class Reactions:
    def __init__(self, model: AttachedModel) -> None:
        self.model = model
        self._alarm = Debounce(model.alarm_on, model.windows)
        self._trigger = Debounce(model.record_on, model.windows)
        self._latest: deque[str] = deque(maxlen=model.windows)
        self._told: set[str] = set()  # What the present alarm has been raised for.
        self.seen_s = -math.inf
        self.triggers_s: deque[float] = deque(maxlen=1000)

    def follow(self, window: Verdict, order: ClassOrder | None, alarms: AlarmBoard) -> bool:
        """Say whether an alarm began or ended."""
        if window.end_s <= self.seen_s:  # A run's pre-trigger time is judged a second time.
            return False
        self.seen_s = window.end_s
        self._latest.append(window.verdict)
        if self._trigger.follow(window.verdict) and self._trigger.is_on:
            self.triggers_s.append(window.end_s)
        if not self._alarm.follow(window.verdict) and not self._has_worsened(order or ClassOrder()):
            return False
        text = ""
        if self._alarm.is_on:
            verdict = NO_DATA if verdict_key(window.verdict) == NO_DATA else window.verdict
            self._told.add(verdict)
            text = _("{model} says {verdict}").format(model=self.model.name, verdict=shown(verdict))
        else:
            self._told.clear()
        alarms.set_verdict_alarm(self.model, text, window.end_s)
        return True

    def mistake(self, classes: list[str]) -> str:
        """A misspelt verdict would be an alarm that never sounds."""
        known = [*classes, "unknown", NO_DATA]
        for verdict in (*self.model.alarm_on, *self.model.record_on):
            if verdict_key(verdict) not in map(verdict_key, known):
                text = _('It never says "{name}", so that sets nothing off. It says: {names}.')
                return text.format(name=verdict, names=", ".join(known))
        return ""

    def _has_worsened(self, order: ClassOrder) -> bool:
        """Acknowledging a mild verdict must not silence a severe one."""
        verdict = self._latest[-1]
        if not self._alarm.is_on or set(self._latest) != {verdict}:
            return False
        if verdict_key(verdict) not in map(verdict_key, self.model.alarm_on):
            return False
        # A class with no rank may be worse than any, so it is told once, as if it were.
        rank = {NO_DATA: -2, "unknown": -1} | {name: k for k, name in enumerate(order.ranked)}
        if verdict in order.classes and verdict not in rank:
            return verdict not in self._told
        return rank.get(verdict, -math.inf) > max(rank.get(name, -1) for name in self._told)
