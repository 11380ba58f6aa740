"""Applying a theme. Widgets that paint themselves read `theme.colours` and follow `changed`."""

from dataclasses import asdict
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

import resources
from configs.class_order import ClassOrder
from resources.messages import _
from resources.themes import THEMES
from resources.vocabulary import label_of

RESOURCES = Path(resources.__file__).parent
_Role = QPalette.ColorRole
_PALETTE = {
    "window": [_Role.Window],
    "field": [_Role.Base, _Role.Button, _Role.ToolTipBase],
    "text": [_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.HighlightedText],
    "faint": [_Role.PlaceholderText],
    "selected": [_Role.Highlight],
    "accent": [_Role.Link, _Role.Accent],
}
_LEVEL_HUES = {
    "normal": "green",
    "slight": "yellow",
    "medium": "orange",
    "severe": "red",
    "no-data": "faint",
    "skipped": "faint",
    "unknown": "muted",
    "healthy": "green",
    "exclude": "faint",
    _("not labelled"): "faint",
}
_FAULT_HUES = ("yellow", "orange", "red")
_UNRANKED_HUES = ("yellow", "purple", "orange")
_OTHER_HUES = ("blue", "purple", "orange", "yellow", "red")  # Green is for normal alone.


class _Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.name, self.is_large = "", False
        self.colours = THEMES["dark"]
        self._other_labels: dict[str, str] = {}
        self._adopted: dict[str, str] = {}

    def apply(self, name: str, large: bool = False) -> None:
        name = name if name in THEMES else "dark"
        app = QApplication.instance()
        if (name, large) == (self.name, self.is_large) or not isinstance(app, QApplication):
            return
        if not self.name:
            app.setStyle("Fusion")
            app.setFont(font(13))
        self.name, self.colours, self.is_large = name, THEMES[name], large
        table = asdict(self.colours)
        palette = QPalette(QColor(self.colours.field), QColor(self.colours.window))
        for colour, roles in _PALETTE.items():
            for role in roles:
                palette.setColor(role, QColor(table[colour]))
        app.setPalette(palette)
        files = ["style.qss", "cab.qss"] if large else ["style.qss"]
        style = Template("".join((RESOURCES / file).read_text(encoding="utf-8") for file in files))
        app.setStyleSheet(style.substitute(table, folder=RESOURCES.as_posix()))
        self.changed.emit()

    def adopt(self, order: ClassOrder) -> None:
        """Colour a model's classes by what they are. Only the healthy one is ever green."""
        faults = [name for name in order.classes if not order.may_be_healthy(name)]
        hues = _FAULT_HUES if order.ranked or len(faults) == 1 else _UNRANKED_HUES
        warm = hues[-len(faults) :] if 0 < len(faults) <= len(hues) else ()
        for name in order.classes:
            self._adopted.pop(name, None)
            self._adopted[label_of(name, [name])] = _OTHER_HUES[0]  # Unchecked is no all-clear.
            usual = _LEVEL_HUES.get(name.lower())
            if name == order.healthy:
                self._adopted[name] = "green"
            elif warm and name in faults and usual in (None, "green"):
                self._adopted[name] = warm[faults.index(name)]
            elif usual == "green":
                self._adopted[name] = _OTHER_HUES[0]

    def label_colour(self, label: str) -> str:
        """The same colour for a label wherever it is shown."""
        hue = self._adopted.get(label) or _LEVEL_HUES.get(label.lower())
        hue = hue or self._other_labels.setdefault(
            label, _OTHER_HUES[len(self._other_labels) % len(_OTHER_HUES)]
        )
        return getattr(self.colours, hue)


def font(pixels: int, bold: bool = False) -> QFont:
    result = QApplication.font()
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def tint(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


theme = _Theme()
