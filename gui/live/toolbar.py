"""The controls above the live chart."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from acquisition.recording.messages import RigOpened
from configs.preferences import LiveView
from gui import widgets, wording
from gui.bench import Bench
from gui.icons import set_icon
from gui.live.history import LONGEST_S
from resources.messages import _

_SPANS_S = [0.05, 0.2, 1, 2, 5, 10, 30, 60, 120, 300, LONGEST_S]
_ROOMY_PX = 1240
_SPEEDS = [1, 2, 5, 10, 30, 100]


class LiveToolbar(QWidget):
    channels_changed = Signal()

    def __init__(
        self, bench: Bench, add_display: QPushButton, diagnose: QPushButton, steps: QWidget
    ) -> None:
        super().__init__()
        self.summary = widgets.label(role="muted")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.span, self.speed = widgets.ComboBox(4), widgets.ComboBox(3)
        self.span.setToolTip(_("How much time the chart shows"))
        self.speed.setToolTip(_("How fast to replay. A recording keeps the true times."))
        self.restart = widgets.icon_button(
            "skip-previous", _("Replay from the start"), bench.restart
        )
        self.freeze = QPushButton(_("Freeze"))
        set_icon(self.freeze, "pause")
        self.freeze.setCheckable(True)
        self.freeze.setShortcut("F")
        self.freeze.setToolTip(_("Hold the traces still. Recording goes on. (F)"))
        channels = QPushButton(_("Channels"))
        set_icon(channels, "eye-outline")
        channels.setToolTip(_("Choose which to show. All of them are always recorded."))
        self.channel_menu = QMenu(channels)
        self.channel_menu.triggered.connect(self.channels_changed)
        channels.setMenu(self.channel_menu)
        self._titles = {button: button.text() for button in (channels, add_display)}
        for button, title in self._titles.items():
            button.setAccessibleName(title)
            button.setToolTip(button.toolTip() or title)
        self._replay_controls = widgets.panel(widgets.row(self.restart, self.speed, 10, spacing=4))
        line = widgets.row(
            steps,
            self.summary,
            self._replay_controls,
            self.span,
            channels,
            add_display,
            diagnose,
            self.freeze,
            spacing=6,
        )
        line.setStretch(0, 9)
        line.setStretch(1, 1)
        self.setLayout(line)
        self.speed.currentIndexChanged.connect(lambda: bench.set_speed(self.speed.currentData()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """On a narrow screen, the step of the trial needs the room more than these words do."""
        for button, title in self._titles.items():
            button.setText(title if self.width() >= _ROOMY_PX else "")

    @property
    def hidden_channels(self) -> list[str]:
        return [action.data() for action in self.channel_menu.actions() if not action.isChecked()]

    def show_rig(self, opened: RigOpened, view: LiveView, speed: float) -> None:
        fastest_hz = max(stream.rate_hz for stream in opened.streams)
        usual_s = min(
            300 if fastest_hz < 5 else 30 if fastest_hz < 500 else 2, opened.end_s or LONGEST_S
        )
        span_s = view.span_s or opened.rig.history_s or min(s for s in _SPANS_S if s >= usual_s)
        _offer(self.span, {s: wording.duration(s) for s in (*_SPANS_S, span_s)}, span_s)
        _offer(self.speed, {s: f"{s:g}×" for s in (*_SPEEDS, speed)}, speed)
        self._replay_controls.setVisible(opened.replayed)
        self.channel_menu.clear()
        for name in (channel.name for stream in opened.streams for channel in stream.channels):
            action = self.channel_menu.addAction(name.replace("&", "&&"))
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name not in view.hidden_channels)


def _offer(box: widgets.ComboBox, titles: dict[float, str], chosen: float) -> None:
    box.offer([(titles[value], float(value)) for value in sorted(titles)])
    box.blockSignals(True)
    box.setCurrentIndex(sorted(titles).index(chosen))
    box.blockSignals(False)
