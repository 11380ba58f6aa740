"""The VMD iteration, in single precision on a signal's cosine spectrum.

With mirrored ends every frequency bin keeps one phase throughout, so the complex iteration is a
real one on the type-II DCT. A mode's filter depends only on its centre in the sweep before, so all
modes can pass over one block of bins while that block's residual is in the nearest cache.
"""

import numpy as np

from resources.kernels import kernel

_LINE = 16  # Values in a cache line, and in the widest vector.
_STEP = 4 * _LINE  # The unrolled loop's stride: padding to it leaves no scalar remainder.
_BLOCK = 2048
# The largest bin is scaled to _PEAK and negligible ones to zero, so that squares neither overflow
# nor turn denormal, which is many times slower.
_PEAK = 2.0**40
_NEGLIGIBLE = 1.0


def split_spectrum(
    spectrum: np.ndarray, alpha: float, threshold: float, max_sweeps: int, modes: np.ndarray
) -> tuple[np.ndarray, int]:
    """Write the modes' spectra to `modes`, sweeping until their squared change is in `threshold`.

    Returns the centres in cycles a sample, and the number of sweeps. As in vmdpy, the last sweep
    only measures the change: the results are those of the one before, so there are at least two.
    """
    n_modes, length = modes.shape
    state = _aligned_zeros(2 * n_modes + 2, -(-length // _STEP) * _STEP)
    centres = np.arange(n_modes) * (0.5 / n_modes)
    sweeps = _iterate(spectrum, alpha, threshold, max_sweeps, state, centres, modes)
    return centres, sweeps


def _aligned_zeros(rows: int, columns: int) -> np.ndarray:
    spare = np.zeros(rows * columns + _LINE, np.float32)
    start = -(spare.ctypes.data // spare.itemsize) % _LINE
    return spare[start : start + rows * columns].reshape(rows, columns)


@kernel(error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
def _iterate(
    spectrum: np.ndarray,
    alpha: float,
    threshold: float,
    max_sweeps: int,
    state: np.ndarray,
    centres: np.ndarray,
    modes: np.ndarray,
) -> int:
    n_modes, length = modes.shape
    padded = state.shape[1]
    # The state's rows: the modes before a sweep and after it, which then swap, and two more.
    before, after, residual, frequency = 0, n_modes, 2 * n_modes, 2 * n_modes + 1
    stretch = np.sqrt(alpha)  # Stretching the frequencies saves a product in the loop.
    peak = 0.0
    for j in range(length):
        peak = max(peak, abs(spectrum[j]))
    unit = peak / _PEAK if peak > 0 else 1.0
    for j in range(length):
        scaled = spectrum[j] / unit
        state[residual, j] = scaled if abs(scaled) > _NEGLIGIBLE else 0.0
        state[frequency, j] = j * (0.5 * stretch / length)
    threshold = threshold / unit / unit

    sums = np.empty((n_modes, 2))
    sweep = 1
    while True:
        change = 0.0
        for k in range(n_modes):
            sums[k, 0] = sums[k, 1] = 0.0
        for start in range(0, padded, _BLOCK):
            for k in range(n_modes):
                centre = np.float32(centres[k] * stretch)
                source, target = np.uint64(before + k), np.uint64(after + k)
                power = moment = moved = np.float32(0)
                # Unsigned indices need no wrap-around test, which would stop vectorisation.
                for i in range(np.uint64(start), np.uint64(min(start + _BLOCK, padded))):
                    offset = state[frequency, i] - centre
                    old = state[source, i]
                    unclaimed = state[residual, i] + old
                    new = unclaimed / (np.float32(1) + offset * offset)
                    state[target, i] = new
                    state[residual, i] = unclaimed - new
                    power += new * new
                    moment += new * new * offset
                    moved += (new - old) * (new - old)
                sums[k, 0] += power
                sums[k, 1] += moment
                change += float(moved)
        if sweep > 1 and (change <= threshold or sweep >= max_sweeps):
            break
        for k in range(n_modes):
            if sums[k, 0] > 0:
                centre = np.float32(centres[k] * stretch)
                centres[k] = max(centre + sums[k, 1] / sums[k, 0], 0.0) / stretch
        before, after = after, before
        sweep += 1

    for k in range(n_modes):
        for j in range(length):
            modes[k, j] = state[before + k, j] * unit
    return sweep
