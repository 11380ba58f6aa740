"""Help: every key, the version, and where the manual and the log are."""

from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QGridLayout, QLayout, QScrollArea, QWidget

from gui import widgets
from gui.overlay import Overlay
from gui.theme import RESOURCES
from resources.log import log_file
from resources.messages import _

MANUAL = RESOURCES.parent / "docs"
_Keys = dict[str, dict[str, str]]
_EVERYWHERE: _Keys = {
    _("Everywhere"): {
        "Ctrl+R": _("Record, or Stop"),
        "F5 … F8": _("Drop a marker"),
        "F9": _("Acknowledge alarms"),
        "F3, F4": _("Keep or repeat the last run"),
        "Ctrl+1 … Ctrl+6": _("Switch workspace"),
        "Ctrl+I": _("Import files"),
        "Ctrl+Shift+T": _("Theme"),
        "F11": _("Full screen"),
        "F12": _("Cab mode"),
        "F1": _("Help"),
    },
    _("Live"): {"1 … 6": _("Fault level"), "F": _("Freeze")},
    _("Check"): {"Ctrl+T": _("Tare")},
}
_TRACES: _Keys = {
    _("Review"): {
        "Ctrl+F": _("Search"),
        "Ctrl+E": _("Actions"),
        "Ctrl+Z, Ctrl+Y": _("Undo, redo"),
        "Del": _("Remove"),
        "←, →": _("Pan"),
        "+, −": _("Zoom"),
        "Home": _("Show all"),
        "Z": _("Zoom to the selection"),
        "PgUp, PgDown": _("More channels"),
        "Ctrl+←, Ctrl+→": _("Move cursor A"),
        "Shift+←, Shift+→": _("Move cursor B"),
        "Ctrl+A, Esc": _("Select all, or nothing"),
    },
    _("Diagnose"): {"←, →": _("Previous or next point")},
}
_EDITING: _Keys = {
    _("Labels"): {
        "1 … 9, 0": _("Give a class, or exclude"),
        "N, P": _("Next or previous label"),
        "S": _("Split"),
        "Alt+←, Alt+→": _("Move the label"),
        "Enter": _("Accept the proposal"),
    },
    _("Setup"): {"Ctrl+S": _("Save"), "Ctrl+Z": _("Undo")},
    _("Tables"): {
        "F2": _("Edit the cell"),
        "Ctrl+V": _("Paste from a spreadsheet"),
        "Ins": _("Insert a row"),
    },
}
KEYS = _EVERYWHERE | _TRACES | _EDITING


class HelpPanel(Overlay):
    def __init__(self, beneath: QWidget, show_welcome: Callable[[], None]) -> None:
        version = next((found.version for found in metadata.distributions(name="rigwatch")), "")
        columns = widgets.row(*map(_table, (_EVERYWHERE, _TRACES, _EDITING)), spacing=18)
        keys = QScrollArea(widgetResizable=True)
        keys.setSizeAdjustPolicy(QScrollArea.SizeAdjustPolicy.AdjustToContents)
        keys.setWidget(widgets.panel(columns))
        self.welcome = widgets.button(_("Welcome to Rigwatch"), show_welcome, "home-outline")
        places = QGridLayout()
        places.setColumnStretch(1, 1)
        if (MANUAL / "recording.md").is_file():
            _add_place(places, _("Manual"), str(MANUAL), MANUAL)
        else:
            _add_place(places, _("Manual"), _("The docs folder of Rigwatch's source"), None)
        _add_place(places, _("Log file"), str(log_file()), log_file().parent)
        limit = widgets.label(_("Rigwatch warns. It is not a safety cut-out."), "muted", wrap=True)
        body = widgets.column(keys, places, widgets.row(widgets.grows(limit), self.welcome))
        super().__init__(beneath, f"Rigwatch {version}", body, 1000)
        self._keys, self._columns = keys, columns

    def heightForWidth(self, width: int) -> int:
        """Tall enough for every key: a scroll area asks for less than it holds."""
        hidden = self._columns.sizeHint().height() - self._keys.sizeHint().height()
        return super().heightForWidth(width) + max(hidden, 0) + 4


def _table(groups: _Keys) -> QLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    grid.setHorizontalSpacing(10)
    grid.setColumnStretch(1, 1)
    for title, keys in groups.items():
        heading = widgets.label(title, "heading")
        heading.setContentsMargins(0, 6, 0, 0)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for key, effect in keys.items():
            row = grid.rowCount()
            grid.addWidget(widgets.label(key, "key"), row, 0, Qt.AlignmentFlag.AlignLeft)
            grid.addWidget(widgets.label(effect), row, 1)
    grid.setRowStretch(grid.rowCount(), 1)
    return grid


def _add_place(grid: QGridLayout, title: str, where: str, folder: Path | None) -> None:
    row, text = grid.rowCount(), widgets.label(where, wrap=True)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    grid.addWidget(widgets.label(title, "muted"), row, 0)
    grid.addWidget(text, row, 1)
    if folder is not None:
        url = QUrl.fromLocalFile(folder)
        show = widgets.icon_button(
            "folder-open-outline", _("Open the folder"), lambda: QDesktopServices.openUrl(url)
        )
        grid.addWidget(show, row, 2)
