"""Supervised breakpoints: the cut in any of many features that best sets one class apart.

Each feature is spelt in fine letters. Half of their edges are quantiles, which resolve crowded
values; half are evenly spaced, which puts letters into empty stretches. Counts are blurred across
neighbouring letters, so of two cuts that part the cases equally well the one with more room on
both sides wins, and that is the one that holds on the next run.
"""

from dataclasses import dataclass

import numpy as np

from resources.kernels import kernel

N_LETTERS = 128  # A power of two. One more stands for NaN.
_TAIL = 0.005  # So much at each end shares the outermost letter, lest outliers stretch the scale.
_MAX_SCALE_CASES = 1000


@dataclass(frozen=True)
class Cut:
    feature: int
    threshold: float
    above: bool  # Whether the class lies at or above the threshold, or below it.


class Alphabet:
    """Features of shape (features, cases), spelt in letters. NaN meets no cut."""

    def __init__(self, values: np.ndarray, sides: np.ndarray, blur_letters: float) -> None:
        """`sides` says for each feature whether a cut may select its low and its high side."""
        self._values, self._decay = values, np.exp(-1 / blur_letters)
        self._edges = _edges(values[:, :: -(-values.shape[1] // _MAX_SCALE_CASES)])
        lowest, highest = self._edges[:, 1], self._edges[:, -1]
        self._sides = sides & (highest - lowest > 1e-6 * np.abs(highest))[:, None]
        self._letters = np.empty(values.shape, np.uint8)
        _spell(values, self._edges, self._letters)

    def best_cuts(
        self,
        wanted: np.ndarray,
        unwanted: np.ndarray,
        count: int = 1,
        weights: np.ndarray | float = 1.0,
    ) -> list[Cut]:
        """The best cut of each of the `count` best features.

        `wanted` and `unwanted` are masks of cases. `weights` scale each feature's gain.
        """
        if not (wanted.any() and unwanted.any()):
            return []
        cases = np.flatnonzero(wanted), np.flatnonzero(unwanted)
        gains, edges = _best_edges(self._letters, *cases, self._decay, self._sides)
        gains *= weights
        best = np.argsort(-gains, kind="stable")[:count]
        return [self._cut(int(row), int(edges[row])) for row in best if gains[row] > 0]

    def meets(self, cut: Cut) -> np.ndarray:
        values = self._values[cut.feature].astype(np.float64)
        return values >= cut.threshold if cut.above else values < cut.threshold

    def _cut(self, feature: int, signed_edge: int) -> Cut:
        edges, edge = self._edges[feature], abs(signed_edge)
        nearby = edges[max(edge - 2, 1) : edge + 3]
        width = (nearby[-1] - nearby[0]) / 4 or (edges[-1] - edges[1]) / N_LETTERS
        decimals = -int(np.floor(np.log10(width)))  # No more digits than the letters resolve.
        return Cut(feature, round(float(edges[edge]), decimals) + 0.0, signed_edge > 0)


def _edges(values: np.ndarray) -> np.ndarray:
    """The lower edge of each letter, as (features, letters)."""
    ordered = np.sort(values, axis=1)
    last = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True) - 1, 0)
    places = last * np.linspace(_TAIL, 1 - _TAIL, N_LETTERS // 2 + 1)
    below, above = (
        np.nan_to_num(np.take_along_axis(ordered, place.astype(int), axis=1).astype(np.float64))
        for place in (np.floor(places), np.ceil(places))
    )
    quantiles = below + (above - below) * (places % 1)
    low, high = quantiles[:, :1], quantiles[:, -1:]
    even = low + (high - low) * (np.arange(N_LETTERS // 2) + 0.5) / (N_LETTERS // 2)
    return np.sort(np.hstack([quantiles[:, :-1], even]), axis=1)


@kernel()
def _spell(values: np.ndarray, edges: np.ndarray, letters: np.ndarray) -> None:
    for feature in range(values.shape[0]):
        for case in range(values.shape[1]):
            value, letter, stride = values[feature, case], 0, N_LETTERS // 2
            while stride:
                letter += stride * (value >= edges[feature, letter + stride])
                stride //= 2
            letters[feature, case] = letter if value == value else N_LETTERS


@kernel()
def _best_edges(
    letters: np.ndarray,
    wanted: np.ndarray,
    unwanted: np.ndarray,
    decay: float,
    sides: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's best gain, and the edge that gives it: negative for "below"."""
    gains = np.zeros(len(letters))
    edges = np.zeros(len(letters), np.int64)
    counts = np.zeros((2, N_LETTERS + 1))
    below = np.zeros((2, N_LETTERS + 1))
    total = len(wanted) + len(unwanted)
    prior, across = len(wanted) / total, decay / (1 + decay)
    for feature in range(len(letters)):
        row = letters[feature]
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
                below[side, edge] = passed - leak * across
            leak = 0.0
            for edge in range(N_LETTERS - 1, 0, -1):
                leak = leak * decay + counts[side, edge]
                below[side, edge] += leak * across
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
