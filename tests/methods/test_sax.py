import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from analysis.methods.sax import gaussian_breakpoints, letters, piecewise_means


def test_four_letters_have_the_papers_breakpoints():
    assert gaussian_breakpoints(4).tolist() == [-0.67, 0, 0.67]


@pytest.mark.parametrize("count", range(2, 11))
def test_letters_are_equally_likely(count):
    shares = np.diff(np.r_[0, norm.cdf(gaussian_breakpoints(count)), 1])
    np.testing.assert_allclose(shares, 1 / count, atol=0.004)


@given(st.lists(st.one_of(st.floats(-3, 3), st.sampled_from([-0.67, 0.0, 0.67, np.nan]))))
def test_a_letter_counts_the_breakpoints_reached(values):
    expected = [sum(v >= b for b in (-0.67, 0, 0.67)) if v == v else -1 for v in values]
    assert letters(np.array(values), gaussian_breakpoints(4)).tolist() == expected


@given(st.lists(st.one_of(st.floats(-9, 9), st.just(np.nan)), min_size=7), st.integers(1, 7))
def test_means_agree_with_the_definition(signal, size):
    edges = np.arange(0, len(signal) + 1, size)
    pieces = [[v for v in signal[start : start + size] if v == v] for start in edges[:-1]]
    expected = [statistics.fmean(piece) if 2 * len(piece) >= size else np.nan for piece in pieces]
    np.testing.assert_allclose(piecewise_means(np.array(signal), edges), expected, atol=1e-12)


def test_a_piece_shorter_than_a_sample_takes_the_sample_that_it_lies_in():
    edges = np.ceil(np.arange(7) / 2).astype(int)
    assert piecewise_means(np.array([4.0, 5.0, 6.0]), edges).tolist() == [4, 4, 5, 5, 6, 6]
