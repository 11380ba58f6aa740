"""What a guard learns from, and which parts of that it holds out to set its limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from analysis.channels import listed
from resources.messages import _

_FOLDS = 5
_MAX_DRAWN = 2000
_UNLIKE_RUNS_SHARE = 0.35  # Of the variance within the classes.


class Origin(NamedTuple):
    session: str  # A path.
    start_s: float
    end_s: float


class Calibration(BaseModel):
    """Which classes had what held out."""

    by_runs: list[str]
    by_blocks: list[str]  # Those with one run only.
    untested: list[str]  # Those with one window only.

    def notes(self) -> list[str]:
        by_blocks = _(
            "These classes have one run each, so the limits of the known were set on blocks of "
            "time held out from it: {names}. Another run may be called unknown. Add runs."
        )
        untested = _(
            "These classes have one window each, and are taken to vary as the others do: {names}."
        )
        cases = [(by_blocks, self.by_blocks), (untested, self.untested)]
        return [note.format(names=listed(names)) for note, names in cases if names]


@dataclass(frozen=True)
class TrainingFeatures:
    """A row for each window. The rows of one run are in order of time."""

    features: np.ndarray  # Finite, in any units.
    truths: np.ndarray  # Indices of `classes`. Each class has a row.
    runs: np.ndarray  # Rows that must be held out together share a number, such as their run's.
    classes: list[str]
    origins: Sequence[Origin] = ()  # Needed only for the boundary map.
    names: Sequence[str] = ()  # Of the features; needed only for their box plots.

    @cached_property
    def folds(self) -> np.ndarray:
        """When each row is held out: with its run, or else with a block of time. -1 is never."""
        folds = np.full(len(self.truths), -1)
        for truth, rows in enumerate(self.members):
            runs = np.unique(self.runs[rows], return_inverse=True)[1]
            if len(rows) > 1:
                # Neighbouring runs, like neighbouring windows, are often near copies.
                units = runs if runs.any() else np.arange(len(rows))
                count = int(units.max()) + 1
                folds[rows] = (units * min(count, _FOLDS) // count + truth) % _FOLDS
        return folds

    @cached_property
    def members(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.truths == truth) for truth in range(len(self.classes))]

    @cached_property
    def runs_by_class(self) -> np.ndarray:
        """The runs numbered from 0, with a run that holds several classes counted once for each."""
        return np.unique(np.column_stack([self.truths, self.runs]), axis=0, return_inverse=True)[1]

    @cached_property
    def drawn(self) -> np.ndarray:
        """The rows on the map: all, or an even sample of each class."""
        most = max(_MAX_DRAWN // len(self.classes), 20)
        return np.concatenate(
            [
                rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
                for rows in self.members
            ]
        )

    @cached_property
    def has_few_runs(self) -> bool:
        counts = [len(np.unique(self.runs[rows])) for rows in self.members]
        return bool(np.median(counts) <= _FOLDS)

    @cached_property
    def has_few_unlike_runs(self) -> bool:
        """As when each run is at another speed or load: holding one out then tests a new one."""
        return self.has_few_runs and self.share_between_runs() > _UNLIKE_RUNS_SHARE

    def share_between_runs(self) -> float:
        """Of the features' variance within the classes. Zero if no run has several windows."""
        groups = self.runs_by_class
        if groups.max() + 1 == len(groups):
            return 0.0
        in_runs, in_classes = (
            np.square(self.features - class_means(self.features, own)[own]).sum(axis=0)
            / (len(own) - own.max() - 1)
            for own in (groups, self.truths)
        )
        return float(np.mean((in_classes - in_runs) / np.maximum(in_classes, 1e-300)))

    def calibration(self) -> Calibration:
        found = Calibration(by_runs=[], by_blocks=[], untested=[])
        for name, rows in zip(self.classes, self.members, strict=True):
            if len(np.unique(self.runs[rows])) > 1:
                found.by_runs.append(name)
            else:
                (found.by_blocks if len(rows) > 1 else found.untested).append(name)
        return found


def class_means(features: np.ndarray, truths: np.ndarray) -> np.ndarray:
    return np.array([features[truths == truth].mean(axis=0) for truth in range(truths.max() + 1)])


def check_shapes(shapes: dict[str, tuple[int, ...]], holder: object) -> None:
    """For stored arrays, which may have been damaged or made by hand."""
    for name, shape in shapes.items():
        array = getattr(holder, name)
        if array.shape != shape or not np.isfinite(array).all():
            raise ValueError(f"{name} does not fit the guard")
