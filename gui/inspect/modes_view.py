"""A decomposition: its modes beside their spectra, their scores, their image, and the search."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea

from analysis.decomposition.results import Decomposition, Mode
from gui import widgets, wording
from gui.inspect.search_view import SearchView
from gui.inspect.tabs import Tabs
from gui.plots.lanes_plot import LANE_PX, LanesPlot, Strip
from gui.plots.plot import HEADER_PX, with_unit
from gui.plots.stockwell_plot import StockwellPlot
from gui.tables import Column, Table
from resources.messages import _

_SIDE_BY_SIDE_PX = 520


class ModesView(Tabs):
    def __init__(self) -> None:
        super().__init__(3, 9)
        self.waves, self.spectra = LanesPlot("s"), LanesPlot("Hz")
        self.spectra.title = _("Spectra")
        self.table, self.image, self.search = Table(), StockwellPlot(), SearchView()
        self._beside, self._apart = widgets.row(self.waves, spacing=0), widgets.row(self.spectra)
        for title, layout in ((_("Modes"), self._beside), (_("Spectra"), self._apart)):
            scroll = QScrollArea(widgetResizable=True)
            scroll.setWidget(widgets.panel(layout))
            self.addTab(scroll, title)
        self.addTab(self.table, _("Figures"))
        self.addTab(self.image, _("Image"))
        searching = QScrollArea(widgetResizable=True)  # Its two plots must not widen the rest.
        searching.setWidget(self.search)
        self._search_tab = self.addTab(searching, _("Search"))

    def show_decomposition(self, found: Decomposition, remark: str = "") -> None:
        modes = [found.signal, *found.modes]
        usual = "faint" if found.best else "blue"
        hues = ["text", *("blue" if i in found.best else usual for i in range(len(found.modes)))]
        waves = [
            Strip(mode.samples, mode.name, _strength(mode, found.unit), hue)
            for mode, hue in zip(modes, hues, strict=True)
        ]
        spectra = [
            Strip(
                mode.amplitudes, mode.name, _("centre {hz:.4g} Hz").format(hz=mode.centre_hz), hue
            )
            for mode, hue in zip(modes, hues, strict=True)
        ]
        self.waves.title, self.waves.note = found.method, remark
        self.waves.show_strips(waves, found.start_s, 1 / found.rate_hz, found.unit)
        self.spectra.show_strips(spectra, 0.0, found.step_hz, found.unit)
        for plot in (self.waves, self.spectra):
            plot.setMinimumHeight(2 * HEADER_PX + LANE_PX * len(modes))
        self.table.fill(_columns(found), found.modes, 0)
        self.offer(self.indexOf(self.image), found.image is not None)
        if found.image is not None:
            names = ", ".join(found.modes[index].name for index in found.best)
            self.image.show_layer(found.image, None, names)
        self.offer(self._search_tab, found.search is not None)
        self.search.show_search(found.search)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        is_wide = self.width() >= _SIDE_BY_SIDE_PX
        home = self._beside if is_wide else self._apart
        if home.indexOf(self.spectra) < 0:
            home.addWidget(self.spectra)
            self.spectra.show()
        self.offer(1, not is_wide)


def _strength(mode: Mode, unit: str) -> str:
    rms = _("{value} rms").format(value=with_unit(wording.reading(mode.rms, mode.rms * 10), unit))
    if mode.score is None:
        return rms
    return _("score {score:.2f}  ·  {rms}").format(score=mode.score.total, rms=rms)


def _columns(found: Decomposition) -> list[Column]:
    power = sum(mode.rms**2 for mode in found.modes) or 1.0
    columns = [
        Column(_("Mode"), lambda mode: mode.name),
        Column(_("Centre (Hz)"), lambda mode: mode.centre_hz, ",.1f"),
        Column(with_unit(_("RMS"), found.unit), lambda mode: mode.rms, ".3g"),
        Column(_("Power"), lambda mode: mode.rms**2 / power, ".1%"),
    ]
    if not found.best:
        return columns
    standard = _("In standard deviations from the mean of the modes")
    return [
        *columns,
        Column(_("Score"), lambda mode: mode.score.total, ".2f"),
        Column(_("SNR"), lambda mode: mode.score.snr, ".2f", meaning=standard),
        Column(_("PSD"), lambda mode: mode.score.psd, ".2f", meaning=standard),
        Column(_("Entropy"), lambda mode: mode.score.entropy, ".2f"),
    ]
