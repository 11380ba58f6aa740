"""Icons that follow the theme."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QAbstractButton

from gui.theme import theme


class _ThemedIcon(QObject):
    def __init__(self, button: QAbstractButton) -> None:
        super().__init__(button)
        self.button, self.name, self.colour = button, "", ""
        theme.changed.connect(self.draw)

    def draw(self) -> None:
        import qtawesome

        colour = getattr(theme.colours, self.colour, self.colour)
        icon = qtawesome.icon(f"mdi6.{self.name}", color=colour, color_disabled=theme.colours.faint)
        self.button.setIcon(icon)


def set_icon(button: QAbstractButton, name: str, colour: str = "muted") -> None:
    """Give a button a Material Design icon, in a colour of the theme or a literal one."""
    icon = button.findChild(_ThemedIcon) or _ThemedIcon(button)
    if (icon.name, icon.colour) != (name, colour):
        icon.name, icon.colour = name, colour
        icon.draw()
