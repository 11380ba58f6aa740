"""Choosing sessions to place on the boundary map, and having the model judge them."""

from collections import Counter
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from analysis.assessment import Assessment, kept_assessment
from analysis.jobs import Outcome
from analysis.results import Diagnosis, ModelCard
from gui import widgets
from gui.background import Reader
from gui.diagnose.fitting import fitting, unlearnt
from gui.diagnose.tally import Tally
from gui.plots.boundary_plot import Capture, outcome_of
from gui.shell import Shell
from resources.messages import _

_JOB = "captures"
_ALL_NEW, _TEST = "new", "test"
_MOST_UNASKED_S = 600  # New sessions are placed at once if they are no longer than this in all.
_MOST_OF_AN_OUTCOME = 700


class CapturePicker(QWidget):
    judged = Signal(list)  # Captures.
    view_wanted = Signal(str)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model = shell, Path()
        self._card: ModelCard | None = None
        self._new: dict[Path, float] = {}  # Sessions that it was not trained on, and their seconds.
        self.sessions = widgets.ComboBox()
        self.summary = widgets.label(wrap=True)
        self._test: Assessment | None = None
        self.tally = Tally()
        self.table = widgets.button(_("Scores"), lambda: self.view_wanted.emit("test"), "table")
        self.table.setToolTip(_("By state, with and without the guard: the paper's Table 3"))
        caption = widgets.label(_("New captures on the map"), "caption")
        self.sessions.setAccessibleName(caption.text())
        choice = widgets.row(widgets.grows(self.sessions), self.table, spacing=4)
        self.setLayout(widgets.column(caption, choice, self.tally, self.summary, spacing=4))
        self._reader = Reader(self)
        self._reader.done.connect(self._begin)
        self.sessions.activated.connect(self.start)
        shell.library.changed.connect(self._list_sessions)

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._model, self._card, self._test = path, card, None
        self.sessions.setCurrentIndex(0)
        self.start()
        self._reader.start(lambda _progress: kept_assessment(path, card))

    def _begin(self, test: Assessment | None) -> None:
        self._test = test
        self._list_sessions()
        is_quick = 0 < sum(self._new.values()) <= _MOST_UNASKED_S
        first = _TEST if test else _ALL_NEW if is_quick else ""
        self.sessions.setCurrentIndex(self.sessions.findData(first))
        self.start()

    def start(self) -> None:
        self._shell.jobs.drop(_JOB)
        self.judged.emit([])
        self.tally.hide()
        self.summary.show()
        self.table.setVisible(self.sessions.currentData() == _TEST)
        if not (chosen := self.sessions.currentData()):
            self.summary.setText(_("Choose sessions to see where they fall."))
            return
        if chosen == _TEST and self._test:
            self._ended(Outcome(self._test.diagnoses))
            return
        self.summary.setText(_("Diagnosing…"))
        paths = list(self._new) if chosen == _ALL_NEW else [Path(chosen)]
        arguments = {"model": self._model, "paths": paths}
        function = "analysis.actions:diagnose"
        self._shell.jobs.start(_JOB, _("Diagnosing"), function, arguments, self._ended)

    def _list_sessions(self) -> None:
        if (card := self._card) is None:
            return
        suited = fitting(card, self._shell.library.entries)
        self._new = {path: suited[path].duration_s for path in unlearnt(card, suited)}
        choices = [(_("None"), "")]
        if self._test:
            choices.append(
                (_("Its test ({count:,})").format(count=len(self._test.diagnoses)), _TEST)
            )
        if self._new:
            title = _("All that it was not trained on ({count:,})").format(count=len(self._new))
            choices.append((title, _ALL_NEW))
        self.sessions.offer(choices + [(data.name, str(path)) for path, data in suited.items()])

    def _ended(self, outcome: Outcome) -> None:
        diagnoses: list[Diagnosis] = outcome.result or []
        captures = [Capture(d.session, w) for d in diagnoses for w in d.windows if w.position]
        counts = Counter(outcome_of(capture.window) for capture in captures)
        lines = []
        self.tally.show_counts(counts)
        self.tally.setVisible(bool(captures))
        if unplaced := [d for d in diagnoses if not any(w.position for w in d.windows)]:
            text = _("Sessions with no place: {count:,}. {reason}")
            lines.append(text.format(count=len(unplaced), reason=unplaced[0].reason))
        drawn = [
            capture
            for kind, count in counts.items()
            for capture in [c for c in captures if outcome_of(c.window) == kind][
                :: (count - 1) // _MOST_OF_AN_OUTCOME + 1
            ]
        ]
        if len(drawn) < len(captures):
            lines.append(_("An even sample is drawn."))
        self.summary.setText(" ".join(lines) if diagnoses else outcome.problem or _("Cancelled."))
        self.summary.setVisible(bool(self.summary.text()))
        self.judged.emit(drawn)
