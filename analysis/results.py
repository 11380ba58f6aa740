"""What engines hand back. Views draw these types and never ask which engine made them."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from analysis.exhibits import Exhibits
from analysis.open_set_results import Position
from analysis.rule_results import RuleTable
from configs.class_order import ClassOrder
from resources.vocabulary import label_of

NO_DATA = "no-data"
UNKNOWN = "unknown"


class WindowVerdict(BaseModel):
    start_s: float
    end_s: float
    verdict: str
    best: str
    singular: bool = False
    rule: int | None = None  # The `Rule.number` that fired.
    reason: str = ""
    novelty: float | None = None  # From a guard: above 1 is singular, and well above it unknown.
    position: Position | None = None  # On the model's boundary map.
    # Channels that could not be compared with their healthy range. The verdict stands without them.
    unchecked: list[str] = Field(default_factory=list)
    out_of_range: bool = False  # Of the healthy class, whatever its verdict.

    @property
    def label(self) -> str:
        return label_of(self.verdict, self.unchecked)


class Diagnosis(BaseModel):
    session: str  # A path.
    tags: dict[str, str]
    simulated: bool
    verdict: str
    best: str
    reason: str = ""
    seconds: dict[str, float] = Field(default_factory=dict)  # How long each verdict lasted in all.
    unchecked: list[str] = Field(default_factory=list)  # Channels lost for much of a healthy run.
    windows: list[WindowVerdict]
    checksum: str | None = None  # Of what was diagnosed.


class Stretch(BaseModel):
    """Held-out signal that was given one verdict: what a cell of the confusion matrix opens."""

    session: str  # A path.
    start_s: float
    end_s: float
    truth: str
    verdict: str


class Fold(BaseModel):
    held_out: str
    cases: int
    accuracy: float | None


class Matrix(BaseModel):
    accuracy: float
    classes: list[str]
    # Rows are true classes and columns are verdicts, both in the order of `classes`.
    confusion: list[list[int]]
    # For each verdict that is no class, such as no-data: its count for each true class.
    undecided: dict[str, list[int]] = Field(default_factory=dict)
    precision: list[float | None]
    recall: list[float | None]
    stretches: list[Stretch] = Field(default_factory=list)


class Evaluation(Matrix):
    """Its own figures are by the nearest trained class."""

    # By what the operator is told, for engines that can say "unknown".
    guarded: Matrix | None = None
    folds: list[Fold]
    simulated: bool
    protocol: str  # In plain words: what was held out, and what one count stands for.
    is_for_new_specimens: bool | None = None  # Of engines that know specimens: that is, bearings.
    notes: list[str] = Field(default_factory=list)


class ExpectedChannel(BaseModel):
    name: str
    unit: str
    rate_hz: float


class Addition(BaseModel):
    """A stretch that the operator approved for training. Its session is left as it was."""

    session: str  # A path, which may be that of an importable file.
    start_s: float
    end_s: float
    label: str
    options: dict[str, Any] = Field(default_factory=dict)  # How such a file is read.
    checksum: str | None = None  # Of what was diagnosed. Format 1 has none.


class SampleChecksum(BaseModel):
    """Of a session's samples, as they were when a model learnt them."""

    sha256: str
    mark: str | None  # By which it is known again, wherever it is and whatever it is called.
    origins: str = ""  # With spaces between. They tell other parts of its run. Format 1 has none.


class ModelCard(BaseModel):
    """What a stored model says about itself."""

    format_version: int
    engine: str
    trained_at: datetime
    target: str | None  # The tag that it learnt; None for interval labels.
    classes: list[str]
    order: ClassOrder = Field(default_factory=ClassOrder)  # Rules mined from a table have none.
    channels: list[ExpectedChannel]
    sessions: list[str]
    additions: list[Addition] = Field(default_factory=list)  # Learnt besides the sessions' labels.
    checksums: dict[str, SampleChecksum] = Field(default_factory=dict)  # By those paths.
    hold_out: str | None = None  # The tag by which it was scored, if one was named.
    simulated: bool
    settings: dict[str, Any]
    seed: int
    evaluation: Evaluation | None  # None if the sessions allow no held-out score; see `notes`.
    rules: RuleTable | None
    exhibits: Exhibits = Field(default_factory=Exhibits)
    notes: list[str] = Field(default_factory=list)
