"""What rules may speak of: the paper's pairs of letters, or readings with learnt breakpoints."""

import math
from itertools import pairwise, product
from string import ascii_uppercase

import numpy as np

from analysis.engines.temporal_rules.frames import Frames, Framing
from analysis.engines.temporal_rules.items import Band, Item, Reading
from analysis.methods.sax import gaussian_breakpoints, letters

_MAX_PLACES = 64  # A longer cycle is searched in coarser pieces.
_PER_DOUBLING = 0.99  # A mean twice as long answers twice as late.
_SUMMED = 0.99
_INDIRECT = 0.9  # Changes and earlier events offer many more ways to fit noise.


def letter_breakpoints(frames: Frames, framing: Framing, n_letters: int) -> np.ndarray:
    """(channels, letters - 1): the paper's cuts, in each channel's own unit."""
    values = frames.values[:, :, -framing.window :]
    means, spreads = values.mean(axis=(0, 2))[:, None], values.std(axis=(0, 2))[:, None]
    return means + spreads * gaussian_breakpoints(n_letters)


def letter_pairs(frames: Frames, framing: Framing, n_letters: int) -> list[Item]:
    """An item for each two neighbouring letters of a channel that occur in the windows."""
    items = []
    for channel, breakpoints in enumerate(letter_breakpoints(frames, framing, n_letters)):
        edges = [None, *breakpoints.tolist(), None]
        bands = [Band(low=low, high=high) for low, high in pairwise(edges)]
        spelt = letters(frames.values[:, channel], breakpoints)
        reading = Reading(channel=channel, first=0, last=frames.span - 1)
        for old, new in product(range(n_letters), repeat=2):
            if ((spelt[:, :-1] == old) & (spelt[:, 1:] == new)).any():
                code = f"{channel}{ascii_uppercase[old]}{channel}{ascii_uppercase[new]}"
                items.append(Item(reading=reading, band=bands[new], before=bands[old], code=code))
    return items


class Readings:
    """Every reading that the default method may put a breakpoint on, as one table of features."""

    def __init__(self, units: list[str], framing: Framing) -> None:
        """`units` has each channel's unit."""
        shapes = _in_a_cycle(framing.span) if framing.cycles else _up_to_now(framing)
        self._framing = framing
        self._features: list[tuple[int, int | None, Reading, np.ufunc]] = [
            (c, None, *shape) for c in range(len(units)) for shape in shapes
        ]
        if not framing.cycles:
            levels = [(s, e) for s, e in shapes if s.first == s.last and s.base_length is None]
            self._features += [
                (*pair, *level) for pair in _like_channels(units) for level in levels
            ]

    def __len__(self) -> int:
        return len(self._features)

    def __getitem__(self, feature: int) -> Reading:
        channel, plus, shape, _extreme = self._features[feature]
        return shape.model_copy(update={"channel": channel, "plus": plus})

    def table(self, frames: Frames) -> np.ndarray:
        """(features, frames). A reading that may end at several steps gives its extreme."""
        table = np.empty((len(self), frames.count), np.float32)
        for feature, (*_reading, extreme) in enumerate(self._features):
            table[feature] = extreme.reduce(self[feature].values(frames))
        return table

    def at_one_moment(self) -> np.ndarray:
        """For each feature, whether it has a set time, and not just any before the window."""
        return np.array([shape.first == shape.last for *_channels, shape, _e in self._features])

    def preferences(self) -> np.ndarray:
        """For each feature, a weight that settles near ties in favour of the prompt and plain."""
        if self._framing.cycles:
            return np.ones(len(self))
        weights = [
            _PER_DOUBLING ** math.log2(shape.length / self._framing.window)
            * (1.0 if shape.base_length is None and shape.first == shape.last else _INDIRECT)
            * (1.0 if plus is None else _SUMMED)
            for _channel, plus, shape, _extreme in self._features
        ]
        return np.array(weights)

    def sides(self) -> np.ndarray:
        """For each feature, whether a cut may select its low side, and its high side."""
        allowed = [
            (True, True) if shape.first == shape.last else (extreme is np.fmin, extreme is np.fmax)
            for *_channels, shape, extreme in self._features
        ]
        return np.array(allowed)


def _like_channels(units: list[str]) -> list[tuple[int, int]]:
    """Each channel with the next of its unit. In a sum, their sensors' errors partly cancel."""
    return [
        pair
        for unit in dict.fromkeys(filter(None, units))
        for pair in pairwise(channel for channel, own in enumerate(units) if own == unit)
    ]


_Shape = tuple[Reading, np.ufunc]


def _at(last: int, length: int, base_length: int | None = None, base_lag: int = 0) -> _Shape:
    reading = Reading(
        channel=0, first=last, last=last, length=length, base_length=base_length, base_lag=base_lag
    )
    return reading, np.fmax


def _doublings(shortest: int, longest: int) -> list[int]:
    return [shortest << power for power in range((longest // shortest).bit_length())]


def _up_to_now(framing: Framing) -> list[_Shape]:
    """Levels and changes at the window's end, and levels and changes at any time before it."""
    now, window, span = framing.span - 1, framing.window, framing.span
    doublings = _doublings(window, span)
    lengths = {*doublings, *(min(3 * length // 2, span) for length in doublings)}
    shapes = [_at(now, length) for length in sorted(lengths)]
    shapes += [_at(now, length, length, length) for length in _doublings(window, span // 2)]
    for base_length in (None, window):
        first, last = window + (base_length or 0) - 1, now - window
        if first < last:
            earlier = Reading(
                channel=0,
                first=first,
                last=last,
                length=window,
                base_length=base_length,
                base_lag=base_length or 0,
            )
            shapes += [(earlier, np.fmax), (earlier, np.fmin)]
    return shapes


def _in_a_cycle(span: int) -> list[_Shape]:
    """Stretches of the cycle: as they stand, against the one before, and against the whole."""
    shapes = [_at(span - 1, span)]
    finest = math.ceil(span / _MAX_PLACES)
    for length in reversed(_doublings(finest, span - 1)):
        for last in range(length - 1, span, max(length // 2, finest)):
            shapes += [_at(last, length), _at(last, length, span, last - span + 1)]
            if last >= 2 * length - 1:
                shapes.append(_at(last, length, length, length))
    return shapes
