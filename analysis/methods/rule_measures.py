"""How strong a rule X → Y is: the ordinary measures, and the three of the threshing paper."""

import numpy as np


def rule_measures(
    both: np.ndarray | float, x: np.ndarray | float, y: float, total: float
) -> dict[str, np.ndarray]:
    """From the numbers of cases with X and Y, with X, with Y, and in all. None may be zero."""
    both, x = np.asarray(both, dtype=np.float64), np.asarray(x, dtype=np.float64)
    return {
        "support": both / total,
        "confidence": both / x,
        "lift": both * total / (x * y),
        "re_support": both / (x + y),
        "re_confidence": x / (x + y),
        "re_lift": x * total / ((x + y) * y),
    }
