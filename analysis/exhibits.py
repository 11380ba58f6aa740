"""What a model's card can show besides its score. Each engine fills in those that it has."""

from pydantic import BaseModel, Field

from analysis.bearing_results import Embedding, LossCurve, SearchProgress, TimeFrequencyImage
from analysis.open_set_results import BoundaryMap, FeatureBoxes
from analysis.range_results import ChannelRange


class Exhibits(BaseModel):
    search: SearchProgress | None = None
    loss: LossCurve | None = None
    images: list[TimeFrequencyImage] = Field(default_factory=list)
    embedding: Embedding | None = None
    boundary_map: BoundaryMap | None = None
    ranges: list[ChannelRange] = Field(default_factory=list)
    features: list[FeatureBoxes] = Field(default_factory=list)
