"""Making a model's next version, its scores beside the last one's, and rolling back."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from analysis.jobs import Outcome
from analysis.results import ModelCard
from analysis.review.records import Comparison, Review, Version
from analysis.review.store import next_number
from gui import widgets
from gui.diagnose.fitting import fitting, unlearnt
from gui.shell import Shell
from resources.messages import _, ngettext

JOB = "version"


class VersionPanel(QFrame):
    model_wanted = Signal(Path)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._shell, self._model = shell, Path()
        self._card: ModelCard | None = None
        self._review: Review | None = None
        self.title = widgets.label(role="heading")
        self.note = widgets.label(role="caption", wrap=True)
        self.make = widgets.button("", self._make, "school", "primary")
        self.back = widgets.button("", self._roll_back, "history")
        self.scores = QWidget()
        head = widgets.row(self.title, widgets.STRETCH, self.back, self.make, spacing=4)
        self._column = widgets.column(head, self.scores, self.note, spacing=4, margin=8)
        self.setLayout(self._column)
        shell.jobs.changed.connect(self._enable)

    def show_model(self, path: Path, card: ModelCard) -> None:
        self._model, self._card, self._review = path, card, None
        self.hide()

    def show_review(self, review: Review) -> None:
        self._review, version = review, review.in_use
        self.title.setText(_("Version {number} is in use").format(number=version.number))
        self.make.setText(_("Make version {number}").format(number=next_number(review)))
        self.back.setText(_("Roll back to {number}").format(number=version.parent))
        self.back.setVisible(version.parent is not None)
        scores = _scores(version)
        self._column.replaceWidget(self.scores, scores)
        self.scores.hide()
        self.scores.deleteLater()
        self.scores = scores
        scores.setVisible(bool(version.comparisons))
        is_worse = any(comparison.is_worse for comparison in version.comparisons)
        self.note.setText(_remark(version, is_worse))
        self.note.setToolTip(widgets.tooltip("\n".join(version.notes)))
        widgets.set_tone(self.note, "warning" if is_worse else "")
        self._enable()
        self.show()

    def _enable(self) -> None:
        if review := self._review:
            is_idle = not self._shell.jobs.is_running(JOB)
            self.make.setEnabled(is_idle and review.additions != review.in_use.learnt)
            self.back.setEnabled(is_idle)

    def _make(self) -> None:
        assert self._card is not None
        others = unlearnt(self._card, fitting(self._card, self._shell.library.entries))
        self._start(_("Making the new version"), "make_tested_version", others=others)

    def _roll_back(self) -> None:
        self._start(_("Rolling back"), "roll_back")

    def _start(self, title: str, function: str, **arguments: object) -> None:
        shell, model = self._shell, self._model

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                shell.banners.post(JOB, outcome.problem)
            elif outcome.result:
                self.model_wanted.emit(model.with_name(outcome.result.file))

        shell.banners.clear(JOB)
        function = f"analysis.review.versions:{function}"
        shell.jobs.start(JOB, title, function, {"model": model, **arguments}, ended)


def _remark(version: Version, is_worse: bool) -> str:
    if is_worse:
        return _("This version scores worse than the last. Consider rolling back.")
    if version.parent is None:
        return _("Only approved captures are learnt. This version is kept, so you can go back.")
    count = len(version.learnt)
    text = ngettext(
        "It has learnt {count:,} approved capture.",
        "It has learnt {count:,} approved captures.",
        count,
    )
    unscored = _("These sessions allow no held-out score.") * (not version.comparisons)
    simulated = _("Simulated data.") * any(c.simulated for c in version.comparisons)
    return " ".join(filter(None, [text.format(count=count), unscored, simulated]))


def _scores(version: Version) -> QWidget:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(2)
    heading = _("Version {old} → {new}").format(old=version.parent, new=version.number)
    for column, title in enumerate([heading, _("Right"), _("Wrong"), _("Unknown")]):
        grid.addWidget(_cell(title, column, "caption"), 0, column)
    for row, comparison in enumerate(version.comparisons, 1):
        for column, text in enumerate(_figures(comparison)):
            grid.addWidget(cell := _cell(text, column), row, column)
            cell.setToolTip(widgets.tooltip(comparison.protocol))
    return widgets.panel(grid)


def _figures(comparison: Comparison) -> list[str]:
    scores = comparison.before, comparison.after
    name = _("Untouched sessions") if comparison.is_untouched else _("Held-out training")
    return [
        name,
        *(
            " → ".join(f"{getattr(score, kind) / max(score.total, 1):.1%}" for score in scores)
            for kind in ("right", "wrong", "unknown")
        ),
    ]


def _cell(text: str, column: int, role: str = "") -> QWidget:
    label = widgets.label(text, role)
    if column:
        label.setAlignment(Qt.AlignmentFlag.AlignRight)
    return label
