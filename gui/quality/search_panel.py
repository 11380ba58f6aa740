"""What to look for: the results to explain, the thresholds, and the button that starts it."""

from collections.abc import Sequence
from functools import partial

from pydantic import Field
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from analysis.quality.columns import Column
from analysis.quality.settings import MiningSettings
from configs.settings import validate
from gui import widgets
from gui.settings_form import SettingsForm
from resources.messages import _

_SHARES = "min_support", "min_confidence"
_SIDES = "consequents", "antecedents"
_FIELDS = MiningSettings.model_fields


class _InPercent(MiningSettings):
    """As the table of rules shows them."""

    min_support: float | None = Field(
        None,
        gt=0,
        le=100,
        title=_("Least support (%)"),
        description=_(
            "The share of all rows that a rule must hold for. Automatic: a tenth of the rows, or "
            "for an outcome a tenth of its own rows."
        ),
    )
    min_confidence: float = Field(
        100 * _FIELDS["min_confidence"].default,
        ge=0,
        le=100,
        title=_("Least confidence (%)"),
        description=_FIELDS["min_confidence"].description,
    )


class _Names(QWidget):
    """Words to type, or columns to tick in a menu."""

    def __init__(self, caption: str, tip: str | None) -> None:
        super().__init__()
        self.offered: list[str] = []
        self.line = QLineEdit(placeholderText=_("anything"), clearButtonEnabled=True)
        self.line.setToolTip(widgets.tooltip(f"{tip} " + _("Put ; between them.")))
        self.line.setAccessibleName(caption)
        self.menu = QMenu(self)
        self.menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.menu.aboutToShow.connect(self._fill_menu)
        more = widgets.icon_button("chevron-down", _("Choose columns"), self._show_menu)
        field = widgets.row(self.line, more, spacing=4)
        self.setLayout(widgets.column(widgets.label(caption, "muted"), field, spacing=2))

    @property
    def names(self) -> list[str]:
        return [name for part in self.line.text().split(";") if (name := part.strip())]

    def toggle(self, name: str) -> None:
        others = [own for own in self.names if own != name]
        self.line.setText("; ".join(others if name in self.names else [*others, name]))

    def _show_menu(self) -> None:
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _fill_menu(self) -> None:
        self.menu.clear()
        for name in self.offered:
            action = self.menu.addAction(name.replace("&", "&&"), partial(self.toggle, name))
            action.setCheckable(True)
            action.setChecked(name in self.names)


class SearchPanel(QWidget):
    mine_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.results = _Names(_("Results to explain"), _FIELDS["consequents"].description)
        self.conditions = _Names(_("Conditions must include"), _FIELDS["antecedents"].description)
        self.form = SettingsForm(_InPercent, _SIDES, order=["outcomes_only"])
        self.mine = widgets.button(_("Find rules"), self.mine_wanted.emit, "pickaxe", "primary")
        heading = widgets.label(_("What to look for"), "heading")
        parts = heading, self.results, self.conditions, 2, self.form, widgets.STRETCH, self.mine
        self.setLayout(widgets.column(*parts, margin=10))

    def offer(self, columns: Sequence[Column]) -> None:
        used = [column for column in columns if column.role != "ignore"]
        results_first = sorted(used, key=lambda c: not (c.role == "outcome" or c.limits))
        self.results.offered = [column.name for column in results_first]
        self.conditions.offered = [column.name for column in used if column.role == "condition"]

    def settings(self) -> MiningSettings:
        values = dict(validate(_InPercent, self.form.values(), _("What to look for")))
        values |= {key: float(f"{values[key] / 100:.12g}") for key in _SHARES if values[key]}
        values |= {"consequents": self.results.names, "antecedents": self.conditions.names}
        return MiningSettings(**values)

    def change(self, **changes: object) -> None:
        """Support and confidence are in percent."""
        self.form.finish_typing()
        self.form.show_values({key: self.form.value(key) for key in self.form.fields} | changes)
