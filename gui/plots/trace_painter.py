"""Painting one channel's trace into a rectangle."""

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
    column_s = (times_s[1] - times_s[0]) / width
    columns = (trace.times_s // column_s - times_s[0] // column_s).astype(np.int64)
    starts = np.flatnonzero(np.diff(columns, prepend=columns[0] - 1))
    # Each column shows the points in it or, where points are sparser, the one before.
    source = np.searchsorted(columns[starts], np.arange(width + 1), "right") - 1
    age_s = (np.arange(width + 1) - columns[starts][source]) * column_s
    blank = (source < 0) | (age_s >= trace.gap_limit_s)
    top = _rows(np.fmax.reduceat(trace.high[0], starts)[source], values, height)
    bottom = _rows(np.fmin.reduceat(trace.low[0], starts)[source], values, height)
    top[blank] = bottom[blank] = np.nan
    blank = np.isnan(top)
    # Reach to the column before, so that a steep edge is unbroken.
    top[1:], bottom[1:] = np.fmin(top[1:], bottom[:-1]), np.fmax(bottom[1:], top[:-1])
    top[blank], bottom[blank] = height + 9, -9
    first = np.clip(top - ratio / 2, -1, height).astype(np.int16)
    last = np.clip(bottom + ratio / 2, -1, height).astype(np.int16)
    rows = np.arange(height, dtype=np.int16)[:, None]
    filled = ((rows >= first) & (rows <= last)).view(np.uint8)
    image = QImage(filled.data, width + 1, height, width + 1, QImage.Format.Format_Indexed8)
    image.setColorTable([0, colour.rgba()])
    image.setDevicePixelRatio(ratio)
    # The last column is still filling. It holds the newest samples, so it is the one to keep.
    painter.drawImage(area.topLeft(), image, QRectF(1, 0, width, height))


def _rows(samples: np.ndarray, values: Range, height: float) -> np.ndarray:
    rows = (values[1] - samples.astype(np.float64)) * (height / (values[1] - values[0]))
    return np.clip(rows, -10 * height, 11 * height)
