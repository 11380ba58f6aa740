"""Looking for devices, and offering what was found."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from acquisition.sources import KINDS
from acquisition.sources.device import Found
from acquisition.sources.discovery import Discovery
from analysis.jobs import Outcome
from gui import widgets
from gui.job_bar import JobBar
from gui.setup.forms import card, say
from resources.messages import _

_JOB = "discovery"


class FoundDevices(QWidget):
    wanted = Signal(object)  # A `[[sources]]` table.
    closed = Signal()

    def __init__(self, jobs: JobBar) -> None:
        super().__init__()
        self._jobs = jobs
        self.summary = widgets.label(wrap=True)
        self.remarks = widgets.label(role="muted", wrap=True)
        self._rows: list[QWidget] = []
        self._column = widgets.column(spacing=6)
        self.again = widgets.button(_("Look again"), self.search, "refresh")
        close = widgets.icon_button("close", _("Close"), self.closed.emit)
        title = widgets.label(_("Devices on this computer"), "title")
        advice = _("The network is never searched. Add TCP, UDP and Modbus TCP devices by hand.")
        parts = self.summary, self._column, self.remarks, widgets.label(advice, "muted", True)
        self.setLayout(widgets.column(card(widgets.row(title, None, self.again, close), *parts)))

    def search(self) -> None:
        self.show_discovery(Discovery())
        say(self.summary, _("Looking…"))
        self.again.setEnabled(False)
        function = "acquisition.sources.discovery:discover_devices"
        self._jobs.start(_JOB, _("Looking for devices"), function, {}, self._searched)

    def show_discovery(self, discovery: Discovery) -> None:
        for row in self._rows:
            row.hide()
            row.deleteLater()
        uses: dict[str, list[Found]] = defaultdict(list)  # One port may be any of several kinds.
        for found in discovery.found:
            uses[found.title].append(found)
        self._rows = [self._row(title, offers) for title, offers in uses.items()]
        for row in self._rows:
            self._column.addWidget(row)
        nothing = _("Nothing was found. Check the cable and the power, then look again.")
        say(self.summary, "" if uses else nothing)
        say(self.remarks, "\n".join(discovery.remarks), "warning")
        self.again.setEnabled(True)

    def _searched(self, outcome: Outcome) -> None:
        self.show_discovery(outcome.result or Discovery())
        if outcome.result is None:
            say(self.summary, outcome.problem or _("The search was cancelled."), "warning")

    def _row(self, title: str, offers: list[Found]) -> QWidget:
        buttons = [
            widgets.button(
                _("Add as {kind}").format(kind=KINDS[found.table["kind"]].title),
                partial(self.wanted.emit, found.table),
                "plus",
            )
            for found in offers
        ]
        name = widgets.label(title, "heading", wrap=True)
        return widgets.panel(widgets.column(name, widgets.row(*buttons, None), margin=10), "card")
