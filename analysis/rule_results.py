"""Rules as engines hand them back, and the signal behind them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

Span = tuple[float, float]


class Term(BaseModel, frozen=True):
    """One condition of a rule, or one of its outcomes."""

    subject: str  # The channel or column that it speaks of.
    text: str  # In plain words and units, with the subject.
    sense: Literal["", "high", "low"] = ""
    limits: tuple[float, ...] = ()  # Values of the subject itself at which it begins to hold.
    # Seconds from the start of a cycle or, if negative, before the verdict. None for any time.
    span_s: Span | None = None
    base_span_s: Span | None = None  # The stretch that it is compared with.


class Rule(BaseModel):
    number: int  # Its place in the order of testing, from 1.
    label: str
    text: str  # The rule in plain words, in channel names and units.
    channels: list[str]
    measures: dict[str, float | None]  # By `Measure.key`.
    # In order of time. The terms of one event hold at once.
    events: list[list[Term]] = Field(default_factory=list)


class Measure(BaseModel):
    """A column of figures in a rule table."""

    key: str
    title: str
    meaning: str
    is_share: bool = False
    figure_format: str = ".2f"  # Unless it is a share.
    is_flag: bool = False  # Then it reads "yes" or nothing.
    doubtful_above: float | None = None


class RuleTable(BaseModel):
    rules: list[Rule]
    measures: list[Measure]
    note: str  # How the rules are applied, and what holds when none matches.


@dataclass(frozen=True)
class SpeltChannel:
    """A channel as rules see it: the mean of each step, and the edges between its letters."""

    name: str
    unit: str
    step_s: float
    means: np.ndarray  # NaN where samples are lacking.
    breakpoints: np.ndarray  # Empty for rules that use no letters.
