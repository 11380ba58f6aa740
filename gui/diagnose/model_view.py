"""A stored model: its headline score, and a tab for each view that has something to draw."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from analysis.results import ModelCard
from analysis.review.records import Review
from analysis.review.store import read_review
from gui import widgets
from gui.background import Reader
from gui.diagnose.shares import shares
from gui.diagnose.views import VIEWS
from gui.inspect.tabs import Tabs
from gui.shell import Shell
from gui.theme import theme
from resources.messages import _

_SCOPES = {
    None: _("right on held-out sessions"),
    True: _("right on bearings never met"),
    False: _("right, but no test of new bearings"),
}


class ModelView(QWidget):
    settings_wanted = Signal(dict)
    model_wanted = Signal(Path)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.path = Path()
        self.card: ModelCard | None = None
        self._views: dict[str, Any] = {}
        self._up_to_date: set[str] = set()
        self.accuracy = widgets.label(role="figure")
        self.meaning = widgets.label(role="caption")
        self.simulated = widgets.label(_("SIMULATED"), "badge")
        self.simulated.setToolTip(
            _("This shows that the software works, not that the method does.")
        )
        self.tabs = Tabs(7, 10)
        self._pages = {name: widgets.column() for name in VIEWS}
        for name, view in VIEWS.items():
            self.tabs.addTab(widgets.panel(self._pages[name]), view.title)
        badge = widgets.column(widgets.STRETCH, self.simulated, widgets.STRETCH)
        self.headline = widgets.panel(widgets.row(self.accuracy, self.meaning, badge))
        self.setLayout(widgets.column(self.tabs))
        self.tabs.currentChanged.connect(self._open_current)
        self.version = widgets.label(role="caption")
        self._reviews = Reader(self)
        self._reviews.done.connect(self._show_review)
        shell.jobs.changed.connect(self._count_queue)

    @property
    def offered(self) -> list[str]:
        """The names of the views that this model has."""
        return [name for name, view in VIEWS.items() if self.card and view.drawn(self.card)]

    def show_model(self, path: Path, card: ModelCard, from_first_tab: bool = False) -> None:
        was_open = None if from_first_tab or self.card is None else self._current
        self.path, self.card, evaluation = path, card, card.evaluation
        theme.adopt(card.order)
        self._up_to_date.clear()
        self.accuracy.setText(
            f"{(evaluation.guarded or evaluation).accuracy:.1%}" if evaluation else ""
        )
        is_for_new = evaluation.is_for_new_specimens if evaluation else None
        meaning = _SCOPES[is_for_new]
        widgets.set_tone(self.meaning, "warning" if is_for_new is False else "")
        self.meaning.setToolTip(widgets.tooltip(evaluation.protocol) if evaluation else "")
        if evaluation and evaluation.guarded:
            rest = _("{wrong:.1%} wrong, {unknown:.1%} unknown")
            meaning += "\n" + rest.format(**shares(evaluation.guarded))
        if not evaluation:  # Rules mined from a table each have their own figures instead.
            meaning = _("No held-out score; see About.") if card.sessions else ""
        self.meaning.setText(meaning)
        self.simulated.setVisible(card.simulated)
        offered = self.offered
        self.tabs.blockSignals(True)  # Hiding a tab opens its neighbour, which may have nothing.
        for index, name in enumerate(VIEWS):
            self.tabs.offer(index, name in offered)
        self.tabs.blockSignals(False)
        self.tabs.setTabText(list(VIEWS).index("queue"), VIEWS["queue"].title)
        self.version.hide()
        self.open(was_open if was_open in offered else offered[0])
        self._count_queue()

    def diagnose(self, session: Path) -> None:
        view = self.open("flags" if "flags" in self.offered else "diagnosis")
        view.choose(session)
        view.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._count_queue()  # Live diagnosis and the command line add to it too.

    def open(self, name: str) -> Any:
        """Bring a view to the front, showing this model, and return it."""
        self.tabs.setCurrentIndex(list(VIEWS).index(name))
        if name not in self._views:
            self._views[name] = resolve_name(VIEWS[name].widget)(self._shell)
            self._pages[name].addWidget(self._views[name])
            self._views[name].show()
            self._connect(name)
        if name not in self._up_to_date and name in self.offered:
            self._up_to_date.add(name)
            self._views[name].show_model(self.path, self.card)
        return self._views[name]

    def _connect(self, name: str) -> None:
        receivers = {
            "settings_wanted": self.settings_wanted,
            "model_wanted": self.model_wanted,
            "view_wanted": self.open,
            "diagnosis_wanted": self.diagnose,
            "model_changed": lambda: self._up_to_date.intersection_update({name}),
            "reviewed": self._show_review,
        }
        for signal, receiver in receivers.items():
            if hasattr(self._views[name], signal):
                getattr(self._views[name], signal).connect(receiver)

    def _count_queue(self) -> None:
        if "queue" in self.offered and self.isVisible():
            path = self.path
            self._reviews.start(lambda _progress: read_review(path))
        else:
            self._reviews.cancel()

    def _show_review(self, review: Review) -> None:
        title = VIEWS["queue"].title
        if waiting := len(review.of("waiting")):
            title = _("Queue ({count:,})").format(count=waiting)
        self.tabs.setTabText(list(VIEWS).index("queue"), title)
        number = next((v.number for v in review.versions if v.file == self.path.name), 0)
        is_old = number != review.current
        text = _("version {number},\nnot in use") if is_old else _("version {number}")
        self.version.setText(text.format(number=number))
        widgets.set_tone(self.version, "warning" if is_old else "")
        self.version.setVisible(len(review.versions) > 1 and self.isVisible())

    @property
    def _current(self) -> str:
        return list(VIEWS)[self.tabs.currentIndex()]

    def _open_current(self) -> None:
        self.open(self._current)
