"""Bringing sessions into the library: imported files, manifests and demo campaigns."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from acquisition.formats import FORMATS
from acquisition.formats.options import NO_OPTIONS, ImportOptions, Item
from acquisition.sessions.library import Entry
from analysis.jobs import Outcome
from gui import widgets, wording
from gui.icons import set_icon
from gui.importing.drops import Drops
from gui.shell import Shell
from resources.messages import _

if TYPE_CHECKING:
    from acquisition.formats.importing import Imported
    from gui.importing.dialog import ImportDialog

DEMO_BENCHES = {
    "combine-sim": _("Combine demo"),
    "bearing-sim": _("Bearing demo"),
    "rail-sim": _("Common-rail demo"),
}
_TOPIC, _DEMO = "import", "demo"
_LISTED_PROBLEMS = 3
_LOGGER_SUFFIXES = ".dat", ".log", ".asc", ".prn", ".tab"  # "All files" shows any other.


def data_files() -> str:
    """The file dialog's filter for importable files."""
    suffixes = [*FORMATS, *_LOGGER_SUFFIXES]
    return _("Data files") + " (" + " ".join(f"*{suffix}" for suffix in suffixes) + ")"


class Intake(QObject):
    added = Signal(Path)  # The first of the new sessions.

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._job_numbers = itertools.count()
        Drops(cast(QWidget, shell.parent()), self.offer)

    def import_button(self) -> QPushButton:
        button = QPushButton(_("Import…"))
        set_icon(button, "import")
        menu = QMenu(button)
        menu.addAction(_("Files, one session each…"), self.pick_files)
        menu.addAction(_("A folder of files…"), self._pick_folder)
        menu.addAction(_("A manifest of files and tags…"), self._pick_manifest)
        button.setMenu(menu)
        button.setToolTip(_("Or drop files or folders anywhere on the window."))
        return button

    def demo_button(self, role: str = "") -> QPushButton:
        button = widgets.button(_("Load demo campaign"), self.load_demo, "flask-outline", role)
        button.setToolTip(_("Adds labelled, simulated trials to practise on."))
        self._disable_during(_DEMO, button)
        return button

    def load_demo(self, rig: str = "") -> None:
        """Load a simulator's campaign: unless one is named, the running one's or the combine's."""
        shell, opened = self._shell, self._shell.bench.opened
        running = opened.rig.sources[0]["kind"] if opened else ""
        rig = rig or (running if running in DEMO_BENCHES else "combine-sim")

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                shell.banners.post(_DEMO, outcome.problem)
            self._show_added(outcome.result or [])

        # A second copy would put the same trials on both sides of a split.
        if loaded := next((e for e in shell.library.entries if _generator(e) == rig), None):
            shell.banners.post(_DEMO, _("That demo campaign is already loaded."), "note")
            self.added.emit(loaded.path)
        elif shell.jobs.is_running(_DEMO):
            shell.banners.post(_DEMO, _("Another demo campaign is still being loaded."), "note")
        else:
            shell.banners.clear(_DEMO)
            function = "acquisition.sources.simulators.campaigns:simulate"
            arguments = {"name": rig, "library": shell.library.folder}
            shell.jobs.start(_DEMO, _("Simulating trials"), function, arguments, ended)

    def offer(self, paths: list[Path], options: ImportOptions = NO_OPTIONS) -> None:
        """Preview files, folders and manifests, for the user to import."""
        shell = self._shell

        def ended(outcome: Outcome) -> None:
            if outcome.needs:
                retry = partial(self.offer, paths)
                shell.banners.ask_option(_TOPIC, outcome.problem, outcome.needs, options, retry)
            elif outcome.problem:
                shell.banners.post(_TOPIC, outcome.problem)
            elif (found := outcome.result) and found.problems:
                said = found.problems + ([] if found.items else found.notes)
                shell.banners.post(_TOPIC, _some(said), "warning")
            if outcome.result and outcome.result.items:
                self.dialog.add(outcome.result.items, " ".join(outcome.result.notes))

        shell.banners.clear(_TOPIC)
        arguments = {"paths": paths, "options": options, "library": shell.library.folder}
        self._start(_("Looking for files"), "finding:find_items", arguments, ended)

    def import_items(self, items: list[Item], tags: dict[str, str], pattern: str = "") -> None:
        shell = self._shell

        def ended(outcome: Outcome) -> None:
            self._show_added(outcome.result.sessions if outcome.result else [])
            if outcome.cancelled:
                text = _("The import was cancelled. Sessions that were already made are kept.")
                shell.banners.post(_TOPIC, text, "note")
            elif outcome.problem:
                shell.banners.post(_TOPIC, outcome.problem)
            else:
                self._report(outcome.result, tags)

        shell.banners.clear(_TOPIC)
        arguments = {
            "items": items,
            "library": shell.library.folder,
            "tags": tags,
            "pattern": pattern,
        }
        self._start(_("Importing"), "importing:import_items", arguments, ended)

    @cached_property
    def dialog(self) -> ImportDialog:
        from gui.importing.dialog import ImportDialog

        dialog = ImportDialog(self._shell)
        dialog.import_wanted.connect(self.import_items)
        Drops(dialog, self.offer)
        return dialog

    def _start(
        self, title: str, function: str, arguments: dict[str, Any], ended: Callable[[Outcome], None]
    ) -> None:
        name = f"{_TOPIC} {next(self._job_numbers)}"  # A second drop must not cancel the first.
        self._shell.jobs.start(name, title, f"acquisition.formats.{function}", arguments, ended)

    def pick_files(self) -> None:
        mode = QFileDialog.FileMode.ExistingFiles
        self._shell.pick(_("Import files"), self.offer, data_files(), mode)

    def _pick_folder(self) -> None:
        self._shell.pick(_("Import a folder"), self.offer, mode=QFileDialog.FileMode.Directory)

    def _pick_manifest(self) -> None:
        self._shell.pick(
            _("Import a manifest"), self.offer, _("Manifests") + " (*.csv *.tsv *.txt)"
        )

    def _report(self, result: Imported, tags: dict[str, str]) -> None:
        from acquisition.formats.file_tags import merged_tags

        # Files that were imported before their preview came may turn out to need an answer.
        # Failures that are too many for the banner go back to the list, which gives each reason.
        failed = [failure.message for failure in result.failures if not failure.needs]
        back = [f.item for f in result.failures if f.needs or len(failed) > _LISTED_PROBLEMS]
        if items := [replace(item, tags=merged_tags(tags, item.tags)) for item in back if item]:
            self.dialog.add(items)
        done = _("Imported {sessions}.").format(sessions=wording.sessions(len(result.sessions)))
        text = "\n".join(filter(None, [done * bool(result.sessions), _some(failed + result.notes)]))
        if text:
            self._shell.banners.post(_TOPIC, text, "error" if failed else "good")

    def _show_added(self, sessions: list[Path]) -> None:
        self._shell.library.refresh()
        if sessions:
            self.added.emit(sessions[0])

    def _disable_during(self, job: str, button: QPushButton) -> None:
        jobs = self._shell.jobs
        jobs.changed.connect(lambda: button.setEnabled(not jobs.is_running(job)))


def _generator(entry: Entry) -> str | None:
    data = entry.metadata
    return (
        data.rig["sources"][0]["kind"] if data and data.rig and data.origin == "generated" else None
    )


def _some(lines: list[str]) -> str:
    more = [_("And {count} more.").format(count=len(lines) - _LISTED_PROBLEMS)]
    return "\n".join(lines[:_LISTED_PROBLEMS] + more * (len(lines) > _LISTED_PROBLEMS))
