"""Where the trained states lie, and where new captures fall among them, as the views draw it."""

from pydantic import BaseModel, Field

Point = tuple[float, float]


class Position(BaseModel):
    """A place on a model's boundary map."""

    x: float
    y: float
    # How far it lies from every trained state in the directions that the map leaves out.
    # Few training windows exceed 1. Well above that, its place on the map misleads.
    off_plane: float


class TrainingPoint(Position):
    label: str
    session: str  # A path.
    start_s: float
    end_s: float


class Patch(BaseModel):
    """One connected piece of a shape. Each ring ends on its first point."""

    outline: list[Point]
    holes: list[list[Point]] = Field(default_factory=list)


class Region(BaseModel):
    """One state, or several that were fused, with its three boundaries."""

    name: str  # A, B, C...
    classes: list[str]
    centre: Point
    tight: list[Patch]
    svm: list[Patch]  # It encloses `tight`, and lies mostly within `relaxed`.
    relaxed: list[Patch]
    outside: list[Point]  # The FSCS-ART points from which the SVM learnt what is outside.


class Boundaries(BaseModel):
    radius: float  # Of the circle rolled round each state, in the map's units.
    mu: float  # Shapes closer than this are fused, in the map's units.
    delta: float  # The relaxation, as a share of the distance from the region's centre.
    states: dict[str, list[Patch]]  # Each class's own shape, before fusion.
    regions: list[Region]


class SliderRanges(BaseModel):
    radius: tuple[float, float]  # Both above zero: a logarithmic slider suits it.
    mu: tuple[float, float]
    delta: tuple[float, float]


class BoundaryMap(BaseModel):
    """Both axes have one unit, so draw them to one scale."""

    classes: list[str]
    points: list[TrainingPoint]  # An even sample, where there are very many.
    boundaries: Boundaries
    ranges: SliderRanges
    explained: tuple[float, float]  # The share of the features' variance along x, and along y.
    dimensions: int  # How many features there are.
    decides: bool  # Whether these boundaries give the verdicts, or only picture the states.
    seed: int
    note: str


class Box(BaseModel):
    label: str
    count: int
    low: float  # The whiskers reach the farthest values within 1.5 boxes' lengths.
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float
    outliers: list[float]  # The farthest few.


class FeatureBoxes(BaseModel):
    name: str
    separation: float  # The share of its variance that lies between classes, from 0 to 1.
    boxes: list[Box]  # One for each class.
