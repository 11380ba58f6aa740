import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import BarycentricInterpolator

from analysis.methods.lagrange import fill_gaps


@given(st.lists(st.floats(-100, 100), min_size=10, max_size=10), st.integers(1, 5))
def test_agrees_with_scipy_through_five_points_each_side(known, length):
    signal = np.r_[7.0, known[:5], np.full(length, np.nan), known[5:], -3.0]
    nodes, gap = np.r_[1:6, 6 + length : 11 + length], np.arange(6, 6 + length)
    expected = BarycentricInterpolator(nodes, known)(gap)
    np.testing.assert_allclose(fill_gaps(signal, 5)[gap], expected, atol=1e-7)


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_fills_exactly_the_short_inner_gaps_of_a_line(missing):
    line = 3.0 + 0.5 * np.arange(len(missing))
    text = "".join("x" if absent else "." for absent in missing)
    expected = line.copy()
    for index in np.flatnonzero(missing):
        start, stop = text.rfind(".", 0, index), text.find(".", index)
        if start < 0 or stop < 0 or stop - start - 1 > 3:
            expected[index] = np.nan
    np.testing.assert_allclose(fill_gaps(np.where(missing, np.nan, line), 3), expected)


def test_bounding_stops_the_swing_on_noise():
    signal = np.tile([1.0, -1.0], 10)
    signal[8:13] = np.nan
    assert np.abs(fill_gaps(signal, 5)).max() > 5
    assert np.abs(fill_gaps(signal, 5, bounded=True)).max() == 1
