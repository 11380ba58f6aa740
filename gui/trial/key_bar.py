"""The buttons and keys for use during a run: fault levels and markers."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from gui import widgets
from gui.choice_box import ChoiceBox
from gui.shell import Shell
from resources.messages import _
from resources.vocabulary import shown

_MOST_LEVELS = 6
_LONGEST_TITLE = 18
_PRESSED_MS = 150
_MARKER_KEYS = ("F5", "F6", "F7", "F8")


class KeyBar(QWidget):
    def __init__(self, shell: Shell, level: ChoiceBox, window: QWidget) -> None:
        super().__init__()
        self._shell, self._level = shell, level
        self.levels: dict[str, QPushButton] = {}
        self.markers: dict[str, QPushButton] = {}
        self._level_row, self._marker_row = widgets.row(spacing=4), widgets.row(spacing=4)
        self.setLayout(widgets.row(self._level_row, widgets.STRETCH, self._marker_row))
        level.offered.connect(self._build)
        level.changed.connect(self._show_level)
        shell.rigs.changed.connect(self._build)
        for place, key in enumerate(_MARKER_KEYS):  # A moment is marked from any workspace.
            QShortcut(key, window, partial(self._press_marker, place), autoRepeat=False)

    def _press_marker(self, place: int) -> None:
        for button in list(self.markers.values())[place : place + 1]:
            button.setDown(True)
            QTimer.singleShot(_PRESSED_MS, button, partial(button.setDown, False))
            button.clicked.emit()

    def _build(self) -> None:
        for old in [*self.levels.values(), *self.markers.values()]:
            old.hide()
            old.deleteLater()
        self.levels, self.markers = {}, {}
        for number, level in enumerate(self._level.choices[:_MOST_LEVELS], start=1):
            self.levels[level] = button = _key_button(shown(level), str(number))
            button.setShortcut(str(number))
            button.setCheckable(True)
            button.setToolTip(
                widgets.tooltip(_("Set the fault level to {name}").format(name=shown(level)))
            )
            button.clicked.connect(partial(self._set_level, level))
            self._level_row.addWidget(button)
        rig = self._shell.rigs.rig
        texts = (rig.markers if rig else []) or ["marker"]
        for key, text in zip(_MARKER_KEYS, dict.fromkeys(texts), strict=False):
            self.markers[text] = button = _key_button(shown(text), key)
            button.setToolTip(
                widgets.tooltip(_("Mark this moment: {name}").format(name=shown(text)))
            )
            button.clicked.connect(partial(self._mark, text))
            self._marker_row.addWidget(button)
        self._show_level()

    def _set_level(self, level: str, _checked: bool = False) -> None:
        self._level.choose(level)
        self._show_level()

    def _mark(self, text: str, _checked: bool = False) -> None:
        self._shell.bench.add_marker(text)

    def _show_level(self) -> None:
        for level, button in self.levels.items():
            button.setChecked(level == self._level.value)


def _key_button(title: str, key: str) -> QPushButton:
    short = title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1] + "…"
    button = QPushButton(f"{key}  {short.replace('&', '&&')}")
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setMinimumWidth(60)
    return button
