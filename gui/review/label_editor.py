"""Editing a session's interval labels."""

from PySide6.QtWidgets import QWidget

from acquisition.sessions.metadata import Label
from gui import widgets, wording
from gui.library import Library
from gui.plots.strip_chart import StripChart
from gui.review.draft import Draft
from gui.review.editable_table import EditableTable
from resources.messages import _


class LabelEditor(QWidget):
    def __init__(self, draft: Draft, chart: StripChart, library: Library) -> None:
        super().__init__()
        self._draft, self._chart, self._library = draft, chart, library
        self.table = EditableTable([_("Label"), _("From (s)"), _("To (s)")])
        self.name = widgets.ComboBox()
        self.name.setEditable(True)
        self.name.setCompleter(None)  # type: ignore[arg-type]
        if field := self.name.lineEdit():
            field.setPlaceholderText(_("Choose or type a label"))
            field.returnPressed.connect(self._apply)
        self.apply = widgets.button("", self._apply)
        self.apply.setToolTip(_("To select a stretch, drag in the Labels strip above the traces."))
        tools = widgets.row(widgets.grows(self.name), self.apply, self.table.remove, spacing=4)
        self.setLayout(widgets.column(self.table, tools, spacing=4))
        self.table.edited.connect(self._edit)
        self.table.removed.connect(self._remove)
        self.table.itemSelectionChanged.connect(self._select_in_chart)
        chart.bands[0].clicked.connect(self._select_at)
        chart.selection_changed.connect(self._describe_target)
        draft.changed.connect(self._show)
        self._describe_target()

    def _show(self) -> None:
        metadata = self._draft.metadata
        self.table.show_rows([_texts(label) for label in metadata.labels])
        self._chart.bands[0].show_intervals(metadata.labels)
        names = [*(metadata.rig or {}).get("levels", []), *(x.label for x in metadata.labels)]
        for other in (entry.metadata for entry in self._library.entries):
            if other and other.labels and other.channels == metadata.channels:
                names += [label.label for label in other.labels]
        typed = self.name.currentText()
        self.name.offer([(name, name) for name in dict.fromkeys([*names, "exclude"])])
        self.name.setEditText(typed)

    def _describe_target(self) -> None:
        text = _("Label the whole session")
        if stretch_s := self._chart.view.selection_s:
            start, end = (wording.seconds(float(f"{time_s:.4g}")) for time_s in stretch_s)
            text = _("Label {start} to {end} s").format(start=start, end=end)
        self.apply.setText(text)

    def _apply(self) -> None:
        start_s, end_s = self._chart.view.selection_s or (0.0, self._draft.metadata.duration_s)
        self._draft.put_label(Label(label=self.name.currentText(), start_s=start_s, end_s=end_s))

    def _edit(self, row: int, texts: list[str]) -> None:
        old = self._draft.metadata.labels[row]
        try:
            # A time that was not retyped keeps the digits that the table does not show.
            start_s, end_s = (
                time_s if text == shown else float(text.replace(",", "."))
                for time_s, text, shown in zip(
                    (old.start_s, old.end_s), texts[1:], _texts(old)[1:], strict=True
                )
            )
            new = Label(label=texts[0], start_s=start_s, end_s=end_s)
        except ValueError:
            self._draft.refuse(_("Give the time in seconds, such as 12.5."))
        else:
            self._draft.put_label(new, replacing=old)
            self._chart.select(None)

    def _remove(self, row: int) -> None:
        labels = self._draft.metadata.labels
        self._draft.change("labels", labels[:row] + labels[row + 1 :])

    def _select_in_chart(self) -> None:
        if (row := self.table.chosen_row()) is not None:
            label = self._draft.metadata.labels[row]
            self._chart.select((label.start_s, label.end_s))

    def _select_at(self, time_s: float) -> None:
        self.table.clearSelection()
        self._chart.select(None)
        for row, label in enumerate(self._draft.metadata.labels):
            if label.start_s <= time_s < label.end_s:
                self.table.selectRow(row)


def _texts(label: Label) -> list[str]:
    return [label.label, wording.seconds(label.start_s), wording.seconds(label.end_s)]
