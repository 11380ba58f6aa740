"""What the mouse and the keys do to the open session's labels and proposals."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from acquisition.sessions import labels as rules
from acquisition.sessions.history import Fields
from acquisition.sessions.metadata import Label, Metadata
from gui.review.chart import LABELS, PROPOSALS, ReviewChart
from gui.review.draft import Draft
from resources.messages import _


def accepting(metadata: Metadata, only: Label | None = None) -> Fields:
    taken = [label for label in metadata.proposals if only in (None, label)]
    rest = [label for label in metadata.proposals if only not in (None, label)]
    return {"labels": rules.accepted(metadata.labels, taken), "proposals": rest}


class Labelling(QObject):
    """A label or proposal is the chosen one while the cursors stand on its ends."""

    chosen_changed = Signal()

    def __init__(self, draft: Draft, chart: ReviewChart) -> None:
        super().__init__(chart)
        self._draft, self._chart = draft, chart
        self.band = LABELS  # In which a label and a proposal of the same stretch is meant.
        self.chosen: Label | None = None
        for band in (LABELS, PROPOSALS):
            chart.bands[band].clicked.connect(partial(self._choose_at, band))
        chart.label_band.reshaped.connect(self.reshape)
        chart.label_band.slid.connect(self._slide)
        chart.selection_changed.connect(self._find_chosen)
        draft.changed.connect(self._show)

    def choose(self, band: int, label: Label | None) -> None:
        self.band = band
        self._chart.select((label.start_s, label.end_s) if label else None)
        if label:
            self._chart.reveal(label.start_s, label.end_s)

    def step(self, way: int) -> None:
        """Choose the next or the previous proposal or, where there are none, label."""
        band = PROPOSALS if self._draft.metadata.proposals else LABELS
        labels, selection_s = self._in(band)[::way], self._chart.view.selection_s
        ahead = [x for x in labels if selection_s and (x.start_s - selection_s[0]) * way > 0]
        if labels:
            self.choose(band, (ahead or labels)[0])
            self._chart.setFocus()  # Enter and Delete now mean this one.

    def put(self, name: str) -> None:
        if (stretch_s := self._chart.stretch_s) is None:
            self._draft.edits.refuse(
                _("Select a stretch first: drag in the Labels strip. Ctrl+A selects all.")
            )
            return
        new, self.band = Label(label=name, start_s=stretch_s[0], end_s=stretch_s[1]), LABELS
        self._draft.change(
            lambda data: {
                "labels": rules.with_label(data.labels, new, data.duration_s),
                "proposals": rules.cleared(data.proposals, *stretch_s),
            }
        )

    def reshape(self, label: Label, start_s: float, end_s: float) -> None:
        self._draft.change(
            lambda data: {
                "labels": rules.trimmed(data.labels, label, start_s, end_s, data.duration_s)
            }
        )
        if start_s < end_s:
            self._choose_at(LABELS, max(start_s, 0.0))

    def nudge(self, way: int) -> None:
        if self.chosen and self.band == LABELS:
            start_s = self._chart.snap(self.chosen.start_s + way * self._chart.key_step_s)
            self._slide(self.chosen, start_s - self.chosen.start_s)

    def split(self) -> None:
        """At the cursors, or in the middle if they stand on a label's ends."""
        times_s: Sequence[float] = self._chart.view.selection_s or ()
        if self.chosen:
            times_s = [self._chart.snap(sum(times_s) / 2)]
        labels = self._draft.metadata.labels
        if not any(x.start_s < time_s < x.end_s for x in labels for time_s in times_s):
            self._draft.edits.refuse(_("Click in the traces where a label is to be split."))
            return
        self._draft.change(
            lambda data: {"labels": rules.split(rules.split(data.labels, times_s[0]), times_s[-1])}
        )

    def delete(self) -> None:
        """The chosen proposal, or else every label between the cursors."""
        name = "proposals" if self.chosen and self.band == PROPOSALS else "labels"
        if stretch_s := self._chart.stretch_s:
            self._draft.change(lambda data: {name: rules.cleared(getattr(data, name), *stretch_s)})

    def accept(self) -> None:
        if self.chosen and self.band == PROPOSALS:
            self._draft.change(partial(accepting, only=self.chosen))
            if self._draft.metadata.proposals:
                self.step(1)

    def _slide(self, label: Label, by_s: float) -> None:
        duration_s = self._draft.metadata.duration_s
        self._draft.change(
            lambda data: {"labels": rules.moved(data.labels, label, by_s, data.duration_s)}
        )
        half_s = (label.end_s - label.start_s) / 2
        self._choose_at(
            LABELS, min(max(label.start_s + half_s + by_s, half_s), duration_s - half_s)
        )

    def _in(self, band: int) -> list[Label]:
        return self._draft.metadata.proposals if band == PROPOSALS else self._draft.metadata.labels

    def _choose_at(self, band: int, time_s: float) -> None:
        self.choose(band, rules.label_at(self._in(band), time_s))

    def _show(self) -> None:
        self._chart.label_band.duration_s = self._draft.metadata.duration_s
        for band in (LABELS, PROPOSALS):
            self._chart.bands[band].show_intervals(self._in(band))
        self._chart.show_band(PROPOSALS, bool(self._draft.metadata.proposals))
        self._find_chosen()

    def _find_chosen(self) -> None:
        selection_s = self._chart.view.selection_s
        self.band, self.chosen = next(
            (
                (band, label)
                for band in (self.band, 1 - self.band)
                for label in self._in(band)
                if (label.start_s, label.end_s) == selection_s
            ),
            (LABELS, None),
        )
        for band in (LABELS, PROPOSALS):
            self._chart.bands[band].chosen = self.chosen if band == self.band else None
            self._chart.bands[band].update()
        self.chosen_changed.emit()
