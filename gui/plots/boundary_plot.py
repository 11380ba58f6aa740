"""The boundary map: the trained states, their boundaries, and new captures among them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QRadialGradient,
    QResizeEvent,
    QTransform,
)

from analysis.open_set_results import Boundaries, BoundaryMap, TrainingPoint
from analysis.results import UNKNOWN, WindowVerdict
from gui.plots import boundary_shapes
from gui.plots.legend import Sample
from gui.plots.name_tags import paint_names
from gui.plots.scatter_plot import Mark, ScatterPlot, class_shapes, paint_mark
from gui.theme import theme, tint
from resources.messages import _

FAR_OFF_PLANE = 2.0
OUTCOMES = {
    "known": Mark(0, 0, _("Known"), hue="muted", shape="d", size_px=8.5, is_hollow=True),
    "singular": Mark(0, 0, _("Singular"), hue="muted", shape="t1", size_px=13, is_hollow=True),
    UNKNOWN: Mark(0, 0, _("Unknown"), hue="text", shape="x", size_px=10, opacity=1.0),
}
_MARGIN = 1.07
_FARTHEST_FITTED = 0.6  # Of the states' extent, beyond it. Captures further out sit on the rim.
_RIM_PX, _HAZE_PX = 11, 20
_TRAIL = 30


class Capture(NamedTuple):
    session: str  # A path.
    window: WindowVerdict  # It has a position.


def outcome_of(window: WindowVerdict) -> str:
    return UNKNOWN if window.verdict == UNKNOWN else "singular" if window.singular else "known"


class BoundaryPlot(ScatterPlot):
    """Its marks are the training points and then the captures."""

    def __init__(self) -> None:
        super().__init__()
        self.map: BoundaryMap | None = None
        self.boundaries: Boundaries | None = None
        self.captures: Sequence[Capture] = ()
        self.shows_outside = False
        self._trained: list[Mark] = []
        self._trail: deque[Mark] = deque(maxlen=_TRAIL)
        self._claimed = QPainterPath()  # All within the relaxed boundaries.
        self._framed = np.empty((0, 2))  # What the view always holds.

    def show_map(self, drawn: BoundaryMap) -> None:
        self.map, shapes = drawn, class_shapes(drawn.classes)
        size_px = 4.5 if len(drawn.points) < 500 else 3.5
        self._trained = [
            Mark(p.x, p.y, _trained_text(p), p.label, shape=shapes[p.label], size_px=size_px)
            for p in drawn.points
        ]
        axis = _("Component {number}: {share:.0%} of the variance")
        self.x_title = axis.format(number=1, share=drawn.explained[0])
        self.title = axis.format(number=2, share=drawn.explained[1])
        self._claimed = _relaxed(drawn.boundaries)
        self.show_marks(self._trained)
        self._trail.clear()
        self.show_boundaries(drawn.boundaries)
        self.show_captures([])

    def show_boundaries(self, boundaries: Boundaries) -> None:
        """The view stays as it is while they fit, so that the eye can follow a slider."""
        self.boundaries = boundaries
        if self.across.zoomed is None:
            self._fit_to_one_scale()
        fused = [" + ".join(r.classes) for r in boundaries.regions if len(r.classes) > 1]
        self.note = _("Fused: {regions}").format(regions="; ".join(fused)) if fused else ""
        self.repaint_ground()

    def show_captures(self, captures: Sequence[Capture]) -> None:
        assert self.map is not None
        self.captures = captures
        marks = [self._mark(capture.window, Path(capture.session).name) for capture in captures]
        self.show_marks(self._trained + marks)
        places = _outlines(self.map.boundaries)
        low, high = places.min(axis=0), places.max(axis=0)
        reach = _FARTHEST_FITTED * (high - low).max()
        new = np.reshape([(mark.x, mark.y) for mark in marks], (-1, 2))
        places = np.concatenate([places, new[((new > low - reach) & (new < high + reach)).all(1)]])
        self._framed = places
        self._fit_to_one_scale()

    def follow(self, window: WindowVerdict | None) -> None:
        """Move the live point on, leaving a trail. A window with no position ends the trail."""
        if window is None or window.position is None:
            self._trail.clear()
        else:
            self._trail.append(self._mark(window, ""))
        self.redraw()

    def show_outside_points(self, shown: bool) -> None:
        self.shows_outside = shown
        self.repaint_ground()

    def key(self) -> dict[str, Sample]:
        """Entries for a legend."""
        entries: dict[str, Sample] = {
            _("Tight"): boundary_shapes.TIGHT,
            _("SVM edge"): boundary_shapes.SVM,
            _("Relaxed"): boundary_shapes.RELAXED,
            _("Trained"): Mark(0, 0, "", hue="muted"),
        }
        entries |= {mark.text: mark for mark in OUTCOMES.values()}
        return entries | {_("Far off plane"): Mark(0, 0, "", "", "muted", size_px=5, ring="red")}

    def paint_ground(self, painter: QPainter) -> None:
        if self.boundaries is not None:
            (left, right), (top, bottom) = self.pixels(np.arange(2.0), np.arange(2.0))
            onto = QTransform(right - left, 0, 0, bottom - top, left, top)
            boundary_shapes.paint_regions(painter, self.boundaries, onto, self.shows_outside)
        x, y = self.pixels(*self.places.T)
        rim_x, rim_y = self.mark_pixels()
        self._paint_haze(painter, rim_x + 1j * rim_y)
        self._paint_names(painter, rim_x + 1j * rim_y)
        painter.setPen(QPen(QColor(theme.colours.muted), 1.2))
        for index in np.flatnonzero((x != rim_x) | (y != rim_y)):
            start = QPointF(rim_x[index], rim_y[index])
            way = QPointF(x[index], y[index]) - start
            painter.drawLine(start, start + way * (2 * _RIM_PX / np.hypot(way.x(), way.y())))

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        super().paint_content(painter, area)
        if not self._trail:
            return
        x, y = self._on_rim(np.array([(mark.x, mark.y) for mark in self._trail]))
        places = list(map(QPointF, x.tolist(), y.tolist()))
        for age in range(1, len(places)):
            painter.setPen(QPen(tint(theme.colours.text, 0.7 * age / len(places)), 1.4))
            painter.drawLine(places[age - 1], places[age])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(theme.colours.text, 0.2))
        painter.drawEllipse(places[-1], 15, 15)
        paint_mark(painter, places[-1], replace(self._trail[-1], size_px=16))

    def mark_pixels(self) -> tuple[np.ndarray, np.ndarray]:
        return self._on_rim(self.places)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_to_one_scale()

    def _paint_haze(self, painter: QPainter, points: np.ndarray) -> None:
        """Unknown captures that gather glow together, as the new state that they may be."""
        unknown = points[[mark.shape == OUTCOMES[UNKNOWN].shape for mark in self.marks]]
        strength = 0.3 / max(len(unknown) / 20, 1) ** 0.5
        painter.setPen(Qt.PenStyle.NoPen)
        for point in unknown.tolist():
            haze = QRadialGradient(centre := QPointF(point.real, point.imag), _HAZE_PX)
            for at, share in ((0.0, 1.0), (0.5, 0.35), (1.0, 0.0)):
                haze.setColorAt(at, tint(theme.colours.red, strength * share))
            painter.setBrush(haze)
            painter.drawEllipse(centre, _HAZE_PX, _HAZE_PX)

    def _paint_names(self, painter: QPainter, points: np.ndarray) -> None:
        """They keep clear of the boundaries as well as of the points."""
        if self.map and self.boundaries:
            x, y = self.pixels(*_outlines(self.boundaries).T)
            labels = np.array([point.label for point in self.map.points])
            own = {name: points[: len(labels)][labels == name] for name in self.map.classes}
            paint_names(painter, self.area.rect(), own, np.concatenate([points, x + 1j * y]))

    def _mark(self, window: WindowVerdict, name: str) -> Mark:
        position, outcome = window.position, outcome_of(window)
        assert position is not None
        is_far, style = position.off_plane > FAR_OFF_PLANE, OUTCOMES[outcome]
        # An unknown capture that lies in the open is just what it looks like.
        misleads = outcome != UNKNOWN or self._claimed.contains(QPointF(position.x, position.y))
        said = style.text if outcome == UNKNOWN else f"{style.text}: {window.verdict}"
        return replace(
            style,
            x=position.x,
            y=position.y,
            text="  ·  ".join(filter(None, [said, _("far off the plane") * is_far, name])),
            label=window.best,
            hue=style.hue if outcome == UNKNOWN else "",
            ring="red" if is_far and misleads else "",
        )

    def _on_rim(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels. What lies beyond the whole map is brought in to its rim."""
        low, high = np.array([self.across.whole, self.up.whole]).T
        inset = _RIM_PX * self.across.span / max(self.area.width(), 1)
        is_beyond = ((places < low) | (places > high)).any(axis=1, keepdims=True)
        return self.pixels(
            *np.where(is_beyond, np.clip(places, low + inset, high - inset), places).T
        )

    def _fit_to_one_scale(self) -> None:
        if self.boundaries is None:
            return
        places = np.concatenate([self._framed, _outlines(self.boundaries)])
        corners = np.array([places.min(axis=0), places.max(axis=0)])
        pixels = np.maximum([self.area.width(), self.area.height()], 1)
        per_pixel = _MARGIN * (np.ptp(corners, axis=0) / pixels).max()
        middles, halves = corners.mean(axis=0), per_pixel * pixels / 2
        for scale, middle, half in zip((self.across, self.up), middles, halves, strict=True):
            scale.forget()
            scale.set_whole(middle - half, middle + half)
        self.redraw()


def _outlines(boundaries: Boundaries) -> np.ndarray:
    patches = [patch for region in boundaries.regions for patch in region.relaxed + region.svm]
    return np.array([point for patch in patches for point in patch.outline])


def _relaxed(boundaries: Boundaries) -> QPainterPath:
    path = QPainterPath()
    path.setFillRule(Qt.FillRule.WindingFill)  # Regions may overlap.
    for patch in (patch for region in boundaries.regions for patch in region.relaxed):
        path.addPolygon(QPolygonF([QPointF(*point) for point in patch.outline]))
    return path


def _trained_text(point: TrainingPoint) -> str:
    return f"{point.label}  ·  {Path(point.session).name}"
