"""A logic analyser's table, which has a row only where a level changes."""

from dataclasses import replace

import numpy as np

from acquisition.formats.clock import Clock
from acquisition.formats.opened import Signals
from acquisition.formats.samples import Samples
from resources.messages import _

_MIN_ROWS = 6
_MAX_EVEN_VALUES = 5_000_000
_FILLED_SAMPLES = 100_000


def with_levels_held(signals: Signals, notes: list[str]) -> Signals:
    """Any other table stays as it is. A last row may only mark the end, and change nothing."""
    clock, samples = signals.clock, signals.samples
    if (clock.times_s is None and clock.indexes is None) or clock.spread:
        return signals
    if samples.count < _MIN_ROWS or not _are_changes(samples.read(0, 1000)[:, :-1]):
        return signals
    if not _are_changes((levels := samples.read())[:, :-1]):
        return signals
    edges_s = np.asarray(clock.indexes) / clock.rate_hz if clock.times_s is None else clock.times_s
    edges_ns = np.rint(edges_s * 1e9).astype(np.int64)
    step_ns = max(int(np.gcd.reduce(edges_ns)), 1)
    if edges_ns[-1] // step_ns * len(levels) < _MAX_EVEN_VALUES:
        times_ns, clock = np.arange(0, edges_ns[-1] + 1, step_ns), Clock(1e9 / step_ns)
    else:  # Each edge keeps its time, and enough samples stand between that no pause is a gap.
        step_ns = 10 ** int(np.ceil(np.log10(edges_ns[-1] / _FILLED_SAMPLES)))
        times_ns = np.union1d(edges_ns, np.arange(0, edges_ns[-1], step_ns))
        clock = Clock(1e9 / step_ns, times_s=times_ns / 1e9)
    notes.append(_("The file lists only changes of level. Each level was held until the next."))
    rows = np.searchsorted(edges_ns, times_ns, "right") - 1
    return replace(signals, samples=Samples.of(levels[:, rows]), clock=clock)


def _are_changes(levels: np.ndarray) -> bool:
    return bool(np.isin(levels, (0, 1)).all() and np.diff(levels).any(axis=0).all())
