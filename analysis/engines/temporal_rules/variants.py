"""Made-up variants of the training windows. A rule that holds on these holds on more new runs."""

import numpy as np

_JITTERED_COPIES = 5
_MOST_DONORS = 1000
_SPLICED_COPIES = 2

Variants = tuple[np.ndarray, np.ndarray]  # Frames as (windows, channels, steps), and their truths.


def jittered(
    frames: np.ndarray, truths: np.ndarray, most: int, random: np.random.Generator
) -> Variants:
    """Cycles plus the difference between two like cycles, which is the rig's own scatter.

    A cycle offers thousands of readings, and some part the classes by luck. Those fail here.
    """
    donors = random.permutation(len(frames))[:_MOST_DONORS]
    flat = frames.reshape(len(frames), -1)
    spreads = flat.std(axis=0)
    scaled = ((flat - flat.mean(axis=0)) / np.where(spreads > 0, spreads, 1)).astype(np.float32)
    distances = (scaled**2).sum(axis=1) - 2 * scaled[donors] @ scaled.T
    distances[truths[donors, None] != truths] = np.inf
    distances[np.arange(len(donors)), donors] = np.inf
    twins = np.where(np.isfinite(distances.min(axis=1)), distances.argmin(axis=1), donors)
    scatter = frames[donors] - frames[twins]
    copied = np.tile(random.permutation(len(frames)), _JITTERED_COPIES)[:most]
    return frames[copied] + scatter[random.integers(len(donors), size=len(copied))], truths[copied]


def spliced(
    frames: np.ndarray,
    truths: np.ndarray,
    steps_before: np.ndarray,
    truths_before: np.ndarray,
    most: int,
    random: np.random.Generator,
) -> Variants:
    """Windows early in a label, as if some other class had come before it.

    Trials climb the levels in one order, and rules would lean on that: a blockage straight out of
    normal work would be called late. `steps_before` says how much of each frame is older than its
    label, and `truths_before` of which class that part is.
    """
    copied = np.tile(random.permutation(np.flatnonzero(steps_before > 0)), _SPLICED_COPIES)[:most]
    # Runs end in the most severe class, so that is nobody's past.
    steady = (steps_before <= 0) & (truths > 0)
    donors = np.full(len(copied), -1)
    pairs = np.column_stack([truths[copied], truths_before[copied]])
    for pair in np.unique(pairs, axis=0):
        if len(others := np.flatnonzero(steady & ~np.isin(truths, pair))):
            alike = (pairs == pair).all(axis=1)
            donors[alike] = random.choice(others, alike.sum())
    copied, donors = copied[donors >= 0], donors[donors >= 0]
    is_old = np.arange(frames.shape[2]) < steps_before[copied, None, None]
    return np.where(is_old, frames[donors], frames[copied]), truths[copied]
