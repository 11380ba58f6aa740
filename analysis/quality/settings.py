"""What to look for in a table."""

from typing import Literal

from pydantic import Field

from configs.settings import Settings
from resources.messages import _


class MiningSettings(Settings):
    min_support: float | None = Field(
        None,
        gt=0,
        le=1,
        title=_("Least support"),
        description=_(
            "The share of all rows that a rule must hold for, from 0 to 1. Automatic: a tenth of "
            "the rows, or for an outcome a tenth of its own rows."
        ),
    )
    min_confidence: float = Field(
        0.8,
        ge=0,
        le=1,
        title=_("Least confidence"),
        description=_("Of the rows that meet the conditions, the share with the result."),
    )
    min_lift: float = Field(
        0,
        ge=0,
        title=_("Least lift"),
        description=_("How many times commoner the result must be under the conditions."),
    )
    max_p: float = Field(
        1,
        gt=0,
        le=1,
        title=_("Largest corrected p"),
        description=_("0.05 keeps only rules that chance is unlikely to have made."),
    )
    consequents: list[str] = Field(
        default=[],
        title=_("Results"),
        description=_("Columns or words, of which a rule's result must have one."),
    )
    antecedents: list[str] = Field(
        default=[],
        title=_("Conditions"),
        description=_("Columns or words, all of which a rule's conditions must have."),
    )
    outcomes_only: bool = Field(
        False, title=_("Outcomes only"), description=_("Seek rules for the outcomes alone.")
    )
    max_conditions: int = Field(
        3, ge=1, le=8, title=_("Most conditions"), description=_("The length of the longest rule.")
    )
    bins: int = Field(
        4,
        ge=2,
        le=20,
        title=_("Bins"),
        description=_("For a measured column that has no cuts or limits of its own."),
    )
    keep_redundant: bool = Field(
        False,
        title=_("Keep redundant rules"),
        description=_("Keep rules that say no more than a simpler one."),
    )
    method: Literal["default", "paper"] = Field(
        "default",
        title=_("Method"),
        description=_('"paper" lists every strong rule between bins; "default" improves on it.'),
    )

    @property
    def drops_redundant(self) -> bool:
        return self.method == "default" and not self.keep_redundant
