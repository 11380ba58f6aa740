"""A run's verdict from what a model said while it was recorded."""

from itertools import pairwise

import numpy as np

from acquisition.sessions.verdicts import SKIPPED, StoredVerdicts
from analysis.ordering import class_order
from analysis.results import WindowVerdict
from analysis.run_verdict import Judgement, judge_run
from configs.class_order import ClassOrder


def order_of_stored(stored: StoredVerdicts) -> ClassOrder:
    """Format 1 kept only the names."""
    return stored.order or class_order(stored.classes)


def judge_stored(stored: StoredVerdicts) -> Judgement | None:
    """None if the model judged no window."""
    judged = [window for window in stored.windows if window.verdict != SKIPPED]
    if not judged:
        return None
    window_s, windows = max(judged[0].end_s - judged[0].start_s, 1e-3), []
    for window in stored.windows:
        # What was skipped is one stretch, and counts for as many windows as it would have held.
        count = (
            round((window.end_s - window.start_s) / window_s) if window.verdict == SKIPPED else 1
        )
        for start_s, end_s in pairwise(
            np.linspace(window.start_s, window.end_s, max(count, 1) + 1)
        ):
            windows.append(WindowVerdict(**dict(window) | {"start_s": start_s, "end_s": end_s}))
    return judge_run(windows, order_of_stored(stored), stored.tagged)
