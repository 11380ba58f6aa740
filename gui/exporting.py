"""Asking how to export sessions, and exporting them while the window goes on."""

import itertools
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QLocale, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from acquisition.formats.export import WRITERS, ExportOptions
from acquisition.sessions.library import read_entry
from analysis.jobs import Outcome
from configs.settings import validate
from gui import widgets, wording
from gui.shell import Shell
from resources.messages import UserError, _, ngettext

_NAME = Qt.ItemDataRole.UserRole
_job_numbers = itertools.count()


def ask_export(
    shell: Shell, sessions: list[Path], stretch_s: tuple[float, float] | None = None
) -> ExportDialog:
    dialog = ExportDialog(shell, sessions, stretch_s)
    dialog.show()
    return dialog


class ExportDialog(QDialog):
    def __init__(
        self, shell: Shell, sessions: list[Path], stretch_s: tuple[float, float] | None
    ) -> None:
        super().__init__(cast(QWidget, shell.parent()))
        self.setWindowTitle(_("Export"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shell, self._sessions, self._stretch_s = shell, sessions, stretch_s
        self.format, self.decimal = widgets.ComboBox(22), widgets.ComboBox(22)
        self.format.offer([(title, suffix) for suffix, (title, _writer) in WRITERS.items()])
        self.decimal.offer([(_("1.5, with commas between"), "."), (_("1,5; with semicolons"), ",")])
        self.decimal.setCurrentIndex(max(self.decimal.findData(QLocale.system().decimalPoint()), 0))
        self.format.currentIndexChanged.connect(
            lambda: self.decimal.setEnabled(self.format.currentData() == ".csv")
        )
        self.rate = QLineEdit(placeholderText=_("Each channel keeps its own"))
        self.only_stretch = QCheckBox()
        self.only_stretch.setChecked(stretch_s is not None)
        self.only_stretch.hide()
        self.channels = QListWidget()
        self.channels.setSpacing(3)
        self.problem = widgets.label(wrap=True)
        widgets.set_tone(self.problem, "error")
        self.go = widgets.button(_("Export…"), self._pick, "export", "primary")
        self.go.setDefault(True)
        self.go.setEnabled(bool(sessions))

        listed = {entry.path: entry for entry in shell.library.entries}
        found = [(listed.get(path) or read_entry(path)).metadata for path in sessions]
        streams = [stream for data in found if data for stream in data.streams]
        shown = {
            channel.name: "  ·  ".join(
                filter(None, [channel.name, channel.unit, f"{stream.rate_hz:g} Hz"])
            )
            for stream in streams
            for channel in stream.channels
        }
        for name, text in shown.items():
            item = QListWidgetItem(text, self.channels)
            item.setData(_NAME, name)
            item.setCheckState(Qt.CheckState.Checked)
        one = found[0] if len(found) == 1 else None
        self.setLayout(
            widgets.column(
                widgets.label(one.name if one else wording.sessions(len(found)), "title", True),
                widgets.row(
                    widgets.captioned(_("Format"), self.format),
                    widgets.captioned(_("Numbers in CSV"), self.decimal),
                ),
                widgets.captioned(_("One rate for all channels (Hz)"), self.rate),
                self.only_stretch,
                widgets.captioned(_("Channels"), self.channels),
                self.problem,
                widgets.row(
                    widgets.button(_("All"), lambda: self._tick(Qt.CheckState.Checked)),
                    widgets.button(_("None"), lambda: self._tick(Qt.CheckState.Unchecked)),
                    widgets.STRETCH,
                    widgets.button(_("Cancel"), self.reject),
                    self.go,
                ),
                spacing=10,
                margin=16,
            )
        )
        if stretch_s:
            start, end = map(wording.seconds, stretch_s)
            text = _("Only the selection, {start} to {end} s").format(start=start, end=end)
            self.only_stretch.setText(text)
            self.only_stretch.show()
        self.resize(480, 470)

    def export_to(self, place: Path) -> None:
        """`place` is the file for one session, or the folder for several."""
        if (options := self._options()) is None:
            return
        shell, suffix = self._shell, self.format.currentData()
        arguments: dict[str, Any]
        if len(self._sessions) == 1:
            out = place if place.suffix.lower() in WRITERS else place.with_name(place.name + suffix)
            function, arguments = "export_session", {"session": self._sessions[0], "out": out}
        else:
            function = "export_sessions"
            arguments = {"sessions": self._sessions, "folder": place, "suffix": suffix}
        shell.banners.clear("export")
        shell.jobs.start(
            f"export {next(_job_numbers)}",  # A second export must not cancel the first.
            _("Exporting"),
            f"acquisition.formats.export.exporting:{function}",
            arguments | {"options": options},
            lambda outcome: _report(shell, outcome),
        )
        self.accept()

    def _items(self) -> list[QListWidgetItem]:
        return [self.channels.item(row) for row in range(self.channels.count())]

    def _tick(self, state: Qt.CheckState) -> None:
        for item in self._items():
            item.setCheckState(state)

    def _options(self) -> ExportOptions | None:
        items = self._items()
        names = [i.data(_NAME) for i in items if i.checkState() == Qt.CheckState.Checked]
        values = {
            "rate_hz": self.rate.text().strip() or None,
            "channels": names if len(names) < len(items) else [],
            "decimal": self.decimal.currentData(),
        }
        if self._stretch_s and self.only_stretch.isChecked():
            values |= {"start_s": max(self._stretch_s[0], 0.0), "end_s": self._stretch_s[1]}
        try:
            if items and not names:
                raise UserError(_("Tick at least one channel."))
            return validate(ExportOptions, values, _("Export"))
        except UserError as error:
            self.problem.setText(str(error))
            return None

    def _pick(self) -> None:
        if self._options() is None:
            return
        shell, suffix = self._shell, self.format.currentData()
        self.problem.clear()

        def chosen(paths: list[Path]) -> None:
            if self in cast(QWidget, shell.parent()).children():  # It may have been closed since.
                self.export_to(paths[0])

        if len(self._sessions) > 1:
            shell.pick(
                _("Choose a folder for the files"), chosen, mode=QFileDialog.FileMode.Directory
            )
            return
        proposed = Path(shell.preferences.last_folder) / (self._sessions[0].name + suffix)
        shell.pick(
            _("Export"), chosen, f"{self.format.currentText()} (*{suffix})", save_as=proposed
        )


def _report(shell: Shell, outcome: Outcome) -> None:
    if outcome.cancelled:
        shell.banners.post("export", _("The export was cancelled."), "note")
        return
    if outcome.problem:
        shell.banners.post("export", outcome.problem)
        return
    files, failures = outcome.result.files, outcome.result.failures
    lines, buttons = [failure.message for failure in failures] + outcome.result.notes, []
    if files:
        text = ngettext("Exported {file}.", "Exported {count} files to {folder}.", len(files))
        lines.insert(0, text.format(file=files[0], count=len(files), folder=files[0].parent))
        folder = QUrl.fromLocalFile(files[0].parent)
        buttons.append(widgets.button(_("Open folder"), lambda: QDesktopServices.openUrl(folder)))
    shell.banners.post("export", "\n".join(lines), "error" if failures else "good", *buttons)
