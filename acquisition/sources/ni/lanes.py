"""Putting a card's samples on the rig's timeline, one stream at a time."""

from collections import deque
from dataclasses import replace

import numpy as np

from acquisition.sessions.streams import Block, Clock
from acquisition.sources.ni.decimation import Decimator, Picker
from acquisition.sources.ni.pulses import PulseRate
from acquisition.sources.ni.rates import Timing
from acquisition.sources.ni.settings import NiChannel

# For this long, values not known yet make a late start. After it they are sent as missing, which
# shows that the card is alive.
_LATE_START_S = 1.0


class Lane:
    """One stream. Its indexes run on from one start of its card to the next, at whatever rate."""

    _stage: Picker | Decimator | PulseRate
    _clock: Clock

    def __init__(self, stream: int, channel: NiChannel) -> None:
        """`channel` is the stream's first."""
        self._stream, self._channel = stream, channel
        self._next_index, self.end_s = 0, 0.0
        self._changes: deque[tuple[int, Clock]] = deque()  # From which index on, and to what.

    def start(self, timing: Timing, first_sample: int, clock: Clock, limits: np.ndarray) -> None:
        """The card's samples count from `first_sample`. `limits` is as `Decimator` takes it."""
        channel, self._factor = self._channel, timing.factor
        phase = -first_sample % timing.factor
        skipped_s = clock.time_at(first_sample + phase) - self.end_s
        skipped = round(skipped_s * clock.rate_hz / timing.factor)
        self._next_index += max(skipped, self._next_index > 0)
        self._zero_sample = first_sample + phase - self._next_index * timing.factor
        self._card_clock = clock
        self._clock = self._slowed(clock)
        self._changes.clear()
        self.end_s = self._clock.time_at(self._next_index)
        self._starting = _LATE_START_S * timing.card_hz
        if channel.is_counter:
            self._stage = PulseRate(
                timing.card_hz, timing.factor, phase, channel.average_s, channel.stall_s
            )
        elif timing.filtered:
            self._stage = Decimator(timing.factor, phase, limits)
        else:
            self._stage = Picker(timing.factor, phase)

    def add(self, samples: np.ndarray, clock: Clock, from_sample: int) -> list[Block]:
        """`clock` is the card's, and holds from its sample `from_sample` on."""
        if clock != self._card_clock:  # A filter's outputs get there later than its inputs.
            index = -((self._zero_sample - from_sample) // self._factor)
            self._changes.append((index, self._slowed(clock)))
            self._card_clock = clock
        values = self._stage.add(samples).astype(np.float32)
        rest = Block(self._stream, values, self._next_index, clock=self._clock)
        self._next_index += len(rest)
        if self._starting > 0:
            self._starting -= samples.shape[1]
            known = np.flatnonzero(~np.isnan(values[0]))
            rest = rest.part(int(known[0]) if len(known) else len(rest), len(rest))
        blocks = []
        while self._changes and self._changes[0][0] < self._next_index:
            index, self._clock = self._changes.popleft()
            blocks.append(before := rest.part(0, max(index - rest.first, 0)))
            rest = replace(rest.part(len(before), len(rest)), clock=self._clock)
        self.end_s = self._clock.time_at(self._next_index)
        return list(filter(len, [*blocks, rest]))

    def _slowed(self, clock: Clock) -> Clock:
        return Clock(clock.time_at(self._zero_sample), clock.rate_hz / self._factor)
