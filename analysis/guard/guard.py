"""The guard: fitted to an engine's features, it finds new ones known, singular or unknown."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from analysis.channels import listed
from analysis.engines.protocol import State
from analysis.guard.distances import Distances
from analysis.guard.modes import Modes
from analysis.guard.plane import Plane
from analysis.guard.regions import UNKNOWN_BEYOND, Regions, slider_ranges
from analysis.guard.settings import GuardSettings
from analysis.guard.training import Calibration, TrainingFeatures
from analysis.open_set_results import BoundaryMap, Position, TrainingPoint
from analysis.results import UNKNOWN, WindowVerdict
from resources.messages import UserError, _

_PLANE, _DISTANCES, _MODES = "guard.plane.", "guard.distances.", "guard.modes."


@dataclass(frozen=True)
class Findings:
    """A row for each point."""

    novelty: np.ndarray  # Above 1 is singular, and above `unknown_beyond` unknown.
    unknown_beyond: float
    nearest: np.ndarray  # The index of the likeliest class. In the paper's guard, by K-means.
    places: np.ndarray  # x, y and the distance off the plane.
    by_class: np.ndarray | None  # The novelty against each class. The paper's guard has none.

    @property
    def unknown(self) -> np.ndarray:
        return self.novelty > self.unknown_beyond

    @property
    def singular(self) -> np.ndarray:
        return (self.novelty > 1) & ~self.unknown

    def against(self, named: np.ndarray) -> Findings:
        """Judged by the classes that an engine named, and not by the nearest."""
        if self.by_class is None:
            return self
        return replace(self, novelty=self.by_class[np.arange(len(named)), named], nearest=named)

    def applied(self, row: int, window: WindowVerdict) -> WindowVerdict:
        """The window as the operator is told of it. It comes with a class as its verdict."""
        x, y, off_plane = self.places[row].round(5).tolist()
        novelty = float(self.novelty[row])
        changes: dict[str, Any] = {
            "novelty": round(novelty, 4),
            "position": Position(x=x, y=y, off_plane=off_plane),
        }
        if novelty > self.unknown_beyond:
            reason = _('Unlike every trained state. The nearest is "{name}".')
            changes.update(verdict=UNKNOWN, reason=reason.format(name=window.best))
        elif novelty > 1:
            reason = _('Unusual for "{name}", and so offered for review.')
            reason = f"{window.reason} {reason.format(name=window.verdict)}".strip()
            changes.update(singular=True, reason=reason)
        return window.model_copy(update=changes)


class Description(BaseModel):
    classes: list[str] = Field(min_length=1)
    dimensions: int = Field(ge=1)
    calibration: Calibration
    unknown_beyond: float = Field(gt=1, allow_inf_nan=False)
    overlapping: list[str] = Field(default_factory=list)  # Most of each lies within another class.
    regions: Regions | None  # Only where they decide, as in the paper.


@dataclass(frozen=True)
class Guard:
    description: Description
    plane: Plane
    distances: Distances | None
    modes: Modes | None

    @classmethod
    def fit(
        cls, training: TrainingFeatures, settings: GuardSettings, by_runs: bool = False
    ) -> Guard:
        """`by_runs` suits features that move with speed and load: a point must be near a run."""
        training = _checked(training)
        paper = settings.method == "paper"
        plane = Plane.fit(training, discriminate=not paper)
        regions = distances = modes = None
        overlapping = []
        if paper:
            places = plane.place(training.features[training.drawn])[:, :2]
            regions, unknown_beyond = Regions.fit(places, training, settings), UNKNOWN_BEYOND
        else:
            distances, unknown_beyond = Distances.fit(training)
            overlapping = distances.overlapping(training)
            modes = Modes.fit(training) if by_runs else None
        description = Description(
            classes=training.classes,
            dimensions=training.features.shape[1],
            calibration=training.calibration(),
            unknown_beyond=unknown_beyond,
            overlapping=overlapping,
            regions=regions,
        )
        return cls(description, plane, distances, modes)

    def check(self, features: np.ndarray, leeway: float = 1.0) -> Findings:
        """`features` are finite, with a row for each point. `leeway` widens limits of distance."""
        places, described = self.plane.place(features), self.description
        by_class = None
        if described.regions:
            novelty, nearest = described.regions.novelty(places[:, :2])
        else:
            assert self.distances
            by_class = self.distances.of(features) / leeway
            nearest = self.distances.likeliest(by_class)
            if self.modes:
                to_runs = self.modes.of(features) / leeway
                by_runs = self.modes.novelty(to_runs, described.unknown_beyond)
                by_class = np.maximum(by_class, by_runs)
            novelty = by_class[np.arange(len(nearest)), nearest]
        return Findings(novelty, described.unknown_beyond, nearest, places, by_class)

    def notes(self) -> list[str]:
        notes = self.description.calibration.notes()
        if names := self.description.overlapping:
            note = _(
                "These classes lie within the limits of another: {names}. A new fault as close "
                "as they are will not be called unknown."
            )
            notes.append(note.format(names=listed(names)))
        return notes

    def boundary_map(self, training: TrainingFeatures, settings: GuardSettings) -> BoundaryMap:
        """Of what it was fitted to."""
        described = self.description
        places = self.plane.place(training.features[training.drawn])
        regions = described.regions or Regions.fit(places[:, :2], training, settings)
        note = _(
            "Inside a tight boundary is known, from there to the SVM's edge is singular, and "
            "beyond it is unknown. What lies off the map's plane goes unnoticed."
        )
        if not described.regions:
            note = _(
                "Verdicts come from all {count} features, of which the map is a flat picture. "
                "A capture may lie within a boundary here and still be unknown."
            ).format(count=described.dimensions)
        return BoundaryMap(
            classes=described.classes,
            points=[
                TrainingPoint(
                    x=x,
                    y=y,
                    off_plane=off_plane,
                    label=described.classes[training.truths[row]],
                    **training.origins[row]._asdict(),
                )
                for row, (x, y, off_plane) in zip(training.drawn, places.tolist(), strict=True)
            ],
            boundaries=regions.boundaries,
            ranges=slider_ranges(places[:, :2], regions.boundaries),
            explained=tuple(self.plane.explained),
            dimensions=described.dimensions,
            decides=described.regions is not None,
            seed=settings.seed,
            note=note,
        )

    def state(self) -> State:
        """Its one value is "guard", and its arrays begin "guard.". Merge them with the engine's."""
        parts = {_PLANE: self.plane, _DISTANCES: self.distances, _MODES: self.modes}
        arrays = {
            prefix + name: np.ascontiguousarray(array)
            for prefix, part in parts.items()
            if part
            for name, array in vars(part).items()
        }
        return State({"guard": self.description.model_dump(mode="json")}, arrays)

    @classmethod
    def restore(cls, state: State) -> Guard:
        """Raises `ValueError` for a state that `fit` cannot have made."""

        def arrays(prefix: str) -> dict[str, np.ndarray]:
            named = state.arrays.items()
            return {name.removeprefix(prefix): a for name, a in named if name.startswith(prefix)}

        try:
            described = Description.model_validate(state.values["guard"])
            plane = Plane(**arrays(_PLANE))
            distances = None if described.regions else Distances(**arrays(_DISTANCES))
            modes = Modes(**arrays(_MODES)) if arrays(_MODES) else None
        except (KeyError, TypeError) as error:
            raise ValueError(f"the guard is incomplete: {error}") from None
        plane.check(len(described.classes), described.dimensions)
        if described.regions:
            described.regions.check(len(described.classes))
        for part in (distances, modes):
            if part:
                part.check(len(described.classes), described.dimensions)
        return cls(described, plane, distances, modes)


def _checked(training: TrainingFeatures) -> TrainingFeatures:
    if not (np.isfinite(training.features).all() and all(map(len, training.members))):
        raise ValueError("a guard needs finite features, and a row of each class")
    if (training.folds < 0).all():
        message = _(
            "Each class has only one window, which shows nothing of how a state varies. "
            "Add captures, or make them longer."
        )
        raise UserError(message)
    return replace(training, features=np.asarray(training.features, np.float64))
