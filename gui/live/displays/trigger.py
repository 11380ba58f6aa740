"""Holding a repeating wave still, as an oscilloscope's trigger does.

A level trigger jumps about on a wave that crosses the level several times in a period. This one
finds the stretch that is most like the one that it first showed.
"""

import numpy as np

_REPEATS = 0.6  # The least likeness, of 1, between a wave and itself one period later.
_SAME_SHAPE = 0.7


def period_of(wave: np.ndarray) -> int | None:
    """After how many samples a wave about zero repeats; None if it does not."""
    half = len(wave) // 2
    likeness = _likeness(wave, wave[:half])[:half]
    unlike = np.flatnonzero(likeness < 0)  # Until then, it is only still like its own start.
    if not len(unlike):
        return None
    later = likeness[unlike[0] :]
    if later.max() < _REPEATS:
        return None
    # Every multiple of the period fits about as well, so take the first good summit.
    first = int(np.argmax(later >= max(0.85 * later.max(), _REPEATS)))
    falls = np.flatnonzero(np.diff(later[first:]) <= 0)
    return int(unlike[0] + first + falls[0]) if len(falls) else None


class Trigger:
    def __init__(self) -> None:
        self._shape = np.empty(0)

    def start_in(self, wave: np.ndarray, length: int) -> int:
        """Where the `length` samples to show begin, in a repeating wave about zero."""
        if abs(len(self._shape) - length) < length / 10:  # A measured rate wavers.
            likeness = _likeness(wave, self._shape[: len(wave)])[: len(wave) - length + 1]
            if likeness.max() >= _SAME_SHAPE:
                return int(likeness.argmax())
        room = wave[: len(wave) - length + 1]
        rises = np.flatnonzero((room[:-1] <= 0) & (room[1:] > 0))
        start = int(rises[-1]) if len(rises) else len(room) - 1
        self._shape = wave[start : start + length].copy()
        return start


def _likeness(wave: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The normalised correlation of a shape with each stretch of the wave, from −1 to 1."""
    size = 1 << (len(wave) - 1).bit_length()
    products = np.fft.irfft(np.fft.rfft(wave, size) * np.fft.rfft(shape, size).conj(), size)
    sums = np.append(0.0, np.cumsum(np.square(wave)))
    energies = (sums[len(shape) :] - sums[: len(sums) - len(shape)]) * np.square(shape).sum()
    norms = np.sqrt(np.maximum(energies, 1e-9 * energies.max()))
    return np.divide(products[: len(norms)], norms, out=np.zeros(len(norms)), where=norms > 0)
