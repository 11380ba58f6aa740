"""Where a decomposition's modes stop carrying the signal, by their zero crossings."""

import numpy as np


def zero_crossings(modes: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    return np.count_nonzero(np.diff(np.signbit(modes)), axis=-1)


def modes_to_keep(crossings: np.ndarray) -> int:
    """Up to the mode at which the counts' fall slackens most: its slope before over that after."""
    falls = np.maximum(-np.diff(crossings), 1)
    return int(np.argmax(falls[:-1] / falls[1:])) + 2
