"""The live spectrum."""

import math
from collections import deque

import numpy as np
from PySide6.QtWidgets import QMenu

from analysis.methods.spectrum import Spectrum
from gui.live.displays.display import Display, Option, durations
from gui.live.displays.frames import WINDOW, Frames, new_frames, resolution, waiting_for_frame
from gui.plots.spectrum_plot import SpectrumPlot
from resources.messages import _

_LENGTHS = [2**power for power in range(5, 16)]
_AVERAGING = Option(
    _("Averaging"), {"0": _("None"), **durations(1, 3, 10), "inf": _("Peak hold")}, "1"
)
_AMPLITUDE = Option(_("Amplitude"), {"peak": _("Peak"), "rms": _("RMS")}, "peak")
_SCALE = Option(_("Scale"), {"linear": _("Linear"), "db": _("Decibels")}, "linear")


class SpectrumDisplay(Display):
    plot: SpectrumPlot

    def __init__(self) -> None:
        super().__init__(SpectrumPlot(), [_("Channel")])
        self.reset()

    def options(self) -> dict[str, Option]:
        return {
            "length": resolution(self.rate_hz, _LENGTHS, usual_s=0.6),
            "window": WINDOW,
            "averaging": _AVERAGING,
            "amplitude": _AMPLITUDE,
            "scale": _SCALE,
        }

    def fill_menu(self, menu: QMenu) -> None:
        super().fill_menu(menu)
        menu.addSeparator()
        menu.addAction(_("Restart the average"), self.start_again)

    def option_changed(self, key: str) -> None:
        if key not in ("amplitude", "scale"):  # These only reword what has been gathered.
            self.reset()

    def reset(self) -> None:
        # A fast stream's history is shorter than the average, so each refresh adds its part:
        # when it ends, its frames' summed power, and how many they are.
        self._parts: deque[tuple[float, np.ndarray, int]] = deque()
        self._spectrum: Spectrum | None = None
        self._until_s = -math.inf

    def newest_shown_s(self) -> float:
        return self._until_s

    def draw(self) -> str:
        (signal,) = self.signals
        length, window = int(self.option("length")), self.option("window")
        averaging = self.option("averaging")
        span_s = float(averaging)
        # Looking back a frame further finds one even if a gap has only just ended.
        reach_s = (0.0 if math.isinf(span_s) else span_s) + length / signal.rate_hz
        after_s = max(self._until_s, signal.last_seen_s - reach_s)
        if frames := new_frames(signal, after_s, length, length // 2, window):
            ends_s = frames.times_s[frames.starts + length - 1]
            self._until_s = float(ends_s[-1])
            amplitudes = self._gather(frames, ends_s, span_s)
            self._spectrum = Spectrum(amplitudes, frames.rate_hz, length, window)
        if self._spectrum is None:
            return waiting_for_frame(signal, length)
        notes = [WINDOW.choices[window], _("{step:.3g} Hz").format(step=self._spectrum.step_hz)]
        if span_s:
            title = _AVERAGING.choices[averaging]
            notes.append(title if math.isinf(span_s) else _("{span} average").format(span=title))
        self.plot.note = "  ·  ".join(notes)
        rms, decibels = self.option("amplitude") == "rms", self.option("scale") == "db"
        self.plot.show_spectrum(self._spectrum, signal.unit, rms, decibels)
        return ""

    def _gather(self, frames: Frames, ends_s: np.ndarray, span_s: float) -> np.ndarray:
        if math.isinf(span_s):
            if self._spectrum is None:
                return frames.amplitudes[-1]
            return np.maximum(frames.amplitudes.max(axis=0), self._spectrum.amplitudes)
        oldest_s = self._until_s - span_s
        recent = frames.amplitudes[ends_s >= oldest_s]
        self._parts.append((self._until_s, np.square(recent).sum(axis=0), len(recent)))
        while self._parts[0][0] < oldest_s:
            self._parts.popleft()
        _ends_s, powers, counts = zip(*self._parts, strict=True)
        return np.sqrt(sum(powers) / sum(counts))
