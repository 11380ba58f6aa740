"""The settings of the temporal-rules engine."""

from typing import Literal, Self

from pydantic import Field, model_validator

from analysis.engines.settings import EngineSettings
from resources.messages import _


class RuleSettings(EngineSettings):
    step_s: float | None = Field(
        None,
        ge=1e-5,
        le=86_400,
        title=_("Step (s)"),
        description=_("Samples are averaged over steps this long. Automatic: usually 0.5 s."),
    )
    window_s: float | None = Field(
        None,
        gt=0,
        le=1e6,
        title=_("Window (s)"),
        description=_("Each window gets one verdict. Automatic: two steps, or one whole cycle."),
    )
    span_s: float | None = Field(
        None,
        gt=0,
        le=1e6,
        title=_("Look-back (s)"),
        description=_("How far back a rule may look. Automatic: 8 windows; 20 s in the paper."),
    )
    min_gap_s: float | None = Field(
        None,
        gt=0,
        le=1e6,
        title=_("Shortest wait (s)"),
        description=_("The least time from one event of a rule to the next. Automatic: one step."),
    )
    max_gap_s: float | None = Field(
        None,
        gt=0,
        le=1e6,
        title=_("Longest wait (s)"),
        description=_("The most time from one event of a rule to the next. Automatic: no limit."),
    )
    cycles: Literal["auto", "yes", "no"] = Field(
        "auto",
        title=_("Sessions are cycles"),
        description=_("Whether each tagged session is one cycle, so that rules may name times."),
    )
    settle_s: float = Field(
        2.0,
        ge=0,
        title=_("Settling time (s)"),
        description=_("So long after a label changes is not learnt from. It is still scored."),
    )
    max_rules: int = Field(
        60,
        ge=1,
        le=1000,
        title=_("Most rules"),
        description=_("The limit for the whole list. Each class may have an equal share."),
    )
    max_conditions: int = Field(
        4,
        ge=1,
        le=8,
        title=_("Most conditions"),
        description=_("The limit for one rule."),
    )
    max_events: int | None = Field(
        None,
        ge=1,
        le=8,
        title=_("Most events"),
        description=_("The limit on the successive moments in one rule."),
    )
    max_simultaneous: int | None = Field(
        None,
        ge=1,
        le=8,
        title=_("Most conditions at once"),
        description=_("The limit on the conditions at one moment of a rule."),
    )
    min_re_support: float | None = Field(
        None,
        ge=0,
        le=0.5,
        title=_("Least re-support"),
        description=_("Rarer rules are dropped. Automatic: 0.01; 0.12 in the paper."),
    )
    min_confidence: float | None = Field(
        None,
        ge=0,
        le=1,
        title=_("Least confidence"),
        description=_("Less reliable rules are dropped. Automatic: 0.6; 0.95 in the paper."),
    )
    min_lift: float = Field(
        1.0,
        ge=0,
        title=_("Least lift"),
        description=_("How many times likelier than usual a rule must make its class."),
    )
    letters: int = Field(
        4,
        ge=2,
        le=10,
        title=_("Letters"),
        description=_("The number of bands for each channel, in the paper's method."),
    )
    spike_samples: int | None = Field(
        None,
        ge=0,
        le=25,
        title=_("Spike filter (samples)"),
        description=_("Neighbours on each side that a sample is compared with. 0 turns it off."),
    )
    fill_samples: int = Field(
        5,
        ge=0,
        le=25,
        title=_("Longest gap filled (samples)"),
        description=_("Longer gaps stay empty."),
    )

    @model_validator(mode="after")
    def _check_waits(self) -> Self:
        if self.min_gap_s and self.max_gap_s and self.min_gap_s > self.max_gap_s:
            raise ValueError(_("min_gap_s cannot be longer than max_gap_s"))
        return self
