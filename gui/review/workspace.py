"""The Review workspace: the library on the left; one session, or many, on the right."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QSplitter, QStackedWidget, QWidget

from acquisition.recording.messages import RunEnded
from gui import widgets, wording
from gui.icons import set_icon
from gui.intake import Intake
from gui.library import Library
from gui.review.actions import ActionsMenu
from gui.review.edits import Edits
from gui.review.trash import Trash
from gui.review.viewer import Viewer
from gui.session_list import SessionList
from gui.shell import Shell
from resources.messages import _

if TYPE_CHECKING:
    from gui.review.batch import Batch

_Key = QKeySequence.StandardKey


class ReviewWorkspace(QWidget):
    def __init__(self, shell: Shell, intake: Intake) -> None:
        super().__init__()
        self.shell = shell
        self.edits = Edits(shell, self)
        self.trash = Trash(shell, self.edits, self)
        self.sessions = SessionList(shell.library)
        self.sessions.footer.addWidget(self.trash.empty)
        self.sessions.footer.addWidget(self.trash.button)
        self.viewer = Viewer(shell, self.edits)
        self.import_button, self.demo = intake.import_button(), intake.demo_button()
        self._folder = widgets.icon_button("folder-cog-outline", "", shell.pick_library)
        self._folder.setAccessibleName(_("Choose the folder for sessions"))
        self._no_sessions = widgets.empty_view(
            _("No sessions yet"),
            _("Press Record to keep a run, import your own files, or try the demo campaign."),
            intake.demo_button("primary"),
        )
        self._no_trash = widgets.empty_view(
            _("The trash is empty"), _("Press Trash again to go back to the library.")
        )
        self._pages = QStackedWidget()
        for page in (self._no_sessions, self._no_trash, self.viewer):
            self._pages.addWidget(page)
        self.actions_menu = ActionsMenu(self)
        tools = widgets.row(self.import_button, widgets.grows(self.demo), self._folder, spacing=4)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(widgets.panel(widgets.column(tools, self.sessions, spacing=6)))
        splitter.addWidget(widgets.panel(widgets.column(self._header(), self._pages, spacing=2)))
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([290, 970])
        self.setLayout(widgets.column(splitter, margin=8))
        self._bind_keys()
        self.sessions.selection_changed.connect(self._follow_selection)
        self.edits.finished.connect(self._follow_edit)
        self.edits.reversed.connect(self._show_reversed)
        self.trash.button.toggled.connect(self._switch_library)
        self.trash.restored.connect(self.open)
        self.trash.library.changed.connect(self._follow_library)
        intake.added.connect(self.open)
        shell.library.changed.connect(self._follow_library)
        shell.library.changed.connect(self._enable_undo)
        shell.bench.run_ended.connect(self._reload_run)
        self._follow_library()
        self._follow_edit()

    @cached_property
    def batch(self) -> Batch:
        from gui.review.batch import Batch

        self._pages.addWidget(batch := Batch(self.shell, self.edits))
        return batch

    @property
    def targets(self) -> list[Path]:
        """The selected sessions, or else the open one."""
        selected = [entry.path for entry in self.sessions.selected]
        return selected if len(selected) > 1 or not self.viewer.path else [self.viewer.path]

    def open(self, path: Path, stretch_s: tuple[float, float] | None = None) -> None:
        if path.parent != self.trash.library.folder:
            self.trash.button.setChecked(False)
        self.viewer.open(path, stretch_s)
        self.sessions.mark(path)
        self._show_page(self.viewer)

    def overlay(self, paths: list[Path]) -> None:
        self.open(paths[0])
        compare = self.viewer.tools.show_tool("compare")
        compare.clear()
        compare.overlay(paths[1:])

    def showEvent(self, _event: object) -> None:
        self.sessions.view.setFocus()  # Left to itself, a key would go into the session's name.

    def _header(self) -> QWidget:
        self._many = widgets.label(role="title")
        self._in_trash = widgets.label(_("IN THE TRASH"), "badge")
        self.restore = widgets.button(
            _("Restore"), lambda: self.trash.restore(self.targets), "delete-restore", "primary"
        )
        self.undo = widgets.icon_button("undo", _("Undo (Ctrl+Z)"), self.edits.undo)
        self.redo = widgets.icon_button("redo", _("Redo (Ctrl+Y)"), self.edits.redo)
        self.actions_button = QPushButton(_("Actions"))
        self.actions_button.setToolTip(_("Export, diagnose, replay, delete and more (Ctrl+E)"))
        self.actions_button.setShortcut("Ctrl+E")
        self.actions_button.setMenu(self.actions_menu)
        set_icon(self.actions_button, "chevron-down")
        titles = self.viewer.name, widgets.grows(self._many), self._in_trash, self.restore
        row = widgets.row(*titles, self.undo, self.redo, self.actions_button, spacing=6)
        self._top = widgets.panel(row)
        return self._top

    def _bind_keys(self) -> None:
        view = self.sessions.view
        QShortcut(_Key.Undo, self, self.edits.undo)
        for key in ("Ctrl+Y", "Ctrl+Shift+Z"):
            QShortcut(key, self, self.edits.redo)
        QShortcut(_Key.Find, self, self.sessions.query.setFocus)
        delete = QShortcut(_Key.Delete, view, lambda: self.trash.discard(self.targets))
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        delete.setAutoRepeat(False)
        view.activated.connect(lambda: self.viewer.chart.setFocus())
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(
            lambda at: self.actions_menu.popup(view.viewport().mapToGlobal(at))
        )

    @property
    def _library(self) -> Library:
        return self.trash.library if self.trash.is_shown else self.shell.library

    def _show_page(self, page: QWidget) -> None:
        is_empty = page in (self._no_sessions, self._no_trash)
        self._pages.setCurrentWidget(page)
        self._top.setVisible(not is_empty)
        self.viewer.name.setVisible(page is self.viewer)
        self._many.setVisible(page is not self.viewer)
        self._in_trash.setVisible(self.trash.is_shown)
        self.restore.setVisible(self.trash.is_shown)

    def _switch_library(self) -> None:
        self.viewer.let_go()
        self.sessions.show_library(self._library)
        self._follow_library()

    def _follow_selection(self) -> None:
        selected = self.sessions.selected
        if len(selected) > 1:
            text = _("{sessions} selected").format(sessions=wording.sessions(len(selected)))
            self._many.setText(text)
            self.batch.show_entries(selected)
            self._show_page(self.batch)
        elif selected and selected[0].path != self.viewer.path:
            self.open(selected[0].path)
        elif self.viewer.path is not None:
            self._show_page(self.viewer)

    def _follow_library(self) -> None:
        library, current = self._library, self.viewer.path
        tip = _("Sessions are kept in {folder}. Click to choose another folder.")
        self._folder.setToolTip(widgets.tooltip(tip.format(folder=self.shell.library.folder)))
        present = (e.path for e in (*self.sessions.entries, *library.entries) if e.path.exists())
        if len(self.sessions.selected) > 1:
            self._follow_selection()
        elif current is not None and current.parent == library.folder and current.exists():
            return
        elif first := next(present, None):
            self.open(first)
        else:
            self.viewer.let_go()
            self._show_page(self._no_trash if self.trash.is_shown else self._no_sessions)

    def _enable_undo(self) -> None:
        self.undo.setEnabled(bool(self.edits.history.done or self.edits.take_back))
        self.redo.setEnabled(bool(self.edits.history.undone))

    def _follow_edit(self) -> None:
        self._enable_undo()
        if len(self.sessions.selected) > 1:
            self._follow_selection()

    def _show_reversed(self, paths: list[Path]) -> None:
        """An undo must not pass unseen in a session that is not in view."""
        if not set(paths) & set(self.targets):
            self.open(paths[0])

    def _reload_run(self, ended: RunEnded) -> None:
        if ended.run is not None and ended.run.folder == self.viewer.path:
            self.viewer.reload()
