"""Sessions as rows of a table: each channel's statistics, and the chosen tags."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pydantic import Field

from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Channel
from analysis.channels import locate
from analysis.quality.cells import to_series
from analysis.quality.statistics import STATISTICS, Sums, column_name
from analysis.quality.table import Series
from analysis.results import ExpectedChannel
from configs.settings import Settings
from resources.progress import Progress


@dataclass(frozen=True)
class Summary:
    sums: Sums
    tags: dict[str, str]


class RowReader(Settings):
    channels: list[ExpectedChannel] = Field(min_length=1)
    window_s: float = Field(ge=0.01)
    tags: list[str]

    def read(self, recording: Recording, progress: Progress) -> Summary:
        places = locate(self.channels, recording.metadata)
        return Summary(Sums.of(recording, places, self.window_s, progress), recording.metadata.tags)

    def series(self, figures: np.ndarray, tags: list[dict[str, str]]) -> list[Series]:
        """`figures` is (rows, channels, statistics), and `tags` has each row's."""
        measured = [
            Series(column_name(channel.name, name), channel.unit, figures[:, row, place].copy())
            for row, channel in enumerate(self.channels)
            for place, name in enumerate(STATISTICS)
        ]
        pieces = [[pa.array([own.get(tag) for own in tags], pa.string())] for tag in self.tags]
        columns = [Channel(name=tag) for tag in self.tags]
        return measured + to_series(columns, pieces, None, ",", lambda row: str(row + 1), [])


def is_still(figures: np.ndarray) -> np.ndarray:
    """(rows, channels): which held one value throughout."""
    return figures[..., STATISTICS.index("min")] == figures[..., STATISTICS.index("max")]
