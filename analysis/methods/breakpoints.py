"""Supervised breakpoints: the cut in any of many features that best sets one class apart.

Counts are blurred by a share of each feature's spread within the classes. Of two cuts that part
the training cases equally well, the one with more room on both sides then wins, and it is the
one that holds on the next run.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

N_LETTERS = 128
_TAIL = 0.005  # So much at each end shares the outermost letter, lest outliers stretch the scale.
_MAX_SCALE_CASES = 1000
_LEAST_BLUR = 1.0  # In letters.


@dataclass(frozen=True)
class Cut:
    feature: int
    threshold: float
    above: bool  # Whether the class lies at or above the threshold, or below it.


class Alphabet:
    """Features of shape (features, cases), spelt in evenly spaced letters. NaN meets no cut."""

    def __init__(
        self, values: np.ndarray, sides: np.ndarray, classes: np.ndarray, blur: float
    ) -> None:
        """`sides` says for each feature whether a cut may select its low and its high side."""
        self.values, self._sides = values, sides
        self._letters = np.empty(values.shape, np.uint8)
        self._lows, self._widths, self._decays = np.zeros((3, len(values)))
        for start in range(0, len(values), 256):
            self._spell(slice(start, start + 256), classes, blur)

    def best_cuts(self, wanted: np.ndarray, unwanted: np.ndarray, count: int = 1) -> list[Cut]:
        """The best cut of each of the `count` best features, given two masks of cases."""
        if not (wanted.any() and unwanted.any()):
            return []
        cases = np.flatnonzero(wanted), np.flatnonzero(unwanted)
        gains, edges = _best_edges(self._letters, *cases, self._decays, self._sides)
        gains[self._widths == 0] = 0
        best = np.argsort(-gains, kind="stable")[:count]
        return [self._cut(int(row), int(edges[row])) for row in best if gains[row] > 0]

    def meets(self, cut: Cut) -> np.ndarray:
        values = self.values[cut.feature].astype(np.float64)
        return values >= cut.threshold if cut.above else values < cut.threshold

    def _cut(self, feature: int, edge: int) -> Cut:
        width = self._widths[feature]
        decimals = -int(np.floor(np.log10(width)))  # No more digits than the letters resolve.
        threshold = round(float(self._lows[feature] + abs(edge) * width), decimals)
        return Cut(feature, threshold + 0.0, edge > 0)

    def _spell(self, rows: slice, classes: np.ndarray, blur: float) -> None:
        values = self.values[rows]
        ordered = np.sort(values[:, :: -(-values.shape[1] // _MAX_SCALE_CASES)], axis=1)
        last = np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0)
        tail, each = (last * _TAIL).astype(int), np.arange(len(values))
        low, high = np.nan_to_num([ordered[each, tail], ordered[each, last - tail]])
        width = np.where(high - low > 1e-6 * np.abs(high), (high - low) / N_LETTERS, 0)
        scaled = (values - low[:, None]) / np.where(width > 0, width, 1)[:, None]
        scaled, missing = scaled.clip(0, N_LETTERS - 1), np.isnan(scaled)
        self._letters[rows] = np.where(missing, N_LETTERS, scaled)
        scaled[missing] = 0
        members = (classes[:, None] == np.unique(classes)).astype(np.float64)
        counts = np.maximum(~missing @ members, 1)
        squares = (scaled**2) @ members - (scaled @ members) ** 2 / counts
        spread = np.sqrt(np.maximum(squares.sum(axis=1), 0) / counts.sum(axis=1))
        self._lows[rows], self._widths[rows] = low, width
        self._decays[rows] = np.exp(-1 / np.maximum(blur * spread, _LEAST_BLUR))


@njit(cache=True, nogil=True)
def _best_edges(
    letters: np.ndarray,
    wanted: np.ndarray,
    unwanted: np.ndarray,
    decays: np.ndarray,
    sides: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's best gain, and the edge that gives it: negative for "below"."""
    gains = np.zeros(len(letters))
    edges = np.zeros(len(letters), np.int64)
    counts = np.zeros((2, N_LETTERS + 1))
    below = np.zeros((2, N_LETTERS + 1))
    total = len(wanted) + len(unwanted)
    prior = len(wanted) / total
    for feature in range(len(letters)):
        row, decay = letters[feature], decays[feature]
        for letter in range(N_LETTERS + 1):
            counts[0, letter] = counts[1, letter] = 0.0
        for case in wanted:
            counts[0, row[case]] += 1.0
        for case in unwanted:
            counts[1, row[case]] += 1.0
        # Each case is spread as a two-sided exponential, so part of it leaks across an edge.
        for side in range(2):
            passed = leak = 0.0
            for edge in range(1, N_LETTERS):
                passed += counts[side, edge - 1]
                leak = leak * decay + counts[side, edge - 1]
                below[side, edge] = passed - leak * decay / (1 + decay)
            leak = 0.0
            for edge in range(N_LETTERS - 1, 0, -1):
                leak = leak * decay + counts[side, edge]
                below[side, edge] += leak * decay / (1 + decay)
        known_hits = len(wanted) - counts[0, N_LETTERS]
        known = total - counts[0, N_LETTERS] - counts[1, N_LETTERS]
        best = 0.0
        for edge in range(1, N_LETTERS):
            hits, covered, signed = below[0, edge], below[0, edge] + below[1, edge], -edge
            if hits < prior * covered:
                hits, covered, signed = known_hits - hits, known - covered, edge
            excess, scale = hits - prior * covered, (covered + 1) * (total - covered + 1)
            if excess > 0 and excess * excess > best * scale and sides[feature, int(signed > 0)]:
                best = excess * excess / scale
                edges[feature] = signed
        gains[feature] = best
    return gains, edges
