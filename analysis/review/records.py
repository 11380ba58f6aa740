"""A model's review queue and its versions, as they are stored and as the views draw them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from analysis.open_set_results import Position
from analysis.results import UNKNOWN, Addition, Matrix

FORMAT_VERSION = 1
_CHANCE_SHARE = 0.01  # Any new fit moves a few borderline windows.
Status = Literal["waiting", "approved", "rejected", "learnt"]


class Item(Addition):
    """Neighbouring windows that were doubtful in one way. Until decided, `label` is `suggested`."""

    number: int
    kind: Literal["singular", "unknown"]
    suggested: str  # The class that it kept, or else the nearest.
    windows: int
    novelty: float | None  # This, `position` and `reason` are of its most novel window.
    position: Position | None
    reason: str
    simulated: bool
    found_at: datetime
    status: Status = "waiting"  # "learnt" is by the version in use.

    def addition(self) -> Addition:
        return Addition(**self.model_dump(include=set(Addition.model_fields)))

    def overlaps(self, other: Addition) -> bool:
        is_same = (self.session, self.checksum) == (other.session, other.checksum)
        return is_same and self.shares_time(other)

    def shares_time(self, other: Addition) -> bool:
        return min(self.end_s, other.end_s) - max(self.start_s, other.start_s) > 1e-6


class Score(BaseModel):
    """Counts of windows, by what the operator is told."""

    right: int
    wrong: int
    unknown: int
    total: int  # Those with no data make up the rest.

    @classmethod
    def of(cls, matrix: Matrix, trained: Sequence[str] | None = None) -> Score:
        """For a state that is not among `trained`, "unknown" is the right answer."""
        unknown = dict(zip(matrix.classes, matrix.undecided.get(UNKNOWN, []), strict=False))
        new = sum(n for state, n in unknown.items() if state not in (trained or matrix.classes))
        right = sum(row[index] for index, row in enumerate(matrix.confusion))
        named = sum(map(sum, matrix.confusion))
        return cls(
            right=right + new,
            wrong=named - right,
            unknown=sum(unknown.values()) - new,
            total=named + sum(map(sum, matrix.undecided.values())),
        )


class Comparison(BaseModel):
    before: Score
    after: Score
    protocol: str  # In plain words: on what both were scored.
    simulated: bool
    is_untouched: bool = False  # On other sessions, and not on held-out training sessions.

    @property
    def is_worse(self) -> bool:
        losses = (self.after.wrong - self.before.wrong, self.before.right - self.after.right)
        return max(losses) > _CHANCE_SHARE * self.before.total


class Version(BaseModel):
    number: int
    file: str = Field(pattern=r"^[^/\\]+$")  # Its name, in the folder of the first version.
    trained_at: datetime
    classes: list[str]
    parent: int | None = None  # None if it was trained afresh.
    learnt: list[Addition] = Field(default_factory=list)  # All that it adds to its sessions.
    comparisons: list[Comparison] = Field(default_factory=list)  # With its parent.
    notes: list[str] = Field(default_factory=list)


class Review(BaseModel):
    format_version: int = FORMAT_VERSION
    items: list[Item] = Field(default_factory=list)
    last_item: int = 0  # Numbers are never used twice, so a decision cannot hit another capture.
    versions: list[Version] = Field(default_factory=list)
    current: int = 0  # The number of the version in use.

    @property
    def in_use(self) -> Version:
        return next(version for version in self.versions if version.number == self.current)

    @property
    def states(self) -> list[str]:
        """The classes in use, and then the new ones that approved captures have been given."""
        return list(dict.fromkeys([*self.in_use.classes, *(i.label for i in self.of("approved"))]))

    @property
    def additions(self) -> list[Addition]:
        """What was learnt and has not been decided otherwise since, and what has been approved."""
        changed = self.of("waiting", "approved", "rejected")
        kept = [old for old in self.in_use.learnt if not any(i.overlaps(old) for i in changed)]
        return kept + [item.addition() for item in self.of("approved")]

    def of(self, *statuses: Status) -> list[Item]:
        return [item for item in self.items if item.status in statuses]

    def use(self, version: Version) -> None:
        """What it has not learnt waits again, so that nothing comes back without approval."""
        self.current = version.number
        for item in self.of("learnt"):
            item.status, item.label = "waiting", item.suggested
        for item in self.items:
            if learnt := next(filter(item.overlaps, version.learnt), None):
                item.status, item.label = "learnt", learnt.label
