"""Window verdicts gathered into stretches."""

from itertools import groupby

from analysis.results import WindowVerdict


def verdict_runs(windows: list[WindowVerdict], by_reason: bool = True) -> list[WindowVerdict]:
    """Join neighbouring windows that have the same verdict and, unless told not to, reason."""
    groups = groupby(windows, lambda window: (window.verdict, by_reason and window.reason))
    runs = (list(group) for _key, group in groups)
    return [run[0].model_copy(update={"end_s": run[-1].end_s}) for run in runs]
