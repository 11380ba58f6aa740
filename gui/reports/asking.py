"""Asking for a report, and making it while the window goes on."""

import itertools
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pathvalidate import sanitize_filename
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QWidget

from analysis.model_store import SUFFIX
from configs.preferences import models_folder
from gui import widgets, wording
from resources.messages import _

if TYPE_CHECKING:
    from analysis.jobs import Outcome
    from gui.shell import Shell

TOPIC = "report"
_FORMATS = {".pdf": _("PDF, to print"), ".html": _("HTML, one file for any browser")}
_job_numbers = itertools.count()


def ask_report(shell: Shell, paths: list[Path], model: Path | None = None) -> ReportDialog:
    """`paths` are a session, a model, a run list, a library, or several sessions."""
    dialog = ReportDialog(shell, paths, model)
    dialog.show()
    return dialog


class ReportDialog(QDialog):
    def __init__(self, shell: Shell, paths: list[Path], model: Path | None) -> None:
        super().__init__(cast(QWidget, shell.parent()))
        self.setWindowTitle(_("Report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shell, self._paths = shell, list(paths)
        self._name = wording.sessions(len(paths))
        if len(paths) == 1:
            self._name = paths[0].name.partition(".")[0] if paths[0].is_file() else paths[0].name
        self.format, self.model = widgets.ComboBox(30), widgets.ComboBox(30)
        self.format.offer([(title, suffix) for suffix, title in _FORMATS.items()])
        stored = sorted(models_folder().glob(f"*{SUFFIX}"), reverse=True)
        models = dict.fromkeys(filter(None, [model, *stored]))
        self.model.offer([(_("No model"), ""), *((path.stem, str(path)) for path in models)])
        self.model.setCurrentIndex(1 if model else 0)
        verdicts = widgets.panel(widgets.captioned(_("Add the verdicts of"), self.model))
        self.go = widgets.button(_("Make the report…"), self._pick, "file-document", "primary")
        self.go.setDefault(True)
        self.go.setEnabled(bool(paths))
        self.setLayout(
            widgets.column(
                widgets.label(self._name, "title", wrap=True),
                widgets.captioned(_("Format"), self.format),
                verdicts,
                widgets.row(widgets.STRETCH, widgets.button(_("Cancel"), self.reject), self.go),
                spacing=10,
                margin=16,
            )
        )
        verdicts.setVisible(bool(models) and not any(path.suffix == SUFFIX for path in paths))
        self.setMinimumWidth(400)

    def report_to(self, out: Path) -> None:
        shell, model = self._shell, self.model.currentData()
        if out.suffix.lower() not in _FORMATS:
            out = out.with_name(out.name + self.format.currentData())
        shell.banners.clear(TOPIC)
        shell.jobs.start(
            f"{TOPIC} {next(_job_numbers)}",  # A second report must not cancel the first.
            _("Making the report"),
            "gui.reports.writing:write_report",
            {"paths": self._paths, "out": out, "model": Path(model) if model else None},
            lambda outcome: _announce(shell, outcome),
        )
        self.accept()

    def _pick(self) -> None:
        shell, suffix = self._shell, self.format.currentData()

        def chosen(paths: list[Path]) -> None:
            if self in cast(QWidget, shell.parent()).children():  # It may have been closed since.
                self.report_to(paths[0])

        # With the time in its name, a later report does not replace an earlier one.
        name = sanitize_filename(f"{self._name[:80]} {datetime.now():%Y-%m-%d %H%M%S}{suffix}", "-")
        kinds = f"{suffix[1:].upper()} (*{suffix})"
        shell.pick(_("Report"), chosen, kinds, save_as=Path(shell.preferences.last_folder) / name)


def _announce(shell: Shell, outcome: Outcome) -> None:
    if outcome.cancelled:
        shell.banners.post(TOPIC, _("The report was cancelled."), "note")
    elif outcome.problem:
        shell.banners.post(TOPIC, outcome.problem)
    else:
        file, notes = outcome.result.report.absolute(), outcome.result.notes

        def opener(title: str, path: Path) -> QWidget:
            return widgets.button(title, lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)))

        text = "\n".join([_("The report is ready: {file}").format(file=file), *notes])
        buttons = opener(_("Open"), file), opener(_("Open folder"), file.parent)
        shell.banners.post(TOPIC, text, "warning" if notes else "good", *buttons)
