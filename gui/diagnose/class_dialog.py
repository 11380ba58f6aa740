"""Saying which class is healthy, and which is worse than which, before training."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QListWidgetItem, QWidget

from analysis.ordering import NOT_KNOWN
from configs.class_order import ClassOrder
from gui import widgets
from resources.messages import _
from resources.vocabulary import shown

_NAME = Qt.ItemDataRole.UserRole


class ClassDialog(QDialog):
    chosen = Signal(list, str)  # As the settings `levels` and `healthy`.

    def __init__(self, parent: QWidget, order: ClassOrder) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Classes"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._order = order
        self.healthy = widgets.ComboBox(24)
        self.healthy.offer(
            [(_("None, or not known"), NOT_KNOWN), *((shown(n), n) for n in order.classes)]
        )
        self.healthy.setCurrentIndex(max(self.healthy.findData(order.healthy), 0))
        self.is_ranked = QCheckBox(_("Some classes are worse than others"))
        self.is_ranked.setChecked(bool(order.ranked))
        self.names = QListWidget()
        self.names.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.names.setSpacing(2)
        for name in order.classes:
            QListWidgetItem(shown(name), self.names).setData(_NAME, name)
        self.names.setCurrentRow(len(order.classes) - 1)
        self._offered = self._listed
        self.milder = widgets.button(_("Milder"), lambda: self._move(-1), "arrow-up")
        self.worse = widgets.button(_("Worse"), lambda: self._move(1), "arrow-down")
        moves = widgets.column(self.milder, self.worse, widgets.STRETCH, spacing=4)
        caption = widgets.label(_("From mild at the top to severe at the bottom"), "caption")
        self._ranking = widgets.panel(
            widgets.column(caption, widgets.row(self.names, moves), spacing=4)
        )
        self.done_button = widgets.button(_("Use these"), self._choose, role="primary")
        self.done_button.setDefault(True)
        about_health = _("This verdict needs every channel to read as it did in training.")
        about_order = _("A run is then judged by the worst class that lasts.")
        cancel = widgets.button(_("Cancel"), self.reject)
        self.setLayout(
            widgets.column(
                widgets.captioned(_("Healthy class"), self.healthy),
                widgets.label(about_health, "muted", wrap=True),
                8,
                self.is_ranked,
                widgets.label(about_order, "muted", wrap=True),
                self._ranking,
                widgets.row(widgets.STRETCH, cancel, self.done_button),
                spacing=6,
                margin=16,
            )
        )
        self.setMinimumWidth(460)
        self._ranking.setEnabled(self.is_ranked.isChecked())
        self.is_ranked.toggled.connect(self._ranking.setEnabled)
        self.healthy.currentIndexChanged.connect(self._keep_healthy_first)
        self.names.model().rowsMoved.connect(self._keep_healthy_first)

    @property
    def _listed(self) -> list[str]:
        return [self.names.item(row).data(_NAME) for row in range(self.names.count())]

    def _move(self, step: int) -> None:
        row = self.names.currentRow()
        if 0 <= row + step < self.names.count():
            self.names.insertItem(row + step, item := self.names.takeItem(row))
            self._keep_healthy_first()
            self.names.setCurrentItem(item)

    def _keep_healthy_first(self) -> None:
        if (name := self.healthy.currentData()) in self._listed[1:]:
            self.names.insertItem(0, self.names.takeItem(self._listed.index(name)))

    def _choose(self) -> None:
        levels = self._listed if self.is_ranked.isChecked() else [NOT_KNOWN]
        if self.is_ranked.isChecked() and self._order.ranked and levels == self._offered:
            levels = self._order.ranked  # A class that had no rank is not given one unasked.
        self.chosen.emit(levels[::-1], self.healthy.currentData())
        self.accept()
