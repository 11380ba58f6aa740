"""Rules as engines hand them back."""

from pydantic import BaseModel


class Rule(BaseModel):
    number: int  # Its place in the order of testing, from 1.
    label: str
    text: str  # The rule in plain words, in channel names and units.
    channels: list[str]
    measures: dict[str, float | None]  # By `Measure.key`.


class Measure(BaseModel):
    """A column of figures in a rule table."""

    key: str
    title: str
    meaning: str
    is_share: bool = False


class RuleTable(BaseModel):
    rules: list[Rule]
    measures: list[Measure]
    note: str  # How the rules are applied, and what holds when none matches.
