"""The Labels tool: a key for each class, and the labels as a table."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPixmap, QShortcut
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from acquisition.sessions.labels import EXCLUDE, trimmed, with_label
from acquisition.sessions.metadata import Label
from analysis.classes import for_listing
from gui import widgets
from gui.library import Library
from gui.review.chart import LABELS, ReviewChart
from gui.review.draft import Draft
from gui.review.editable_table import EditableTable
from gui.review.figures import exact_seconds, typed_number
from gui.review.labelling import Labelling
from gui.theme import theme
from resources import vocabulary
from resources.messages import UserError, _

_KEYS = "1234567890"
_KEYS_IN_A_ROW = 4
_TITLE_PX = 84


class LabelEditor(QWidget):
    def __init__(self, draft: Draft, chart: ReviewChart, library: Library) -> None:
        super().__init__()
        self._draft, self._chart, self._library = draft, chart, library
        self.labelling = labelling = Labelling(draft, chart)
        self.classes: list[str] = []
        self._classes_for: object = None
        self.table = EditableTable([_("Label"), _("From (s)"), _("To (s)"), _("Origin")])
        self.name = widgets.hinted_field(_("Other class, then Enter"))
        self.buttons = {key: widgets.button("", partial(self._press, key)) for key in _KEYS}
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        for column in range(_KEYS_IN_A_ROW):
            self._grid.setColumnStretch(column, 1)
        split = widgets.button(_("Split"), labelling.split, "content-cut")
        split.setToolTip(_("Split the label at the cursor (S)"))
        delete = widgets.button(_("Remove"), labelling.delete, "eraser")
        delete.setToolTip(_("Remove the labels between the cursors (Delete)"))
        tools = widgets.row(self.name, split, delete, spacing=4)
        keys = widgets.panel(widgets.column(self._grid, widgets.STRETCH, tools, spacing=4))
        keys.setFixedWidth(430)
        self.setLayout(widgets.row(keys, self.table))
        self._bind_keys()
        self.name.returnPressed.connect(self._put_typed)
        self.table.edited.connect(self._edit)
        self.table.removed.connect(labelling.delete)
        self.table.itemSelectionChanged.connect(self._choose_row)
        labelling.chosen_changed.connect(self._mark_row)
        draft.changed.connect(self._show)
        theme.changed.connect(self._show_keys)

    def _bind_keys(self) -> None:
        """They belong to the chart, so they work whichever tool is in front."""
        chart, labelling = self._chart, self.labelling
        for key in _KEYS:
            QShortcut(key, chart, partial(self._press, key)).setAutoRepeat(False)
        QShortcut("S", chart, labelling.split)
        QShortcut("N", chart, partial(labelling.step, 1))
        QShortcut("P", chart, partial(labelling.step, -1))
        on_the_chart: dict[str, Callable[[], None]] = {
            "Delete": labelling.delete,
            "Return": labelling.accept,
            "Enter": labelling.accept,
            "Alt+Left": partial(labelling.nudge, -1),
            "Alt+Right": partial(labelling.nudge, 1),
        }
        for key, action in on_the_chart.items():
            QShortcut(key, chart, action).setContext(Qt.ShortcutContext.WidgetShortcut)

    @property
    def _by_key(self) -> dict[str, str]:
        return dict(zip(_KEYS[:-1], self.classes, strict=False)) | {_KEYS[-1]: EXCLUDE}

    def _press(self, key: str) -> None:
        if key in self._by_key:
            self.labelling.put(self._by_key[key])
            self._chart.setFocus()

    def _put_typed(self) -> None:
        typed = self.name.text().strip()
        known = [name for name in (*self.classes, EXCLUDE) if name.casefold() == typed.casefold()]
        self.labelling.put(known[0] if known else vocabulary.meant(typed, [*self.classes, EXCLUDE]))
        if self._chart.stretch_s:
            self.name.clear()
            self._chart.setFocus()

    def _show(self) -> None:
        data = self._draft.metadata
        self.table.show_rows([self._texts(label) for label in data.labels], fixed=[3])
        self._mark_row()
        # A class keeps its key from one session of a rig to the next.
        rig = (data.rig or {}).get("levels", []), [channel.name for channel in data.channels]
        before = self.classes
        if rig != self._classes_for:
            others = (entry.metadata for entry in self._library.entries)
            alike = (m for m in others if m and m.labels and [c.name for c in m.channels] == rig[1])
            used = for_listing(label.label for other in alike for label in other.labels)
            self._classes_for, self.classes = rig, [*rig[0], *used]
        names = [*self.classes, *(label.label for label in (*data.labels, *data.proposals))]
        self.classes = [name for name in dict.fromkeys(names) if name.lower() != EXCLUDE]
        if self.classes != before or not self._grid.count():
            self._show_keys()

    def _show_keys(self) -> None:
        for button in self.buttons.values():
            self._grid.removeWidget(button)
            button.hide()
        for place, (key, name) in enumerate(self._by_key.items()):
            self._grid.addWidget(self.buttons[key], *divmod(place, _KEYS_IN_A_ROW))
            _dress(self.buttons[key], key, name)

    def _texts(self, label: Label) -> list[str]:
        times = (exact_seconds(t, self._draft.metadata) for t in (label.start_s, label.end_s))
        return [vocabulary.shown(label.label), *times, vocabulary.shown(label.origin)]

    def _edit(self, row: int, texts: list[str]) -> None:
        old = self._draft.metadata.labels[row]
        try:
            # A time that was not retyped keeps the digits that the table does not show.
            start_s, end_s = (
                time_s if text == shown else typed_number(text)
                for time_s, text, shown in zip(
                    (old.start_s, old.end_s), texts[1:3], self._texts(old)[1:3], strict=True
                )
            )
        except UserError as error:
            self._draft.edits.refuse(str(error))
            return
        is_renamed = texts[0] != vocabulary.shown(old.label)
        name = vocabulary.meant(texts[0], [*self.classes, EXCLUDE]) if is_renamed else old.label
        new = Label(label=name, start_s=start_s, end_s=end_s)
        self._draft.change(
            lambda data: {
                "labels": trimmed(data.labels, old, start_s, end_s, data.duration_s)
                if new.label == old.label
                else with_label(data.labels, new, data.duration_s)
            }
        )
        if new in self._draft.metadata.labels or (new.label == old.label and start_s < end_s):
            self._chart.select((max(start_s, 0), min(end_s, self._draft.metadata.duration_s)))

    def _choose_row(self) -> None:
        if (row := self.table.chosen_row()) is not None:
            self.labelling.choose(LABELS, self._draft.metadata.labels[row])

    def _mark_row(self) -> None:
        labels, chosen = self._draft.metadata.labels, self.labelling.chosen
        self.table.blockSignals(True)
        if chosen is not None and chosen in labels:
            self.table.setCurrentCell(labels.index(chosen), max(self.table.currentColumn(), 0))
        else:
            self.table.clearSelection()
        self.table.blockSignals(False)


def _dress(button: QPushButton, key: str, name: str) -> None:
    title = button.fontMetrics().elidedText(
        f"{key}  {vocabulary.shown(name)}", Qt.TextElideMode.ElideRight, _TITLE_PX
    )
    swatch = QPixmap(4, 14)
    button.setIconSize(swatch.size())
    button.setStyleSheet("text-align: left; padding: 5px 2px 5px 8px;")
    swatch.fill(QColor(theme.label_colour(name)))
    button.setIcon(QIcon(swatch))
    button.setText(" " + title.replace("&", "&&"))
    button.setToolTip(widgets.tooltip(_("Label the selection {name}").format(name=name)))
    button.show()
