"""A run's strip chart, on as many figures as its channels need."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.traces import Trace
from gui.plots.lane import Reading
from gui.plots.strip_chart import StripChart
from gui.reports.document import Figure
from gui.reports.paper import figure, lay_out
from gui.theme import font
from resources.messages import _

_MOST_LANES = 12
_DENSE_POINTS = 200
_READOUT_PX = 176
_BAND_PX, _AXIS_PX = 25, 22


def strip_charts(
    metadata: Metadata,
    traces: list[Trace],
    span_s: tuple[float, float],
    bands: Mapping[str, Sequence[Label]],
    caption: str,
    channels: Collection[str] = (),
) -> Iterator[Figure]:
    """Of these channels, or else of all. Bands with nothing in them are left out."""
    every = [channel.name for channel in metadata.channels]
    names = [name for name in every if name in channels] or every
    bands = {title: intervals for title, intervals in bands.items() if intervals}
    titles = [_fitted(title) for title in bands]
    per_figure = math.ceil(len(names) / math.ceil(len(names) / _MOST_LANES))
    has_events = bool(metadata.markers or metadata.alarms)
    for first in range(0, len(names), per_figure):
        shown = names[first : first + per_figure]
        chart = StripChart(dict.fromkeys(titles, ""), _READOUT_PX)
        chart.show_events(metadata.markers, metadata.alarms)
        chart.set_streams(metadata.streams, set(every) - set(shown))
        lane_px = min(max(180 // len(shown), 46), 110)
        height_px = (len(bands) + has_events) * _BAND_PX + len(shown) * lane_px + _AXIS_PX
        lay_out(chart, height_px)
        chart.set_range(*span_s)
        chart.draw(lambda stream: _bold(traces[stream]))
        for band, intervals in zip(chart.bands, bands.values(), strict=True):
            band.show_intervals(intervals)
        for lane in chart.lanes:
            gaps = (gap for gap in metadata.gaps if gap.channel == lane.channel.name)
            lane.gaps_s = [(gap.start_s, gap.end_s) for gap in gaps]
            if lane.trace is not None and len(lane.trace):
                lane.readout.show_reading(
                    Reading(float(np.fmax.reduce(lane.trace.high[0])), _("max"))
                )
        part = _("Channels {first} to {last} of {count}.").format(
            first=first + 1, last=first + len(shown), count=len(names)
        )
        yield figure(chart, height_px, caption if shown == names else f"{caption} {part}")


def _fitted(title: str) -> str:
    return QFontMetrics(font(12)).elidedText(title, Qt.TextElideMode.ElideMiddle, _READOUT_PX - 16)


def _bold(trace: Trace) -> Trace:
    """A line is drawn one dot wide, which a printer all but loses. Columns are drawn wider."""
    is_dense = len(trace) >= _DENSE_POINTS and not trace.is_thinned
    return replace(trace, high=trace.low.copy()) if is_dense else trace
