"""The Actions menu: everything that is done with the open session, or with the selected ones."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMenu

from gui.reports import ask_report
from gui.review.compare_tool import MOST_OVERLAYS
from resources.messages import _

if TYPE_CHECKING:
    from gui.review.workspace import ReviewWorkspace


@dataclass(frozen=True)
class Action:
    title: str
    run: Callable[[list[Path]], object]
    least: int = 1  # How many sessions it can work on.
    most: float = math.inf


def session_actions(review: ReviewWorkspace) -> list[list[Action]]:
    """The menu's groups. A new thing to do with sessions is one more row here."""
    shell, viewer, trash = review.shell, review.viewer, review.trash
    folder = Action(_("Show its folder"), _show_folder, most=1)
    if trash.is_shown:
        return [[Action(_("Restore"), trash.restore), folder]]
    stretch_s = viewer.chart.stretch_s

    def export(paths: list[Path], stretch_s: tuple[float, float] | None = None) -> None:
        from gui.exporting import ask_export

        ask_export(shell, paths, stretch_s)

    return [
        [
            Action(_("Export…"), export),
            Action(
                _("Export the selection…"), lambda p: export(p, stretch_s), most=bool(stretch_s)
            ),
            Action(_("Report…"), partial(ask_report, shell)),
        ],
        [
            Action(_("Diagnose"), lambda paths: shell.diagnosis_wanted.emit(paths[0]), most=1),
            Action(_("Replay"), lambda paths: shell.replay_wanted.emit(paths[0]), most=1),
            Action(_("Overlay the selected runs"), review.overlay, 2, MOST_OVERLAYS + 1),
        ],
        [Action(_("Check every sample"), lambda _paths: viewer.reload(check=True), most=1), folder],
        [Action(_("Move to the trash"), trash.discard)],
    ]


class ActionsMenu(QMenu):
    def __init__(self, review: ReviewWorkspace) -> None:
        super().__init__(review)
        self._review = review
        self.aboutToShow.connect(self.fill)

    def fill(self) -> None:
        self.clear()
        paths = self._review.targets
        for group in session_actions(self._review):
            self.addSeparator()
            for action in group:
                item = self.addAction(action.title, partial(action.run, paths))
                item.setEnabled(action.least <= len(paths) <= action.most)


def _show_folder(paths: list[Path]) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(paths[0]))
