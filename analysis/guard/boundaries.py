"""The paper's three boundaries on the map: tight, relaxed, and the edge that an SVM learns."""

from collections.abc import Sequence
from itertools import combinations
from string import ascii_uppercase

import numpy as np
import shapely

from analysis.methods.alpha_shape import alpha_shape, relaxed
from analysis.methods.fscs_art import CANDIDATES, fscs_art
from analysis.open_set_results import Boundaries, BoundaryMap, Patch, Point, Region

_MARGIN_SHARE = 0.03  # Of a state's spread.
_LEAST_SPREAD = 0.01  # In the map's units, for a state whose points coincide.
_OUTSIDE_POINTS, _MOST_INSIDE_POINTS = 160, 300
_BOX_MARGIN = 0.2  # Of the relaxed region's size, on each side.
_SVM_COST, _SVM_GAMMA = 30.0, 12.0  # In a box of side 1.
_GRID = 56
_DIGITS = 6


def redraw(drawn: BoundaryMap, radius: float, mu: float, delta: float) -> Boundaries:
    """The boundaries at other settings, quickly enough for sliders. The model does not change."""
    places = np.array([(point.x, point.y) for point in drawn.points])
    truths = np.array([drawn.classes.index(point.label) for point in drawn.points])
    return trace(places, truths, drawn.classes, radius, mu, delta, drawn.seed)


def trace(
    places: np.ndarray,
    truths: np.ndarray,
    classes: list[str],
    radius: float,
    mu: float,
    delta: float,
    seed: int,
) -> Boundaries:
    states = [tight_shape(places[truths == truth], radius) for truth in range(len(classes))]
    regions = []
    for number, (members, tight) in enumerate(_fused(places, truths, states, radius, mu).items()):
        inside = places[np.isin(truths, members)]
        centre = inside.mean(axis=0)
        loose = relaxed(tight, centre, delta)
        edge, outside = _svm_edge(inside, tight, loose, np.random.default_rng(seed))
        regions.append(
            Region(
                name=ascii_uppercase[number % 26] * (number // 26 + 1),
                classes=[classes[truth] for truth in members],
                centre=tuple(centre),
                tight=_patches(tight),
                svm=_patches(edge),
                relaxed=_patches(loose),
                outside=_listed(outside),
            )
        )
    own = {name: _patches(shape) for name, shape in zip(classes, states, strict=True)}
    return Boundaries(radius=radius, mu=mu, delta=delta, states=own, regions=regions)


def tight_shape(places: np.ndarray, radius: float) -> shapely.Geometry:
    return alpha_shape(places, radius, _MARGIN_SHARE * spread(places))


def spread(places: np.ndarray) -> float:
    return max(float(np.sqrt(places.var(axis=0).sum())), _LEAST_SPREAD)


def geometry(patches: Sequence[Patch]) -> shapely.Geometry:
    return shapely.MultiPolygon([(patch.outline, patch.holes) for patch in patches])


def _fused(
    places: np.ndarray, truths: np.ndarray, states: list[shapely.Geometry], radius: float, mu: float
) -> dict[tuple[int, ...], shapely.Geometry]:
    """Shapes that touch or lie within `mu` are traced again as one, until no more do."""
    shapes: dict[tuple[int, ...], shapely.Geometry] = {(k,): s for k, s in enumerate(states)}
    while True:
        near = (p for p in combinations(shapes, 2) if shapes[p[0]].dwithin(shapes[p[1]], mu))
        if not (pair := next(near, None)):
            return dict(sorted(shapes.items()))
        members = tuple(sorted(pair[0] + pair[1]))
        joint = tight_shape(places[np.isin(truths, members)], radius)
        shapes[members] = shapely.union_all([joint, *map(shapes.pop, pair)])


def _svm_edge(
    inside: np.ndarray,
    tight: shapely.Geometry,
    loose: shapely.Geometry,
    random: np.random.Generator,
) -> tuple[shapely.Geometry, np.ndarray]:
    """Each region has its own SVM, in its own box, since regions differ greatly in size."""
    from contourpy import contour_generator
    from sklearn.svm import SVC

    low, high = np.reshape(loose.bounds, (2, 2))
    corner, size = low - _BOX_MARGIN * (high - low), (1 + 2 * _BOX_MARGIN) * (high - low)
    # At least half of the box lies outside.
    pool = random.random((3 * CANDIDATES * _OUTSIDE_POINTS, 2))
    shapely.prepare(loose)
    pool = pool[~shapely.contains_xy(loose, *(corner + pool * size).T)]
    outside = fscs_art(pool[: CANDIDATES * _OUTSIDE_POINTS])
    rim = shapely.line_interpolate_point(tight.boundary, np.linspace(0, 1, 60), normalized=True)
    thinned = inside[:: len(inside) // _MOST_INSIDE_POINTS + 1]
    within = (np.concatenate([thinned, shapely.get_coordinates(rim)]) - corner) / size
    machine = SVC(C=_SVM_COST, gamma=_SVM_GAMMA).fit(
        np.concatenate([outside, within]), np.repeat([0, 1], [len(outside), len(within)])
    )
    steps = np.linspace(0, 1, _GRID)
    heights = machine.decision_function(np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2))
    contours = contour_generator(steps, steps, heights.reshape(_GRID, -1), fill_type="OuterOffset")
    parts = [tight]
    for points, offsets in zip(*contours.filled(0.0, np.inf), strict=True):
        outline, *holes = np.split(corner + np.asarray(points) * size, np.asarray(offsets)[1:-1])
        parts.append(shapely.Polygon(outline, holes).buffer(0))
    return shapely.union_all(parts), corner + outside * size


def _patches(shape: shapely.Geometry) -> list[Patch]:
    return [
        Patch(
            outline=_listed(shapely.get_coordinates(part.exterior)),
            holes=[_listed(shapely.get_coordinates(ring)) for ring in part.interiors],
        )
        for part in shapely.get_parts(shape)
    ]


def _listed(points: np.ndarray) -> list[Point]:
    return [(x, y) for x, y in points.round(_DIGITS).tolist()]
