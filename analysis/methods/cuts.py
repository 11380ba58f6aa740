"""Where to cut a measured column into bins. A value at a cut belongs to the bin above it."""

import math

import numpy as np

_PLACES_TRIED = 32  # Among all rows, and on both sides of as many among each target's rows.
CUTS_TRIED = 3 * _PLACES_TRIED
_MIN_EVIDENCE = 12.0  # A G statistic that chance seldom reaches at the best of the cuts tried.
_CLEAR_SHARE = 0.5  # Of a target's entropy. A cut that explains this much stands in few rows too.
_MIN_SHARE = 0.005
_MAX_CUTS = 8


def choose_cuts(values: np.ndarray, targets: list[np.ndarray], bins: int) -> list[float]:
    """Cut where the `targets` change, and elsewhere into `bins` of equal counts. NaN is skipped."""
    known = ~np.isnan(values)
    ordered = np.sort(values[known])
    if not len(ordered) or ordered[0] == ordered[-1]:
        return []
    places = _changes(ordered, [np.sort(values[known & target]) for target in targets])
    wanted = np.arange(1, bins) * len(ordered) // bins
    for place, below, above in zip(wanted, *_beside(ordered, ordered[wanted]), strict=True):
        inner = [edge for edge in (below, above) if 0 < edge < len(ordered)]
        nearest = min(inner, key=lambda edge: abs(edge - place))
        if all(abs(nearest - other) * 2 * bins > len(ordered) for other in places):
            places.append(nearest)
    return [_round_between(ordered[place - 1], ordered[place]) for place in sorted(places)]


def _changes(ordered: np.ndarray, targets: list[np.ndarray]) -> list[int]:
    """Places in `ordered`, each the one that explains most of some target after the others."""
    targets = [target for target in targets if 0 < len(target) < len(ordered)]
    if not targets:
        return []
    probes = [
        part[np.linspace(0, len(part) - 1, _PLACES_TRIED).astype(int)]
        for part in [ordered, *targets]
    ]
    places = np.unique(np.concatenate(_beside(ordered, np.concatenate(probes))))
    tops = np.append(ordered[places[:-1]], np.inf)
    hits = np.array([np.searchsorted(target, tops) for target in targets])
    whole = _entropy(hits[:, -1:], places[-1:])
    chosen = np.array([0, len(places) - 1])
    inner = np.arange(1, len(places) - 1)
    for _cut in range(min(3 + len(targets), _MAX_CUTS)):
        after = np.searchsorted(chosen, inner)
        low, high = chosen[after - 1], chosen[after]
        before, left, right = (
            _entropy(hits[:, stop] - hits[:, start], places[stop] - places[start])
            for start, stop in ((low, high), (low, inner), (inner, high))
        )
        gains = before - left - right
        shares = gains / whole
        sound = (shares > _CLEAR_SHARE) | ((2 * gains > _MIN_EVIDENCE) & (shares > _MIN_SHARE))
        if not sound.any():
            break
        chosen = np.union1d(chosen, inner[(shares * sound).max(axis=0).argmax()])
    return places[chosen[1:-1]].tolist()


def _beside(ordered: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.searchsorted(ordered, values), np.searchsorted(ordered, values, side="right")


def _entropy(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
    def weighed(count: np.ndarray) -> np.ndarray:
        return count * np.log(np.maximum(count, 1))

    return weighed(rows) - weighed(hits) - weighed(rows - hits)


def _round_between(below: float, above: float) -> float:
    """A short number that is more than `below` and at most `above`; in a wide gap, its middle."""
    below, above = float(below), float(above)
    gap = above - below
    digits = -math.floor(math.log10(gap) + 1e-6)
    if round(above, digits) == above and gap < 1.5 * 10.0**-digits:  # Neighbours on a scale.
        return above + 0.0
    rounded = (round(below + gap / 2, more) for more in range(digits - 1, digits + 2))
    return next((cut + 0.0 for cut in rounded if below + gap / 5 < cut < above - gap / 5), above)
