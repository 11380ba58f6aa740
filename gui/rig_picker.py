"""Choosing what the recorder reads: a shipped rig, a rig file, or something to replay."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from acquisition.formats.options import ImportOptions
from acquisition.recording.messages import RigOpened, RigRefused
from acquisition.sources.replay import find_rig
from configs.rig import load_rig, shipped_rigs
from gui.intake import ask_option, data_files
from gui.shell import Shell
from gui.widgets import ComboBox
from resources.messages import UserError, _, explain

_TOPIC = "rig"
_REMEMBERED_FILES = 5


class RigPicker(ComboBox):
    def __init__(self, shell: Shell) -> None:
        super().__init__(20)
        self._shell = shell
        self._shipped = [(load_rig(name).name, name) for name in shipped_rigs()]
        self._current = self._wanted = ""
        self._options = ImportOptions()
        self._actions = {
            _("Open a rig file…"): (
                _("Rig files") + " (*.toml)",
                QFileDialog.FileMode.ExistingFile,
            ),
            _("Replay a data file…"): (data_files(), QFileDialog.FileMode.ExistingFile),
        }
        self.setPlaceholderText(_("Choose a rig"))
        self.activated.connect(self._picked)
        shell.bench.rig_opened.connect(self._opened)
        shell.bench.rig_refused.connect(self._refused)
        self._fill()

    def open(self, name_or_path: str, options: ImportOptions | None = None) -> None:
        shell = self._shell
        if shell.bench.is_recording:
            shell.banners.post(_TOPIC, _("Stop the run before changing the rig."), "warning")
            return
        try:
            rig = find_rig(name_or_path, options)
        except (UserError, OSError) as error:
            shell.banners.post(_TOPIC, explain(error))
        else:
            self._wanted, self._options = name_or_path, options or ImportOptions()
            if name_or_path not in shipped_rigs():
                self._wanted = str(Path(name_or_path).absolute())
            shell.banners.clear(_TOPIC)
            shell.bench.open_rig(rig)

    def _picked(self) -> None:
        title, choice = self.currentText(), self.currentData()
        self._fill()
        if choice is not None:
            self.open(choice)
        else:
            self._shell.pick(title, lambda paths: self.open(str(paths[0])), *self._actions[title])

    def _opened(self, opened: RigOpened) -> None:
        self._current = self._wanted
        preferences = self._shell.preferences
        is_file = self._current.lower().endswith(".toml")
        if is_file:
            files = dict.fromkeys([self._current, *preferences.rig_files])
            preferences.rig_files = list(files)[:_REMEMBERED_FILES]
        if is_file or not opened.replayed:
            preferences.rig = self._current
            self._shell.remember()
        self._fill()

    def _refused(self, refused: RigRefused) -> None:
        wanted, self._wanted = self._wanted, self._current
        if refused.needs and not wanted.lower().endswith(".toml"):

            def retry(options: ImportOptions) -> None:
                self.open(wanted, options)

            ask_option(self._shell, _TOPIC, refused.problem, refused.needs, self._options, retry)
        else:
            self._shell.banners.post(_TOPIC, refused.problem)

    def _fill(self) -> None:
        paths = dict.fromkeys([*self._shell.preferences.rig_files, self._current])
        files = [(Path(p).name, p) for p in paths if p and p not in shipped_rigs()]
        self.offer([*self._shipped, *files, *((title, None) for title in self._actions)])
        self.insertSeparator(self.count() - len(self._actions))
        self.setCurrentIndex(self.findData(self._current))
