"""Scores from the counts of what was true and what was said."""

from collections.abc import Mapping
from typing import TypedDict


class Scores(TypedDict):
    accuracy: float
    classes: list[str]
    confusion: list[list[int]]
    undecided: dict[str, list[int]]
    precision: list[float | None]
    recall: list[float | None]


def share_right(counts: Mapping[tuple[str, str], int]) -> float | None:
    right = sum(count for (truth, verdict), count in counts.items() if truth == verdict)
    return _share(right, sum(counts.values()))


def scores(counts: Mapping[tuple[str, str], int], classes: list[str]) -> Scores:
    """`counts` is by (truth, verdict). A verdict that is no class lowers accuracy and recall."""
    others = sorted({verdict for _truth, verdict in counts} - set(classes))
    said = {
        verdict: [counts.get((truth, verdict), 0) for truth in classes]
        for verdict in [*classes, *others]
    }
    return Scores(
        accuracy=share_right(counts) or 0.0,
        classes=classes,
        confusion=[[said[verdict][row] for verdict in classes] for row in range(len(classes))],
        undecided={verdict: said[verdict] for verdict in others},
        precision=[_share(said[name][row], sum(said[name])) for row, name in enumerate(classes)],
        recall=[
            _share(said[name][row], sum(column[row] for column in said.values()))
            for row, name in enumerate(classes)
        ],
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
