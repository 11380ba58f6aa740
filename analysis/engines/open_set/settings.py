"""The settings of the open-set engine."""

from pydantic import Field

from analysis.guard.settings import GuardSettings
from resources.messages import _

N_IMFS = 6
USUAL_TRIALS = {"default": 12, "paper": 50}  # By the method.


class OpenSetSettings(GuardSettings):
    window_s: float | None = Field(
        None,
        gt=0,
        le=86_400,
        title=_("Window (s)"),
        description=_(
            "Each window gets one verdict. Automatic: to suit the rate and the captures."
        ),
    )
    trials: int | None = Field(
        None,
        ge=1,
        le=1000,
        title=_("EEMD trials"),
        description=_("How many noisy copies are decomposed. Automatic: 12, or 50 for the paper."),
    )
    noise: float = Field(
        0.2,
        ge=0,
        le=10,
        title=_("EEMD noise"),
        description=_("What is added to each copy, as a share of the signal's standard deviation."),
    )
    imfs: int | None = Field(
        None,
        ge=1,
        le=N_IMFS,
        title=_("IMFs kept"),
        description=_("Automatic: all six, or for the paper up to the largest slope ratio."),
    )
