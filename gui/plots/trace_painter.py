"""Painting one channel's trace into a rectangle."""

from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from acquisition.sessions.traces import Trace

Range = tuple[float, float]


def paint_trace(
    painter: QPainter, area: QRectF, trace: Trace, times_s: Range, values: Range, colour: str
) -> None:
    if len(trace) and area.width() >= 1 and area.height() >= 1:
        paint = _paint_columns if trace.is_thinned else _paint_line
        paint(painter, area, trace, times_s, values, QColor(colour))


def _paint_line(
    painter: QPainter, area: QRectF, trace: Trace, times_s: Range, values: Range, colour: QColor
) -> None:
    x = area.left() + (trace.times_s - times_s[0]) * (area.width() / (times_s[1] - times_s[0]))
    y = _rows(trace.low[0], values, area.height()) + area.top()
    present = np.isfinite(y)
    joined = np.append(
        present[:-1] & present[1:] & (np.diff(trace.times_s) <= trace.gap_limit_s), 0
    )
    alone = present & (joined == 0) & (np.roll(joined, 1) == 0)
    few = len(x) < area.width() / 12
    pen = QPen(colour, 1)
    pen.setCosmetic(True)  # One device pixel: wider pens cost many times more.
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(x) < area.width() / 2)
    painter.setPen(pen)
    painter.drawPath(pg.arrayToQPath(x, np.nan_to_num(y), joined, finiteCheck=False))
    dotted = present if few else alone
    painter.setPen(QPen(colour, 3))
    painter.drawPointsNp(x[dotted], y[dotted])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def _paint_columns(
    painter: QPainter, area: QRectF, trace: Trace, times_s: Range, values: Range, colour: QColor
) -> None:
    """Fill each pixel column from its minimum to its maximum, as one image."""
    ratio = painter.device().devicePixelRatioF()
    width, height = round(area.width() * ratio), round(area.height() * ratio)
    times = np.asarray(trace.times_s, np.float64)
    starts, source, blank = _columns(times.tobytes(), times_s, width, trace.gap_limit_s)
    low, high = trace.low[0], trace.high[0]
    if len(starts) < len(trace):
        low, high = np.fmin.reduceat(low, starts), np.fmax.reduceat(high, starts)
    top, bottom = extent = _rows(np.array([high[source], low[source]]), values, height)
    blank = blank | np.isnan(top)
    np.copyto(extent, np.nan, where=blank)
    # Reach to the column before, so that a steep edge is unbroken.
    top[1:], bottom[1:] = np.fmin(top[1:], bottom[:-1]), np.fmax(bottom[1:], top[:-1])
    top[blank], bottom[blank] = height + 9, -9
    first, last = (extent + np.array([[-ratio / 2], [ratio / 2]])).clip(-1, height).astype(np.int16)
    rows = np.arange(height, dtype=np.int16)[:, None]
    # Qt draws this format five times as fast as one with a palette.
    pixels = ((rows >= first) & (rows <= last)) * np.uint32(colour.rgb())
    image = QImage(pixels.data, width + 1, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    # The last column is still filling. It holds the newest samples, so it is the one to keep.
    painter.drawImage(area.topLeft(), image, QRectF(1, 0, width, height))


@lru_cache(maxsize=8)  # The channels of a stream share their times.
def _columns(
    packed_times: bytes, times_s: Range, width: int, gap_limit_s: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each group of points starts, the group that each column shows, and the blank ones."""
    column_s = (times_s[1] - times_s[0]) / width
    # A point on a column's edge must not be rounded into the column before.
    times = np.frombuffer(packed_times) + 1e-6 * column_s
    columns = (times // column_s - times_s[0] // column_s).astype(np.int64)
    starts = np.flatnonzero(np.diff(columns, prepend=columns[0] - 1))
    # Each column shows the points in it or, where points are sparser, the one before.
    source = np.searchsorted(columns[starts], np.arange(width + 1), "right") - 1
    age_s = (np.arange(width + 1) - columns[starts][source]) * column_s
    return starts, source, (source < 0) | (age_s >= gap_limit_s)


def _rows(samples: np.ndarray, values: Range, height: float) -> np.ndarray:
    rows = (values[1] - samples.astype(np.float64)) * (height / (values[1] - values[0]))
    return rows.clip(-10 * height, 11 * height)
