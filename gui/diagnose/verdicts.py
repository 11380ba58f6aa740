"""Window verdicts gathered into stretches."""

from itertools import groupby

from analysis.results import NO_DATA, UNKNOWN, WindowVerdict


def verdict_runs(windows: list[WindowVerdict], by_reason: bool = True) -> list[WindowVerdict]:
    """Join neighbouring windows that have the same verdict and, unless told not to, reason."""
    groups = groupby(windows, lambda window: (window.label, by_reason and _cause(window)))
    runs = (list(group) for _key, group in groups)
    return [run[0].model_copy(update={"end_s": run[-1].end_s}) for run in runs]


def _cause(window: WindowVerdict) -> object:
    """What lies out of range differs in its figures, and so only a class's reasons are compared."""
    return window.verdict in (UNKNOWN, NO_DATA) or window.reason
