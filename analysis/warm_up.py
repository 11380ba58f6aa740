"""Compiling every kernel at set-up, so that no operator waits for a first use.

Each step passes the types that the product does. A kernel that only benchmarks use is left out.
"""

from collections.abc import Callable
from contextlib import closing

import numpy as np

from resources.crew import Crew, usable_cores
from resources.progress import SILENT, Progress, compiling_text

_SIGNAL = np.sin(np.arange(64.0))
_MAX_CORES = 4


def warm_up(progress: Progress = SILENT) -> None:
    crew = Crew(_Compiler(), STEPS, lambda step: step, is_long=True)
    cores = min(usable_cores(), _MAX_CORES)
    with closing(crew.results(cores, progress, compiling_text())) as results:
        failed = list(filter(None, results))
    for step in failed:  # Here its error can be seen.
        step()


class _Compiler:
    def prepare(self) -> None:
        pass

    def __call__(self, step: Callable[[], None], _progress: Progress) -> Callable[[], None] | None:
        step()
        return None


def _eemd() -> None:
    from analysis.methods.eemd import eemd

    eemd(_SIGNAL, 2, 1, 0.1)


def _sequences() -> None:
    from analysis.methods.cspade import frequent_sequences, occurrences

    sequences = [[(time, [1, 2]) for time in range(4)]] * 2
    found = frequent_sequences(sequences, 1, max_gap=2, window=2, max_items=3)
    occurrences(sequences, [pattern for pattern, _count in found], max_gap=2, window=2)


def _breakpoints() -> None:
    from analysis.methods.breakpoints import Alphabet

    alphabet = Alphabet(np.array([_SIGNAL] * 2, np.float32), np.ones((2, 2), bool), 1.0)
    alphabet.best_cuts(_SIGNAL > 0, _SIGNAL <= 0)


def _vmd() -> None:
    from analysis.methods.mode_score import mode_scores
    from analysis.methods.vmd import vmd

    modes = vmd(_SIGNAL, 2, 100.0).modes
    mode_scores(modes.astype(np.float32))  # As the bearing engine holds them.
    mode_scores(modes)


def _stockwell() -> None:
    from analysis.methods.stockwell import stockwell_images

    stockwell_images(_SIGNAL, 4, 4)


def _resampling() -> None:
    from acquisition.formats.export.resampling import filtered

    filtered(_SIGNAL[None], 0.0, 2.0, 8)


def _itemsets() -> None:
    from analysis.methods.apriori_levels import count_rows, first_matches, pack
    from analysis.methods.apriori_rules import log_fisher

    bits, itemsets = np.array([pack(_SIGNAL > 0)] * 2), np.array([[0, 1]])
    counts = count_rows(bits, itemsets)
    first_matches(bits, itemsets, len(_SIGNAL))
    log_fisher(counts, counts, counts, len(_SIGNAL))


# The slowest go first, so that the cores finish together.
STEPS = [_sequences, _eemd, _resampling, _vmd, _stockwell, _breakpoints, _itemsets]
