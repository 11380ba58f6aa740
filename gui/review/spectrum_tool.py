"""The Spectrum tool: one channel's spectrum and spectrogram between the cursors."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from acquisition.sessions.session import Session
from analysis.methods.spectrum import Spectrum
from analysis.stretch_spectra import Spectrogram, stretch_spectrogram, stretch_spectrum
from gui import widgets
from gui.background import Reader
from gui.live.displays.frames import WINDOW
from gui.plots.image_plot import ImagePlot
from gui.plots.plot import Plot
from gui.plots.spectrum_plot import SpectrumPlot
from resources.messages import _

_LENGTHS = [2**power for power in range(5, 19)]
_LONGEST_IN_IMAGE = 4096


class SpectrumTool(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Session, tuple[float, float]] | None = None
        self._unit = ""
        self.channel, self.length = widgets.ComboBox(16), widgets.ComboBox(12)
        self.taper = widgets.ComboBox(12)
        self.taper.offer([(title, name) for name, title in WINDOW.choices.items()])
        self.rms, self.decibels = QCheckBox(_("RMS")), QCheckBox(_("Decibels"))
        self.spectrum, self.image = SpectrumPlot(), ImagePlot("s", "Hz")
        self.readers = Reader(self), Reader(self)
        self.readers[0].done.connect(self._show_spectrum)
        self.readers[1].done.connect(self._show_image)
        for reader, plot in zip(self.readers, (self.spectrum, self.image), strict=True):
            reader.failed.connect(partial(_advise, plot))
            reader.progressed.connect(partial(_show_progress, plot))
        choices: list[widgets.Part] = []
        for title, box in (
            (_("Channel"), self.channel),
            (_("Resolution"), self.length),
            (_("Window"), self.taper),
        ):
            box.setAccessibleName(title)
            box.currentIndexChanged.connect(self._start)
            choices += [widgets.label(title, "muted"), box, 6]
        for check in (self.rms, self.decibels):
            check.toggled.connect(self._start)
        top = widgets.row(*choices, self.rms, self.decibels, widgets.STRETCH, spacing=6)
        plots = widgets.row(self.spectrum, self.image, spacing=6)
        whole = widgets.column(top, plots, spacing=4)
        whole.setStretchFactor(plots, 1)
        self.setLayout(whole)

    def show_stretch(self, session: Session, start_s: float, end_s: float) -> None:
        self._shown = session, (start_s, end_s)
        self.channel.offer([(channel.name, channel.name) for channel in session.metadata.channels])
        self._start()

    def _start(self) -> None:
        if self._shown is None or not self.channel.count():
            return
        session, stretch_s = self._shown
        streams = session.metadata.streams
        places = [(n, row) for n, s in enumerate(streams) for row in range(len(s.channels))]
        place = places[self.channel.currentIndex()]
        stream = streams[place[0]]
        self._unit = stream.channels[place[1]].unit
        steps = [(f"{stream.rate_hz / length:.3g} Hz", length) for length in _LENGTHS]
        self.length.offer([(_("Automatic"), 0), *steps])
        length, window = self.length.currentData(), self.taper.currentData()
        about = session, place, stretch_s
        self.readers[0].start(partial(stretch_spectrum, *about, length, window))
        shorter = min(length, _LONGEST_IN_IMAGE)
        self.readers[1].start(partial(stretch_spectrogram, *about, shorter, window))

    def _show_spectrum(self, result: tuple[Spectrum, int]) -> None:
        (spectrum, frames), plot = result, self.spectrum
        plot.advice = plot.warning = ""
        plot.note = _("{name}  ·  {step:.3g} Hz  ·  mean of {count:,}").format(
            name=self.channel.currentText(), step=spectrum.step_hz, count=frames
        )
        plot.show_spectrum(spectrum, self._unit, self.rms.isChecked(), self.decibels.isChecked())

    def _show_image(self, result: Spectrogram) -> None:
        plot, step_hz = self.image, result.rate_hz / result.length
        plot.advice = plot.warning = ""
        plot.note = _("{step:.3g} Hz  ·  colour in {unit} peak").format(
            step=step_hz, unit=self._unit
        )
        plot.across.set_whole(*result.stretch_s)
        plot.up.set_whole(0.0, result.rate_hz / 2)
        bins_hz = -step_hz / 2, (result.rate_hz + step_hz) / 2
        plot.show_image(result.amplitudes, result.stretch_s, bins_hz, self._unit, logarithmic=True)


def _advise(plot: Plot, text: str) -> None:
    plot.advice, plot.warning = text, ""
    plot.redraw()


def _show_progress(plot: Plot, share: float) -> None:
    """The warning also dims the plot, which still shows the stretch before."""
    if (text := _("Reading: {share:.0%}").format(share=share)) != plot.warning:
        plot.warning = text
        plot.redraw()
