"""How often a bearing's defects are struck, and how strongly such a rhythm shows in a spectrum."""

import math

import numpy as np

HARMONICS = 3
# Rolling elements slip, and neither a tagged speed nor a catalogue's geometry is exact.
TOLERANCE = 0.02
# One tall peak may belong to something else, so it counts for only this much more than the next.
_LONE_PEAK_DB = 6.0


def fault_orders(
    balls: int, ball_mm: float, pitch_mm: float, angle_deg: float = 0.0
) -> dict[str, float]:
    """Impacts per turn of the shaft, for a turning inner race and a fixed outer one."""
    ratio = ball_mm / pitch_mm * math.cos(math.radians(angle_deg))
    cage = (1 - ratio) / 2
    return {
        "outer": balls * cage,
        "inner": balls * (1 - cage),
        "ball": pitch_mm / ball_mm * (1 - ratio**2),  # Twice its spin: it strikes both races.
        "cage": cage,
    }


def comb_strength_db(prominence_db: np.ndarray, fundamentals: np.ndarray) -> np.ndarray:
    """The mean prominence of each fundamental's harmonics, along the last axis.

    `fundamentals` are in bins. Harmonics beyond the spectrum count as absent.
    """
    bins = np.rint(np.outer(np.arange(1, HARMONICS + 1), fundamentals)).astype(np.intp)
    first, second, third = (
        prominence_db.take(row, axis=-1, mode="clip") * (row < prominence_db.shape[-1])
        for row in bins
    )
    higher, lower = np.maximum(first, second), np.minimum(first, second)
    tallest, middle = np.maximum(higher, third), np.maximum(lower, np.minimum(higher, third))
    excess = np.maximum(tallest - middle - _LONE_PEAK_DB, 0)
    return (first + second + third - excess) / HARMONICS
