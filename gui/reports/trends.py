"""How verdicts and channels move from one run to the next."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median

from PySide6.QtWidgets import QWidget

from analysis.channels import name_key
from analysis.classes import mild_to_severe
from gui.plots.scatter_plot import Mark, ScatterPlot, class_shapes
from gui.reports.campaign_runs import Run
from gui.reports.document import Block, Text, listing, share
from gui.reports.exhibits import class_marks, legend
from gui.reports.paper import figure, grid
from resources.messages import _

_MOST_CHANNELS, _PER_FIGURE = 24, 4
_MOST_MARKS = 3000
_PERIODS = 10
_LEAST_PERIOD = 5
_SWINGS_ABOVE = 10  # Times its mean. Such a channel, like vibration, is told by its swing.


def verdict_trend(runs: list[Run]) -> list[Block]:
    size = max(math.ceil(len(runs) / _PERIODS), _LEAST_PERIOD)
    periods = [runs[first : first + size] for first in range(0, len(runs), size)]

    def row(period: list[Run]) -> list[str]:
        counts = Counter(run.verdict for run in period)
        said = (f"{name} {share(n / len(period))}" for name, n in counts.most_common())
        return [f"{period[0].number:,}–{period[-1].number:,}", ", ".join(said)]

    return listing(periods, [_("Runs"), _("Their verdicts")], row) if len(periods) > 1 else []


def channel_trends(runs: list[Run], preferred: list[str]) -> Iterator[Block]:
    """The preferred channels come first. Marks take the colour of their run's verdict."""
    counts = Counter(key for run in runs for key, c in run.channels.items() if c.samples)
    wanted = set(map(name_key, preferred))
    keys = [key for key, count in counts.most_common() if count > 1]
    keys.sort(key=lambda key: name_key(key[0]) not in wanted)
    verdicts = mild_to_severe({run.verdict for run in runs if run.verdict})
    caption = _("One mark for each run, in order of time. Runs are listed by number at the end.")
    for first in range(0, min(len(keys), _MOST_CHANNELS), _PER_FIGURE):
        plots = [_trend(runs, key, verdicts) for key in keys[first : first + _PER_FIGURE]]
        columns = 1 if len(keys) < 3 else 2
        sheet = grid(plots, columns, legend(class_marks(verdicts)) if verdicts else None)
        yield figure(sheet, 30 + 150 * math.ceil(len(plots) / columns), caption)
    if len(keys) > _MOST_CHANNELS:
        text = _("These are {shown} of {count} channels.")
        yield Text(text.format(shown=_MOST_CHANNELS, count=len(keys)), "muted")


def _trend(runs: list[Run], key: tuple[str, str], verdicts: list[str]) -> QWidget:
    found = [
        (run, c.mean, c.max - c.min)
        for run in runs
        if (c := run.channels.get(key)) and c.mean is not None and math.isfinite(c.mean)
        if c.max is not None and c.min is not None
    ]
    plot, shapes = ScatterPlot(), class_shapes(verdicts)
    if not found:
        plot.advice = _("{name} has no finite values.").format(name=key[0])
        return plot
    typical_mean = median(abs(mean) for _run, mean, _swing in found)
    swings = median(swing for _run, _mean, swing in found) > _SWINGS_ABOVE * typical_mean
    points = [(swing if swings else mean, run) for run, mean, swing in found]
    # Of very many runs, the highest and the lowest of each few stay, so no outlier is lost.
    step = math.ceil(2 * len(points) / _MOST_MARKS) if len(points) > _MOST_MARKS else 1
    groups = (points[first : first + step] for first in range(0, len(points), step))
    kept = [pick(group, key=lambda point: point[0]) for group in groups for pick in (min, max)]
    plot.title = f"{key[0]} ({key[1]})" if key[1] else key[0]
    plot.note, plot.x_title = _("peak to peak") if swings else _("mean"), _("Run")
    plot.across.axis.spacing_px = max(64, 720 / len(runs))  # No tick between two runs.
    size_px = 7 if len(points) < 200 else 4
    plot.show_marks(
        [
            Mark(
                run.number,
                value,
                "",
                run.verdict,
                hue="" if run.verdict else "blue",
                shape=shapes.get(run.verdict, "o"),
                size_px=size_px,
            )
            for value, run in (kept if step > 1 else points)
        ]
    )
    plot.fit()
    return plot
