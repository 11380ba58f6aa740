"""A colony's search for K and α: how its fitness rose, and where it looked."""

import numpy as np
from PySide6.QtWidgets import QWidget

from analysis.bearing_results import SearchPoint, SearchProgress
from gui import widgets
from gui.plots.curve_plot import CurvePlot
from gui.plots.scatter_plot import Mark, ScatterPlot
from resources.messages import _


class SearchView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.search: SearchProgress | None = None
        self.fitness, self.visits = CurvePlot(_("Cycle")), ScatterPlot()
        self.fitness.title = _("Fitness: best, and the colony's mean (dashed)")
        self.visits.title, self.visits.x_title = _("α tried"), _("K tried; larger dots are fitter")
        self.setLayout(widgets.row(self.fitness, self.visits, spacing=6))

    def show_search(self, search: SearchProgress | None, advice: str = "") -> None:
        self.search = search
        for plot in (self.fitness, self.visits):
            plot.advice = "" if search else advice
            plot.redraw()
        if search is None:
            return
        curves = {_("best"): search.best_fitness, _("mean"): search.mean_fitness}
        self.fitness.show_curves(curves, len(search.best_fitness))
        ranks = np.argsort(np.argsort([point.fitness for point in search.visited]))
        shares = ranks / max(len(ranks) - 1, 1)
        marks = [
            _mark(point, "blue", "o", 4 + 8 * share, 0.3 + 0.55 * share)
            for point, share in zip(search.visited, shares.tolist(), strict=True)
        ]
        self.visits.note = _("best: {point}").format(point=_described(search.best))
        self.visits.show_marks([*marks, _mark(search.best, "orange", "star", 20, 1.0)])
        self.visits.fit()


def _mark(point: SearchPoint, hue: str, shape: str, size_px: float, opacity: float) -> Mark:
    text = _("{point}, fitness {value:.3g}").format(point=_described(point), value=point.fitness)
    return Mark(point.n_modes, point.alpha, text, "", hue, shape, size_px, opacity)


def _described(point: SearchPoint) -> str:
    return f"K = {point.n_modes}, α = {point.alpha:.0f}"
