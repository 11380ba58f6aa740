"""Icons that follow the theme.

They are letters of one of QtAwesome's fonts. Importing QtAwesome would load a dozen at each start.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractButton

from gui.theme import theme

_LETTER_SHARE = 0.875  # Of the icon's height.


@cache
def _icon_font() -> tuple[str, dict[str, str]]:
    """Its family, and the code of each icon's letter."""
    package = find_spec("qtawesome")
    assert package is not None and package.origin is not None
    folder = Path(package.origin).with_name("fonts")
    font, codes = (max(folder.glob(f"materialdesignicons6*.{end}")) for end in ("ttf", "json"))
    number = QFontDatabase.addApplicationFontFromData(font.read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0], json.loads(codes.read_bytes())


class _Letter(QIconEngine):
    def __init__(self, name: str, colour: str) -> None:
        super().__init__()
        self._name, self._colour = name, colour
        self._family, codes = _icon_font()
        self._letter = chr(int(codes[name], 16))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, _state: QIcon.State) -> None:
        font = QFont(self._family)
        font.setPixelSize(max(round(_LETTER_SHARE * rect.height()), 1))
        painter.save()
        painter.setFont(font)
        painter.setPen(QColor(theme.colours.faint if mode == QIcon.Mode.Disabled else self._colour))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._letter)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> _Letter:
        return _Letter(self._name, self._colour)


class _ThemedIcon(QObject):
    def __init__(self, button: QAbstractButton) -> None:
        super().__init__(button)
        self.button, self.name, self.colour = button, "", ""
        theme.changed.connect(self.draw)

    def draw(self) -> None:
        colour = getattr(theme.colours, self.colour, self.colour)
        self.button.setIcon(QIcon(_Letter(self.name, colour)))


def set_icon(button: QAbstractButton, name: str, colour: str = "muted") -> None:
    """Give a button a Material Design icon, in a colour of the theme or a literal one."""
    icon = button.findChild(_ThemedIcon) or _ThemedIcon(button)
    if (icon.name, icon.colour) != (name, colour):
        icon.name, icon.colour = name, colour
        icon.draw()
