"""Choosing sessions to place on the boundary map, and having the model judge them."""

from collections import Counter
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from acquisition.sessions.metadata import Metadata
from analysis.channels import locate
from analysis.jobs import Outcome
from analysis.results import UNKNOWN, Diagnosis, ModelCard
from gui import widgets
from gui.plots.boundary_plot import Capture, outcome_of
from gui.shell import Shell
from resources.messages import UserError, _

_JOB = "captures"
_ALL_NEW = "new"
_MOST_UNASKED_S = 600  # New sessions are placed at once if they are no longer than this in all.
_MOST_OF_AN_OUTCOME = 700


class CapturePicker(QWidget):
    judged = Signal(list)  # Captures.

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model = shell, Path()
        self._card: ModelCard | None = None
        self._new: dict[Path, float] = {}  # Sessions that it was not trained on, and their seconds.
        self.sessions = widgets.ComboBox()
        self.summary = widgets.label(wrap=True)
        choice = widgets.captioned(_("New captures on the map"), self.sessions)
        self.setLayout(widgets.column(choice, self.summary, spacing=4))
        self.sessions.activated.connect(self.start)
        shell.library.changed.connect(self._list_sessions)

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._model, self._card = path, card
        self._list_sessions()
        is_quick = 0 < sum(self._new.values()) <= _MOST_UNASKED_S
        self.sessions.setCurrentIndex(self.sessions.findData(_ALL_NEW) if is_quick else 0)
        self.start()

    def start(self) -> None:
        self._shell.jobs.drop(_JOB)
        self.judged.emit([])
        if not (chosen := self.sessions.currentData()):
            self.summary.setText(_("Choose sessions to see where they fall."))
            return
        self.summary.setText(_("Diagnosing…"))
        paths = list(self._new) if chosen == _ALL_NEW else [Path(chosen)]
        arguments = {"model": self._model, "paths": paths}
        function = "analysis.actions:diagnose"
        self._shell.jobs.start(_JOB, _("Diagnosing"), function, arguments, self._ended)

    def _list_sessions(self) -> None:
        if (card := self._card) is None:
            return
        fitting = {
            entry.path: data
            for entry in self._shell.library.entries
            if (data := entry.metadata) and not entry.is_recording and _fits(card, data)
        }
        trained_on = set(card.sessions)
        self._new = {p: data.duration_s for p, data in fitting.items() if str(p) not in trained_on}
        choices = [(_("None"), "")]
        if self._new:
            title = _("All that it was not trained on ({count:,})").format(count=len(self._new))
            choices.append((title, _ALL_NEW))
        self.sessions.offer(choices + [(data.name, str(path)) for path, data in fitting.items()])

    def _ended(self, outcome: Outcome) -> None:
        diagnoses: list[Diagnosis] = outcome.result or []
        captures = [Capture(d.session, w) for d in diagnoses for w in d.windows if w.position]
        counts = Counter(outcome_of(capture.window) for capture in captures)
        lines = [
            _("{known:,} known, {singular:,} singular, {unknown:,} unknown.").format(
                known=counts["known"], singular=counts["singular"], unknown=counts[UNKNOWN]
            )
        ]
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
        self.judged.emit(drawn)


def _fits(card: ModelCard, data: Metadata) -> bool:
    """A rig's other runs, and not everything else that has a lone channel."""
    try:
        locate(card.channels, data, same_unit=True)
    except UserError:
        return False
    return data.simulated == card.simulated
