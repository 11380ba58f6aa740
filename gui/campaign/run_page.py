"""The Run list page: the plan, and how far it has come."""

from contextlib import suppress

from PySide6.QtWidgets import QStackedWidget, QWidget

from acquisition.campaigns.plan import load_plan, plan_files
from acquisition.campaigns.run_list import ListedRun
from acquisition.recording.run_check import set_aside
from gui import widgets
from gui.campaign import wording
from gui.campaign.control import TOPIC
from gui.campaign.plan_form import PlanForm
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import UserError, _, explain

_HUES = {"owed": "muted", "again": "orange", "recording": "red", "done": "green"}


class RunPage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._campaign = shell, shell.campaign
        self._plan = self._campaign.plan
        self.lists = widgets.ComboBox(14)
        self.form, self.table = PlanForm(shell), Table()
        self.table.setAccessibleName(_("Run list"))
        self.progress, self.note = widgets.label(role="title"), widgets.label("", "muted", True)
        self.make_next = widgets.button(_("Make it next"), self._make_next, "arrow-right-bold")
        self.repeat = widgets.button(_("Repeat"), self._repeat, "restore")
        self.repeat.setToolTip(_("Tag its session keep=no, and owe the run again."))
        self.review = widgets.button(_("Review"), self._review, "folder-search-outline")
        self.resume = widgets.button(_("Follow it"), self._resume, role="primary")
        left = widgets.column(widgets.captioned(_("Run list"), self.lists), self.form, margin=12)
        card = widgets.panel(left, "card")
        card.setFixedWidth(390)
        actions = self.resume, self.make_next, self.repeat, self.review
        head = widgets.row(self.progress, widgets.STRETCH, *actions)
        advice = _(
            "Enter the plots or bearings at the left. Each run then gets its name and tags by "
            "itself, and the Live view shows what comes next."
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(widgets.empty_view(_("No run list"), advice))
        self._pages.addWidget(widgets.panel(widgets.column(head, self.note, self.table)))
        self.setLayout(widgets.column(8, widgets.row(card, self._pages, spacing=12), spacing=0))
        columns = [
            Column(_("No."), lambda item: item.run.number, "d"),
            Column(_("State"), self._state, hue=self._hue),
            Column(_("Run"), lambda item: item.run.title),
            Column(_("Session"), lambda item: i[0].path.name if (i := item.sessions) else None),
        ]
        self.table.setSortingEnabled(False)
        self.table.fill(columns, [], 3)
        self.table.fix_widths([55, 150, 330])
        self.table.chosen.connect(self.enable)
        self.table.opened.connect(self._open)
        self.lists.activated.connect(lambda: self._campaign.follow(self.lists.currentData()))

    def refresh(self) -> None:
        campaign, plan = self._campaign, self._campaign.plan
        if plan is not self._plan:
            self._plan = plan
            self.form.show_plan()
            self.table.setCurrentIndex(self.table.model().index(-1, -1))
        names = []
        for path in plan_files(self._shell.library.folder):
            with suppress(UserError, OSError):
                names.append(load_plan(path).name)
        self.lists.offer([(_("None; make a new one"), ""), *((name, name) for name in names)])
        self.lists.setCurrentIndex(max(self.lists.findData(plan.name if plan else ""), 0))
        self._pages.setCurrentIndex(plan is not None)
        self.table.refill(campaign.listed)
        self.progress.setText(wording.progress(campaign.listed))
        note, tone = _("Record takes the next run. A kept run ticks itself off."), ""
        if not campaign.is_followed:
            note = _("Record is not following this list: another scheme is chosen, or a replay.")
            tone = "warning"
        elif campaign.is_rehearsal:
            note = _("Rehearsal. Simulated runs tick nothing off for the real rig.")
        self.note.setText(note)
        widgets.set_tone(self.note, tone)
        self.resume.setVisible(not campaign.is_followed)
        self.enable()

    def enable(self) -> None:
        bench, item = self._shell.bench, self._chosen
        is_idle = not (bench.is_recording or bench.is_switching_run)
        for control in (self.lists, self.form.make, self.resume):
            control.setEnabled(is_idle)
        self.make_next.setEnabled(is_idle and item is not None and item.is_owed)
        self.repeat.setEnabled(item is not None and item.state == "done")
        self.review.setEnabled(item is not None and bool(item.sessions))

    @property
    def _chosen(self) -> ListedRun | None:
        row = self.table.currentIndex().row()
        return self.table.rows[row] if 0 <= row < len(self.table.rows) else None

    def _state(self, item: ListedRun) -> str:
        if item.run is not self._campaign.next:
            return wording.state(item)
        return "▶ " + (_("next, again") if item.sessions else _("next"))

    def _hue(self, item: ListedRun) -> str:
        return "accent" if item.run is self._campaign.next else _HUES[item.state]

    def _resume(self) -> None:
        self._campaign.follow(self.lists.currentData())

    def _open(self, item: ListedRun) -> None:
        (self.make_next if item.is_owed else self.review).click()

    def _make_next(self) -> None:
        if item := self._chosen:
            self._campaign.make_next(item.run)

    def _review(self) -> None:
        if item := self._chosen:
            self._shell.review_wanted.emit((item.kept or item.sessions)[0].path, None)

    def _repeat(self) -> None:
        paths = [entry.path for entry in self._chosen.kept] if self._chosen else []
        try:
            for path in paths:
                set_aside(path)
        except (UserError, OSError) as error:
            self._shell.banners.post(TOPIC, explain(error))
        self._shell.library.update(*paths)
