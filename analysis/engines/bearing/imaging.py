"""The paper's front end: a colony's choice of K and α, the best three modes, and their images."""

import numpy as np
from pydantic import BaseModel, Field

from analysis.bearing_results import SearchPoint, SearchProgress
from analysis.engines.bearing.settings import ALPHA_RANGE, MODE_RANGE, Ranking
from analysis.methods.bee_colony import Point, Search, bee_colony
from analysis.methods.indicators import kurtosis
from analysis.methods.mode_score import PAPER_WEIGHTS, mode_scores
from analysis.methods.stockwell import stockwell_images
from analysis.methods.vmd import vmd_many
from resources.messages import _
from resources.progress import Progress

LAYERS, ROWS, COLUMNS = 3, 32, 128
SEARCH_SAMPLES = 2048
_ITERATIONS = 100  # Bounds a window's cost. The centres have all but settled by then.
_PATIENCE = 5  # Tries without gain before a bee leaves its source.
_WEIGHTS = {"score": PAPER_WEIGHTS, "snr": (1, 0, 0), "psd": (0, 1, 0), "entropy": (0, 0, 1)}
_SAMPLES_AT_ONCE = 1 << 17


class Imaging(BaseModel):
    n_modes: int = Field(ge=MODE_RANGE[0], le=MODE_RANGE[1])
    alpha: float = Field(gt=0, le=1e6)
    ranking: Ranking

    def images(self, signals: list[np.ndarray], progress: Progress) -> np.ndarray:
        """Bytes of shape (windows, LAYERS, ROWS, COLUMNS). Two modes leave a layer empty."""
        images = np.zeros((len(signals), LAYERS, ROWS, COLUMNS), np.uint8)
        each = max(_SAMPLES_AT_ONCE // len(signals[0]), 1)
        for first in progress.each(range(0, len(signals), each), _("Making images of the modes")):
            some = np.stack(signals[first : first + each])
            modes = vmd_many(some, self.n_modes, self.alpha, max_iter=_ITERATIONS)
            best = best_modes(mode_scores(modes, _WEIGHTS[self.ranking]).score)
            kept = np.take_along_axis(modes, best[..., None], axis=1)
            images[first : first + each, : best.shape[1]] = pictures(kept, ROWS, COLUMNS)
        return images


def best_modes(scores: np.ndarray) -> np.ndarray:
    return np.argsort(-scores, axis=-1, kind="stable")[..., :LAYERS]


def pictures(modes: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Stockwell magnitudes as bytes. The modes of one window share a scale."""
    magnitudes = stockwell_images(modes, rows, columns)
    largest = magnitudes.max(axis=(-3, -2, -1), keepdims=True)
    return np.rint(255 * magnitudes / np.maximum(largest, 1e-30)).astype(np.uint8)


def search(
    signals: np.ndarray,
    progress: Progress,
    bees: int,
    cycles: int,
    seed: int = 0,
    n_modes: int | None = None,
    alpha: float | None = None,
) -> SearchProgress:
    """Maximise the largest kurtosis among the modes, on average. A value given stays fixed."""
    cycles_done = 0

    def fitness(point: Point) -> float:
        progress(cycles_done / cycles, _("Searching for K and α"))
        modes = vmd_many(signals, int(point[0]), point[1], max_iter=_ITERATIONS)
        return float(kurtosis(modes).max(axis=-1).mean())

    def on_cycle(so_far: Search) -> None:
        nonlocal cycles_done
        cycles_done += 1
        progress.show(_described(so_far))

    bounds = [
        (n_modes, n_modes) if n_modes else MODE_RANGE,
        (alpha, alpha) if alpha else ALPHA_RANGE,
    ]
    return _described(
        bee_colony(
            fitness,
            bounds,
            [True, False],
            bees=bees,
            cycles=cycles,
            limit=_PATIENCE,
            seed=seed,
            on_cycle=on_cycle,
        )
    )


def _described(found: Search) -> SearchProgress:
    def point(place: Point, fitness: float) -> SearchPoint:
        return SearchPoint(n_modes=int(place[0]), alpha=place[1], fitness=fitness)

    return SearchProgress(
        best_fitness=[cycle.best for cycle in found.history],
        mean_fitness=[cycle.mean for cycle in found.history],
        visited=[point(*visit) for visit in found.visited],
        best=point(found.best, found.best_fitness),
    )
