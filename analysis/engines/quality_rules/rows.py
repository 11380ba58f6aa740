"""Sessions as rows of a table: each channel's statistics, and the chosen tags."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pydantic import Field

from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Channel
from analysis.channels import locate
from analysis.other_channels import SPREAD_SAMPLES, has_like_spread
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
    has_spread: np.ndarray  # By channel: whether it can be compared with training's.
    present: np.ndarray  # By channel: the share of its samples that are there.

    def range_figures(self, figures: np.ndarray) -> np.ndarray:
        """From (rows, channels, statistics), as the healthy range takes them."""
        levels, spreads = (figures[..., STATISTICS.index(name)] for name in ("mean", "std"))
        return np.stack([levels, np.where(self.has_spread, spreads, np.nan)], axis=-1)


class RowReader(Settings):
    channels: list[ExpectedChannel] = Field(min_length=1)
    window_s: float = Field(ge=0.01)
    tags: list[str]

    def read(
        self, recording: Recording, progress: Progress, needed: Collection[int] | None = None
    ) -> Summary:
        """A channel that is not `needed` may be absent."""
        found = locate(self.channels, recording.metadata, needed)
        places = [found.get(row) for row in range(len(self.channels))]
        sums = Sums.of(recording, places, self.window_s, progress)
        rates_hz = np.array([place.rate_hz if place else 0 for place in places])
        alike = [
            bool(p and has_like_spread(p, c)) for p, c in zip(places, self.channels, strict=True)
        ]
        return Summary(
            sums,
            recording.metadata.tags,
            has_spread=(rates_hz * self.window_s >= SPREAD_SAMPLES) & alike,
            present=(sums.counts.sum(axis=0) + 1) / np.maximum(rates_hz * sums.duration_s, 1),
        )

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


def still_rows(figures: np.ndarray) -> np.ndarray:
    """(rows, channels): for how many rows on end the channel stands still there."""
    lengths = np.zeros(figures.shape[:2], int)
    for channel, still in enumerate(is_still(figures).T):
        spells = np.cumsum(~still)
        lengths[:, channel] = still * np.bincount(spells, still)[spells]
    return lengths
