"""Every stored model and version: their scores, two side by side, and what can be done to them."""

from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QWidget

from analysis import shelf
from analysis.shelf import Shelved
from configs.preferences import models_folder
from gui import widgets
from gui.background import Reader
from gui.diagnose.model_actions import ModelActions
from gui.diagnose.model_facts import caveat, engine_title, share_of, side_by_side
from gui.shell import Shell
from gui.tables import Column, Table
from resources.messages import _


def _of_card(value: Callable[[Any], object]) -> Callable[[Shelved], object]:
    return lambda one: value(one.card) if one.card else None


def _remarks(one: Shelved) -> str:
    if one.card is None:
        return _("unreadable")
    words = _("not in use") * (not one.in_use), _("simulated") * one.card.simulated
    return ", ".join(filter(None, words))


_COLUMNS = [
    Column(_("Model"), lambda one: one.name, hue=lambda one: "text" if one.in_use else "muted"),
    Column(_("Version"), lambda one: one.version, "d"),
    Column(_("Engine"), _of_card(engine_title)),
    Column(_("Trained"), _of_card(lambda card: f"{card.trained_at:%Y-%m-%d %H:%M}")),
    Column(_("Sessions"), _of_card(lambda card: len(card.sessions)), ","),
    Column(_("Right"), lambda one: share_of(one, "right"), ".1%", meaning=_("When held out")),
    Column(_("Wrong"), lambda one: share_of(one, "wrong"), ".1%", meaning=_("When held out")),
    Column("", _remarks, hue=lambda one: "muted" if one.card else "red"),
]


class ModelsPage(QWidget):
    model_wanted = Signal(Path)
    changed = Signal(object, object)  # A model's old path and its new one. Either may be None.

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._wanted: Path | None = None
        self.table, self.facts, self.sessions = Table(), Table(), Table()
        for table in (self.table, self.facts, self.sessions):
            table.setWordWrap(False)
        for table in (self.table, self.sessions):  # Their names differ at the ends.
            table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.sessions.setFixedWidth(290)
        self.tools = ModelActions(shell)
        self.note = widgets.label(role="caption", wrap=True)
        below = widgets.row(self.facts, self.sessions)
        layout = widgets.column(4, self.tools, self.table, self.note, below, spacing=6)
        layout.setStretchFactor(self.table, 2)
        layout.setStretchFactor(below, 3)
        self.setLayout(layout)
        self._reader = Reader(self)
        self._reader.done.connect(self._fill)
        self._reader.failed.connect(self.note.setText)
        self.table.selectionModel().selectionChanged.connect(self._show_chosen)
        self.table.model().modelReset.connect(self._show_chosen)
        self.table.opened.connect(lambda: self.tools.open.click())
        self.sessions.opened.connect(self._open_session)
        self.tools.model_wanted.connect(self.model_wanted)
        self.tools.changed.connect(self.changed)
        self.tools.changed.connect(lambda _old, new: self.refresh(new))
        self.tools.trash.toggled.connect(lambda: self.refresh(None))

    @property
    def selected(self) -> list[Shelved]:
        rows = sorted(index.row() for index in self.table.selectionModel().selectedRows())
        return [self.table.rows[row] for row in rows]

    def refresh(self, chosen: Path | None) -> None:
        folder = models_folder()
        if self.tools.trash.isChecked():
            folder = shelf.trash_folder(folder)
        self._wanted = chosen
        self.table.clearSelection()
        self._reader.start(lambda progress: shelf.list_models(folder, progress))

    def _fill(self, models: list[Shelved]) -> None:
        self.table.fill(_COLUMNS, models, 0)
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.table.selectRow(next((n for n, m in enumerate(models) if m.path == self._wanted), 0))

    def _show_chosen(self) -> None:
        chosen = self.selected
        self.tools.show_chosen(chosen)
        readable = [one for one in chosen if one.card][:2]
        cards = [one.card for one in readable if one.card]
        problem = next((one.problem for one in chosen if one.problem), "") or caveat(cards)
        advice = _("Hold Ctrl and click a second model, to compare the two.")
        if len(chosen) > 1:
            advice = _("The first two are compared. Settings are listed where they differ.")
        self.note.setText(
            problem or (advice if self.table.rows else _("There are no models here."))
        )
        widgets.set_tone(self.note, "warning" if problem else "")
        titles = [_("Version {n} of {name}").format(n=m.version, name=m.name) for m in readable]
        columns = [Column("", itemgetter(0), hue=lambda _row: "muted")]
        columns += [
            Column(title, itemgetter(n), meaning=title) for n, title in enumerate(titles, 1)
        ]
        self.facts.fill(columns, side_by_side(readable) if readable else [], len(titles))
        for column in range(1, len(columns)):
            self.facts.horizontalHeader().setSectionResizeMode(
                column, QHeaderView.ResizeMode.Stretch
            )
        self.sessions.setVisible(len(readable) == 1)
        if len(readable) == 1:
            absent = set(readable[0].absent)
            column_of_names = Column(
                _("Training sessions"),
                lambda path: Path(path).name + _(" (not here)") * (path in absent),
                hue=lambda path: "faint" if path in absent else "text",
            )
            self.sessions.fill([column_of_names], cards[0].sessions, 0)

    def _open_session(self, session: str) -> None:
        if shelf.is_here(session):
            self._shell.review_wanted.emit(Path(session), None)
