"""The numbers that instruments and loggers write when they have no reading."""

import numpy as np

# SCPI gives ±9.9e37 for an overload and 9.91e37 for "not a number". Others use 1e30, 1e38, 9.99e99
# or the largest float. Smaller codes, such as -9999, could be true readings, and are left alone.
SMALLEST_CODE = 1e30


def is_no_value(values: np.ndarray) -> np.ndarray:
    """Where `values` hold such a code, or infinity. NaN is missing already, and is not counted."""
    return np.abs(values) >= np.float64(SMALLEST_CODE)


def without_codes(values: np.ndarray) -> np.ndarray:
    """`values` with NaN for each code. An array that has none is returned itself, not copied."""
    if values.dtype.kind != "f" or not values.size:
        return values
    # Two passes that skip NaN and make no array, since nearly every block has no code.
    ends = np.array([np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)])
    return np.where(is_no_value(values), np.nan, values) if is_no_value(ends).any() else values
