"""Class names: their order of severity, and which one a window belongs to."""

import math
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from acquisition.sessions.metadata import Label
from analysis.results import NO_DATA, UNKNOWN
from resources.messages import _

_NOT_CLASSES = {"", "exclude", NO_DATA, UNKNOWN}
_UNRANKED = 3
_RANKS = {
    **dict.fromkeys(["normal", _("normal"), "healthy", "ok", "good", "none", "正常"], 0),
    **dict.fromkeys(["slight", _("slight"), "mild", "light", "minor", "轻微", "轻度"], 1),
    **dict.fromkeys(["medium", _("medium"), "moderate", "中度"], 2),
    **dict.fromkeys(["severe", _("severe"), "heavy", "critical", "严重", "重度"], 4),
}
_TOLERANCE_S = 1e-6
_LASTING_WINDOWS = 3


def is_class(name: str) -> bool:
    return name.strip().lower() not in _NOT_CLASSES


def mild_to_severe(names: Iterable[str]) -> list[str]:
    """Words of severity in their order; other names by their number, or else by the alphabet."""

    def rank(name: str) -> tuple[int, float, str]:
        try:
            number = float(name)
        except ValueError:
            number = math.inf
        return _RANKS.get(name.lower(), _UNRANKED), math.inf if math.isnan(number) else number, name

    return sorted(set(names), key=rank)


def lasting(said: list[str]) -> set[str]:
    """The verdicts that hold for long enough to decide a whole session."""
    return {name for name, spell in groupby(said) if len(list(spell)) >= _LASTING_WINDOWS}


def prevailing(said: list[str], ranked: list[str], tagged: bool) -> str:
    """The commonest; or, where classes change within a run, the last of `ranked` that lasts."""
    commonest = max(reversed(ranked), key=said.count)
    held = set() if tagged else lasting(said)
    return next((name for name in reversed(ranked) if name in held), commonest)


def joined(labels: list[Label]) -> list[Label]:
    """The labels in order of time, with those that touch and share a name made one."""
    result: list[Label] = []
    for label in sorted(labels, key=lambda label: label.start_s):
        last = result[-1] if result else None
        if last and last.label == label.label and label.start_s <= last.end_s + _TOLERANCE_S:
            result[-1] = last.model_copy(update={"end_s": max(last.end_s, label.end_s)})
        else:
            result.append(label)
    return result


def covering_labels(labels: list[Label], starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
    """For each window, the index of the label that covers the whole of it, or -1."""
    found = np.searchsorted([label.start_s for label in labels], starts_s + _TOLERANCE_S) - 1
    label_ends_s = np.array([*(label.end_s for label in labels), -math.inf])
    return np.where(ends_s <= label_ends_s[found] + _TOLERANCE_S, found, -1)
