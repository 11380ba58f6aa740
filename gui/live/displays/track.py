"""The live GPS track."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu

from gui.live.displays.display import Display
from gui.live.displays.pairs import paired
from gui.live.displays.route import Route
from gui.plots.track_plot import TrackPlot
from resources.messages import _

_GATHER_MS = 10_000


class TrackDisplay(Display):
    plot: TrackPlot
    interval_s = 0.2

    def __init__(self) -> None:
        super().__init__(TrackPlot(), [_("Latitude"), _("Longitude")])
        self.route = Route()
        # A drive outlasts the history, so fixes are collected even while the track is out of sight.
        timer = QTimer(self, interval=_GATHER_MS)
        timer.timeout.connect(self.gather)
        timer.start()

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(_("Start a new track here"), self._clear)

    def advice_without_channel(self) -> str:
        return _("Choose the latitude and longitude channels above. Both must be in degrees.")

    def reset(self) -> None:
        self.route = Route()

    def newest_shown_s(self) -> float:
        return self.route.until_s

    def gather(self) -> None:
        if self.signals:
            latitude, longitude = self.signals
            self.route.extend(paired(latitude, longitude, self.route.until_s))

    def draw(self) -> str:
        self.gather()
        route = self.route
        if not len(route.east_m):
            return _("Waiting for a GPS fix. Both channels must be in degrees.")
        self.plot.note = "{:.6f}°  {:.6f}°".format(*route.position_deg)
        self.plot.show_points(route.east_m, route.north_m, route.joined)
        return ""

    def _clear(self) -> None:
        until_s = self.route.until_s
        self.reset()
        self.route.until_s = until_s
        self.show_moment(self.moment)
