"""How a column's values are spread, for the editor of its bins and limits."""

from dataclasses import dataclass

import numpy as np

from analysis.quality.columns import MAX_CUTS, Column, Limits
from analysis.quality.items import series_for, states
from analysis.quality.table import Table

_BARS = 60
_TAIL_SHARE = 0.001


@dataclass(frozen=True)
class Spread:
    counts: np.ndarray  # Empty for words. The outer bars also hold the far tails.
    edges: np.ndarray
    states: list[tuple[str, int]]  # Each bin, state or value, with its number of rows.
    missing: int


def spread_of(table: Table, column: Column) -> Spread:
    series = series_for(table, column.name, column.difference)
    missing, counts, edges = series.missing(), np.empty(0, int), np.empty(0)
    if series.numbers is not None and len(known := series.numbers[~missing]):
        ends = [*np.quantile(known, [_TAIL_SHARE, 1 - _TAIL_SHARE]), *column.marks]
        margin = 0.03 * (max(ends) - min(ends)) or max(abs(ends[0]), 1) / 2
        low, high = min(ends) - margin, max(ends) + margin
        step, values = (high - low) / _BARS, np.unique(known[:10_000])
        if len(values) > 1 and step > (grain := np.diff(values).min()) > step / 20:
            # Bars that held now two and now three of a gauge's steps would look like a comb.
            step = np.ceil(step / grain) * grain
            low = values[0] - (np.ceil((values[0] - low) / grain) + 0.5) * grain
        bars = int(np.ceil((high - low) / step))
        counts, edges = np.histogram(known.clip(low, high), bars, (low, low + bars * step))
    items = [] if column.role == "ignore" else states(column, series)[: MAX_CUTS + 1]
    rows = [(item.text, int(item.holds(series).sum())) for item in items]
    return Spread(counts, edges, rows, int(missing.sum()))


def starting_limits(spread: Spread) -> Limits:
    """Something to drag or overtype: the outer twentieths degrade, and the hundredths fail."""
    shares = np.cumsum([0, *spread.counts]) / spread.counts.sum()
    places = np.interp([0.01, 0.05, 0.95, 0.99], shares, spread.edges)
    return Limits(**dict(zip(Limits.model_fields, (tidy(x, spread) for x in places), strict=True)))


def tidy(value: float, spread: Spread) -> float:
    """With no more digits than a place on the histogram can mean."""
    return round(float(value), 2 - int(np.floor(np.log10(np.ptp(spread.edges)))))
