"""All the positions of a drive, in metres from the first and in bounded memory."""

import math

import numpy as np

from gui.live.displays.pairs import Pairs

MOST_POINTS = 6000
_FINEST_M = 0.05
_EQUATOR_RADIUS_M = 6_378_137.0  # WGS 84, as is the next.
_ECCENTRICITY_SQUARED = 6.694_379_990_14e-3


class Route:
    def __init__(self) -> None:
        self.east_m = self.north_m = np.empty(0)
        self.until_s = -math.inf  # When the newest fix was taken.
        self.position_deg = math.nan, math.nan
        self._legs = np.empty(0, np.int64)  # Each void fix or gap begins a new leg.
        self._origin_deg: tuple[float, float] | None = None
        self._cell_m = _FINEST_M

    @property
    def joined(self) -> np.ndarray:
        return np.append(np.diff(self._legs) == 0, False)

    def extend(self, fixes: Pairs) -> None:
        """Add the latitudes and longitudes that follow `until_s`."""
        latitudes, longitudes = fixes.first, fixes.second
        # Some receivers send zeros while they have no fix.
        is_zero = (latitudes == 0) & (longitudes == 0)
        kept = np.flatnonzero((np.abs(latitudes) <= 90) & (np.abs(longitudes) <= 360) & ~is_zero)
        if not len(kept):
            return
        times_s, latitudes, longitudes = fixes.times_s[kept], latitudes[kept], longitudes[kept]
        is_break = np.diff(kept, prepend=-1) > 1
        is_break |= np.diff(times_s, prepend=self.until_s) > fixes.gap_limit_s
        self._origin_deg = self._origin_deg or (float(latitudes[0]), float(longitudes[0]))
        east_m, north_m = metres_from(self._origin_deg, latitudes, longitudes)
        self.east_m, self.north_m = np.append(self.east_m, east_m), np.append(self.north_m, north_m)
        self._legs = np.append(self._legs, self._legs[-1:].sum() + np.cumsum(is_break))
        self.until_s = float(times_s[-1])
        self.position_deg = float(latitudes[-1]), float(longitudes[-1])
        if len(self._legs) > MOST_POINTS:
            self._thin()

    def _thin(self) -> None:
        """Keep a point for each cell of a grid that the path enters, so standing costs little."""
        while True:
            cells = np.round(np.stack([self.east_m, self.north_m]) / self._cell_m)
            kept = np.append(True, np.diff(cells).any(axis=0))
            kept[-1] = True
            if kept.sum() <= MOST_POINTS * 3 // 4:
                break
            self._cell_m *= 1.5
        self.east_m, self.north_m = self.east_m[kept], self.north_m[kept]
        self._legs = self._legs[kept]


def metres_from(
    origin_deg: tuple[float, float], latitudes_deg: np.ndarray, longitudes_deg: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """East and north, on a flat map that is true at the origin."""
    latitude = math.radians(origin_deg[0])
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
    parallel_radius_m = _EQUATOR_RADIUS_M * math.cos(latitude) / math.sqrt(flattening)
    meridian_radius_m = _EQUATOR_RADIUS_M * (1 - _ECCENTRICITY_SQUARED) / flattening**1.5
    east_deg = (longitudes_deg - origin_deg[1] + 180) % 360 - 180
    return (
        np.radians(east_deg) * parallel_radius_m,
        np.radians(latitudes_deg - origin_deg[0]) * meridian_radius_m,
    )
