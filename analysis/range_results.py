"""What one channel read in training, class by class."""

import numpy as np
from pydantic import Field

from configs.settings import Settings
from resources.messages import _


class Bounds(Settings):
    seen: tuple[float, float]
    allowed: tuple[float, float]  # With a margin for how the next run may differ.


class ChannelRange(Settings):
    name: str
    unit: str
    levels: dict[str, Bounds] = Field(default_factory=dict)  # By class.
    spreads: dict[str, Bounds] = Field(default_factory=dict)
    rest_below: float | None = None
    shows_motion: bool = False  # Rest is never claimed without one such channel.
    dead_below: float | None = None  # Of its spread.

    def quantity(self, value: float) -> str:
        return f"{_number(value)} {self.unit}".strip()

    def span(self, ends: tuple[float, float]) -> str:
        return _("{low} to {high}").format(low=_number(ends[0]), high=self.quantity(ends[1]))


def _number(value: float) -> str:
    digits = 4 if abs(value) >= 100 else 3
    return np.format_float_positional(value, digits, fractional=False, trim="-")
