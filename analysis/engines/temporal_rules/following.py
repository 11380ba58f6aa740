"""Applying rules to a recording that is still growing."""

import math
from typing import TYPE_CHECKING

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.engines.temporal_rules.frames import Frames
from analysis.engines.temporal_rules.steps import Grid, Steps, unchanged_samples
from analysis.results import WindowVerdict

if TYPE_CHECKING:
    from analysis.engines.temporal_rules.model import RuleModel


class RuleFollower:
    """It cleans each step once, and keeps those that later frames will hold."""

    def __init__(self, model: RuleModel, metadata: Metadata) -> None:
        self._model, self._how, self._streams = model, model.cleaning, metadata.streams
        self._rows = self._how.by_stream(metadata, model.needed)
        self._rates_hz = {s: self._how.grid_rate_hz(metadata.streams[s]) for s in self._rows}
        self._margin = 2 * self._how.look_ahead_samples + 2  # In cells, to either side.
        self.window_s = model.framing.window * self._how.step_s
        still_s = model.liveness.longest_limit_s
        self._back_steps = model.framing.span + math.ceil(still_s / self._how.step_s) + 1
        margin_s = (self._margin + 2) / min(self._rates_hz.values())
        self.back_s = self._back_steps * self._how.step_s + margin_s
        self._kept = np.full((len(self._how.channels), model.framing.span), np.nan)
        self._done = 0  # Steps.
        # For each stream: a cell, each channel's latest reading there, and for how many cells.
        self._still: dict[int, tuple[int, np.ndarray, np.ndarray]] = {}

    def count(self, duration_s: float) -> int:
        return math.floor(duration_s / self._how.step_s + 1e-6) // self._model.framing.window

    def needed_s(self, recording: Recording, number: int) -> dict[int, float]:
        needed, step = {}, (number + 1) * self._model.framing.window
        for stream, rate_hz in self._rates_hz.items():
            stop = int(self._how.edges(np.array(step), rate_hz))
            grid = self._gather(recording, stream, stop - self._how.look_ahead_samples - 1, stop)
            # Only filling a gap looks further ahead than the spike filter.
            has_gap = np.isnan(grid.samples(slice(None))).any()
            ahead = self._how.look_ahead_samples if has_gap else self._how.half_width(rate_hz)
            needed[stream] = (stop + ahead - grid.slack) / rate_hz
        return needed

    def verdicts(self, recording: Recording, numbers: range) -> list[WindowVerdict]:
        framing = self._model.framing
        first, stop = numbers.start * framing.window, numbers.stop * framing.window
        fresh = self._steps(recording, self._done or max(first - self._back_steps, 0), stop)
        means = np.hstack([self._kept, fresh.means])
        self._kept, self._done = means[:, -framing.span :], stop
        places = np.arange(first - stop, 0, framing.window)[:, None] + framing.window
        frames = means[:, places + np.arange(-framing.span, 0)]
        matched = self._model.matched(Frames(frames.swapaxes(0, 1)))
        return self._model.windows(fresh[first - stop :], matched, numbers.start)

    def _steps(self, recording: Recording, first: int, stop: int) -> Steps:
        steps = Steps.blank(len(self._how.channels), stop - first)
        for stream, rate_hz in self._rates_hz.items():
            edges = self._how.edges(np.arange(first, stop + 1), rate_hz)
            grid = self._gather(
                recording, stream, edges[0] - self._margin, edges[-1] + self._margin
            )
            raw, edges, places = grid.samples(slice(None)), edges - grid.first, self._rows[stream]
            self._how.fill(steps, places, raw, edges, rate_hz)
            ends = (edges[1:] - 1).clip(0, grid.length - 1)
            steps.flat_s[[*places]] = self._unchanged(stream, raw, grid.first, ends) / rate_hz
        return steps

    def _unchanged(self, stream: int, raw: np.ndarray, first: int, ends: np.ndarray) -> np.ndarray:
        """A reading may have stood still since long before these cells."""
        cell, value, count = self._still.get(stream, (first, raw[:, 0], np.zeros(len(raw))))
        since = np.column_stack([value, raw[:, cell - first + 1 : ends[-1] + 1]])
        unchanged = unchanged_samples(since)
        unchanged = unchanged + count[:, None] * (unchanged == np.arange(since.shape[1]))
        latest = np.where(np.isnan(since), 0, np.arange(since.shape[1])).max(axis=1)
        self._still[stream] = first + ends[-1], since[np.arange(len(raw)), latest], unchanged[:, -1]
        return unchanged[:, ends - (cell - first)]

    def _gather(self, recording: Recording, stream: int, first: int, stop: int) -> Grid:
        rate_hz = self._rates_hz[stream]
        until_s = min(stop / rate_hz, recording.metadata.duration_s)
        places = [*self._rows[stream].values()]
        grid = Grid(self._streams[stream], places, self._how, until_s, max(first, 0))
        for block in recording.blocks((first - 1) / rate_hz, (stop + 1) / rate_hz, stream):
            grid.add(block)
        return grid
