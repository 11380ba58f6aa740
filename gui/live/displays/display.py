"""What all displays share: their channels, their options, and when they draw."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QMenu, QWidget

from gui import widgets, wording
from gui.live.displays.picker import ChannelPicker
from gui.live.displays.signals import LiveSignal
from gui.plots.plot import Plot
from resources.messages import _

_LEAST = QSize(440, 220)


@dataclass(frozen=True)
class Option:
    title: str
    choices: Mapping[str, str]  # The stored value, and what the user reads.
    usual: str


@dataclass(frozen=True)
class Moment:
    now_s: float = 0.0
    speed: float = 1.0
    is_stalled: bool = False  # The rig's clock itself has stopped.


def durations(*spans_s: float, least_s: float = 0.0) -> dict[str, str]:
    """Choices of time. Those under `least_s` are left out, but never the last."""
    spans_s = (*(span_s for span_s in spans_s[:-1] if span_s >= least_s), spans_s[-1])
    return {f"{span_s:g}": wording.duration(span_s) for span_s in spans_s}


class Display(QWidget):
    changed = Signal()  # The user chose another channel or option.
    interval_s = 0.1

    def __init__(self, plot: Plot, roles: Sequence[str], view: QWidget | None = None) -> None:
        """`roles` says what each of its channels is for. `view` holds the plot, and more."""
        super().__init__()
        self.plot = plot
        self.names = [""] * len(roles)
        self.pickers = [ChannelPicker(role) for role in roles]
        self.controls: list[QWidget] = []  # They follow the pickers in the title bar.
        self.signals: list[LiveSignal] = []  # Empty until every role has a channel.
        self.moment = Moment()
        self.drawn: Moment | None = None
        self._available: Mapping[str, LiveSignal] = {}
        self.chosen: dict[str, str] = {}
        for picker in self.pickers:
            picker.currentIndexChanged.connect(self._picked)
        self.setLayout(widgets.column(view or plot))

    @property
    def rate_hz(self) -> float:
        """Of its slowest channel. Its choices of span and resolution follow this."""
        return min((signal.rate_hz for signal in self.signals), default=1000.0)

    def options(self) -> dict[str, Option]:
        return {}

    def set_bearing(self, bearing: str) -> None:
        """The one that the rig names, if any."""

    def turn_to_run(self, tags: Mapping[str, str]) -> None:
        """Those of the coming run. What was typed for the one before no longer holds."""

    def reset(self) -> None:
        """Forget what was gathered from earlier samples."""

    def draw(self) -> str:
        """Bring the plot up to date or, if there is nothing to show, return the reason."""
        raise NotImplementedError

    def newest_shown_s(self) -> float:
        return min(signal.last_seen_s for signal in self.signals)

    def advice_without_channel(self) -> str:
        return _("Choose a channel above.")

    def option(self, key: str) -> str:
        option, chosen = self.options()[key], self.chosen.get(key, "")
        return chosen if chosen in option.choices else option.usual

    def choose(self, key: str, value: str) -> None:
        self.chosen[key] = value
        self.option_changed(key)
        self.show_moment(self.moment)
        self.changed.emit()

    def option_changed(self, key: str) -> None:
        self.reset()

    def start_again(self) -> None:
        self.reset()
        self.show_moment(self.moment)

    def fill_menu(self, menu: QMenu) -> None:
        for key, option in self.options().items():
            now = self.option(key)
            title = _("{option}: {choice}").format(option=option.title, choice=option.choices[now])
            choices = menu.addMenu(title)
            for value, text in option.choices.items():
                action = choices.addAction(text, partial(self.choose, key, value))
                action.setCheckable(True)
                action.setChecked(value == now)

    def configure(self, names: Sequence[str], options: Mapping[str, str]) -> None:
        self.names = [*names, *self.names][: len(self.pickers)]
        self.chosen = dict(options)

    def set_signals(self, available: Mapping[str, LiveSignal], continues: bool) -> None:
        """With `continues`, these carry on from the signals before, and nothing is cleared."""
        self._available, self.drawn = available, None
        for picker, name in zip(self.pickers, self.names, strict=True):
            picker.show_channels(available, name)
        is_complete = all(name in available for name in self.names)
        self.signals = [available[name] for name in self.names] if is_complete else []
        if not continues:
            self.plot.across.forget()
            self.plot.up.forget()
            self.reset()

    def is_due(self, moment: Moment) -> bool:
        if self.drawn is None or self.drawn.is_stalled != moment.is_stalled:
            return True
        return not 0 <= moment.now_s - self.drawn.now_s < self.interval_s * moment.speed

    def show_moment(self, moment: Moment) -> None:
        self.moment = self.drawn = moment
        plot = self.plot
        plot.advice = self._obstacle() or self.draw()
        plot.warning = "" if plot.advice else self._warning()
        plot.hue = self.signals[-1].hue if self.signals else 0
        plot.redraw()

    def sizeHint(self) -> QSize:
        screen = self.screen().availableSize()
        return QSize(round(screen.width() * 0.37), round(screen.height() * 0.3)).expandedTo(_LEAST)

    def _warning(self) -> str:
        moment = self.moment
        oldest_s = moment.now_s - max(signal.patience_s(moment.speed) for signal in self.signals)
        if moment.is_stalled or any(signal.last_seen_s < oldest_s for signal in self.signals):
            return _("STALE")
        return _("STALE: waiting after a gap") if self.newest_shown_s() < oldest_s else ""

    def _obstacle(self) -> str:
        for name in self.names:
            if name and name not in self._available:
                return _("This rig has no “{name}”. Choose a channel above.").format(name=name)
        if not self.signals:
            return self.advice_without_channel()
        for signal in self.signals:
            if math.isinf(signal.last_seen_s):
                text = _("No data from “{name}” yet. Check its source, or choose another channel.")
                return text.format(name=signal.name)
        return ""

    def _picked(self) -> None:
        self.names = [picker.currentData() for picker in self.pickers]
        self.set_signals(self._available, continues=False)
        self.show_moment(self.moment)
        self.changed.emit()
