"""Mining a table: open it, check its columns, find rules, and store them as a model."""

from datetime import datetime
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QTabWidget, QWidget

from analysis.jobs import Outcome
from analysis.model_store import SUFFIX
from analysis.quality.mining import TooManyRules
from analysis.quality.rules import MinedRules
from configs.preferences import models_folder
from gui import widgets
from gui.icons import set_icon
from gui.quality.column_editor import ColumnEditor
from gui.quality.rule_rows import RulesAndRows
from gui.quality.search_panel import SearchPanel
from gui.quality.source import OpenTable, TableSource
from gui.shell import Shell
from resources.messages import UserError, _

_JOB = "mine"
_STORE_JOB = "store rules"


class Miner(QWidget):
    left = Signal()
    stored = Signal(Path)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.rules: MinedRules | None = None
        self.source, self.search = TableSource(shell, "table", propose=True), SearchPanel()
        self.editor, self.results = ColumnEditor(shell), RulesAndRows(shell)
        self.store = QPushButton(_("Store as a model"))
        self.store.setEnabled(False)
        set_icon(self.store, "chevron-down")
        self.store.setToolTip(_("Keep rules, to flag the rows at risk in other tables."))
        self.store.setMenu(QMenu(self))
        self.store.menu().aboutToShow.connect(self._offer_to_store)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.editor, _("Columns and limits"))
        self.tabs.addTab(self.results, _("Rules"))
        side = widgets.panel(widgets.column(self.search), "card")
        side.setFixedWidth(280)
        advice = _(
            "Find which conditions go with which results. Open a CSV or Excel table with a row for "
            "each test, or use the library at a row for each run."
        )
        self._pages = QStackedWidget()
        empty = widgets.empty_view(_("Mine a table"), advice, *self.source.buttons("primary"))
        self._pages.addWidget(empty)
        self._pages.addWidget(widgets.panel(widgets.row(side, self.tabs, spacing=12)))
        self.back = widgets.button(_("Models"), self.left.emit, "arrow-left")
        top = widgets.row(self.back, 8, widgets.grows(self.source), self.store)
        layout = widgets.column(top, self._pages, margin=8)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self._headings: list[str] = []
        self.source.opened.connect(self._show_table)
        self.editor.changed.connect(lambda: self.search.offer(self.editor.columns))
        self.search.mine_wanted.connect(self._mine_or_cancel)
        shell.jobs.changed.connect(self._show_mining)

    def mine(self) -> None:
        banners, opened, form = self._shell.banners, self.source.current, self.editor.form
        assert opened is not None
        banners.clear(_JOB)
        form.finish_typing()
        try:
            if form.mistake:
                self.tabs.setCurrentWidget(self.editor)
                raise UserError(f"{form.title.text()}: {form.mistake}")
            settings, columns = self.search.settings(), [*self.editor.given.values()]
        except UserError as error:
            banners.post(_JOB, str(error), "warning")
            return
        arguments = {"kept": opened.kept, "settings": settings, "columns": columns}
        function = "analysis.quality.kept:mine_kept"
        self._shell.jobs.start(_JOB, _("Mining rules"), function, arguments, self._show_outcome)

    def store_rules(self, rules: MinedRules) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                banners.post(_STORE_JOB, outcome.problem)
            elif not outcome.cancelled:
                self.stored.emit(path)
                done = _('Rules stored as "{name}": {count:,}.')
                text = done.format(name=path.stem, count=len(rules))
                banners.post(_STORE_JOB, text, "good", widgets.button(_("Open the model"), show))

        def show() -> None:
            banners.clear(_STORE_JOB)
            self.left.emit()

        banners, name = self._shell.banners, Path(rules.source).stem
        name = sanitize_filename(f"{datetime.now():%Y-%m-%d %H.%M.%S} {name}", "-", max_len=90)
        path = models_folder() / (name + SUFFIX)
        function, arguments = "analysis.quality.stored:store_rules", {"rules": rules, "path": path}
        self._shell.jobs.start(_STORE_JOB, _("Storing rules"), function, arguments, ended)

    def _show_table(self, opened: OpenTable) -> None:
        self._shell.jobs.drop(_JOB)
        self._shell.banners.clear(_JOB)
        self.editor.show_table(opened)
        if (headings := [series.heading for series in opened.table.series]) != self._headings:
            self._headings = headings
            self.search.results.line.clear()
            self.search.conditions.line.clear()
            self.search.change(outcomes_only=any(c.role == "outcome" for c in opened.columns))
        self._show_rules(None)
        self._pages.setCurrentIndex(1)

    def _mine_or_cancel(self) -> None:
        if self._shell.jobs.is_running(_JOB):
            self._shell.jobs.cancel(_JOB)
        else:
            self.mine()

    def _show_mining(self) -> None:
        running = self._shell.jobs.is_running(_JOB)
        self.search.mine.setText(_("Cancel") if running else _("Find rules"))

    def _show_outcome(self, outcome: Outcome) -> None:
        if outcome.problem:
            self._shell.banners.post(_JOB, outcome.problem)
        elif isinstance(outcome.result, TooManyRules):
            self._offer_support(outcome.result)
        elif not outcome.cancelled:
            self.editor.show_proposed(outcome.result.columns)
            self._show_rules(outcome.result)

    def _offer_support(self, refusal: TooManyRules) -> None:
        def use() -> None:
            self.search.change(min_support=percent)
            self.mine()

        buttons = []
        if percent := float(f"{100 * (refusal.suggested_support or 0):.6g}"):
            text = _("Use {percent:g} % support").format(percent=percent)
            buttons.append(widgets.button(text, use, role="primary"))
        self._shell.banners.post(_JOB, str(refusal), "warning", *buttons)

    def _show_rules(self, rules: MinedRules | None) -> None:
        self.rules, opened = rules, self.source.current
        self.store.setEnabled(bool(rules))
        self.tabs.setTabEnabled(1, rules is not None)
        self.tabs.setCurrentIndex(int(rules is not None))
        if rules is not None and opened is not None:
            notes = [note for note in rules.notes if note not in opened.table.notes]
            self.results.show_rules(rules, opened.table, " ".join(notes), opened.name)

    def _offer_to_store(self) -> None:
        assert self.rules is not None
        best, listed = self.rules.fit_to_flag(), self.rules.take(self.results.workspace.table.rows)
        title = _("The key rules ({count:,})")
        if not best.is_key.any():
            title = _("The rules that warn of something ({count:,})")
        menu = self.store.menu()
        menu.clear()
        menu.addAction(title.format(count=len(best)), lambda: self.store_rules(best))
        title = _("The rules now listed ({count:,})").format(count=len(listed))
        menu.addAction(title, lambda: self.store_rules(listed)).setEnabled(bool(listed))
