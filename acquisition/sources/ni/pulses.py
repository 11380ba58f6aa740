"""Pulses a second, from an edge counter that is read on the sample clock."""

import numpy as np


class PulseRate:
    """Times whole pulses, since counting them in a fixed gate says little of a slow shaft.

    The rate is NaN until two edges have been seen or the shaft has proved to be stalled. Outputs
    lie at the samples `phase`, `phase + factor`, ..., and depend on no later sample.
    """

    def __init__(
        self, card_hz: float, factor: int, phase: int, average_s: float, stall_s: float
    ) -> None:
        self._card_hz = card_hz
        self._factor = factor
        self._next = phase
        self._gate = max(average_s * card_hz, 1.0)
        self._stall = stall_s * card_hz
        self._seen = 0
        self._count: np.ndarray | None = None
        # The samples at which the count moved, and the pulses up to each. Sample 0 stands in
        # for an edge, to time a shaft that is stalled from the start.
        self._edges = np.zeros(1, np.int64)
        self._totals = np.zeros(1, np.int64)

    def add(self, counts: np.ndarray) -> np.ndarray:
        """`counts` is one row of uint32, in which differences stay right when the count wraps."""
        if not counts.size:
            return np.empty((1, 0))
        steps = np.diff(counts[0], prepend=counts[0, :1] if self._count is None else self._count)
        moved = np.flatnonzero(steps)
        totals = self._totals[-1] + np.cumsum(steps[moved], dtype=np.int64)
        self._edges = np.concatenate([self._edges, self._seen + moved])
        self._totals = np.concatenate([self._totals, totals])
        self._seen += len(steps)
        self._count = counts[0, -1:].copy()

        samples = np.arange(self._next, self._seen, self._factor)
        self._next += len(samples) * self._factor
        openers = self._openers()
        rates = self._rates(samples, openers)
        self._edges, self._totals = self._edges[openers[-1] :], self._totals[openers[-1] :]
        return rates[np.newaxis]

    def _openers(self) -> np.ndarray:
        """For each edge, the one from which it is timed: a gate earlier, never across a stall."""
        edges = self._edges
        fresh = np.concatenate([[True], (np.diff(edges) >= self._stall) | (edges[:-1] == 0)])
        since_stall = np.maximum.accumulate(np.where(fresh, np.arange(len(edges)), 0))
        return np.maximum(np.searchsorted(edges, edges - self._gate, "right") - 1, since_stall)

    def _rates(self, samples: np.ndarray, openers: np.ndarray) -> np.ndarray:
        last = np.searchsorted(self._edges, samples, "right") - 1
        first, last_edge = openers[last], self._edges[last]
        span = np.maximum(last_edge - self._edges[first], 1)
        per_sample = (self._totals[last] - self._totals[first]) / span
        # Once the next pulse is overdue, the shaft can be no faster than if it came right now.
        waited = samples - last_edge
        per_sample = np.where(per_sample * waited > 1, 1 / np.maximum(waited, 1), per_sample)
        per_sample[(first == last) & (last_edge < self._stall)] = np.nan
        per_sample[waited >= self._stall] = 0.0
        return per_sample * self._card_hz
