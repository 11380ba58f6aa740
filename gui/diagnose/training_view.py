"""The colony's search and the network's learning: as they happen, or as a model stores them."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from analysis.bearing_results import LossCurve, SearchProgress
from analysis.results import ModelCard
from gui import widgets
from gui.inspect.search_view import SearchView
from gui.plots.curve_plot import CurvePlot
from gui.shell import Shell
from resources.messages import _

_ITSELF = _("The model itself, on all of its sessions")


class TrainingView(QWidget):
    def __init__(self, _shell: Shell) -> None:
        super().__init__()
        self.heading = widgets.label(role="heading")
        self.search = SearchView()
        self.loss, self.accuracy = CurvePlot(_("Epoch"), hue=1), CurvePlot(_("Epoch"), hue=2)
        self.loss.title = _("Loss")
        self.accuracy.title = _("Right on its training windows (%)")
        self.fits = 0  # How many fits have begun.
        self._reached = 0, 0  # The stage of the newest fit, and its step.
        layout = widgets.column(6, self.heading, spacing=6)
        layout.addWidget(self.search, 1)
        layout.addLayout(widgets.row(self.loss, self.accuracy, spacing=6), 1)
        self.setLayout(layout)

    def show_model(self, _path: Path, card: ModelCard) -> None:
        self.heading.setText(_ITSELF)
        self.search.show_search(card.exhibits.search, _("K and α were given, so no search ran."))
        self._show_loss(card.exhibits.loss)

    def start_again(self) -> None:
        self.fits = 0

    def follow(self, interim: object) -> bool:
        """Draw a training's result so far, if it is of a kind that this view draws."""
        if isinstance(interim, SearchProgress):
            self._advance((0, len(interim.best_fitness)))
            self.search.show_search(interim)
        elif isinstance(interim, LossCurve):
            self._advance((1, len(interim.loss)))
            self._show_loss(interim)
        return isinstance(interim, SearchProgress | LossCurve)

    def _advance(self, reached: tuple[int, int]) -> None:
        """Training fits the model first, and then a trial model for each held-out part."""
        if not self.fits or reached <= self._reached:
            self.fits += 1
            trial = _("Trial model {number}: trained without some sessions, to be scored on them")
            self.heading.setText(trial.format(number=self.fits - 1) if self.fits > 1 else _ITSELF)
            self.search.show_search(None, _("No search for K and α."))
            self._show_loss(None)
        self._reached = reached

    def _show_loss(self, curve: LossCurve | None) -> None:
        for plot in (self.loss, self.accuracy):
            plot.advice = "" if curve else _("The network has not begun to learn.")
            plot.redraw()
        if curve is None:
            return
        shares = [100 * share for share in curve.accuracy]
        self.loss.note = _("epoch {done} of {all}: {loss:.3g}").format(
            done=len(curve.loss), all=curve.epochs, loss=curve.loss[-1]
        )
        self.accuracy.note = f"{shares[-1]:.1f}"
        self.loss.show_curves({_("loss"): curve.loss}, curve.epochs)
        self.accuracy.show_curves({_("right"): shares}, curve.epochs, (-3, 104))
