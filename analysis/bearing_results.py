"""Results of vibration analysis and of training a network, as the views draw them."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    import numpy as np

Part = Literal["outer", "inner", "ball", "cage"]
# The first three go by strength alone. "unresolved": the stretch is too short, or its rate too low.
# The rest name what else explains a line; "shared" is one that fits two parts.
Showing = Literal[
    "clear",
    "faint",
    "absent",
    "unresolved",
    "shaft",
    "mains",
    "harmonic",
    "ripple",
    "beat",
    "shared",
]


class Curve(BaseModel):
    """A spectrum on an even grid: value `i` lies at `i * step_hz`."""

    step_hz: float
    amplitudes: list[float]  # Peak amplitudes, in the signal's unit.


class Peak(BaseModel):
    frequency_hz: float
    amplitude: float
    strength_db: float  # Above the floor of the spectrum around it.


class FaultLine(BaseModel):
    """The rate at which a defect in one part would be struck, and whether it shows."""

    part: Part
    title: str  # Such as "outer race".
    symbol: str  # Such as "BPFO".
    order: float  # Times the shaft speed, from the geometry.
    expected_hz: float
    found_hz: float  # The best fit nearby, since rolling elements slip.
    strength_db: float  # Over its harmonics, less a clear line's. Noise reaches about 6 dB.
    showing: Showing
    harmonics: list[Peak]
    sidebands: list[Peak]  # Either side of `found_hz`, where the defect moves through the load.


class Band(BaseModel):
    low_hz: float
    high_hz: float
    kurtosis: float  # Spectral kurtosis: 0 for noise, more for impacts.


class Indicators(BaseModel):
    rms: float  # About the mean, in the signal's unit.
    peak: float
    crest_factor: float
    kurtosis: float  # 3 for noise.
    velocity_band_hz: tuple[float, float] | None = None  # None unless the unit is one of motion.
    velocity_rms_mm_s: float | None = None  # None too if the stretch is too short for that band.


class Evidence(BaseModel):
    """What a stretch of vibration shows without any training."""

    sentence: str
    unit: str
    duration_s: float
    usable: bool = True  # If not, `sentence` says why and the rest is empty.
    indicators: Indicators | None = None
    band: Band | None = None  # The one whose envelope was taken.
    bands: list[Band] = Field(default_factory=list)  # All that were tried: a kurtogram.
    envelope_spectrum: Curve | None = None  # At the mean speed, if the speed varied.
    rpm: float | None = None  # The mean.
    speed_followed: bool = False
    speed_source: str = ""  # In words, as is the bearing's.
    bearing: str = ""
    bearing_source: str = ""
    is_silent: bool = (
        False  # As from an unplugged sensor, so that its low figures are no good news.
    )
    lines: list[FaultLine] = Field(default_factory=list)  # Needs a bearing, a speed and a signal.
    suspect: Part | None = None  # The part whose line is strongest, if that is clear.


class SearchPoint(BaseModel):
    n_modes: int
    alpha: float
    fitness: float


class SearchProgress(BaseModel):
    """A search for a decomposition's settings, so far. Higher fitness is better."""

    best_fitness: list[float]  # By cycle.
    mean_fitness: list[float]
    visited: list[SearchPoint]
    best: SearchPoint


class LossCurve(BaseModel):
    """A network's training so far, by epoch. Both figures are on its training windows."""

    epochs: int  # How many are planned.
    loss: list[float]
    accuracy: list[float]


class EmbeddedWindow(BaseModel):
    x: float
    y: float
    session: str  # A path.
    start_s: float
    end_s: float
    truth: str
    verdict: str


class Embedding(BaseModel):
    """A sample of windows, laid out so that those that a model finds alike lie together."""

    points: list[EmbeddedWindow]
    of_training_windows: bool
    note: str


class TimeFrequencyImage(BaseModel):
    """One layer for each mode, best first. Rows rise evenly in frequency, columns in time."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    label: str = ""  # The true class, where there is one.
    session: str  # A path.
    start_s: float
    end_s: float
    low_hz: float
    high_hz: float
    shape: tuple[int, int, int]  # Layers, rows, columns.
    pixels: bytes = Field(repr=False)  # One byte each; 255 is the largest magnitude.

    def array(self) -> np.ndarray:
        import numpy as np

        return np.frombuffer(self.pixels, np.uint8).reshape(self.shape)
