"""How a matrix's cases divide into right, wrong and unknown."""

from analysis.results import UNKNOWN, Matrix


def shares(matrix: Matrix) -> dict[str, float]:
    """Cases with no data make up the rest."""
    named = sum(map(sum, matrix.confusion))
    total = named + sum(map(sum, matrix.undecided.values())) or 1
    right = sum(counts[row] for row, counts in enumerate(matrix.confusion))
    unknown = sum(matrix.undecided.get(UNKNOWN, []))
    return {"right": right / total, "wrong": (named - right) / total, "unknown": unknown / total}
