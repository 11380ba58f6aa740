"""The time-frequency image of one mode, or of several laid over each other."""

import numpy as np

from analysis.bearing_results import TimeFrequencyImage
from gui.plots.image_plot import ImagePlot
from resources.messages import _


class StockwellPlot(ImagePlot):
    def __init__(self) -> None:
        super().__init__("s", "Hz")
        self.zoomable = (self.across, self.up)

    def show_layer(self, image: TimeFrequencyImage, layer: int | None, name: str) -> None:
        layers = image.array()
        shares = (layers.max(axis=0) if layer is None else layers[layer]) / np.float32(255)
        half_row_hz = (image.high_hz - image.low_hz) / max(len(shares) - 1, 1) / 2
        times_s, band_hz = (
            (image.start_s, image.end_s),
            (image.low_hz - half_row_hz, image.high_hz + half_row_hz),
        )
        for scale in (self.across, self.up, self.shades):
            scale.forget()
        self.across.set_whole(*times_s)
        self.up.set_whole(*band_hz)
        self.title, self.note = f"{name} (Hz)", _("share of the largest magnitude")
        self.show_image(shares, times_s, band_hz, "", logarithmic=False)
