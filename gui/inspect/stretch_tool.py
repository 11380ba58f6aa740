"""What the tools share: a stretch, a choice of its channels, and work in the background."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from acquisition.formats import open_recording
from acquisition.sessions.metadata import Metadata
from analysis.channels import channels_of
from analysis.results import ExpectedChannel
from gui import widgets, wording
from gui.background import Reader
from gui.shell import Shell
from resources.messages import _
from resources.progress import Progress

_SETTLE_MS = 60  # A selection that is being dragged asks many times a second.
_FLICKER_MS = 300  # Quicker work is not worth announcing.


class StretchTool(QWidget):
    """It works only while it can be seen, so a hidden one costs nothing."""

    def __init__(self, shell: Shell, content: QWidget) -> None:
        super().__init__()
        self._shell = shell
        self.session: Path | None = None
        self.stretch_s = 0.0, 0.0
        self.result: Any = None  # What is shown; None from when that is out of date.
        self.channel = widgets.ComboBox(6)
        self.channel.setToolTip(_("Channel"))
        self.channel.setAccessibleName(_("Channel"))
        self.message = widgets.label(_("Select a stretch of signal."), "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(12)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.message)
        self.pages.addWidget(content)
        self.pages.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._preferred = ""
        self._chosen: dict[Path | None, str] = {}  # The user's choice holds for its own run alone.
        self._listed: Path | None = None
        self._is_outdated = False
        self._lister, self._worker = Reader(self), Reader(self)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._slow = QTimer(self, singleShot=True, interval=_FLICKER_MS)
        self._settling.timeout.connect(self._catch_up)
        self._slow.timeout.connect(lambda: self.say(_("Working…")))
        self._lister.done.connect(self._list_channels)
        self._lister.failed.connect(self.say)
        self._worker.done.connect(self.finish)
        self._worker.failed.connect(self.say)
        self.channel.activated.connect(self._choose_channel)

    def show_stretch(self, session: Path, start_s: float, end_s: float) -> None:
        self.session, self.stretch_s = session, (start_s, end_s)
        self.refresh()

    def clear(self, advice: str = "") -> None:
        self.session = None
        self.refresh()
        self.say(advice or _("Select a stretch of signal."))

    def prefer_channel(self, name: str) -> None:
        """A model's. It is shown of every session that has it."""
        self._preferred, self._chosen = name, {}
        if (index := self.channel.findData(name)) >= 0:
            self.channel.setCurrentIndex(index)
        self.refresh()

    def refresh(self) -> None:
        self.stop()
        self.result, self._is_outdated = None, True
        self._settling.start()

    def reread(self) -> None:
        """Refresh, starting from the session's description."""
        self._listed = None
        self.refresh()

    def begin(self, session: Path, channel: str, start_s: float, end_s: float) -> None:
        """Start the work, which ends in `finish` or `say`."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def rank(self, channels: list[ExpectedChannel]) -> list[ExpectedChannel]:
        """The channel to open with comes first."""
        return sorted(channels, key=lambda channel: -channel.rate_hz)

    def meet(self, metadata: Metadata) -> None:
        """Told of each new session, before work on it begins."""

    def work(self, function: Callable[[Progress], Any]) -> None:
        self._worker.start(function)

    def stop(self) -> None:
        self._worker.cancel()
        self._lister.cancel()

    def finish(self, result: Any) -> None:
        self._slow.stop()
        self.result = result
        self.show_result(result)
        self.pages.setCurrentIndex(1)

    def say(self, text: str) -> None:
        self._slow.stop()
        self.message.setText(text)
        self.pages.setCurrentWidget(self.message)

    def shortfall(self, covered_s: float) -> str:
        """Says so if only the start of a long stretch was taken."""
        if covered_s > 0.98 * (self.stretch_s[1] - self.stretch_s[0]):
            return ""
        return _("first {duration} only").format(duration=wording.duration(covered_s))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_outdated and self.session is not None:
            self.say("")  # What it still holds must not pass for the new stretch.
            self._settling.start()

    def _choose_channel(self) -> None:
        self._chosen[self.session] = self.channel.currentData()
        self.refresh()

    def _catch_up(self) -> None:
        session = self.session
        if session is None or not self._is_outdated or not self.isVisible():
            return
        self._slow.start()
        if session != self._listed:
            self._lister.start(lambda p: open_recording(session, progress=p).metadata)
            return
        self._is_outdated = False
        self.begin(session, self.channel.currentData(), *self.stretch_s)

    def _list_channels(self, metadata: Metadata) -> None:
        self.meet(metadata)
        channels = channels_of(metadata)
        self._listed, names = self.session, [channel.name for channel in channels]
        self.channel.offer([(name, name) for name in names])
        wanted = self._chosen.get(self.session, self._preferred)
        chosen = wanted if wanted in names else self.rank(channels)[0].name
        self.channel.setCurrentIndex(names.index(chosen))
        self._catch_up()
