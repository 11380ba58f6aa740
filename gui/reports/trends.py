"""How verdicts and channels move from one run to the next."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QTransform

from analysis.channels import listed, name_key
from analysis.classes import for_listing
from gui.plots.plot import Plot
from gui.plots.scatter_plot import class_shapes
from gui.reports.campaign_runs import Run
from gui.reports.document import Block, Text, listing, share
from gui.reports.exhibits import class_marks, legend
from gui.reports.paper import figure, grid
from gui.theme import theme
from resources.messages import _

_MOST_CHANNELS, _PER_FIGURE = 24, 4
_MANY_RUNS = 200
_PERIODS = 10
_LEAST_PERIOD = 5
_SWINGS_ABOVE = 10  # Times its mean. Such a channel, like vibration, is told by its swing.


def verdict_trend(runs: list[Run]) -> list[Block]:
    size = max(math.ceil(len(runs) / _PERIODS), _LEAST_PERIOD)
    periods = [runs[first : first + size] for first in range(0, len(runs), size)]

    def row(period: list[Run]) -> list[str]:
        counts = Counter(run.verdict for run in period)
        said = (f"{name} ({share(n / len(period))})" for name, n in counts.most_common())
        return [f"{period[0].number:,}–{period[-1].number:,}", ", ".join(said)]

    return listing(periods, [_("Runs"), _("Their verdicts")], row) if len(periods) > 1 else []


def channel_trends(runs: list[Run], preferred: list[str]) -> Iterator[Block]:
    """The preferred channels come first. Marks take the colour of their run's verdict."""
    counts = Counter(key for run in runs for key, c in run.channels.items() if c.samples)
    wanted = set(map(name_key, preferred))
    keys = [key for key, count in counts.most_common() if count > 1]
    keys.sort(key=lambda key: name_key(key[0]) not in wanted)
    verdicts = for_listing({run.verdict for run in runs if run.verdict})
    caption = _("One mark for each run. Runs are listed by number at the end.")
    for first in range(0, min(len(keys), _MOST_CHANNELS), _PER_FIGURE):
        plots = [_TrendPlot(runs, key, verdicts) for key in keys[first : first + _PER_FIGURE]]
        columns = 1 if len(keys) < 3 or len(runs) >= _MANY_RUNS else 2
        sheet = grid(plots, columns, legend(class_marks(verdicts)) if verdicts else None)
        yield figure(sheet, 30 + 150 * math.ceil(len(plots) / columns), caption)
    if len(keys) > _MOST_CHANNELS:
        text = _("These are {shown} of {count} channels.")
        yield Text(text.format(shown=_MOST_CHANNELS, count=len(keys)), "muted")
    if len(runs) > 1 and (lone := [_title(key) for key, count in counts.items() if count == 1]):
        text = _("No trend, since only one run has them: {names}.")
        yield Text(text.format(names=listed(lone)), "muted")


def _title(key: tuple[str, str]) -> str:
    return f"{key[0]} ({key[1]})" if key[1] else key[0]


class _TrendPlot(Plot):
    """Its marks have no rim, which among thousands would hide their colour."""

    has_x_title = True

    def __init__(self, runs: list[Run], key: tuple[str, str], verdicts: list[str]) -> None:
        super().__init__()
        found = [(run, run.channels[key]) for run in runs if key in run.channels]
        low, mean, high = np.array([(c.min, c.mean, c.max) for _run, c in found], float).T
        swings = np.nanmedian(high - low) > _SWINGS_ABOVE * np.nanmedian(np.abs(mean))
        self._runs, self._values = [run for run, _c in found], high - low if swings else mean
        self._shapes = class_shapes(verdicts)
        self.title = _title(key)
        self.note, self.x_title = _("peak to peak") if swings else _("mean"), _("Run")
        margin = max(0.5, len(runs) / 100)
        self.across.set_whole(1 - margin, len(runs) + margin)
        self.across.axis.spacing_px = max(64, 720 / len(runs))  # No tick between two runs.
        if len(finite := self._values[np.isfinite(self._values)]):
            self.up.fit(float(finite.min()), float(finite.max()))

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        size_px = 7 if len(self._runs) < _MANY_RUNS else 3
        places = self.pixels(np.array([run.number for run in self._runs]), self._values)
        for run, x, y in zip(self._runs, *places, strict=True):
            if math.isfinite(y):
                onto = QTransform(size_px, 0, 0, size_px, x, y)
                colour = theme.label_colour(run.verdict) if run.verdict else self.colour
                shape = Symbols[self._shapes.get(run.verdict, "o")]
                painter.fillPath(onto.map(shape), QColor(colour))
