"""The settings of the bearing engine."""

from typing import Literal

from pydantic import Field

from analysis.engines.settings import EngineSettings
from configs.bearings import BearingText
from resources.messages import _

MODE_RANGE, ALPHA_RANGE = (2, 15), (200.0, 2000.0)  # Where the colony searches.
Ranking = Literal["score", "snr", "psd", "entropy"]


class BearingSettings(EngineSettings):
    bearing: BearingText = Field(
        "",
        title=_("Bearing"),
        description=_(
            "A catalogue name such as 6205, or the number of balls, their diameter and the pitch "
            "diameter: 9, 7.94, 39.04. Verdicts then name the fault frequency that shows."
        ),
    )
    guard: bool = Field(
        True,
        title=_("Say unknown"),
        description=_("A window that fits no trained class is called unknown, not the nearest."),
    )
    window_s: float = Field(
        0.35,
        ge=0.02,
        le=5,
        title=_("Longest window (s)"),
        description=_("Each window gets one verdict. It should hold several turns of the shaft."),
    )
    rate_hz: float | None = Field(
        None,
        ge=500,
        le=200_000,
        title=_("Sampling rate (Hz)"),
        description=_("Signals are converted to it. Automatic: the lowest found, up to 25,600."),
    )
    n_modes: int | None = Field(
        None,
        ge=MODE_RANGE[0],
        le=MODE_RANGE[1],
        title=_("Modes (K)"),
        description=_("Into how many modes a window is decomposed. Automatic: searched for."),
    )
    alpha: float | None = Field(
        None,
        ge=1,
        le=1e6,
        title=_("Bandwidth penalty (α)"),
        description=_("Higher values give narrower modes. Automatic: searched for."),
    )
    bees: int = Field(
        6,
        ge=2,
        le=100,
        title=_("Bees"),
        description=_("The size of the colony that searches for K and α."),
    )
    cycles: int = Field(
        8,
        ge=1,
        le=500,
        title=_("Search cycles"),
        description=_("How long the colony searches."),
    )
    ranking: Ranking = Field(
        "score",
        title=_("Choice of modes"),
        description=_("The three modes kept are the best by the score, or by one of its terms."),
    )
    network: Literal["six-block", "b0"] = Field(
        "six-block",
        title=_("Network"),
        description=_("EfficientNet cut to six blocks with LeakyReLU, or the uncut B0 with Swish."),
    )
    epochs: int | None = Field(
        None,
        ge=1,
        le=1000,
        title=_("Epochs"),
        description=_("How long the network trains. Automatic: 8, or 20 by the paper's method."),
    )
    max_windows: int = Field(
        1500,
        ge=20,
        le=20_000,
        title=_("Most training windows"),
        description=_("Of more than this, an even sample of each class and run is learnt."),
    )
