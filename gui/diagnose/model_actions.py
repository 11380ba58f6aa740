"""Opening, renaming, deleting, restoring and carrying the model that is chosen in the list."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from analysis import shelf
from analysis.jobs import Outcome
from analysis.model_store import SUFFIX
from analysis.shelf import Shelved
from configs.preferences import models_folder
from configs.trial import AttachedModel, model_name
from gui import widgets
from gui.diagnose import version_panel
from gui.shell import Shell
from resources.messages import UserError, _, explain

TOPIC = "models"
_KINDS = _("Models") + f" (*{SUFFIX})"


class ModelActions(QWidget):
    model_wanted = Signal(Path)
    changed = Signal(object, object)  # A model's old path and its new one. Either may be None.

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._one = Shelved(Path())
        self.open = widgets.button(_("Open"), lambda: self.model_wanted.emit(self._one.path))
        self.use = widgets.button(_("Use this version"), self._use, "history")
        self.name = QLineEdit(placeholderText=_("Name"))
        self.name.setToolTip(_("Type a new name, and press Enter. All its versions are renamed."))
        self.copy = widgets.button(_("Save a copy…"), self._pick_copy, "content-save-outline")
        self.copy.setToolTip(_("One file, for another laptop"))
        self.delete = widgets.button(_("Delete"), self._delete, "delete-outline")
        self.delete.setToolTip(_("Move it to the trash, with all its versions and its queue"))
        self.restore = widgets.button(
            _("Restore"), lambda: self._restore(self._one.path), "restore"
        )
        add = widgets.button(_("Add a model file…"), self._pick_model, "folder-open-outline")
        self.trash = widgets.button(_("Trash"), lambda: None)
        self.trash.setCheckable(True)
        of_one = self.open, self.name, self.use, self.copy, self.delete, self.restore
        self.setLayout(widgets.row(*of_one, 20, add, self.trash, spacing=4))
        self.name.returnPressed.connect(self._rename)
        self.show_chosen([])

    def show_chosen(self, chosen: list[Shelved]) -> None:
        is_one, is_trash = len(chosen) == 1, self.trash.isChecked()
        self._one = one = chosen[0] if is_one else Shelved(Path())
        self.name.setText(one.name)
        self.name.setCursorPosition(0)
        for widget in (self.open, self.name, self.copy):
            widget.setEnabled(one.card is not None and not is_trash)
        self.use.setVisible(not one.in_use and not is_trash)
        self.delete.setVisible(not is_trash)
        self.restore.setVisible(is_trash)
        self.delete.setEnabled(is_one)
        self.restore.setEnabled(is_one)

    def add(self, file: Path) -> None:
        def added(path: Path) -> None:
            self.trash.setChecked(False)
            self.changed.emit(None, path)
            self._tell(_("“{name}” is among the models.").format(name=path.stem))

        arguments = {"file": file, "folder": models_folder()}
        self._start("add", _("Checking the model"), "shelf:add_model", arguments, added)

    def save_copy(self, model: Path, out: Path) -> None:
        text = _("Saved {file}. On the other laptop, press Models and then Add a model file.")
        arguments = {"model": model, "out": out}
        title, told = _("Copying the model"), text.format(file=out)
        self._start("copy", title, "shelf:save_copy", arguments, lambda _out: self._tell(told))

    def _pick_model(self) -> None:
        self._shell.pick(_("Add a model file"), lambda paths: self.add(paths[0]), _KINDS)

    def _pick_copy(self) -> None:
        model, shell = self._one.path, self._shell
        out = Path(shell.preferences.last_folder) / shelf.copy_name(self._one)
        shell.pick(_("Save a copy"), lambda p: self.save_copy(model, p[0]), _KINDS, save_as=out)

    def _use(self) -> None:
        path, arguments = self._one.path, {"model": self._one.path, "number": self._one.version}
        title, function = _("Changing the version"), "review.versions:roll_back"
        self._start("use", title, function, arguments, lambda _v: self.changed.emit(path, path))

    def _rename(self) -> None:
        path, name, shell = self._one.path, self.name.text(), self._shell
        if name == self._one.name:
            return
        rig, family = shell.rigs.rig, (path.parent, self._one.name)
        watching = [m for m in rig.models if (Path(m.file).parent, m.name) == family] if rig else []
        if watching and shell.bench.is_recording:
            shell.banners.post(TOPIC, _("Stop the run before changing the rig."), "warning")
        elif new := self._move(lambda: shelf.rename_model(path, name)):
            if rig and watching:
                models = [_renamed(m, new) if m in watching else m for m in rig.models]
                shell.rigs.apply(rig.model_copy(update={"models": models}))
            self.changed.emit(path, new)
            self._tell(_("Renamed. Any rig but the open one must be given this model again."))

    def _delete(self) -> None:
        one, trash = self._one, shelf.trash_folder(models_folder())
        if trashed := self._move(lambda: shelf.move_model(one.path, trash)):
            self.changed.emit(one.path, None)
            text = _("Moved “{name}” to the trash, with all its versions.").format(name=one.name)
            undo = widgets.button(_("Restore"), lambda: self._restore(trashed))
            self._shell.banners.post(TOPIC, text, "note", undo)

    def _restore(self, path: Path) -> None:
        if restored := self._move(lambda: shelf.move_model(path, models_folder())):
            self.changed.emit(None, restored)

    def _move(self, move: Callable[[], Path]) -> Path | None:
        self._shell.banners.clear(TOPIC)
        try:
            if self._shell.jobs.is_running(version_panel.JOB):
                raise UserError(_("A new version is being made. Wait for it, or cancel it."))
            return move()
        except (UserError, OSError) as error:
            self._shell.banners.post(TOPIC, explain(error))
            return None

    def _start(
        self,
        job: str,
        title: str,
        function: str,
        given: dict[str, Any],
        then: Callable[[Any], None],
    ) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                self._shell.banners.post(TOPIC, outcome.problem)
            elif not outcome.cancelled:
                then(outcome.result)

        self._shell.banners.clear(TOPIC)
        self._shell.jobs.start(f"{TOPIC} {job}", title, f"analysis.{function}", given, ended)

    def _tell(self, text: str) -> None:
        self._shell.banners.post(TOPIC, text, "good")


def _renamed(attached: AttachedModel, new: Path) -> AttachedModel:
    """The same version, under the new name."""
    ending = Path(attached.file).name.removeprefix(attached.name)
    return attached.model_copy(update={"file": str(new.with_name(model_name(new) + ending))})
