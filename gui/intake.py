"""Bringing sessions into the library: imported files, manifests and demo campaigns."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton

from acquisition.formats import FORMATS
from acquisition.formats.options import ImportOptions
from analysis.jobs import Outcome
from gui import widgets, wording
from gui.icons import set_icon
from gui.shell import Shell
from resources.messages import _

_TOPIC = "import"
_LISTED_PROBLEMS = 3


def data_files() -> str:
    """The file dialog's filter for importable files."""
    return _("Data files") + " (" + " ".join(f"*{suffix}" for suffix in FORMATS) + ")"


class Intake(QObject):
    added = Signal(Path)  # The first of the new sessions.

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell

    def import_button(self) -> QPushButton:
        button = QPushButton(_("Import…"))
        set_icon(button, "import")
        menu = QMenu(button)
        menu.addAction(_("Files, one session each…"), self._pick_files)
        menu.addAction(_("A manifest of files and tags…"), self._pick_manifest)
        button.setMenu(menu)
        self._disable_during(_TOPIC, button)
        return button

    def demo_button(self, role: str = "") -> QPushButton:
        button = widgets.button(_("Load demo campaign"), self.load_demo, "flask-outline", role)
        button.setToolTip(_("Adds labelled, simulated trials to practise on."))
        self._disable_during("demo", button)
        return button

    def load_demo(self) -> None:
        """Load the campaign of the simulator that is running, or else the combine's."""
        shell, opened = self._shell, self._shell.bench.opened
        kind = opened.rig.sources[0]["kind"] if opened else ""
        name = kind if kind in ("bearing-sim", "rail-sim") else "combine-sim"
        for entry in shell.library.entries:
            data = entry.metadata
            rig = data.rig if data and data.origin == "generated" else None
            # A second copy would put the same trials on both sides of a split.
            if rig and rig["sources"][0]["kind"] == name:
                shell.banners.post(_TOPIC, _("That demo campaign is already loaded."), "note")
                self.added.emit(entry.path)
                return

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                shell.banners.post(_TOPIC, outcome.problem)
            self._show_added(outcome.result or [])

        function = "acquisition.sources.simulators.campaigns:simulate"
        arguments = {"name": name, "library": shell.library.folder}
        shell.jobs.start("demo", _("Simulating trials"), function, arguments, ended)

    def import_files(self, files: list[Path], options: ImportOptions | None = None) -> None:
        self._import("import_files", {"files": files}, options or ImportOptions())

    def import_manifest(self, manifest: Path, options: ImportOptions | None = None) -> None:
        self._import("import_manifest", {"manifest": manifest}, options or ImportOptions())

    def _pick_files(self) -> None:
        mode = QFileDialog.FileMode.ExistingFiles
        self._shell.pick(_("Import files"), self.import_files, data_files(), mode)

    def _pick_manifest(self) -> None:
        kinds = _("Manifests") + " (*.csv *.tsv *.txt)"
        self._shell.pick(_("Import a manifest"), lambda p: self.import_manifest(p[0]), kinds)

    def _import(self, function: str, what: dict[str, Any], options: ImportOptions) -> None:
        shell = self._shell

        def ended(outcome: Outcome) -> None:
            result = outcome.result
            self._show_added(result.sessions if result else [])
            if outcome.cancelled:
                text = _("The import was cancelled. Sessions that were already made are kept.")
                shell.banners.post(_TOPIC, text, "note")
            elif outcome.needs:
                self._ask(outcome.problem, outcome.needs, function, what, options)
            elif outcome.problem:
                shell.banners.post(_TOPIC, outcome.problem)
            else:
                self._report(result, function, what, options)

        shell.banners.clear(_TOPIC)
        arguments = {**what, "library": shell.library.folder, "options": options}
        target = f"acquisition.formats.importing:{function}"
        shell.jobs.start(_TOPIC, _("Importing"), target, arguments, ended)

    def _report(self, result: Any, function: str, what: dict, options: ImportOptions) -> None:
        # A manifest can be tried again only as a whole, so only if none of it went in.
        can_retry = "files" in what or not result.sessions
        asking = [failure for failure in result.failures if failure.needs and can_retry]
        failed = [failure for failure in result.failures if failure not in asking]
        if asking:
            question = asking[0].message
            if len(asking) > 1:
                question += " " + _("The answer is used for all {count} files that are waiting.")
                question = question.replace("{count}", str(len(asking)))
            rest = {"files": [failure.path for failure in asking]} if "files" in what else what
            self._ask(question, asking[0].needs, function, rest, options)
        lines = [*(failure.message for failure in failed), *result.notes]
        if len(lines) > _LISTED_PROBLEMS:
            more = _("And {count} more.").format(count=len(lines) - _LISTED_PROBLEMS)
            lines = [*lines[:_LISTED_PROBLEMS], more]
        if result.sessions:
            lines.insert(
                0, _("Imported {sessions}.").format(sessions=wording.sessions(len(result.sessions)))
            )
        if lines:
            self._shell.banners.post(_TOPIC, "\n".join(lines), "error" if failed else "good")

    def _ask(self, text: str, option: str, function: str, what: dict, given: ImportOptions) -> None:
        def retry(options: ImportOptions) -> None:
            self._import(function, what, options)

        self._shell.banners.ask_option("import question", text, option, given, retry)

    def _show_added(self, sessions: list[Path]) -> None:
        self._shell.library.refresh()
        if sessions:
            self.added.emit(sessions[0])

    def _disable_during(self, job: str, button: QPushButton) -> None:
        jobs = self._shell.jobs
        jobs.changed.connect(lambda: button.setEnabled(not jobs.is_running(job)))
