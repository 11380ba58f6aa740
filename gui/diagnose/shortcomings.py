"""What the chosen sessions lack, said before any time is spent on training."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea

from acquisition.sessions.library import Entry
from analysis.advice import shortcomings
from gui import widgets
from gui.background import Reader
from resources.progress import Progress

_SETTLE_MS = 150  # Typing in the search field asks at every key.
_TALLEST_PX = 92


class Shortcomings(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.text = widgets.label(role="caption", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setWidget(self.text)
        self.text.setAutoFillBackground(False)
        self._asked: Callable[[Progress], list[str]] | None = None
        self._reader = Reader(self)
        self._reader.done.connect(lambda notes: self._say("\n".join(notes), "warning"))
        self._reader.failed.connect(lambda problem: self._say(problem, "error"))
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settling.timeout.connect(self._check)
        self.hide()

    def check(
        self,
        engine: str,
        entries: Sequence[Entry],
        target: str | None,
        channels: list[str],
        hold_out: str | None,
        **order: Any,
    ) -> None:
        self._reader.cancel()
        asked = partial(shortcomings, engine, entries, target, channels, hold_out, **order)
        self._asked = asked if entries else None
        self._settling.start()

    def _check(self) -> None:
        if self._asked:
            self._reader.start(self._asked)
        else:
            self._say("", "")

    def _say(self, text: str, tone: str) -> None:
        self.text.setText(text)
        widgets.set_tone(self.text, tone)
        parent = self.parentWidget()
        height_px = self.text.heightForWidth(parent.width() if parent else self.width())
        self.setFixedHeight(min(max(height_px, 0) + 2, _TALLEST_PX))
        self.setVisible(bool(text))
