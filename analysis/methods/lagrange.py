"""Filling short gaps with the Lagrange polynomial through the samples on either side."""

import numpy as np

NODES_EACH_SIDE = 5


def fill_gaps(signal: np.ndarray, longest: int, bounded: bool = False) -> np.ndarray:
    """Fill each run of at most `longest` NaN in a one-dimensional signal.

    Where an end or another gap is nearer than five samples, both sides use fewer nodes, because a
    lopsided polynomial swings. `bounded` keeps the result within the range of its nodes.
    """
    filled = np.array(signal, dtype=np.float64)
    edges = np.flatnonzero(np.diff(np.isnan(filled), prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    before = starts - np.append(0, stops[:-1])
    after = np.append(starts[1:], len(filled)) - stops
    sides = np.minimum(np.minimum(before, after), NODES_EACH_SIDE)
    lengths = stops - starts
    fillable = (lengths <= longest) & (sides > 0)
    for length, side in set(zip(lengths[fillable], sides[fillable], strict=True)):
        alike = starts[(lengths == length) & (sides == side), None]
        nodes, places = np.r_[-side:0, length : length + side], np.arange(length)
        known = filled[alike + nodes]
        values = (known[:, None, :] * _basis(nodes, places)).sum(axis=2)
        if bounded:
            values = values.clip(known.min(axis=1)[:, None], known.max(axis=1)[:, None])
        filled[alike + places] = values
    return filled


def _basis(nodes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Each node's weight at each place, as (places, nodes). No place may be a node."""
    apart = (nodes[:, None] - nodes + np.eye(len(nodes))).prod(axis=1)
    distances = (places[:, None] - nodes).astype(np.float64)
    return distances.prod(axis=1, keepdims=True) / distances / apart
