"""Each channel's statistics, window by window or over a whole run, in one pass."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from acquisition.sessions.recording import Recording
from analysis.channels import Place
from resources.messages import _
from resources.progress import Progress

# These name columns in stored rules, and so are never translated.
STATISTICS = ("mean", "std", "min", "max")


def column_name(channel: str, statistic: str) -> str:
    return f"{channel} {statistic}"


@dataclass(frozen=True)
class Sums:
    """Each array is (windows, channels). The last window is the remainder, and may be empty."""

    counts: np.ndarray
    sums: np.ndarray  # About `origins`, so that a large offset costs no precision.
    squares: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    origins: np.ndarray
    duration_s: float

    @classmethod
    def of(
        cls,
        recording: Recording,
        places: Sequence[Place | None],
        window_s: float,
        progress: Progress,
    ) -> Sums:
        """A channel with no place has no samples."""
        metadata = recording.metadata
        shape = int(metadata.duration_s / window_s + 1e-6) + 1, len(places)
        counts, sums, squares = np.zeros((3, *shape))
        lows, highs = np.full((2, *shape), np.nan)
        origins = np.full(len(places), np.nan)
        by_stream = defaultdict(list)
        for channel, place in enumerate(places):
            if place:
                by_stream[place.stream].append((channel, place))
        for block in recording.blocks():
            if block.stream not in by_stream:
                continue
            times_s = metadata.streams[block.stream].times_of(block)
            progress(min(max(times_s[0], 0) / max(metadata.duration_s, 1e-9), 1), _("Reading"))
            windows = (times_s / window_s + 1e-7).astype(int).clip(0, shape[0] - 1)
            starts = np.flatnonzero(np.diff(windows, prepend=-1))
            for channel, place in by_stream[block.stream]:
                at, values = (windows[starts], channel), place.values(block).astype(np.float64)
                known = np.isfinite(values)
                values[~known] = np.nan
                if np.isnan(origins[channel]):
                    origins[channel] = values[known.argmax()]
                shifted = np.where(known, values - origins[channel], 0)
                counts[at] += np.add.reduceat(known, starts, dtype=np.int64)
                sums[at] += np.add.reduceat(shifted, starts)
                squares[at] += np.add.reduceat(shifted**2, starts)
                lows[at] = np.fmin(lows[at], np.fmin.reduceat(values, starts))
                highs[at] = np.fmax(highs[at], np.fmax.reduceat(values, starts))
        return cls(counts, sums, squares, lows, highs, origins, metadata.duration_s)

    def by_window(self) -> np.ndarray:
        """(whole windows, channels, statistics), with NaN where there are no samples."""
        return self._figures(self.counts, self.sums, self.squares, self.lows, self.highs)[:-1]

    def overall(self, windows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(channels, statistics), over these windows together."""
        counts, sums, squares = (p[windows].sum(0) for p in (self.counts, self.sums, self.squares))
        lows = np.fmin.reduce(self.lows[windows], initial=np.nan)
        highs = np.fmax.reduce(self.highs[windows], initial=np.nan)
        return self._figures(counts, sums, squares, lows, highs)

    def _figures(self, *parts: np.ndarray) -> np.ndarray:
        counts, sums, squares, lows, highs = parts
        counts = np.where(counts > 0, counts, np.nan)
        means = sums / counts
        spreads = np.sqrt(np.maximum(squares / counts - means**2, 0)) * (lows != highs)
        return np.stack([(means + self.origins).clip(lows, highs), spreads, lows, highs], axis=-1)
