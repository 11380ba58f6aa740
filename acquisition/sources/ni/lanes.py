"""Putting a card's samples on the rig's timeline, one stream at a time."""

import numpy as np

from acquisition.sessions.streams import Block
from acquisition.sources.ni.decimation import Decimator, Picker
from acquisition.sources.ni.pulses import PulseRate
from acquisition.sources.ni.rates import Timing
from acquisition.sources.ni.settings import NiChannel

# For this long, values not known yet make a late start. After it they are sent as missing, which
# shows that the card is alive.
_LATE_START_S = 1.0


class Lane:
    """One stream, from one start of its card. Only the start is taken from the computer's clock."""

    def __init__(
        self, stream: int, channel: NiChannel, timing: Timing, start_s: float, limits: np.ndarray
    ) -> None:
        """`channel` is the stream's first, and `limits` is as `Decimator` takes it."""
        self.stream = stream
        first_sample, factor = round(start_s * timing.card_hz), timing.factor
        phase = -first_sample % factor
        self._next_index = (first_sample + phase) // factor
        self._starting = _LATE_START_S * timing.card_hz
        self._stage: Picker | Decimator | PulseRate
        if channel.is_counter:
            self._stage = PulseRate(
                timing.card_hz, factor, phase, channel.average_s, channel.stall_s
            )
        elif timing.filtered:
            self._stage = Decimator(factor, phase, limits)
        else:
            self._stage = Picker(factor, phase)

    def add(self, samples: np.ndarray) -> Block:
        """The block may be empty."""
        block = Block(self.stream, self._stage.add(samples).astype(np.float32), self._next_index)
        self._next_index += len(block)
        if self._starting > 0:
            self._starting -= samples.shape[1]
            known = np.flatnonzero(~np.isnan(block.values[0]))
            return block.part(int(known[0]) if len(known) else len(block), len(block))
        return block
