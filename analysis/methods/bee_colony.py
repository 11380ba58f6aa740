"""Karaboga's artificial bee colony, which maximises a function within a box."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analysis.methods.batches import check_counts

Point = tuple[float, ...]  # Whole-number coordinates are of type int.


class Cycle(NamedTuple):
    best: float  # The highest fitness found so far.
    mean: float  # Over the food sources now held, leaving out the infeasible.


class Visit(NamedTuple):
    point: Point
    fitness: float


@dataclass(frozen=True)
class Search:
    best: Point
    best_fitness: float
    history: tuple[Cycle, ...]
    visited: tuple[Visit, ...]  # Each point once, in the order of evaluation.


def bee_colony(
    fitness: Callable[[Point], float],
    bounds: Sequence[tuple[float, float]],
    integer: Sequence[bool],
    *,
    bees: int,
    cycles: int,
    limit: int,
    seed: int,
    on_cycle: Callable[[Search], None] | None = None,
) -> Search:
    """Search within `bounds`, ends included; `integer` says which coordinates are whole numbers.

    There are `bees` food sources, each with its employed bee, and as many onlookers. A source that
    `limit` tries in a row have not improved is left for a scout's random find, one in a cycle at
    most. A fitness that is not finite marks a point as infeasible. `on_cycle` may raise to cancel.
    """
    check_counts(2, bees=bees)
    check_counts(1, cycles=cycles, limit=limit)
    colony = _Colony(fitness, _Box(bounds, integer), bees, np.random.default_rng(seed))
    for _ in range(cycles):
        colony.send_employed()
        colony.send_onlookers()
        colony.send_scout(limit)
        search = colony.close_cycle()
        if on_cycle:
            on_cycle(search)
    if search.best_fitness == -math.inf:
        raise ValueError("no point that was tried has a finite fitness")
    return search


class _Box:
    def __init__(self, bounds: Sequence[tuple[float, float]], integer: Sequence[bool]) -> None:
        edges = np.array(bounds, dtype=float)
        self.integer = np.array(integer, dtype=bool)
        if edges.ndim != 2 or edges.shape[1] != 2 or self.integer.shape != (len(edges),):
            raise ValueError("each coordinate needs a pair of bounds and an integer flag")
        self.low = np.where(self.integer, np.ceil(edges[:, 0]), edges[:, 0])
        self.high = np.where(self.integer, np.floor(edges[:, 1]), edges[:, 1])
        if not (np.isfinite(edges).all() and (self.low <= self.high).all()):
            raise ValueError(f"the bounds must be finite and hold at least one point: {bounds!r}")

    def random_position(self, random: np.random.Generator) -> np.ndarray:
        margin = self.integer / 2  # Gives the end values their full share after rounding.
        return random.uniform(self.low - margin, self.high + margin)

    def nearest_point(self, position: np.ndarray) -> Point:
        inside = np.clip(position, self.low, self.high).tolist()
        return tuple(
            round(value) if whole else value
            for value, whole in zip(inside, self.integer, strict=True)
        )


class _Colony:
    def __init__(
        self, fitness: Callable[[Point], float], box: _Box, bees: int, random: np.random.Generator
    ) -> None:
        self._fitness, self._box, self._random = fitness, box, random
        self._visited: dict[Point, Visit] = {}
        self._history: list[Cycle] = []
        self._sources = [self._visit(box.random_position(random)) for _ in range(bees)]
        self._failures = np.zeros(bees, dtype=int)

    def send_employed(self) -> None:
        for source in range(len(self._sources)):
            self._try_near(source)

    def send_onlookers(self) -> None:
        values = np.array([source.fitness for source in self._sources])
        # Karaboga's weights for a cost, which here is the fitness negated.
        appeal = np.where(values > 0, 1 + values, 1 / (1 + np.abs(values)))
        chances = appeal / appeal.sum() if appeal.any() else None
        for source in self._random.choice(len(values), len(values), p=chances):
            self._try_near(source)

    def send_scout(self, limit: int) -> None:
        stalest = int(self._failures.argmax())
        if self._failures[stalest] >= limit:
            self._settle(stalest, self._visit(self._box.random_position(self._random)))

    def close_cycle(self) -> Search:
        best = max(self._visited.values(), key=lambda visit: visit.fitness)
        feasible = [source.fitness for source in self._sources if source.fitness > -math.inf]
        mean = sum(feasible) / len(feasible) if feasible else -math.inf
        self._history.append(Cycle(best.fitness, mean))
        return Search(*best, tuple(self._history), tuple(self._visited.values()))

    def _try_near(self, source: int) -> None:
        here = self._sources[source]
        count = len(self._sources)
        partner = self._sources[(source + self._random.integers(1, count)) % count]
        position = np.array(here.point, dtype=float)
        axis = self._random.integers(len(position))
        position[axis] += self._random.uniform(-1, 1) * (position[axis] - partner.point[axis])
        found = self._visit(position)
        if found.fitness > here.fitness:
            self._settle(source, found)
        else:
            self._failures[source] += 1

    def _settle(self, source: int, found: Visit) -> None:
        self._sources[source] = found
        self._failures[source] = 0

    def _visit(self, position: np.ndarray) -> Visit:
        point = self._box.nearest_point(position)
        if point not in self._visited:
            value = float(self._fitness(point))
            self._visited[point] = Visit(point, value if math.isfinite(value) else -math.inf)
        return self._visited[point]
