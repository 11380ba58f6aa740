"""One live channel against another."""

import math

import numpy as np

from gui import wording
from gui.live.displays.display import Display, Option, durations
from gui.live.displays.pairs import paired
from gui.live.displays.signals import LiveSignal
from gui.plots.xy_plot import XYPlot
from resources.messages import _

_SPANS_S = (0.02, 0.05, 0.2, 1, 5, 30, 120, 600)
_USUAL_POINTS = 3000


class XYDisplay(Display):
    plot: XYPlot

    def __init__(self) -> None:
        super().__init__(XYPlot(), [_("X channel"), _("Y channel")])
        self._newest_s = -math.inf

    def options(self) -> dict[str, Option]:
        spans = durations(*_SPANS_S, least_s=4 / self.rate_hz)
        fitting = [span for span in spans if float(span) * self.rate_hz <= _USUAL_POINTS]
        return {"span": Option(_("Show"), spans, fitting[-1] if fitting else next(iter(spans)))}

    def advice_without_channel(self) -> str:
        return _("Choose two channels above: first the one across, then the one up.")

    def newest_shown_s(self) -> float:
        return self._newest_s

    def draw(self) -> str:
        across, up = self.signals
        span_s = float(self.option("span"))
        pairs = paired(across, up, min(across.last_seen_s, up.last_seen_s) - span_s)
        kept = np.flatnonzero(np.isfinite(pairs.first) & np.isfinite(pairs.second))
        if not len(kept):
            return _("These channels have no values at the same time. Check their sources.")
        times_s = pairs.times_s[kept]
        self._newest_s = float(times_s[-1])
        joined = np.append((np.diff(kept) == 1) & (np.diff(times_s) <= pairs.gap_limit_s), False)
        # The history of a fast channel may be shorter than the span that was asked for.
        held_s = float(times_s[-1] - times_s[0])
        shown = wording.duration(span_s if held_s > 0.9 * span_s else float(f"{held_s:.2g}"))
        plot = self.plot
        plot.note = _("last {duration}").format(duration=shown)
        plot.x_title, plot.title, plot.units = _titled(across), _titled(up), (across.unit, up.unit)
        plot.show_points(pairs.first[kept], pairs.second[kept], joined)
        return ""


def _titled(signal: LiveSignal) -> str:
    return f"{signal.name} ({signal.unit})" if signal.unit else signal.name
