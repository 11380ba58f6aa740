"""The Campaign workspace: planning runs, seeing what they cover, and copying them."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from acquisition.campaigns.plan import plan_file
from gui import widgets
from gui.campaign.copy_page import CopyPage
from gui.campaign.coverage_page import CoveragePage
from gui.campaign.run_page import RunPage
from gui.campaign.scheme_page import SchemePage
from gui.reports import ask_report
from gui.shell import Shell
from resources.messages import _


class CampaignWorkspace(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.runs, self.coverage = RunPage(shell), CoveragePage(shell)
        self.schemes, self.copying = SchemePage(shell), CopyPage(shell)
        self._pages: list[RunPage | CoveragePage | SchemePage | CopyPage]
        self._pages = [self.runs, self.coverage, self.schemes, self.copying]
        self.tabs = QTabWidget()
        titles = _("Run list"), _("Coverage"), _("Schemes"), _("Copy")
        for page, title in zip(self._pages, titles, strict=True):
            self.tabs.addTab(page, title)
        self.report = widgets.button(_("Report…"), self._report, "file-document-outline")
        self.report.setToolTip(_("Report on the run list in use, or else on the whole library."))
        self.tabs.setCornerWidget(self.report)
        self.setLayout(widgets.column(self.tabs, margin=8))
        self.tabs.currentChanged.connect(self._refresh)
        self.schemes.stored.connect(self.runs.form.offer_schemes)
        shell.rigs.changed.connect(self.runs.form.offer_schemes)
        shell.campaign.changed.connect(self._refresh)
        shell.bench.changed.connect(self._enable)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _report(self) -> None:
        folder, plan = self._shell.library.folder, self._shell.campaign.plan
        ask_report(self._shell, [plan_file(folder, plan.name) if plan else folder])

    def _refresh(self) -> None:
        if self.isVisible():
            self._pages[self.tabs.currentIndex()].refresh()

    def _enable(self) -> None:
        if self.isVisible():
            self._pages[self.tabs.currentIndex()].enable()
