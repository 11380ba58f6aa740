"""Finds the knots of both envelopes: a signal's extrema, and their mirror images beyond its ends.

Maxima and minima alternate, so one list holds both, and every second knot is on the same envelope.
The list starts and ends with MIRRORED slots for the images.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from analysis.methods.eemd_vectors import WORD, greater_bits
from resources.kernels import inner

MIRRORED = 4

# Steps allocate nothing and are called only from compiled code. Leaving out reference counts and
# the wrappers for Python saves time in every call, and much of the time to compile.
step = inner(error_model="numpy", fastmath={"contract"}, _nrt=False)


@step
def find_extrema(samples: np.ndarray, length: int, times: np.ndarray, values: np.ndarray) -> int:
    """List the extrema from slot MIRRORED on, and return their number."""
    one = np.uint64(1)
    slot = np.uint64(MIRRORED)
    rose = np.uint64(samples[1] > samples[0])
    for start in range(0, length - 1, WORD):
        inside = ~np.uint64(0) >> np.uint64(max(start + WORD - (length - 1), 0))
        rises = greater_bits(samples, start + 1, start)
        if ~(rises | greater_bits(samples, start, start + 1)) & inside:
            return _find_extrema_among_plateaus(samples, length, times, values)
        turns = (rises ^ (rises << one | rose)) & inside
        rose = rises >> np.uint64(WORD - 1)
        while turns:
            time = np.uint64(start) + trailing_zeros(turns)
            times[slot] = np.int64(time)
            values[slot] = samples[time]
            slot += one
            turns &= turns - one
    return int(np.int64(slot)) - MIRRORED


@step
def _find_extrema_among_plateaus(
    samples: np.ndarray, length: int, times: np.ndarray, values: np.ndarray
) -> int:
    """A flat top or bottom counts once, at its middle, unless it touches an end."""
    count = level_since = 0
    last_change = 0.0
    for time in range(length - 1):
        change = samples[time + 1] - samples[time]
        if change != 0:
            if last_change != 0 and (change > 0) != (last_change > 0):
                times[MIRRORED + count] = np.rint((level_since + time) / 2)
                values[MIRRORED + count] = samples[time]
                count += 1
            last_change, level_since = change, time + 1
    return count


@step
def mirror_end(
    times: np.ndarray,
    values: np.ndarray,
    count: int,
    outermost: int,
    inward: int,
    end_time: float,
    end_value: float,
) -> int:
    """Fill the slots beyond the extremum in slot `outermost`, by Rilling's rule as PyEMD has it.

    With fewer than five extrema an envelope may have only one image; its farther slot then holds
    a spare knot outside the signal. Returns a mask in which bit 0 marks a spare in the very last
    slot, and bit 1 a spare in the slot next to that.
    """
    second = outermost + inward
    if values[outermost] > values[second]:
        end_is_knot = end_value <= values[second]
    else:
        end_is_knot = end_value >= values[second]
    # The axis is the outermost extremum if both envelopes then reach the end, or else the end.
    nearer_reach = times[outermost + inward * (min(count - 1, MIRRORED) - 1)]
    about_extremum = (
        not end_is_knot and inward * (2 * times[outermost] - nearer_reach - end_time) <= 0
    )
    axis = times[outermost] if about_extremum else end_time

    spares = 0
    for distance in range(1, MIRRORED + 1):
        slot = outermost - inward * distance
        on_outermost_envelope = distance % 2 == 0
        skips_none = end_is_knot or (on_outermost_envelope and not about_extremum)
        original = distance - 2 if skips_none else distance
        if original < 0:
            times[slot], values[slot] = end_time, end_value
        elif original < count:
            times[slot] = 2 * axis - times[outermost + inward * original]
            values[slot] = values[outermost + inward * original]
        else:
            times[slot], values[slot] = times[slot + 2 * inward] - inward, 0.0
            spares |= 1 << (MIRRORED - distance)
    return spares
