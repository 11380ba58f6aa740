"""Windows, and the frames in which rules see them: a window with the steps that lead up to it."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from analysis.engines.temporal_rules.steps import Steps
from configs.settings import Settings

MAX_FRAME_STEPS = 2000


class Framing(Settings):
    """Every length is in steps."""

    window: int = Field(ge=1, le=MAX_FRAME_STEPS)
    span: int = Field(ge=1, le=MAX_FRAME_STEPS)  # A frame's length. It ends where its window ends.
    cycles: bool  # Each window is one whole cycle, so a step's place in it has a meaning.
    reach: int = Field(ge=1, le=MAX_FRAME_STEPS)  # The most from a rule's first event to its last.
    min_gap: int = Field(ge=1, le=MAX_FRAME_STEPS)
    max_gap: int | None = Field(ge=1, le=MAX_FRAME_STEPS)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.span < self.window or (self.max_gap or self.min_gap) < self.min_gap:
            raise ValueError("the lengths contradict each other")
        return self

    def count(self, steps: Steps) -> int:
        return len(steps) // self.window

    def by_window(self, values: np.ndarray) -> np.ndarray:
        """From (channels, steps) to (windows, channels, steps of a window)."""
        count = values.shape[1] // self.window
        whole = values[:, : count * self.window]
        return whole.reshape(len(values), count, self.window).swapaxes(0, 1)

    def figures(self, steps: Steps) -> np.ndarray:
        """(windows, channels, 2): the level and the spread."""
        levels = self.by_window(steps.means).mean(axis=2)
        spreads = np.sqrt(np.square(self.by_window(steps.spreads)).mean(axis=2))
        return np.stack([levels, spreads], axis=2)

    def frames(self, steps: Steps, windows: np.ndarray) -> np.ndarray:
        """(windows, channels, span), with NaN for the time before the session began."""
        places = (windows[:, None] + 1) * self.window + np.arange(-self.span, 0)
        return np.where(places >= 0, steps.means[:, places.clip(0)], np.nan).swapaxes(0, 1)


class Frames:
    """Many frames, ready to give the mean of any stretch."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.count, self.channels, self.span = values.shape
        by_step = values.transpose(1, 2, 0)
        known = ~np.isnan(by_step)
        self._sums, self._counts = np.zeros((2, self.channels, self.span + 1, self.count))
        np.cumsum(np.where(known, by_step, 0), axis=1, out=self._sums[:, 1:])
        np.cumsum(known, axis=1, out=self._counts[:, 1:])

    def means(self, channel: int, last_steps: np.ndarray, length: int) -> np.ndarray:
        """(last_steps, frames): the mean of what is known of the `length` steps up to each."""
        stops = (last_steps + 1).clip(0, self.span)
        starts = (last_steps + 1 - length).clip(0, self.span)
        sums, counts = self._sums[channel], self._counts[channel]
        known = counts[stops] - counts[starts]
        return (sums[stops] - sums[starts]) / np.where(known > 0, known, np.nan)
