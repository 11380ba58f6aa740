"""The live spectrogram."""

import math

import numpy as np

from analysis.methods.spectrum import between_bins
from gui.live.displays.display import Display, Option, durations
from gui.live.displays.frames import WINDOW, Frames, new_frames, resolution, waiting_for_frame
from gui.plots.image_plot import ImagePlot
from gui.plots.plot import with_unit
from resources.messages import _

_LENGTHS = [2**power for power in range(5, 13)]
_COLUMNS = 300
_SPANS = durations(5, 10, 30, 60, 300, 600)
_COLOURS = Option(_("Colours"), {"log": _("Logarithmic"), "linear": _("Linear")}, "log")


class SpectrogramDisplay(Display):
    """Each column keeps the strongest of its frames, so that a short burst is never lost."""

    plot: ImagePlot

    def __init__(self) -> None:
        super().__init__(ImagePlot("s", "Hz"), [_("Channel")])
        self.reset()

    def options(self) -> dict[str, Option]:
        usual = "10" if self.rate_hz >= 500 else "60" if self.rate_hz >= 20 else "600"
        return {
            "span": Option(_("Show"), _SPANS, usual),
            "length": resolution(self.rate_hz, _LENGTHS, usual_s=0.04),
            "window": WINDOW,
            "colours": _COLOURS,
        }

    def option_changed(self, key: str) -> None:
        if key != "colours":
            self.reset()

    def reset(self) -> None:
        self._image: np.ndarray | None = None  # (bins, columns)
        self._newest_column = 0  # Columns are counted from time zero.
        self._until_s = -math.inf
        self._rate_hz = 0.0

    def draw(self) -> str:
        (signal,) = self.signals
        length, window = int(self.option("length")), self.option("window")
        span_s, now_s = float(self.option("span")), max(self.moment.now_s, signal.last_seen_s)
        column_s = span_s / _COLUMNS
        hop = min(max(int(column_s * signal.rate_hz), 1), length // 2)
        frames = new_frames(signal, max(self._until_s, now_s - span_s), length, hop, window)
        if frames and not math.isclose(frames.rate_hz, self._rate_hz, rel_tol=0.01):
            # Columns drawn at another measured rate would now stand at the wrong frequencies.
            self._image = np.full((length // 2 + 1, _COLUMNS + 1), np.nan, np.float32)
            self._newest_column, self._rate_hz = int(now_s // column_s), frames.rate_hz
            self.plot.up.set_whole(0.0, frames.rate_hz / 2)
        if self._image is None:
            return waiting_for_frame(signal, length)
        self._scroll(self._image, int(now_s // column_s))
        if frames:
            self._until_s = float(frames.times_s[frames.starts[-1] + length - 1])
            self._enter(self._image, frames, length // 2, hop, column_s)
        step_hz, unit = self._rate_hz / length, with_unit(signal.unit, _("peak"))
        self.plot.note = _("{window}  ·  {step:.3g} Hz  ·  colour in {unit}").format(
            window=WINDOW.choices[window], step=step_hz, unit=unit
        )
        self.plot.across.set_whole(-span_s, 0.0)
        self.plot.show_image(
            self._image,
            (-span_s, column_s),
            (-step_hz / 2, (self._rate_hz + step_hz) / 2),
            signal.unit,
            logarithmic=self.option("colours") == "log",
        )
        return ""

    def _scroll(self, image: np.ndarray, newest_column: int) -> None:
        if (shift := newest_column - self._newest_column) > 0:
            image[:, :-shift] = image[:, shift:]
            image[:, -shift:] = np.nan
            self._newest_column = newest_column

    def _enter(
        self, image: np.ndarray, frames: Frames, middle: int, hop: int, column_s: float
    ) -> None:
        """A frame stands for the time from the middle of the one before to its own."""
        middles = frames.starts + middle
        columns = frames.times_s[np.stack([middles - hop, middles], axis=1)] // column_s
        columns = columns.astype(np.int64) - (self._newest_column - _COLUMNS)
        _offsets, corrected = between_bins(frames.amplitudes, self.option("window"))
        for (first, last), amplitudes in zip(columns, corrected, strict=True):
            cells = image[:, max(min(first + 1, last), 0) : max(last + 1, 0)]
            np.fmax(cells, amplitudes[:, None], out=cells)
