"""Sifting: takes the mean of a signal's two cubic-spline envelopes from it, again and again.

Both splines are solved in one pass over the shared list of knots. Between two neighbours in that
list their mean is a single cubic, so each sample needs one evaluation rather than two.

Loops index with unsigned numbers or count up from zero: a test for negative indices would stop
vectorisation.
"""

import numpy as np

from analysis.methods.eemd_knots import MIRRORED, find_extrema, mirror_end, step
from analysis.methods.eemd_vectors import LANES, WORD, subtract_cubic
from resources.kernels import kernel

_FEWEST_EXTREMA = 3
_FORWARD = np.int64(1)  # A literal would have its own copy of each step compiled.


class Sifter:
    """Working memory for decomposing signals of one length, on one thread."""

    def __init__(self, length: int) -> None:
        self._samples = np.zeros((3, length + WORD))  # Vectors run over the end.
        self._knots = np.empty((8, length + 2 * MIRRORED))

    def add_imfs(self, signal: np.ndarray, noise: np.ndarray, sifts: int, sums: np.ndarray) -> None:
        """Add the IMFs of `signal + noise` to the rows of `sums`, as far as it has any."""
        np.add(signal, noise, out=self._samples[0, : len(signal)])
        _add_imfs(self._samples, self._knots, sifts, sums)


@kernel(_nrt=False)
def _add_imfs(samples: np.ndarray, knots: np.ndarray, sifts: int, sums: np.ndarray) -> None:
    n_imfs, length = sums.shape
    rest, times, values = samples[0], knots[0], knots[1]
    for imf in range(n_imfs):
        source = rest
        for sift in range(sifts):
            count = find_extrema(source, length, times, values)
            if count < _FEWEST_EXTREMA:
                return
            size = count + 2 * MIRRORED
            first, last = size - count - MIRRORED, size - MIRRORED - 1
            left = mirror_end(times, values, count, first, _FORWARD, 0.0, source[0])
            right = mirror_end(
                times, values, count, last, -_FORWARD, length - 1.0, source[length - 1]
            )
            _set_equations(knots, size)
            for envelope in range(2):
                opposite = (size - 1 - envelope) % 2
                start, stop = envelope, size - 1 - opposite
                spare_start, spare_stop = left >> envelope & 1, right >> opposite & 1
                natural = (stop - start) // 2 + 1 - spare_start - spare_stop == 3
                _set_end_equation(knots, start, _FORWARD, spare_start, natural)
                _set_end_equation(knots, stop, -_FORWARD, spare_stop, natural)
            _solve(knots, size)
            _set_mean_cubics(knots, size)
            target = samples[1 + sift % 2]
            _subtract_mean(source, target, length, knots, size)
            source = target
        for i in range(length):
            sums[imf, i] += source[i]
            rest[i] -= source[i]


@step
def _set_equations(knots: np.ndarray, size: int) -> None:
    """Each inner knot's equation, for a continuous curvature: the unknowns are the slopes."""
    times, values, lower, upper, right, secants = (
        knots[0],
        knots[1],
        knots[2],
        knots[3],
        knots[4],
        knots[5],
    )
    for k in range(size - 2):
        secants[k] = (values[k + 2] - values[k]) / (times[k + 2] - times[k])
    for k in range(size - 4):
        below = 0.5 * (times[k + 4] - times[k + 2]) / (times[k + 4] - times[k])
        lower[k + 2], upper[k + 2] = below, 0.5 - below
        right[k + 2] = 3 * (below * secants[k] + (0.5 - below) * secants[k + 2])


@step
def _set_end_equation(knots: np.ndarray, slot: int, inward: int, spare: int, natural: bool) -> None:
    """Not-a-knot ends, as in scipy's CubicSpline; natural ones for a spline of three knots."""
    times, lower, upper, right, secants = knots[0], knots[2], knots[3], knots[4], knots[5]
    lower[slot] = upper[slot] = right[slot] = 0.0
    stride = 2 * inward
    slot += stride * spare
    outer_secant = secants[min(slot, slot + stride)]
    if natural:
        coupling, right[slot] = 0.5, 1.5 * outer_secant
    else:
        inner_secant = secants[min(slot + stride, slot + 2 * stride)]
        ratio = (times[slot + stride] - times[slot]) / (
            times[slot + 2 * stride] - times[slot + stride]
        )
        coupling = 1 + ratio
        right[slot] = ((3 * ratio + 2) * outer_secant + ratio * ratio * inner_secant) / coupling
    lower[slot], upper[slot] = (0.0, coupling) if inward > 0 else (coupling, 0.0)


@step
def _solve(knots: np.ndarray, size: int) -> None:
    """Thomas's algorithm on the two interleaved systems; the slopes replace the right sides."""
    lower, upper, right = knots[2], knots[3], knots[4]
    upper_2 = upper_1 = right_2 = right_1 = 0.0
    for k in range(size):
        inverse = 1 / (1 - lower[k] * upper_2)
        upper_2, upper_1 = upper_1, upper[k] * inverse
        right_2, right_1 = right_1, (right[k] - lower[k] * right_2) * inverse
        upper[k], right[k] = upper_1, right_1
    slope_2 = slope_1 = 0.0
    for back in range(size):
        at = np.uint64(size - 1 - back)
        slope_2, slope_1 = slope_1, right[at] - upper[at] * slope_2
        right[at] = slope_1


@step
def _set_mean_cubics(knots: np.ndarray, size: int) -> None:
    """The envelopes' mean from each knot to the next, as a cubic in the time since that knot."""
    times, values, squares, cubes, slopes, secants = (
        knots[0],
        knots[1],
        knots[2],
        knots[3],
        knots[4],
        knots[5],
    )
    for k in range(size - 2):
        inverse = 1 / (times[k + 2] - times[k])
        bend = slopes[k] + slopes[k + 2] - 2 * secants[k]
        squares[k] = (secants[k] - slopes[k] - bend) * inverse
        cubes[k] = bend * inverse * inverse
    constant, linear, square = knots[5], knots[6], knots[7]
    for k in range(size - 3):
        lead = times[k + 1] - times[k]
        cube = cubes[k] * lead
        constant[k] = 0.5 * (
            values[k + 1] + values[k] + lead * (slopes[k] + lead * (squares[k] + cube))
        )
        linear[k] = 0.5 * (slopes[k + 1] + slopes[k] + lead * (2 * squares[k] + 3 * cube))
        square[k] = 0.5 * (squares[k + 1] + squares[k] + 3 * cube)


@step
def _subtract_mean(
    source: np.ndarray, target: np.ndarray, length: int, knots: np.ndarray, size: int
) -> None:
    """Each stretch is written in whole vectors; the next one overwrites what ran over."""
    times, cubes, constant, linear, square = knots[0], knots[3], knots[5], knots[6], knots[7]
    times[size - 2] = length
    start = 0
    for k in range(size - 3):
        stop = min(max(int(times[k + 2]), 0), length)
        cubic = (0.5 * (cubes[k] + cubes[k + 1]), square[k], linear[k], constant[k])
        offset = start - times[k + 1]
        while start < stop:
            subtract_cubic(source, target, start, offset, cubic)
            start += LANES
            offset += LANES
        start = stop
