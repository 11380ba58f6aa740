"""The Cursors tool: each channel's values at A and B, and its statistics between them."""

from collections.abc import Callable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from acquisition.sessions.session import Session
from analysis.ranges import RangeStatistics, range_statistics
from gui import widgets
from gui.background import Reader
from gui.review.chart import ReviewChart
from gui.review.figures import exact_seconds, typed_number
from gui.tables import Column, Table
from resources.messages import UserError, _


class CursorTool(QWidget):
    def __init__(self, chart: ReviewChart, refuse: Callable[[str], None]) -> None:
        super().__init__()
        self._chart, self._refuse = chart, refuse
        self.a, self.b = QLineEdit(), QLineEdit()
        self.facts, self.status = widgets.label(), widgets.label(role="muted")
        self.table = Table()
        self.table.setTabKeyNavigation(False)
        self.reader = Reader(self)
        self.reader.done.connect(self._show)
        self.reader.failed.connect(self.status.setText)
        self.reader.progressed.connect(lambda share: self.status.setText(f"{share:.0%}"))
        parts: list[widgets.Part] = []
        for name, field in (("A", self.a), ("B", self.b)):
            field.setFixedWidth(96)
            field.setAccessibleName(_("Cursor {name} (s)").format(name=name))
            field.editingFinished.connect(self._move_cursors)
            parts += [widgets.label(name, "heading"), field]
        copy = widgets.icon_button("content-copy", _("Copy the figures"), self._copy)
        top = widgets.row(*parts, 4, self.facts, widgets.STRETCH, self.status, copy, spacing=6)
        self.setLayout(widgets.column(top, self.table, spacing=4))
        self._columns = [
            Column(_("Channel"), lambda row: row.channel.name),
            Column(_("Unit"), lambda row: row.channel.unit),
            Column(_("At A"), lambda row: row.at_start, ".6g"),
            Column(_("At B"), lambda row: row.at_end, ".6g"),
            Column("B − A", lambda row: row.difference, ".5g"),
            Column(_("Min"), lambda row: row.min, ".6g"),
            Column(_("Max"), lambda row: row.max, ".6g"),
            Column(_("Mean"), lambda row: row.mean, ".6g"),
            Column(_("Std dev"), lambda row: row.deviation, ".5g"),
            Column(_("RMS"), lambda row: row.rms, ".6g"),
            Column(_("Samples"), lambda row: row.samples, ","),
        ]
        self.table.fill(self._columns, [], 0)
        self.table.fix_widths([150, 56, *[80] * 9])
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(22)

    def show_stretch(self, session: Session, start_s: float, end_s: float) -> None:
        if self._chart.view.selection_s:  # A lone cursor has values too.
            start_s, end_s = self._chart.view.selection_s
        self.a.setText(exact_seconds(start_s, session.metadata))
        self.b.setText(exact_seconds(end_s, session.metadata))
        text = _("Shift-drag in the traces to part the cursors.")
        if length_s := end_s - start_s:
            length = exact_seconds(length_s, session.metadata)
            text = f"B − A = {length} s     1 / (B − A) = {1 / length_s:.5g} Hz"
        self.facts.setText(text)
        self.table.setEnabled(False)
        self.reader.start(lambda progress: range_statistics(session, start_s, end_s, progress))

    def _show(self, rows: list[RangeStatistics]) -> None:
        self.status.clear()
        self.table.setEnabled(True)
        self.table.refill(rows)

    def _move_cursors(self) -> None:
        if self.a.isModified() or self.b.isModified():
            try:
                times_s = typed_number(self.a.text()), typed_number(self.b.text())
            except UserError as error:
                self._refuse(str(error))
            else:
                self._chart.put_cursors(*(max(min(t, 1e12), 0) for t in times_s))
                self._chart.reveal(*sorted(times_s))

    def _copy(self) -> None:
        rows = [[column.value(row) for column in self._columns] for row in self.table.rows]
        lines = [[column.title for column in self._columns], *rows]
        QGuiApplication.clipboard().setText("\n".join("\t".join(map(_cell, x)) for x in lines))


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):  # A spreadsheet must not take a name for a formula.
        text = " ".join(value.split())
        return "'" + text if text.startswith(("=", "+", "-", "@", '"')) else text
    return "" if value is None else f"{value:.10g}"
