"""Trends across runs: the shares of their verdicts, and their novelty."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from analysis.batch.runs import Group, Run
from gui import wording
from gui.plots.plot import Plot
from gui.plots.scatter_plot import Mark, ScatterPlot
from gui.theme import font, theme, tint
from resources.messages import _

_WIDEST_NAME_PX = 130
_BAR_SHARE = 0.8


class SharePlot(Plot):
    """One stacked bar for each group."""

    chosen = Signal(object)  # The first run of a bar.

    def __init__(self) -> None:
        super().__init__()
        self.groups: list[Group] = []
        self.shares: list[dict[str, float]] = []
        self.title = _("Verdicts (% of windows)")
        self.up.set_whole(0, 100)

    def show_groups(self, groups: list[Group], verdicts: list[str]) -> None:
        self.groups = groups
        self.shares = [
            {verdict: shares[verdict] for verdict in verdicts if verdict in shares}
            for shares in map(Group.shares, groups)
        ]
        self.view_changed()

    def view_changed(self) -> None:
        _name_groups(self, self.groups)

    def paint_content(self, painter: QPainter, area: QRectF) -> None:
        step = area.width() / max(len(self.groups), 1)
        width = min(step * _BAR_SHARE, 70) if step > 6 else step
        for index, shares in enumerate(self.shares):
            left, bottom = (index + 0.5) * step - width / 2, area.height()
            for verdict, share in shares.items():
                bottom -= (height := share * area.height())
                colour = tint(theme.label_colour(verdict), 0.85)
                painter.fillRect(QRectF(left, bottom, width, height), colour)

    def read_at(self, x: float, y: float) -> str:
        if not 0 <= (index := round(x)) < len(self.groups):
            return ""
        group, shares = self.groups[index], self.shares[index]
        below = np.searchsorted(np.cumsum(list(shares.values())), y / 100)
        verdict, share = list(shares.items())[min(int(below), len(shares) - 1)]
        return f"{group.title} ({wording.sessions(len(group.runs))}): {verdict} {share:.0%}"

    def click(self, place: QPointF) -> None:
        index = round(self.across.value_at(place.x() / self.area.width()))
        if 0 <= index < len(self.groups):
            self.chosen.emit(self.groups[index].runs[0])


class NoveltyPlot(ScatterPlot):
    """One mark for each run. Novelty spans decades, so the scale is logarithmic."""

    def __init__(self) -> None:
        super().__init__()
        self.has_x_title = False
        self.zoomable = ()
        self.groups: list[Group] = []
        self.runs: list[Run] = []
        self.title, self.note = _("Median novelty"), _("above 1 is unusual")

    def show_groups(self, groups: list[Group]) -> None:
        placed = [
            (index + _BAR_SHARE * ((rank + 0.5) / len(group.runs) - 0.5), run, run.novelty)
            for index, group in enumerate(groups)
            for rank, run in enumerate(group.runs)
            if run.novelty is not None and math.isfinite(run.novelty)
        ]
        self.groups, self.runs = groups, [run for _x, run, _novelty in placed]
        size_px = 6 if len(placed) < 500 else 3.5
        self.show_marks(
            [
                Mark(x, math.log2(max(y, 0.1)), f"{run.name}: {y:.2f}", run.label, size_px=size_px)
                for x, run, y in placed
            ]
        )
        heights = [0, *self.places[:, 1]]
        low, high = min(heights) - 0.4, max(heights) + 0.4
        self.up.set_whole(low, high)
        step = math.ceil((high - low) / 6)
        powers = range(math.ceil((low + 0.2) / step) * step, math.floor(high - 0.2) + 1, step)
        self.up.axis.setTicks([[(power, f"{2.0**power:g}") for power in powers]])
        self.view_changed()

    def view_changed(self) -> None:
        _name_groups(self, self.groups)

    def paint_ground(self, painter: QPainter) -> None:
        y = float(self.pixels(0, 0)[1])
        painter.setPen(QPen(QColor(theme.colours.muted), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(0, y), QPointF(self.area.width(), y))


def _name_groups(plot: Plot, groups: list[Group]) -> None:
    """Every group is named if there is room for a few letters, and else every so many."""
    metrics, count = QFontMetrics(font(11)), max(len(groups), 1)
    each_px = max(plot.area.width(), 1) / count
    longest_px = max((metrics.horizontalAdvance(group.title) for group in groups), default=0)
    every = 1 if each_px > 50 else math.ceil((min(longest_px, _WIDEST_NAME_PX) + 16) / each_px)
    names = [
        (index, metrics.elidedText(group.title, Qt.TextElideMode.ElideRight, room_px))
        for room_px in [int(every * each_px) - 6]
        for index, group in list(enumerate(groups))[every // 2 :: every]
    ]
    plot.across.set_whole(-0.5, count - 0.5)
    plot.across.axis.setTicks([names])
    plot.redraw()
