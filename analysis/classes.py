"""Class names: how they are listed, and which one a window belongs to."""

import math
from collections.abc import Iterable

import numpy as np

from acquisition.sessions.metadata import Label
from analysis.results import NO_DATA, UNKNOWN
from resources.messages import _

_NOT_CLASSES = {"", "exclude", NO_DATA, UNKNOWN}
# The manual gives these words their meaning, so naming a class with one says what it is.
_SEVERITIES = {
    **dict.fromkeys(["normal", _("normal"), "healthy", "ok", "good", "none", "正常"], 0),
    **dict.fromkeys(["slight", _("slight"), "mild", "light", "minor", "轻微", "轻度"], 1),
    **dict.fromkeys(["medium", _("medium"), "moderate", "中度"], 2),
    **dict.fromkeys(["severe", _("severe"), "heavy", "critical", "严重", "重度"], 3),
}
_TOLERANCE_S = 1e-6


def is_class(name: str) -> bool:
    return name.strip().lower() not in _NOT_CLASSES


def severity_of(name: str) -> int | None:
    """0 for a word that means healthy, and None for one that says nothing of severity."""
    return _SEVERITIES.get(name.strip().lower())


def for_listing(names: Iterable[str]) -> list[str]:
    """Words of severity first, then numbers, then the alphabet. No verdict may depend on it."""

    def place(name: str) -> tuple[float, float, str]:
        try:
            number = float(name)
        except ValueError:
            number = math.inf
        severity = severity_of(name)
        number = math.inf if math.isnan(number) else number
        return math.inf if severity is None else severity, number, name

    return sorted(set(names), key=place)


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
