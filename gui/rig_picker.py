"""Choosing what the recorder reads: a shipped rig, a rig file, or something to replay."""

from pathlib import Path

from configs.rig import load_rig, shipped_rigs
from gui.intake import data_files
from gui.shell import Shell
from gui.widgets import ComboBox
from resources.messages import _
from resources.vocabulary import shown


class RigPicker(ComboBox):
    def __init__(self, shell: Shell) -> None:
        super().__init__(18)
        self._shell = shell
        self._shipped = {name: shown(load_rig(name).name) for name in shipped_rigs()}
        self._actions = {
            _("Open a rig file…"): _("Rig files") + " (*.toml)",
            _("Replay a data file…"): data_files(),
        }
        self.setPlaceholderText(_("Choose a rig"))
        self.activated.connect(self._picked)
        shell.rigs.changed.connect(self._fill)
        self._fill()

    def _picked(self) -> None:
        title, choice, rigs = self.currentText(), self.currentData(), self._shell.rigs
        self._fill()
        if choice is None:
            self._shell.pick(title, lambda paths: rigs.open(str(paths[0])), self._actions[title])
        elif choice != rigs.name or not rigs.is_modified:
            rigs.open(choice)

    def _fill(self) -> None:
        rigs = self._shell.rigs
        files = {path: Path(path).name for path in self._shell.preferences.rig_files}
        titles = files | dict(sorted(self._shipped.items(), key=lambda rig: "sim" not in rig[0]))
        if rigs.rig is not None:
            changed = _("{name} (changed)") if rigs.is_modified else "{name}"
            titles[rigs.name] = changed.format(name=shown(rigs.rig.name))
        actions = [(title, None) for title in self._actions]
        self.offer([*((title, name) for name, title in titles.items()), *actions])
        self.insertSeparator(len(titles))
        self.setCurrentIndex(self.findData(rigs.name))
