"""Instruments' codes for "no reading"."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from acquisition.sessions.no_value import without_codes


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("code", [9.9e37, -9.9e37, 9.91e37, 1e30, 3.4028234e38, np.inf])
def test_a_code_is_missing_and_its_neighbours_stay(code, dtype):
    values = np.array([[25, code], [np.nan, -9999]], dtype)
    cleared = without_codes(values)
    assert_array_equal(cleared, [[25, np.nan], [np.nan, -9999]])
    assert cleared.dtype == dtype and not np.isnan(values[0, 1])


@pytest.mark.parametrize("values", [[], [np.nan], [6e23, -1e9], [2**62], [True]])
def test_readings_are_not_copied(values):
    values = np.array(values)
    assert without_codes(values) is values
