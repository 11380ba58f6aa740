"""The Setup workspace: the rig, page by page, running as it is edited."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from gui import widgets
from gui.setup.alarms import AlarmsPage
from gui.setup.channels import ChannelsPage
from gui.setup.derived import DerivedPage
from gui.setup.devices import DevicesPage
from gui.setup.draft import Draft
from gui.setup.file_bar import FileBar
from gui.setup.forms import DraftForm
from gui.setup.list_page import Page
from gui.setup.models import ModelsPage
from gui.setup.recording import RecordingPage
from gui.setup.state_strip import StateStrip
from gui.setup.trial import TrialPage
from gui.shell import Shell
from resources.messages import _

TOPIC = "setup"
_READINGS_EVERY_MS = 250  # Any faster, and figures cannot be read.


class SetupWorkspace(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.draft = draft = Draft(self, shell)
        self.files, self.strip = FileBar(draft), StateStrip(draft)
        self.devices, self.channels = DevicesPage(draft), ChannelsPage(draft)
        self.derived, self.alarms = DerivedPage(draft), AlarmsPage(draft)
        self.models = ModelsPage(draft)
        self.recording, self.trial = RecordingPage(draft), TrialPage(draft)
        self._pages: dict[str, tuple[Page, str]] = {
            "devices": (self.devices, _("Devices")),
            "channels": (self.channels, _("Channels")),
            "derived": (self.derived, _("Derived channels")),
            "alarms": (self.alarms, _("Alarms")),
            "models": (self.models, _("Models")),
            "recording": (self.recording, _("Recording")),
            "trial": (self.trial, _("Rig and trial")),
        }
        self.tabs = QTabWidget()
        for page, title in self._pages.values():
            self.tabs.addTab(page, title)
        self.setLayout(widgets.column(self.files, self.strip, self.tabs, spacing=6, margin=8))
        self._timer = QTimer(self, interval=_READINGS_EVERY_MS)
        self._timer.timeout.connect(self._show_readings)
        self.tabs.currentChanged.connect(self._turn_page)
        self.strip.problem_wanted.connect(self._reveal_problem)
        draft.changed.connect(self._refresh)
        self._refresh()

    def show_page(self, name: str) -> None:
        self.tabs.setCurrentWidget(self._pages[name][0])

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self.draft.typing_ends.emit()
        self._remind()

    def _turn_page(self) -> None:
        self.draft.typing_ends.emit()
        self._show_readings()

    def _refresh(self) -> None:
        blamed = {problem.page for problem in self.draft.problems if problem.table_id}
        for place, (name, (page, title)) in enumerate(self._pages.items()):
            self.tabs.setTabText(place, f"{title} (!)" if name in blamed else title)
            page.refresh()
        self._show_readings()
        self._remind()

    def _show_readings(self) -> None:
        is_recording = self._shell.bench.is_recording
        if isinstance(page := self.tabs.currentWidget(), Page):
            page.show_readings()
            for widget in page.lockable:
                widget.setEnabled(not is_recording)
        focused = self.focusWidget()
        is_typing = isinstance(focused, QLineEdit) and (
            any(form.is_being_typed for form in self.findChildren(DraftForm))
            or self.channels.calibration.points.is_being_typed
        )
        self.files.refresh()
        self.strip.refresh(is_typing)

    def _remind(self) -> None:
        """Away from Setup, a banner tells of edits that are not in force."""
        draft = self.draft
        why = draft.refusal or next(map(str, draft.problems), "")
        if why and not self._timer.isActive() and self._shell.rigs.rig is not None:
            text = _("Changes in Setup are not running. {why}").format(why=why)
            self._shell.banners.post(TOPIC, text, "warning")
        else:
            self._shell.banners.clear(TOPIC)

    def _reveal_problem(self) -> None:
        if self.draft.problems:
            problem = self.draft.problems[0]
            self.show_page(problem.page)
            self._pages[problem.page][0].reveal(problem)
