"""Box plots of a model's features, class by class."""

from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from analysis.results import ModelCard
from gui import widgets
from gui.plots.box_plot import BoxPlot
from gui.plots.legend import Legend
from gui.plots.scatter_plot import Mark, class_shapes
from gui.shell import Shell
from resources.messages import _

_COLUMNS = 3
_LEAST_HEIGHT_PX = 170


class FeatureView(QWidget):
    def __init__(self, _shell: Shell) -> None:
        super().__init__()
        self.plots: list[BoxPlot] = []
        self.legend = Legend()
        self._scroll = QScrollArea(widgetResizable=True)
        note = _(
            "A box holds the middle half of a class's training windows. “Separates” is the share "
            "of the feature's variance that lies between the classes."
        )
        self.setLayout(
            widgets.column(
                6, widgets.label(note, "caption", wrap=True), self.legend, self._scroll, spacing=2
            )
        )

    def show_model(self, _path: Path, card: ModelCard) -> None:
        features = card.exhibits.features
        shapes = class_shapes([box.label for box in features[0].boxes])
        self.legend.show_entries({n: Mark(0, 0, "", n, shape=shape) for n, shape in shapes.items()})
        self.plots = [BoxPlot(feature) for feature in features]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for index, plot in enumerate(self.plots):
            plot.setMinimumHeight(_LEAST_HEIGHT_PX)
            grid.addWidget(plot, *divmod(index, 2 if len(features) == 4 else _COLUMNS))
        self._scroll.setWidget(widgets.panel(grid))
