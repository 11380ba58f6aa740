"""The guard's settings. An engine that has a guard inherits them."""

from pydantic import Field

from analysis.engines.settings import EngineSettings
from resources.messages import _

MOST_DELTA = 3.0


class GuardSettings(EngineSettings):
    radius: float | None = Field(
        None,
        gt=0,
        le=1e6,
        title=_("Rolling radius"),
        description=_("Of the circle that traces each state on the map. Chosen if left empty."),
    )
    mu: float | None = Field(
        None,
        ge=0,
        le=1e6,
        title=_("Fusion distance μ"),
        description=_("States closer than this on the map form one region. Chosen if left empty."),
    )
    delta: float | None = Field(
        None,
        ge=0,
        le=MOST_DELTA,
        title=_("Relaxation δ"),
        description=_("How far a region is widened, as a share of its size. Chosen if left empty."),
    )
