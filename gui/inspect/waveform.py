"""The samples of a stretch."""

from pathlib import Path

from analysis.decomposition.excerpt import Excerpt, read_excerpt
from gui import widgets
from gui.inspect.stretch_tool import StretchTool
from gui.plots.lanes_plot import LanesPlot, Strip
from gui.shell import Shell
from resources.messages import _

_MOST_SAMPLES = 1 << 18


class WaveformTool(StretchTool):
    def __init__(self, shell: Shell) -> None:
        self.plot = LanesPlot("s", has_value_axis=True)
        super().__init__(shell, self.plot)
        self.setLayout(widgets.column(self.channel, self.pages, spacing=4))

    def begin(self, session: Path, channel: str, start_s: float, end_s: float) -> None:
        self.channel.setVisible(self.channel.count() > 1)
        self.work(lambda p: read_excerpt(session, channel, start_s, end_s, _MOST_SAMPLES, p))

    def show_result(self, excerpt: Excerpt) -> None:
        place, plot = excerpt.place, self.plot
        plot.title = f"{place.name} ({place.unit})" if place.unit else place.name
        plot.note = self.shortfall(excerpt.end_s - excerpt.start_s + 1 / place.rate_hz)
        plot.advice = "" if len(excerpt.samples) > 1 else _("Too few samples to draw.")
        plot.show_strips([Strip(excerpt.samples)], excerpt.start_s, 1 / place.rate_hz, place.unit)
