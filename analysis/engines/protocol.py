"""What an engine provides, so that training, scoring and storing need not know which it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np

from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.recording import Recording
from analysis.exhibits import Exhibits
from analysis.results import ExpectedChannel, WindowVerdict
from analysis.rule_results import RuleTable
from analysis.run_verdict import Judgement
from configs.class_order import ClassOrder
from resources.progress import Progress

Signal = Any  # What an engine keeps of one recording. Only that engine looks inside.


@dataclass(frozen=True)
class Example:
    signal: Signal
    labels: list[Label]  # A tagged session has one, from its start to its end.


@dataclass(frozen=True)
class State:
    """A fitted model as plain data."""

    values: dict[str, Any]  # Whatever JSON can hold.
    arrays: dict[str, np.ndarray] = field(default_factory=dict)


class Reader(Protocol):
    def read(self, recording: Recording, progress: Progress) -> Signal:
        """Go through the samples once, in bounded memory. Nothing here depends on labels."""


class Model(Reader, Protocol):
    def judge(self, signals: Sequence[Signal], progress: Progress) -> list[Judgement]: ...

    def rule_table(self) -> RuleTable | None: ...

    def notes(self) -> list[str]:
        """What the user should know about this fit."""

    def state(self) -> State: ...


class Follower(Protocol):
    """Gives a growing recording the verdicts that `judge` will give once it is whole.

    Until then, the recording's duration is infinite. Windows are numbered from its start.
    """

    window_s: float
    back_s: float  # How long before its window the samples lie on which a verdict can depend.

    def count(self, duration_s: float) -> int:
        """The windows of a whole recording."""

    def needed_s(self, recording: Recording, number: int) -> dict[int, float]:
        """Up to when each stream must have come, by the look of it so far, to settle a window."""

    def verdicts(self, recording: Recording, numbers: range) -> list[WindowVerdict]:
        """Calls go forward in time, and may leave windows out."""


@runtime_checkable
class LiveModel(Protocol):
    def follow(self, recording: Recording) -> Follower:
        """Raise `UserError` if the recording's channels do not suit."""


class FreshModel(Model, Protocol):
    def exhibits(self, progress: Progress) -> Exhibits: ...


class Engine(Reader, Protocol):
    channels: list[ExpectedChannel]  # Those that it reads, of those that it was offered.
    scores_windows: bool = False  # Count windows, even where a tag gives each session one class.
    says_unknown: bool = True
    most_groups: int = 5  # In which many sessions are held out. Each group costs a fit.

    def __init__(
        self, settings: Any, channels: list[ExpectedChannel], sessions: list[Metadata]
    ) -> None:
        """`sessions` tells rates and lengths, by which the engine may choose how to read."""

    def fit(
        self, examples: list[Example], order: ClassOrder, tagged: bool, progress: Progress
    ) -> FreshModel:
        """`order` has the examples' classes. `tagged` says that each session has one class."""

    @staticmethod
    def specimen_tag(runs: Sequence[dict[str, str]]) -> str | None:
        """The tag that tells physical specimens apart. By default, these are held out."""
        return None

    @staticmethod
    def scope(
        runs: Sequence[dict[str, str]], classes: Sequence[set[str]], folds: Sequence[int]
    ) -> tuple[str, bool | None]:
        """What a score does and does not show, given each run's tags, classes and fold.

        With that comes whether it holds for new specimens; None if there are no specimens.
        """
        return "", None

    @staticmethod
    def restore(state: State) -> Model:
        """Raise `ValueError` for a state that `fit` cannot have made."""
