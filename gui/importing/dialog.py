"""The files that are about to be imported, each with its preview and its open questions."""

from dataclasses import dataclass, replace
from typing import cast

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from acquisition.formats.options import NO_OPTIONS, ImportOptions, Item
from acquisition.formats.preview import Preview
from analysis.jobs import Outcome
from configs.pairs import pairs
from gui import widgets
from gui.importing.answers import Answers
from gui.importing.preview_view import PreviewView
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import UserError, _, ngettext

_JOB = "preview"


@dataclass(eq=False)
class Row:
    listed: Item
    answers: ImportOptions = NO_OPTIONS
    preview: Preview | None = None

    @property
    def item(self) -> Item:
        """The rate that a manifest gives for a file goes before the answers."""
        own, answers = self.listed.options, self.answers.model_dump(exclude_defaults=True)
        answers["rate_hz"] = own.rate_hz or self.answers.rate_hz
        return replace(self.listed, options=own.model_copy(update=answers))

    @property
    def state(self) -> tuple[str, str]:
        """In a word, and in a colour of the theme."""
        if self.preview is None:
            return _("not read yet"), "muted"
        if self.preview.needs:
            return _("needs an answer"), "orange"
        if self.preview.metadata is None:
            return _("cannot be read"), "red"
        return (_("ready, see notes") if self.preview.metadata.notes else _("ready")), "green"


class ImportDialog(QDialog):
    import_wanted = Signal(list, dict)  # Items, and tags for them all.

    def __init__(self, shell: Shell) -> None:
        super().__init__(cast(QWidget, shell.parent()))
        self.setWindowTitle(_("Import"))
        self._jobs = shell.jobs
        self._chosen: Row | None = None
        self._reading: list[Row] = []
        self.files, self.view, self.answers = Table(), PreviewView(), Answers()
        self.files.setFixedWidth(340)
        self.files.setSortingEnabled(False)
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tags = QLineEdit(placeholderText=_("Such as: rig=3; fault=inner"))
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
        self.setLayout(
            widgets.column(
                widgets.row(
                    widgets.column(self.files, self.remove),
                    widgets.column(self.answers, self.view),
                    spacing=14,
                ),
                self.problem,
                widgets.row(widgets.label(_("Tags")), self.tags, 20, close, self.go),
                margin=14,
            )
        )
        self.resize(1060, 620)
        self.files.chosen.connect(self._choose)
        self.answers.changed.connect(self._answer)
        self._jobs.interim.connect(self._take)
        self.finished.connect(lambda: self._show([]))

    @property
    def rows(self) -> list[Row]:
        return self.files.rows

    def add(self, items: list[Item]) -> None:
        known = {repr(row.listed) for row in self.rows}
        new = [Row(item) for item in items if repr(item) not in known]
        self._show(self.rows + new, len(self.rows) if new else 0)
        self.show()
        self.raise_()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete and self.files.hasFocus():
            self._remove()
        else:
            super().keyPressEvent(event)

    def _show(self, rows: list[Row], place: int = 0) -> None:
        columns = [
            Column(_("File"), lambda row: row.listed.path.name),
            Column(_("State"), lambda row: row.state[0], hue=lambda row: row.state[1]),
        ]
        self.files.fill(columns, rows, wide_column=0)
        self._chosen = None
        self._say("")
        if rows:
            self.files.selectRow(min(place, len(rows) - 1))
        else:
            self._jobs.drop(_JOB)
            self.tags.clear()
        self._count()

    def _choose(self, row: Row) -> None:
        self._chosen = row
        self.answers.show_options(row.answers)
        self.view.show_preview(row.preview)
        is_next = self._jobs.is_running(_JOB) and self._reading[:1] == [row]
        if row.preview is None and not is_next:
            self._read()

    def _read(self) -> None:
        """Preview the chosen file first. A process of its own keeps the live view smooth."""
        unread = [row for row in self.rows if row.preview is None]
        self._reading = sorted(unread, key=lambda row: row is not self._chosen)
        arguments = {"items": [row.item for row in self._reading]}
        function = "acquisition.formats.preview:preview_items"
        self._jobs.start(_JOB, _("Reading files"), function, arguments, self._read_ended)

    def _take(self, job: str, shown: tuple[Item, Preview]) -> None:
        if job == _JOB and self._reading and self._reading[0].item == shown[0]:
            row = self._reading.pop(0)
            row.preview = shown[1]
            self._restater.start()
            if row is self._chosen:
                self.view.show_preview(row.preview)
                if row.preview.needs:
                    self.answers.ask(row.preview.needs)

    def _restate(self) -> None:
        self.files.refill(self.rows)
        self._count()

    def _read_ended(self, outcome: Outcome) -> None:
        if outcome.problem and self._reading:  # That file brought the reader down.
            self._take(_JOB, (self._reading[0].item, Preview(problem=outcome.problem)))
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
            has_own_rate = row.preview and row.preview.metadata and not row.answers.rate_hz
            if has_own_rate and set(changes) == {"rate_hz"} and row is not self._chosen:
                continue
            row.answers, row.preview = row.answers.model_copy(update=changes), None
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
            typed = self.tags.text().replace("；", ";").split(";")
            tags = pairs([text for text in typed if text.strip()], _("A tag"))
        except UserError as error:
            self._say(str(error))
            return
        if not self._answer():
            return
        self._jobs.drop(_JOB)
        self.import_wanted.emit([row.item for row in self._usable()], tags)
        if waiting := [row for row in self.rows if row.preview and row.preview.needs]:
            self._show(waiting)
        else:
            self.accept()

    def _say(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
