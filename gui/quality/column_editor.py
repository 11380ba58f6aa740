"""Every column's role, bins and limits: what was proposed, with the user's changes over it."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from analysis.jobs import Outcome
from analysis.quality.columns import Column, read_columns, write_columns
from gui import tables, widgets
from gui.quality.column_form import ROLES, ColumnForm, role_of
from gui.quality.source import OpenTable
from gui.shell import Shell
from resources.messages import UserError, _, explain

_TOPIC = "limits"
_HUES = {"condition": "text", "indicator": "green", "outcome": "orange", "ignore": "faint"}


class ColumnEditor(QWidget):
    changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._name = shell, ""
        self._opened: OpenTable | None = None
        self._proposed: dict[str, Column] = {}
        self.given: dict[str, Column] = {}  # Only what the user has set.
        self.list, self.form = tables.Table(), ColumnForm()
        self.list.setWordWrap(False)
        load = widgets.button(_("Load limits…"), self._pick_to_load, "folder-open-outline")
        save = widgets.button(_("Save limits…"), self._pick_to_save, "content-save-outline")
        save.setToolTip(_("Keep every role, cut and limit, to use them on other tables."))
        reset = widgets.button(_("Reset all"), lambda: self._use([]), "restore")
        left = widgets.panel(widgets.column(self.list, widgets.row(load, save, reset)))
        left.setFixedWidth(440)
        self.setLayout(widgets.column(0, widgets.row(left, self.form, spacing=14)))
        self.list.chosen.connect(self._choose)
        self.form.changed.connect(self._change)

    @property
    def columns(self) -> list[Column]:
        return [self.column(name) for name in self._proposed]

    def column(self, name: str) -> Column:
        proposed = self._proposed[name]
        if (own := self.given.get(name)) is None:
            return proposed
        cuts = proposed.cuts if own.cuts is None else own.cuts
        return own.model_copy(update={"cuts": cuts})

    def show_table(self, opened: OpenTable) -> None:
        """The user's changes carry over to a table with the same columns."""
        self._shell.jobs.drop(_TOPIC)
        if self._opened is None or _headings(opened) != _headings(self._opened):
            self.given = {}
        self._opened = opened
        self._proposed = {column.name: column for column in opened.columns}
        self.show_proposed([*(c for c in self.given.values() if c.difference)])

    def show_proposed(self, columns: list[Column]) -> None:
        """Mining chooses the automatic cuts anew, to suit the results that were asked for."""
        self._proposed |= {column.name: column for column in columns}
        shown = [
            tables.Column(_("Column"), lambda name: name),
            tables.Column(
                _("Role"),
                lambda name: ROLES[role_of(self.column(name))],
                hue=lambda name: _HUES[role_of(self.column(name))],
            ),
            tables.Column(_("Set by"), lambda name: _("you") if name in self.given else ""),
        ]
        self.list.fill(shown, list(self._proposed), 0)
        used = [column.name for column in self.columns if column.role != "ignore" and column.marks]
        self.select(self._name if self._name in self._proposed else [*used, *self._proposed][0])
        self.changed.emit()

    def select(self, name: str) -> None:
        self.list.selectRow(self.list.rows.index(name))

    def save(self, path: Path) -> None:
        self.form.finish_typing()
        try:
            if self.form.mistake:
                raise UserError(self.form.mistake)
            write_columns(path, self.columns)
        except (UserError, OSError) as error:
            self._shell.banners.post(_TOPIC, explain(error))
        else:
            self._shell.banners.post(_TOPIC, _("Saved as {path}").format(path=path), "good")

    def load(self, path: Path) -> None:
        try:
            self._use(read_columns(path))
        except (UserError, OSError) as error:
            self._shell.banners.post(_TOPIC, explain(error))

    def _use(self, wanted: list[Column]) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                self._shell.banners.post(_TOPIC, outcome.problem)
            elif not outcome.cancelled:
                self._proposed, self.given = {c.name: c for c in outcome.result}, {}
                for own in wanted:
                    name = own.name if own.difference else table.get(own.name).name
                    self.given[name] = self._proposed[name].model_copy(update={"cuts": own.cuts})
                self.show_proposed([])

        assert self._opened is not None
        table, arguments = self._opened.table, {"kept": self._opened.kept, "columns": wanted}
        function = "analysis.quality.kept:propose_for_kept"
        self._shell.banners.clear(_TOPIC)
        self._shell.jobs.start(_TOPIC, _("Choosing bins"), function, arguments, ended)

    def _choose(self, name: str) -> None:
        assert self._opened is not None
        self._name, own = name, self.given.get(name)
        has_own_cuts = own is not None and own.cuts is not None
        self.form.show_column(self._opened.table, self.column(name), has_own_cuts)

    def _change(self, changes: dict[str, Any]) -> None:
        own = self.given.get(self._name) or self.column(self._name).model_copy(
            update={"cuts": None}
        )
        self.given[self._name] = Column(**dict(own) | {"why": ""} | changes)
        self.list.refill(self.list.rows)
        self._choose(self._name)
        self.changed.emit()

    def _pick_to_load(self) -> None:
        self._shell.pick(_("Load limits"), lambda paths: self.load(paths[0]), _kinds())

    def _pick_to_save(self) -> None:
        assert self._opened is not None
        name = _("{name} limits").format(name=self._opened.name)
        file = Path(self._shell.preferences.last_folder) / f"{name}.toml"
        self._shell.pick(
            _("Save limits"), lambda paths: self.save(paths[0]), _kinds(), save_as=file
        )


def _kinds() -> str:
    return _("Limits") + " (*.toml)"


def _headings(opened: OpenTable) -> set[tuple[str, bool]]:
    return {(series.heading, series.numbers is None) for series in opened.table.series}
