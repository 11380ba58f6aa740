"""The Coverage page: which levels, loads or bearings still lack independent runs."""

from PySide6.QtWidgets import QCheckBox, QHeaderView, QSpinBox, QStackedWidget, QTableView, QWidget

from acquisition.campaigns.coverage import LABELS, Cell, Coverage, coverage, tag_names
from acquisition.sessions.library import Entry
from acquisition.sessions.origins import runs_of
from acquisition.sessions.search import search
from gui import widgets, wording
from gui.background import Reader
from gui.campaign.coverage_grid import CoverageGrid
from gui.session_list import search_field
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import UserError, _

_LIKELY_AXES = ("plot", "bearing_id", "load", "rpm", "scheme")


class CoveragePage(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._campaign = shell, shell.campaign
        self._is_chosen_by_hand = False
        self._was_rehearsal: bool | None = None
        self.down, self.across = widgets.ComboBox(10), widgets.ComboBox(10)
        self.wanted = QSpinBox(minimum=1, maximum=1000, value=1)
        self.wanted.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.query, self.simulated = search_field(), QCheckBox(_("Count simulated runs"))
        self.model, self.grid = CoverageGrid(self), QTableView()
        self.grid.setAccessibleName(_("Coverage"))
        self.grid.setModel(self.model)
        self.grid.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.grid.setTabKeyNavigation(False)
        self.grid.setCornerButtonEnabled(False)
        self.grid.verticalHeader().setDefaultSectionSize(48)
        self.grid.verticalHeader().setMaximumWidth(260)
        self.grid.horizontalHeader().setMinimumSectionSize(104)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.summary = widgets.label("", "muted", wrap=True)
        self.title, self.detail = widgets.label("", "title", True), widgets.label("", "muted", True)
        self.sessions = Table()
        self.sessions.setAccessibleName(_("Sessions"))
        self.review = widgets.button(_("Review"), self._review, "folder-search-outline")
        self.make_next = widgets.button(_("Make it next"), self._make_next, "arrow-right-bold")
        actions = widgets.row(self.review, self.make_next)
        side = widgets.column(self.title, self.detail, self.sessions, actions, margin=12)
        card = widgets.panel(side, "card")
        card.setFixedWidth(350)
        advice = _("Record, import or plan some runs, and choose two tags that they carry.")
        self._pages = QStackedWidget()
        self._pages.addWidget(widgets.empty_view(_("Nothing to count"), advice))
        self._pages.addWidget(self.grid)
        controls = widgets.row(
            widgets.captioned(_("Down"), self.down),
            widgets.captioned(_("Across"), self.across),
            widgets.captioned(_("Runs wanted"), self.wanted),
            widgets.captioned(_("Only these sessions"), self.query),
        )
        controls.setStretch(3, 1)
        foot = widgets.row(widgets.grows(self.summary), self.simulated)
        left = widgets.column(controls, self._pages, foot)
        left.setStretchFactor(self._pages, 1)
        self.setLayout(widgets.column(8, widgets.row(left, card, spacing=12), spacing=0))
        for box in (self.down, self.across):
            box.currentIndexChanged.connect(self._choose_axes)
        for signal in (self.wanted.valueChanged, self.query.textChanged, self.simulated.clicked):
            signal.connect(self.refresh)
        self.grid.selectionModel().currentChanged.connect(self._show_cell)
        self.grid.activated.connect(
            lambda: (self.review if self._cell.runs else self.make_next).click()
        )
        self.sessions.opened.connect(self._review)
        self._compared: list[Entry] = []
        self._reader = Reader(self)
        self._reader.done.connect(self.refresh)

    def refresh(self) -> None:
        self._compare_samples()
        campaign, before = self._campaign, self._place()
        if self._was_rehearsal != campaign.is_rehearsal:
            self._was_rehearsal = campaign.is_rehearsal
            self.simulated.setChecked(campaign.is_rehearsal)
        found = search(self._shell.library.entries, self.query.text())
        entries = [
            e
            for e in found
            if e.metadata and (self.simulated.isChecked() or not e.metadata.simulated)
        ]
        self._offer_axes(tag_names(entries, campaign.listed))
        try:
            axes = self.down.currentData(), self.across.currentData()
            counted = coverage(entries, *axes, campaign.listed, at_once=True)
            text = _("Sessions cut or replayed from one recording count once; keep=no never.")
        except UserError as error:
            counted, text = Coverage([], [], {}, 0), str(error)
        if counted.unplaced:
            text += " " + _("Without one of the two: {sessions}.").format(
                sessions=wording.sessions(counted.unplaced)
            )
        self.summary.setText(text)
        self.model.show(counted, self.wanted.value())
        self._pages.setCurrentIndex(bool(counted.cells))
        if before and before[0] in counted.rows and before[1] in counted.columns:
            place = counted.rows.index(before[0]), counted.columns.index(before[1])
            self.grid.setCurrentIndex(self.model.index(*place))
        self._show_cell()

    def _compare_samples(self) -> None:
        """Parts of one run that came in plain files are known only by their samples."""
        if self.isVisible() and (entries := self._shell.library.entries) is not self._compared:
            self._compared = entries
            finished = [entry for entry in entries if not entry.is_recording]
            self._reader.start(lambda progress: runs_of(finished, progress))

    def enable(self) -> None:
        self.make_next.setEnabled(bool(self._cell.owed) and not self._shell.bench.is_recording)

    @property
    def _cell(self) -> Cell:
        index = self.grid.currentIndex()
        return self.model.coverage.at(index.row(), index.column())

    def _place(self) -> tuple[str, str] | None:
        index, counted = self.grid.currentIndex(), self.model.coverage
        if not index.isValid():
            return None
        return counted.rows[index.row()], counted.columns[index.column()]

    def _offer_axes(self, tags: list[str]) -> None:
        choices = [(_("Labels"), LABELS), *((tag, tag) for tag in tags)]
        grid = list(plan.scheme.grid) if (plan := self._campaign.plan) else []
        likely_down = (*grid[:1], *_LIKELY_AXES) if len(grid) > 1 else _LIKELY_AXES
        down = next((tag for tag in (*likely_down, *tags) if tag in tags), LABELS)
        across = next((tag for tag in grid if tag != down), LABELS)
        for box, likely in ((self.down, down), (self.across, across)):
            box.offer(choices)
            if not self._is_chosen_by_hand:
                box.blockSignals(True)
                box.setCurrentIndex(box.findData(likely))
                box.blockSignals(False)

    def _choose_axes(self) -> None:
        self._is_chosen_by_hand = True
        self.refresh()

    def _show_cell(self) -> None:
        cell, place = self._cell, self._place()
        self.title.setText(" · ".join(place) if place else _("Choose a cell"))
        text = _("{sessions}; independent runs: {runs:,}.").format(
            sessions=wording.sessions(len(cell.sessions)), runs=cell.runs
        )
        owed = _("The run list owes none here.")
        if cell.owed:
            owed = _("First owed: {title}.").format(title=cell.owed[0].title)
            if cell.owed[0] is self._campaign.next:
                owed = _("The next run is {title}.").format(title=cell.owed[0].title)
        self.detail.setText(f"{text} {owed}" if place else _("Its sessions are listed here."))
        self.sessions.fill([Column(_("Session"), lambda e: e.metadata.name)], cell.sessions, 0)
        self.review.setEnabled(bool(cell.sessions))
        self.enable()

    def _review(self) -> None:
        entry = self.sessions.rows[max(self.sessions.currentIndex().row(), 0)]
        self._shell.review_wanted.emit(entry.path, None)

    def _make_next(self) -> None:
        self._campaign.make_next(self._cell.owed[0])
