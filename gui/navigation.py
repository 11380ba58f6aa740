"""The strip at the left: a tab for each workspace, and the switches for theme and cab mode."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QToolButton

from configs.preferences import Preferences
from gui import widgets
from gui.shell import Shell
from gui.theme import theme
from resources.messages import _
from resources.themes import THEMES

_WORKSPACES = {
    "live": (_("Live"), "pulse"),
    "review": (_("Review"), "folder-search-outline"),
    "diagnose": (_("Diagnose"), "stethoscope"),
    "setup": (_("Setup"), "wrench-outline"),
    "check": (_("Check"), "clipboard-check-outline"),
    "campaign": (_("Campaign"), "format-list-checks"),
}


def apply_look(preferences: Preferences) -> None:
    theme.apply("sunlight" if preferences.cab_mode else preferences.theme, preferences.cab_mode)


class Navigation(QFrame):
    def __init__(self, shell: Shell, show_workspace: Callable[[str], None]) -> None:
        super().__init__()
        self.setObjectName("navigation")
        self._shell = shell
        self.tabs: dict[str, QToolButton] = {}
        for number, (name, (title, icon)) in enumerate(_WORKSPACES.items(), start=1):
            self.tabs[name] = tab = _button(title, icon, partial(show_workspace, name))
            tab.setCheckable(True)
            tab.setAutoExclusive(True)
            widgets.bind(tab, f"Ctrl+{number}")
        self.tabs["live"].setChecked(True)
        self.theme = _button(_("Theme"), "theme-light-dark", self._switch_theme)
        self.theme.setEnabled(not shell.preferences.cab_mode)
        self.cab = _button(_("Cab"), "tractor", self._switch_cab_mode)
        self.cab.setToolTip(_("Cab mode: for sunlight and gloves. Stop must be held."))
        self.cab.setCheckable(True)
        self.cab.setChecked(shell.preferences.cab_mode)
        widgets.bind(self.theme, "Ctrl+Shift+T")
        widgets.bind(self.cab, "F12")
        self.setLayout(
            widgets.column(*self.tabs.values(), widgets.STRETCH, self.cab, self.theme, spacing=0)
        )

    def _switch_theme(self) -> None:
        preferences, names = self._shell.preferences, list(THEMES)
        preferences.theme = names[(names.index(theme.name) + 1) % len(names)]
        apply_look(preferences)
        self._shell.remember()

    def _switch_cab_mode(self) -> None:
        preferences = self._shell.preferences
        preferences.cab_mode = self.cab.isChecked()
        self.theme.setEnabled(not preferences.cab_mode)
        apply_look(preferences)
        self._shell.remember()


def _button(title: str, icon: str, on_click: Callable[[], None]) -> QToolButton:
    button = widgets.icon_button(icon, title, on_click)
    button.setText(title)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    button.setIconSize(QSize(24, 24))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setFixedWidth(78)
    return button
