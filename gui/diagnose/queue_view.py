"""Singular and unknown captures, the operator's decisions on them, and the versions that follow."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QWidget

from analysis.results import ModelCard
from analysis.review import queue
from analysis.review.captures import to_show
from analysis.review.records import Item, Review
from analysis.review.store import read_review
from gui import widgets, wording
from gui.background import Reader
from gui.diagnose.preview import Preview
from gui.diagnose.version_panel import VersionPanel
from gui.shell import Shell
from gui.tables import Column, Table
from resources import vocabulary
from resources.messages import _

_TOPIC = "queue"
_KINDS = {"singular": _("singular"), "unknown": _("unknown")}
_DECISIONS = {
    "waiting": (_("waiting"), "muted"),
    "approved": (_("approved as {label}"), "text"),
    "learnt": (_("learnt as {label}"), "muted"),
    "rejected": (_("rejected"), "faint"),
}


def _capture(item: Item) -> str:
    name = Path(item.session).name
    if not item.start_s:
        return name
    return _("{session}, at {time} s").format(session=name, time=wording.seconds(item.start_s))


_COLUMNS = [
    Column(_("Capture"), _capture),
    Column(_("Kind"), lambda item: _KINDS[item.kind]),
    Column(_("Nearest"), lambda item: item.suggested, is_class=True),
    Column(_("Novelty"), lambda item: item.novelty, ".2f", meaning=_("Above 1 is unusual.")),
    Column(
        _("Decision"),
        lambda item: _DECISIONS[item.status][0].format(label=item.label),
        hue=lambda item: _DECISIONS[item.status][1],
    ),
]


class QueueView(QWidget):
    model_wanted = Signal(Path)
    reviewed = Signal(Review)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model = shell, Path()
        self.review: Review | None = None
        self.table, self.preview = Table(), Preview(shell)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)  # Names differ at their ends.
        self.table.setWordWrap(False)
        self.versions = VersionPanel(shell)
        self.count = widgets.label(role="muted")
        self.everything = QCheckBox(_("Show rejected and learnt"))
        self.why = widgets.label(role="muted", wrap=True)
        self.accept = widgets.button(_("Accept"), lambda: self._decide(queue.accept), "check")
        self.accept.setToolTip(_("Learn the chosen captures as their nearest class."))
        self.relabel = widgets.ComboBox(9)
        self.relabel.setPlaceholderText(_("Relabel as…"))
        self.name = QLineEdit(placeholderText=_("Name a new state"))
        self.new = widgets.icon_button("plus", _("Learn them as this new state"), self._name_state)
        self.reject = widgets.button(_("Reject"), lambda: self._decide(queue.reject), "close")
        self.undo = widgets.icon_button(
            "undo", _("Let them wait again"), lambda: self._decide(queue.undo)
        )
        controls = self.accept, self.relabel, self.name, self.new, 8, self.reject, self.undo
        self._decisions = widgets.panel(widgets.row(*controls, spacing=4))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(
            widgets.empty_view(
                _("Nothing waits"),
                _("Diagnose some sessions. Singular and unknown captures will wait here for you."),
            )
        )
        head = widgets.row(self.count, widgets.STRETCH, self.everything)
        left = widgets.column(head, self._pages, self._decisions, self.versions, spacing=6)
        left.setStretchFactor(self._pages, 1)
        side = widgets.panel(widgets.column(self.why, self.preview, spacing=4))
        side.setFixedWidth(320)
        self.setLayout(widgets.column(6, widgets.row(left, side, spacing=10), spacing=0))

        self._reader, self._writer = Reader(self), Reader(self)
        for reader in (self._reader, self._writer):
            reader.done.connect(self._show_review)
            reader.failed.connect(self._failed)
        self._finder = Reader(self)
        self._finder.done.connect(lambda stretch: self.preview.show_stretch(*stretch))
        self._finder.failed.connect(self.preview.clear)
        self._decided: list[int] = []
        self.table.chosen.connect(self._show_item)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.table.model().modelReset.connect(self._enable)
        self.everything.toggled.connect(self._fill)
        self.relabel.activated.connect(self._relabel)
        self.name.returnPressed.connect(self._name_state)
        self.versions.model_wanted.connect(self.model_wanted)
        shell.jobs.changed.connect(self._read)

    @property
    def selected(self) -> list[Item]:
        rows = sorted(index.row() for index in self.table.selectionModel().selectedRows())
        return [self.table.rows[row] for row in rows]

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._model, self.review = path, None
        self._writer.cancel()
        self._finder.cancel()
        self.table.fill(_COLUMNS, [], 0)
        self.preview.show_model(card)
        self.versions.show_model(path, card)
        self._read()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._read()

    def _read(self) -> None:
        if self.isVisible() and (model := self._model).name and not self._writer.is_busy:
            self._reader.start(lambda _progress: read_review(model))

    def _relabel(self) -> None:
        state = self.relabel.currentData()
        self.relabel.setCurrentIndex(-1)
        self._decide(lambda model, numbers: queue.relabel(model, numbers, state))

    def _name_state(self) -> None:
        known = map(self.relabel.itemData, range(self.relabel.count()))
        name = vocabulary.meant(self.name.text(), known)
        self._decide(lambda model, numbers: queue.name_state(model, numbers, name))

    def _decide(self, decision: Callable[[Path, list[int]], Review]) -> None:
        model, numbers = self._model, [item.number for item in self.selected]
        if numbers and not self._writer.is_busy:
            self._decided = numbers
            self._shell.banners.clear(_TOPIC)
            self._reader.cancel()
            self._writer.start(lambda _progress: decision(model, numbers))

    def _failed(self, problem: str) -> None:
        self._decided = []
        self._shell.banners.post(_TOPIC, problem)

    def _show_review(self, review: Review) -> None:
        self.reviewed.emit(review)
        if review != self.review:
            self.review = review
            self.relabel.offer([(vocabulary.shown(state), state) for state in review.states])
            self.relabel.setCurrentIndex(-1)
            self.versions.show_review(review)
            self._fill()
        self._decided = []

    def _fill(self) -> None:
        """The order and the choice stay. After a decision, the next that waits is chosen."""
        if (review := self.review) is None:
            return
        text = _("{waiting:,} waiting, {approved:,} approved. Shift or Ctrl chooses several.")
        self.count.setText(text.format(**{s: len(review.of(s)) for s in ("waiting", "approved")}))
        chosen = {item.number for item in self.selected}
        places = {item.number: row for row, item in enumerate(self.table.rows)}
        last = max((places.get(number, 0) for number in self._decided), default=-1)
        items = review.items if self.everything.isChecked() else review.of("waiting", "approved")
        items = sorted(items, key=lambda i: (places.get(i.number, len(places)), -(i.novelty or 0)))
        self.table.fill(_COLUMNS, items, 0)
        self._pages.setCurrentIndex(0 if items else 1)
        rows = [row for row, item in enumerate(items) if item.number in chosen]
        if self._decided or not rows:
            self.name.clear()
            waiting = [row for row, item in enumerate(items) if item.status == "waiting"]
            later = [row for row in waiting if places.get(items[row].number, last + 1) > last]
            rows = (later or waiting or rows or list(range(len(items))))[:1]
        self.table.setSelectionMode(Table.SelectionMode.MultiSelection)
        for row in rows:
            self.table.selectRow(row)
        self.table.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        if not items:
            self._finder.cancel()
            self.why.clear()
            self.preview.clear()

    def _enable(self) -> None:
        self._decisions.setEnabled(self.table.selectionModel().hasSelection())
        # One click too many must not teach a new fault as "normal". Its class has to be named.
        self.accept.setEnabled(all(item.kind != "unknown" for item in self.selected))

    def _show_item(self, item: Item) -> None:
        self.why.setText(" ".join([item.reason, _("Simulated data.") * item.simulated]))
        self.preview.clear(_("Working…"))
        if review := self.review:
            model, stretch_s = self._model, (item.start_s, item.end_s)
            self._finder.start(lambda p: (str(to_show(model, review, item, p)), *stretch_s))
