"""The settings of the quality-rules engine."""

from pydantic import Field

from analysis.engines.settings import EngineSettings
from resources.messages import _


class QualitySettings(EngineSettings):
    min_support: float | None = Field(
        None,
        gt=0,
        le=1,
        title=_("Least support"),
        description=_("From 0 to 1. Automatic: a tenth of the rarest class; 0.1 in the paper."),
    )
    min_confidence: float | None = Field(
        None,
        ge=0,
        le=1,
        title=_("Least confidence"),
        description=_("From 0 to 1. Automatic: 0.5; 0.8 in the paper."),
    )
    max_conditions: int = Field(
        3, ge=1, le=8, title=_("Most conditions"), description=_("The length of the longest rule.")
    )
    max_rules: int = Field(
        50, ge=1, le=1000, title=_("Most rules"), description=_("The length of the list of rules.")
    )
    window_s: float | None = Field(
        None,
        ge=0.01,
        le=1e6,
        title=_("Window (s)"),
        description=_("For interval labels, each window is a row. Automatic: usually 1 s."),
    )
    tags: list[str] = Field(
        default=[],
        title=_("Tags as conditions"),
        description=_("Tags that rules may use, such as crop or moisture."),
    )
