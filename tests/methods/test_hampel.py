import statistics

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analysis.methods.hampel import hampel

samples = st.lists(st.one_of(st.integers(-50, 50).map(float), st.just(np.nan)), max_size=40)


def one_sample_at_a_time(signal, half_width):
    result = list(signal)
    for index, value in enumerate(signal):
        near = [v for v in signal[max(index - half_width, 0) : index + half_width + 1] if v == v]
        if value == value:
            median = statistics.median(near)
            if abs(value - median) > 3 * 1.4826 * statistics.median(abs(v - median) for v in near):
                result[index] = median
    return result


@given(samples, st.integers(0, 6))
def test_agrees_with_the_definition(signal, half_width):
    expected = one_sample_at_a_time(signal, half_width)
    np.testing.assert_array_equal(hampel(np.array(signal), half_width), expected)


def test_removes_a_spike_but_keeps_a_step_and_its_input():
    step = np.repeat([10.0, 20.0], 20)
    spiked = step.copy()
    spiked[7] = 500
    np.testing.assert_array_equal(hampel(spiked, 3), step)
    assert spiked[7] == 500


def test_long_rows_have_no_seams():
    signals = np.random.default_rng(0).standard_cauchy((12, 4000))
    np.testing.assert_array_equal(hampel(signals, 3)[5], one_sample_at_a_time(signals[5], 3))
