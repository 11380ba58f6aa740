"""The main window: the top bar, the workspaces, and the ways between them."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QIcon, QShortcut
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from acquisition.recording.process import RecorderProcess
from configs.preferences import Preferences
from gui import widgets
from gui.intake import Intake
from gui.live.workspace import LiveWorkspace
from gui.navigation import Navigation, apply_look
from gui.overlay import Overlay
from gui.shell import Shell
from gui.shutdown import ShutdownGuard
from gui.status_bar import StatusBar
from gui.theme import RESOURCES
from gui.top_bar import TopBar
from gui.trial.alarm_bar import AlarmBar
from gui.trial.check_page import CheckPage
from gui.trial.key_bar import KeyBar
from gui.trial.run_notices import RunNotices
from gui.welcome import Welcome
from resources.messages import _

if TYPE_CHECKING:
    from gui.campaign.workspace import CampaignWorkspace
    from gui.diagnose.workspace import DiagnoseWorkspace
    from gui.help_panel import HelpPanel
    from gui.review.workspace import ReviewWorkspace
    from gui.setup.workspace import SetupWorkspace

_ADDED = "added"


class MainWindow(QMainWindow):
    def __init__(self, process: RecorderProcess, preferences: Preferences, rig: str | None) -> None:
        apply_look(preferences)
        super().__init__()
        self.setWindowTitle("Rigwatch")
        self.setWindowIcon(QIcon(str(RESOURCES / "rigwatch.svg")))
        self.shell = shell = Shell(self, preferences, process)
        self.intake = Intake(shell)
        self.top_bar = TopBar(shell)
        if rig:
            shell.rigs.open(rig)
        else:
            shell.rigs.resume()
        self.status_bar = StatusBar(shell, self.toggle_help)
        self.keys = KeyBar(shell, self.top_bar.level, self)
        self.live = LiveWorkspace(shell, self.keys)
        self.alarm_bar = AlarmBar(shell)
        RunNotices(shell)
        self.shutdown = ShutdownGuard(self, shell)

        self._pages = QStackedWidget()
        self._pages.setMinimumHeight(1)  # A banner must not push the status bar off the screen.
        self._pages.addWidget(self.live)
        navigation = Navigation(shell, self.show_workspace)
        self.tabs = navigation.tabs
        self.cab_button, self.theme_button = navigation.cab, navigation.theme
        # Banners stand beside the tabs, so that these stay under the finger and on a low screen.
        pages = widgets.column(self.alarm_bar, shell.banners, self._pages, spacing=0)
        pages.setStretchFactor(self._pages, 1)
        body = widgets.row(navigation, pages, spacing=0)
        whole = widgets.column(self.top_bar, body, spacing=0)
        whole.setStretchFactor(body, 1)
        self.setCentralWidget(widgets.panel(whole))
        self.setStatusBar(self.status_bar)
        self.live.setFocus()
        self._overlays: list[Overlay] = []
        if not (rig or preferences.is_welcomed):
            self.welcome.present()

        QShortcut("Ctrl+I", self, self.intake.pick_files)
        QShortcut("F11", self, self._switch_full_screen)
        self.intake.added.connect(self._show_added)
        shell.bench.run_ended.connect(lambda: shell.banners.clear("quit"))
        shell.review_wanted.connect(self._review)
        shell.check_wanted.connect(lambda: self.show_workspace("check"))
        shell.replay_wanted.connect(self._replay)
        shell.diagnosis_wanted.connect(self._diagnose)
        if not self.restoreGeometry(QByteArray.fromHex(preferences.geometry.encode())):
            self.resize(QSize(1366, 768).boundedTo(self.screen().availableSize()))

    # These are built when first wanted, so that live traces come up sooner.
    @cached_property
    def review(self) -> ReviewWorkspace:
        from gui.review.workspace import ReviewWorkspace

        return ReviewWorkspace(self.shell, self.intake)

    @cached_property
    def diagnose(self) -> DiagnoseWorkspace:
        from gui.diagnose.workspace import DiagnoseWorkspace

        return DiagnoseWorkspace(self.shell, self.intake)

    @cached_property
    def setup(self) -> SetupWorkspace:
        from gui.setup.workspace import SetupWorkspace

        setup = SetupWorkspace(self.shell)
        self.top_bar.gate.watch(setup.draft)
        return setup

    @cached_property
    def campaign(self) -> CampaignWorkspace:
        from gui.campaign.workspace import CampaignWorkspace

        return CampaignWorkspace(self.shell)

    @cached_property
    def check(self) -> CheckPage:
        return CheckPage(self.shell)

    @cached_property
    def welcome(self) -> Welcome:
        self._overlays.append(card := Welcome(self._pages, self.shell, self.intake, self._new_rig))
        return card

    @cached_property
    def help(self) -> HelpPanel:
        from gui.help_panel import HelpPanel

        self._overlays.append(card := HelpPanel(self._pages, self._welcome_again))
        return card

    def toggle_help(self) -> None:
        was_shown = self.help.isVisible()
        self._dismiss_overlays()
        if not was_shown:
            self.help.present()

    def show_workspace(self, name: str) -> None:
        self._dismiss_overlays()
        self.shell.banners.clear(_ADDED)
        page: QWidget = getattr(self, name)
        if self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        focused = page.focusWidget() or page  # Not its first button, which a stray key would press.
        self._pages.setCurrentWidget(page)
        focused.setFocus()
        self.tabs[name].setChecked(True)
        if name in ("review", "diagnose", "campaign"):  # Sessions may have come from outside.
            self.shell.library.refresh()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """From a control that is gone or disabled, Qt moves on to the list of rigs, where a
        stray arrow key would close the rig. The focus stays in the workspace instead."""
        left, page = self.focusWidget(), self._pages.currentWidget() or self
        moved = super().focusNextPrevChild(forward)
        is_gone = left is not None and not (left.isVisible() and left.isEnabled())
        if is_gone and not page.isAncestorOf(self.focusWidget()):
            page.setFocus()
        return moved

    def closeEvent(self, event: QCloseEvent) -> None:
        shell = self.shell
        if shell.bench.is_recording and event.spontaneous():
            self.shutdown.offer_to_quit()
            event.ignore()
            return
        shell.preferences.geometry = bytes(self.saveGeometry().toHex().data()).decode()
        self.live.remember_view()
        shell.remember()
        shell.siren.silence()
        self.hide()
        shell.bench.shut_down()
        shell.jobs.shut_down()

    def _dismiss_overlays(self) -> None:
        for overlay in self._overlays:
            overlay.dismiss()

    def _welcome_again(self) -> None:
        self.show_workspace("live")
        self.welcome.present()

    def _new_rig(self) -> None:
        self.show_workspace("setup")
        self.setup.show_page("devices")
        self.setup.files.new.click()

    def _show_added(self, session: Path) -> None:
        """Sessions that arrive behind the traces must be noticed, but not take their place."""

        def review() -> None:
            self._review(session, None)

        def train() -> None:
            self.show_workspace("diagnose")
            self.diagnose.trainer.prefer(session)

        if self.live.isVisible():
            ways = widgets.button(_("Review"), review), widgets.button(_("Diagnose"), train)
            self.shell.banners.post(_ADDED, _("The sessions are in the library."), "good", *ways)

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _review(self, session: Path, stretch_s: tuple[float, float] | None) -> None:
        self.show_workspace("review")
        self.review.open(session, stretch_s)

    def _replay(self, path: Path) -> None:
        self.show_workspace("live")
        self.shell.rigs.open(str(path))

    def _diagnose(self, session: Path) -> None:
        self.show_workspace("diagnose")
        self.diagnose.diagnose(session)
