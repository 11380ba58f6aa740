"""A class that was trained at several operating points, such as idling and at work.

One range round them all would also hold what is like none: idling pressure at working torque.
"""

from itertools import combinations

import numpy as np

_GAP_SHARE = 0.25  # Of a channel's largest value...
_GAP_NOISES = 4.0  # ...and so many times its noise: an empty stretch this wide parts two points.
_LEAST_WINDOWS = 3
_MOST_POINTS = 12
_STRAY_SHARE = 0.01  # Of the windows, at most.


def find_points(levels: np.ndarray, noise: np.ndarray) -> list[np.ndarray]:
    """The windows of each point. `levels` is (windows, channels), and may hold NaN."""
    points = [np.arange(len(levels))]
    for column, least_gap in zip(levels.T, _least_gaps(levels, noise), strict=True):
        ordered = np.sort(column[~np.isnan(column)])
        inner = ordered[_LEAST_WINDOWS - 1 : max(len(ordered) - _LEAST_WINDOWS + 1, 0)]
        sides = np.searchsorted(inner[1:][np.diff(inner) > least_gap], column, "right")
        parted = [rows[sides[rows] == side] for rows in points for side in np.unique(sides[rows])]
        if len(parted) <= _MOST_POINTS and min(map(len, parted)) >= _LEAST_WINDOWS:
            points = parted
    return points


def find_strays(levels: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The levels that lie as far apart as another point would, but are too few to be one."""
    strays = np.zeros(levels.shape, bool)
    for row, least_gap in enumerate(_least_gaps(levels, noise)):
        for column in (levels[:, row], -levels[:, row]):
            known = np.sort(column[~np.isnan(column)])
            lowest = known[: min(_LEAST_WINDOWS, 1 + int(_STRAY_SHARE * len(known)))]
            strays[:, row] |= column <= lowest[:-1][np.diff(lowest) > least_gap].max(
                initial=-np.inf
            )
    return strays


def _least_gaps(levels: np.ndarray, noise: np.ndarray) -> np.ndarray:
    largest = np.nan_to_num(np.fmax.reduce(np.abs(levels)))
    return np.maximum(_GAP_SHARE * largest, _GAP_NOISES * noise)


def lies_between(levels: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each window, whether it lies at a point or on the straight way between two.

    `points` is (points, channels, 2): the least and the most of each channel there.
    """
    found = np.zeros(len(levels), bool)
    for one, other in combinations(points, 2):
        # At the share t of the way, each limit holds where slope × t ≤ room.
        slopes = np.concatenate([other[:, 0] - one[:, 0], one[:, 1] - other[:, 1]])
        rooms = np.hstack([levels - one[:, 0], one[:, 1] - levels])
        shares = rooms / np.where(slopes == 0, np.nan, slopes)
        latest = np.fmin.reduce(shares[:, slopes > 0], axis=1, initial=1.0)
        earliest = np.fmax.reduce(shares[:, slopes < 0], axis=1, initial=0.0)
        found |= (earliest <= latest) & ~(rooms[:, slopes == 0] < 0).any(axis=1)
    return found
