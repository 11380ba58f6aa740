"""A small signal on a large mean."""

import math

import numpy as np

from acquisition.sessions.traces import Trace
from analysis.methods.spectrum import unbroken_runs
from gui import wording
from gui.live.displays.display import Display, Option, durations
from gui.live.displays.ripple_plot import Figure, RipplePlot
from gui.live.displays.signals import LiveSignal
from gui.live.displays.trigger import Trigger, period_of
from gui.plots.axes import tick_step
from resources.messages import _

_SPANS_S = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 5, 30, 120)
_TRIGGER = Option(_("Trigger"), {"hold": _("Hold steady"), "free": _("Free run")}, "hold")
_MEASURED_S = 0.5
_FEWEST_MEASURED, _MOST_MEASURED = 256, 16_384
_FEWEST_SHOWN = 16
_MISFITS_BORNE = 8  # Sweeps in a row. One odd estimate of the period must not change the span.
_FIGURES_EVERY_S = 0.25  # Digits that change faster cannot be read.


class RippleDisplay(Display):
    plot: RipplePlot

    def __init__(self) -> None:
        super().__init__(RipplePlot(), [_("Channel")])
        self.reset()

    def options(self) -> dict[str, Option]:
        spans = {"auto": _("A few periods"), **durations(*_SPANS_S, least_s=8 / self.rate_hz)}
        return {"span": Option(_("Show"), spans, "auto"), "trigger": _TRIGGER}

    def reset(self) -> None:
        self._trigger = Trigger()
        self._auto_span_s, self._misfits = 0.0, 0
        self._figures_s = self._until_s = -math.inf

    def newest_shown_s(self) -> float:
        return self._until_s

    def draw(self) -> str:
        (signal,) = self.signals
        chosen_s = 0.0 if self.option("span") == "auto" else float(self.option("span"))
        times_s, values = _newest_stretch(signal, chosen_s)
        if len(values) < _FEWEST_SHOWN:
            return _("Waiting for a stretch of signal without a gap.")
        self._until_s, measured_s = float(times_s[-1]), float(times_s[-1] - times_s[0])
        step_s = measured_s / (len(values) - 1) or 1 / signal.rate_hz
        mean = float(values.mean(dtype=np.float64))
        wave = values.astype(np.float64) - mean
        period = period_of(wave)
        span_s = chosen_s or self._fitting_span_s(period, step_s, len(wave))
        length = min(max(math.ceil(span_s / step_s - 1e-6) + 1, 2), len(wave))
        is_held = period is not None and self.option("trigger") == "hold" and length < len(wave)
        start = self._trigger.start_in(wave, length) if is_held else len(wave) - length

        plot, extremes = self.plot, (float(wave.min()), float(wave.max()))
        plot.mean, plot.unit = mean, signal.unit
        plot.title = _("{unit} from the mean").format(unit=signal.unit).strip()
        state = _("held steady") if is_held else _("free running")
        plot.note = _("{state}  ·  figures over {duration}").format(
            state=state, duration=wording.duration(float(f"{measured_s:.2g}"))
        )
        if not 0 < self._until_s - self._figures_s < _FIGURES_EVERY_S * self.moment.speed:
            self._figures_s = self._until_s
            plot.figures = _figures(mean, extremes[1] - extremes[0], signal.unit)
        shown, step_ms = wave[None, start : start + length], 1000 * step_s
        trace = Trace(np.arange(length) * step_ms, shown, shown, step_ms, 1.5 * step_ms)
        plot.show_ripple(trace, 1000 * span_s, extremes)
        return ""

    def _fitting_span_s(self, period: int | None, step_s: float, count: int) -> float:
        """A round span of a few periods, which stays while it still suits."""
        wanted_s = step_s * (count / 8 if period is None else min(max(2 * period, 40), count / 3))
        least, most = (0.3, 8) if period is None else (0.7, 3.5)
        self._misfits = 0 if least <= self._auto_span_s / wanted_s <= most else self._misfits + 1
        if self._misfits > _MISFITS_BORNE or not self._auto_span_s:
            self._auto_span_s, self._misfits = tick_step(wanted_s, pixels=1, spacing_px=1), 0
        return self._auto_span_s


def _newest_stretch(signal: LiveSignal, span_s: float) -> tuple[np.ndarray, np.ndarray]:
    """The newest samples without a gap: enough to measure, and to find a sweep's start in."""
    usual = min(max(_MEASURED_S * signal.rate_hz, _FEWEST_MEASURED), _MOST_MEASURED)
    count = round(max(usual, 2 * span_s * signal.rate_hz))
    times_s, values = signal.samples(signal.last_seen_s, before=count)
    runs = unbroken_runs(times_s, values, signal.gap_limit_s)
    usable = runs[runs[:, 1] - runs[:, 0] >= _FEWEST_SHOWN]
    start, stop = usable[-1] if len(usable) else (0, 0)
    return times_s[start:stop], values[start:stop]


def _figures(mean: float, swing: float, unit: str) -> list[Figure]:
    # Of a signal that swings through zero, a share of the mean would mean nothing.
    percent = 100 * swing / abs(mean) if abs(mean) > swing / 2 else math.nan
    return [
        (_("Mean"), wording.reading(mean, max(abs(mean), swing)), unit),
        (_("Peak to peak"), wording.reading(swing, swing * 10), unit),
        (_("Of the mean"), wording.reading(percent, percent * 10), "%"),
    ]
