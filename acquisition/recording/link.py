"""Reading one source. A device that fails or falls silent is closed and opened again."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace

from acquisition.recording.messages import SetCondition, SourceStatus
from acquisition.sessions.no_value import without_codes
from acquisition.sessions.streams import Block
from acquisition.sources.device import Device, Misconfigured, Silent
from acquisition.sources.source import Source
from resources.messages import _, explain

_RETRY_AFTER_S = 0.5
_FILTER_LAG_SAMPLES = 20
_START_S, _LONGEST_START_S = 15.0, 120.0


def silence_limit_s(source: Source) -> float:
    stated = source.settings.silence_s if isinstance(source, Device) else None
    return stated or max(3.0, 5 / min(stream.rate_hz for stream in source.streams))


class Link:
    def __init__(self, source: Source, title: str, clock: Callable[[], float]) -> None:
        self.source, self._clock = source, clock
        self._zero_s = 0.0  # Of the rig's timeline, by the clock that the device was first given.
        self.in_use = threading.Lock()
        self._device = source if isinstance(source, Device) else None
        self._title = self._device.title if self._device else title
        self.complete_s = 0.0  # No sample from before this is still to come.
        self._ends_s = [0.0] * len(source.streams)
        slowest_hz = min(stream.rate_hz for stream in source.streams)
        self._longest_lag_s = silence_limit_s(source) + _FILTER_LAG_SAMPLES / slowest_hz
        self._was_simulated = source.simulated
        self.wants_rebuilding = False
        self._state = "connecting" if self._device else "live"
        self._problem = ""
        self._is_open = False
        self._retry_at_s = self._heard_s = 0.0
        self._rejected_when_heard = 0
        self._start_s, self._starting_until_s = _START_S, 0.0
        self._acted_out: SetCondition | None = None

    @property
    def is_device(self) -> bool:
        return self._device is not None

    @property
    def can_run_on(self) -> bool:
        """Whether it may stay connected while the rest of the rig changes."""
        return self.is_device and self._state != "refused" and not self.wants_rebuilding

    def move_to(self, clock: Callable[[], float]) -> None:
        """Go on in another rig, whose timeline this clock tells. The device notices nothing."""
        self._zero_s = self._clock() - clock()

    def status(self) -> SourceStatus:
        device = self._device
        rejected = (device.rejected, device.last_rejected) if device else (0, "")
        return SourceStatus(self._title, self._state, self._problem, *rejected)

    def read(self, until_s: float, condition: SetCondition) -> list[Block]:
        """Never raises: one failing source must not stop the others."""
        blocks: list[Block] = []
        until_s += self._zero_s
        if until_s >= self._retry_at_s:
            try:
                if condition != self._acted_out:
                    self.source.set_condition(condition.scheme, condition.level)
                    self._acted_out = condition
                blocks = (
                    self._read_device(self._device) if self._device else self.source.read(until_s)
                )
            except Silent as silence:
                self._bear(silence)
            except Exception as error:
                self.fail(error)
        if blocks:  # Only samples prove a device well. A dead one may open without complaint.
            self._state, self._problem = "live", ""
            self._start_s, self._starting_until_s = _START_S, 0.0
        if self._device is None or self._state in ("failing", "refused"):
            complete_s = until_s
        else:
            for block in blocks:
                self._ends_s[block.stream] = self.source.streams[block.stream].span_of(block)[1]
            complete_s = max(min(self._ends_s), until_s - self._longest_lag_s)
        self.complete_s = complete_s - self._zero_s
        if self._zero_s:
            blocks = [block.counted_from(self._zero_s) for block in blocks]
        return [replace(block, values=without_codes(block.values)) for block in blocks]

    def fail(self, error: Exception) -> None:
        self.close()
        hopeless = isinstance(error, Misconfigured)
        self._state, self._problem = "refused" if hopeless else "failing", explain(error)
        self._retry_at_s = math.inf if hopeless else self._clock() + _RETRY_AFTER_S

    def close(self) -> None:
        self._is_open = False
        if self._device is not None:
            self._device.close()

    def _bear(self, silence: Silent) -> None:
        """Say so at once, but do not reopen a board that may still be starting."""
        if (self._device and self._device.listens) or self._clock() < self._starting_until_s:
            self._state, self._problem = "failing", str(silence)
            return
        if self._starting_until_s:
            self._start_s = min(2 * self._start_s, _LONGEST_START_S)
        self.fail(silence)

    def _read_device(self, device: Device) -> list[Block]:
        if not self._is_open:
            device.open(self._clock)
            self._is_open, self._heard_s = True, self._clock()
            if device.resets_on_opening:
                self._starting_until_s = self._heard_s + self._start_s
            self.wants_rebuilding = device.has_other_rate or device.simulated != self._was_simulated
            self._rejected_when_heard = device.rejected
        if blocks := device.read(self._clock()):
            self._heard_s, self._rejected_when_heard = self._clock(), device.rejected
        elif self._clock() - self._heard_s > (limit_s := silence_limit_s(device)):
            problem = _("Nothing has arrived for {seconds:g} s. Check its power and cable.")
            if device.rejected > self._rejected_when_heard:
                problem = _("What arrives does not fit its settings. The latest: {text}")
            raise Silent(problem.format(seconds=limit_s, text=device.last_rejected))
        return blocks
