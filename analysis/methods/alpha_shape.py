"""The shape left by rolling a circle round some points (Edelsbrunner), and its relaxation."""

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import Delaunay

_FEWEST_TO_JOGGLE = 4
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def alpha_shape(points: np.ndarray, radius: float, margin: float) -> shapely.Geometry:
    """It covers every point, and may have holes and several parts.

    It is widened by `margin`, so that lone points and bare lines have an area too.
    """
    points = np.unique(points, axis=0)
    triangles = _triangles(points)
    kept = triangles[_fit_within(points[triangles], radius)]
    links = _links(points, triangles)
    sides = {(a, b) for corners in kept.tolist() for a in corners for b in corners}
    bare = [link for link in links.tolist() if tuple(link) not in sides]
    lines = points[np.array(bare, int).reshape(-1, 2)]
    lines = lines[np.linalg.norm(lines[:, 0] - lines[:, 1], axis=1) <= 2 * radius]
    parts = [
        shapely.union_all(shapely.polygons(points[kept])),
        *shapely.linestrings(lines),
        *shapely.points(np.delete(points, kept.ravel(), axis=0)),
    ]
    return shapely.union_all(shapely.buffer(parts, margin, quad_segs=3))


def link_lengths(points: np.ndarray) -> np.ndarray:
    """Of the shortest lines that join all the distinct points."""
    points = np.unique(points, axis=0)
    links = _links(points, _triangles(points))
    return np.linalg.norm(points[links[:, 0]] - points[links[:, 1]], axis=1)


def relaxed(shape: shapely.Geometry, centre: np.ndarray, delta: float) -> shapely.Geometry:
    """Each point of the boundary moves outward by `delta` times its distance from `centre`."""
    if delta <= 0:
        return shape
    rings = shapely.get_rings(shapely.get_parts(shape.simplify(0.01 * np.sqrt(shape.area))))
    corners, owners = shapely.get_coordinates(rings, return_index=True)
    reach = delta * np.linalg.norm(corners - centre, axis=1)
    circles = corners[:, None] + reach[:, None, None] * _CIRCLE
    swept = np.concatenate([circles[:-1], circles[1:]], axis=1)[owners[:-1] == owners[1:]]
    return shapely.union_all([shape, *shapely.convex_hull(shapely.linestrings(swept))])


def _triangles(points: np.ndarray) -> np.ndarray:
    if len(points) < _FEWEST_TO_JOGGLE:
        return np.array([[0, 1, 2]] * (len(points) == 3), int).reshape(-1, 3)
    # Joggling lets collinear points through. It is seeded, and so repeatable.
    centred = points - points.mean(axis=0)
    return Delaunay(centred / np.abs(centred).max(), qhull_options="QJ").simplices


def _fit_within(corners: np.ndarray, radius: float) -> np.ndarray:
    """Which triangles have a circumscribed circle no larger than this."""
    sides = np.roll(corners, 1, axis=1) - corners
    twice_area = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])
    return np.linalg.norm(sides, axis=2).prod(axis=1) <= 2 * radius * twice_area


def _links(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """The minimum spanning tree, whose short edges all belong to the alpha complex."""
    if not len(triangles):
        return np.array([[0, 1]] * (len(points) == 2), int).reshape(-1, 2)
    edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2)
    starts, ends = np.unique(np.sort(edges, axis=1), axis=0).T
    lengths = np.linalg.norm(points[starts] - points[ends], axis=1)
    graph = coo_array((lengths, (starts, ends)), shape=(len(points), len(points)))
    return np.column_stack(minimum_spanning_tree(graph).nonzero())
