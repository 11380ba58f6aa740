"""The files that are about to be imported, each with its preview and its open questions."""

from typing import cast

from PySide6.QtCore import QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QHeaderView, QWidget

from acquisition.formats.declaring import declared_channels
from acquisition.formats.file_tags import merged_tags
from acquisition.formats.finding import shared_depth
from acquisition.formats.options import Item
from acquisition.formats.preview import AHEAD_FILES, Preview
from analysis.jobs import Outcome
from gui import widgets
from gui.importing.answers import Answers
from gui.importing.channel_table import NAME
from gui.importing.preview_view import PreviewView
from gui.importing.rows import Row
from gui.importing.tag_fields import TagFields, as_text
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import UserError, _, ngettext

_JOB = "preview"


class ImportDialog(QDialog):
    import_wanted = Signal(object, dict, str)  # Items, tags for them all, and a pattern.

    def __init__(self, shell: Shell) -> None:
        super().__init__(cast(QWidget, shell.parent()))
        self.setWindowTitle(_("Import"))
        self._jobs = shell.jobs
        self._chosen: Row | None = None
        self._reading: list[tuple[Row, Item]] = []
        self._depth = 0  # Of the folder that holds all the files.
        self.files, self.view, self.answers = Table(), PreviewView(), Answers()
        self.files.setSortingEnabled(False)
        self.files.setWordWrap(False)
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tags, self.passed_over = TagFields(), widgets.ShortLine("muted")
        self.problem = widgets.label(wrap=True)
        widgets.set_tone(self.problem, "error")
        # Previews come by the hundred, and restating goes through every row.
        self._restater = QTimer(self, singleShot=True, interval=0)
        self._restater.timeout.connect(self._restate)
        self.go = widgets.button(_("Import"), self._import, "import", "primary")
        self.remove = widgets.button(_("Leave this file out"), self._remove)
        close = widgets.button(_("Cancel"), self.reject)
        for button in (self.go, self.remove, close):
            button.setAutoDefault(False)  # Enter in a field must not start the import.
        body = widgets.row(self.files, widgets.column(self.answers, self.view), spacing=14)
        body.setStretch(0, 5)
        body.setStretch(1, 6)
        buttons = widgets.row(self.remove, 6, self.passed_over, close, self.go)
        buttons.setStretch(2, 1)
        whole = widgets.column(body, self.tags, self.problem, buttons, margin=14)
        whole.setStretch(0, 1)
        self.setLayout(whole)
        self.resize(QSize(1180, 760).boundedTo(self.screen().availableSize() - QSize(40, 80)))
        # To the left, so that Record and Stop stay in reach on a small screen.
        self.move(cast(QWidget, shell.parent()).pos() + QPoint(12, 12))
        self.files.chosen.connect(self._choose)
        self.answers.changed.connect(self._answer)
        self.view.channels.typed.connect(self._declare)
        self.tags.changed.connect(self._restater.start)
        self._jobs.interim.connect(self._take)
        self.finished.connect(lambda: self._show([]))

    @property
    def rows(self) -> list[Row]:
        return self.files.rows

    def add(self, items: list[Item], passed_over: str = "") -> None:
        known = {row.key for row in self.rows}
        new = [row for row in map(Row, items) if row.key not in known]
        self.passed_over.show_text(passed_over)
        self.passed_over.setToolTip(widgets.tooltip(passed_over))
        self.show()
        self._show(self.rows + new, len(self.rows) if new else 0)
        self.raise_()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete and self.files.hasFocus():
            self._remove()
        else:
            super().keyPressEvent(event)

    def _show(self, rows: list[Row], place: int = 0) -> None:
        paths = [row.listed.path for row in rows]
        self._depth = shared_depth({path.parts[:-1] for path in paths})
        columns = [
            Column(_("File"), lambda row: "/".join(row.listed.path.parts[self._depth :])),
            Column(_("Tags"), self._tags_cell, hue=self._tags_hue),
            Column(_("State"), lambda row: row.state[0], hue=lambda row: row.state[1]),
        ]
        self.files.fill(columns, rows, wide_column=0)
        header = self.files.horizontalHeader()
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Fixed)  # States come and go.
        header.resizeSection(2, self.fontMetrics().horizontalAdvance(_("ready, see notes")) + 30)
        self.tags.set_paths(paths)
        self._chosen = None
        self._say("")
        if rows:
            self.files.selectRow(min(place, len(rows) - 1))
        else:
            self._jobs.drop(_JOB)
            self.tags.typed.clear()
            self.tags.pattern.clear()
        self._count()

    def _tags_cell(self, row: Row) -> str | None:
        if self.tags.misses(row.listed):
            return _("does not fit the pattern")
        return " · ".join(self.tags.tags_of(row.listed).values()) or None

    def _tags_hue(self, row: Row) -> str:
        return "orange" if self.tags.misses(row.listed) else "text"

    def _choose(self, row: Row) -> None:
        self._chosen = row
        self.answers.show_options(row.answers)
        self._show_chosen(row)
        is_next = self._jobs.is_running(_JOB) and self._reading and self._reading[0][0] is row
        if row.preview is None and not is_next:
            self._read()

    def _show_chosen(self, row: Row) -> None:
        self.answers.offer_columns(row.columns)
        self.view.show_preview(row.preview)
        self._show_declared(row)
        self._restater.start()

    def _show_declared(self, row: Row) -> bool:
        """False, with the reason shown, where the names cannot stand."""
        if not (row.preview and (metadata := row.preview.metadata)):
            return True
        item, channels, problem = row.item, metadata.channels, ""
        try:
            channels = declared_channels(channels, item.options, item.path, where_present=True)
        except UserError as error:
            problem = str(error)
        self.view.show_declared(channels)
        self._say(problem)
        return not problem

    def _declare(self, channel: str, column: int, text: str) -> None:
        if (chosen := self._chosen) is None:
            return
        given = chosen.names if column == NAME else chosen.units
        before = dict(given)
        given[channel] = text
        if not self._show_declared(chosen):
            given.clear()
            given.update(before)
        elif self.answers.for_all.isChecked():
            for row in self.rows:
                # "column 2" of another kind of file is another channel.
                is_alike = row.listed.path.suffix.lower() == chosen.listed.path.suffix.lower()
                if is_alike and row.columns in ([], chosen.columns):
                    (row.names if column == NAME else row.units)[channel] = text

    def _read(self) -> None:
        """Preview the chosen file first. A process of its own keeps the live view smooth."""
        place = max(self.files.currentIndex().row(), 0)
        unread = [row for row in self.rows[place:] + self.rows[:place] if row.preview is None]
        self._reading = [(row, row.item) for row in unread[:AHEAD_FILES]]
        arguments = {"items": [item for _row, item in self._reading]}
        function = "acquisition.formats.preview:preview_items"
        self._jobs.start(_JOB, _("Reading files"), function, arguments, self._read_ended)

    def _take(self, job: str, shown: tuple[Item, Preview]) -> None:
        if job == _JOB and self._reading and self._reading[0][1] == shown[0]:
            row = self._reading.pop(0)[0]
            row.take(shown[1])
            self._restater.start()
            if row is self._chosen:
                self._show_chosen(row)
                if shown[1].needs and not self.tags.isAncestorOf(self.focusWidget()):
                    self.answers.ask(shown[1].needs)

    def _restate(self) -> None:
        self.files.refill(self.rows)
        self._count()
        if (row := self._chosen) and row.preview and row.preview.metadata:
            tags = merged_tags(row.preview.metadata.tags, self.tags.tags_of(row.listed))
            self.view.show_tags(as_text(tags))

    def _read_ended(self, outcome: Outcome) -> None:
        if outcome.problem and self._reading:  # That file brought the reader down.
            self._take(_JOB, (self._reading[0][1], Preview(problem=outcome.problem)))
            if self._reading:
                self._read()

    def _answer(self) -> bool:
        try:
            answers = self.answers.options()
        except UserError as error:
            self._say(str(error))
            return False
        self._say("")
        if self._chosen is None or answers == self._chosen.answers:
            return True
        # Only what was changed goes to the other files, which may have answers of their own.
        changes = dict(pair for pair in answers if pair not in list(self._chosen.answers))
        for row in self.rows if self.answers.for_all.isChecked() else [self._chosen]:
            row.follow(self._chosen, changes)
        self.files.refill(self.rows)
        self.view.show_preview(None)
        self._count()
        self._read()
        return True

    def _remove(self) -> None:
        if rest := [row for row in self.rows if row is not self._chosen]:
            self._show(rest, self.files.currentIndex().row())
        else:
            self.reject()

    def _usable(self) -> list[Row]:
        return [row for row in self.rows if not (row.preview and row.preview.problem)]

    def _count(self) -> None:
        count = len(self._usable())
        text = ngettext("Import {count:,} file", "Import {count:,} files", count)
        self.go.setText(text.format(count=count))
        self.go.setEnabled(bool(count))

    def _import(self) -> None:
        try:
            tags, pattern = self.tags.checked()
        except UserError as error:
            self._say(str(error))
            return
        if not self._answer():
            return
        self._jobs.drop(_JOB)
        self.import_wanted.emit([row.item for row in self._usable()], tags, pattern)
        if waiting := [row for row in self.rows if row.preview and row.preview.needs]:
            self._show(waiting)
        else:
            self.accept()

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
