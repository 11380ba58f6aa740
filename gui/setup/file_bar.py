"""The rig's name and file: new, open, save and undo."""

from functools import partial
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from configs.preferences import rigs_folder
from configs.rig import example_rigs, load_rig
from gui import widgets
from gui.rig_control import TOPIC
from gui.setup.draft import Draft
from gui.setup.forms import menu_button, say
from resources.messages import _, explain

_RIG_FILES = _("Rig files") + " (*.toml)"
_NAME_WIDTH = 380
_Key = QKeySequence.StandardKey


class FileBar(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft, self._shell = draft, draft.shell
        self.name, self.file = widgets.label(role="title"), widgets.label(role="muted")
        self.name.setMinimumWidth(1)
        self.file.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.undo = widgets.button(_("Undo"), draft.undo, "undo")
        self.new = widgets.button(_("New rig"), draft.start_new, "file-outline")
        self.open = widgets.button(_("Open…"), self._open, "folder-open-outline")
        self.examples = menu_button(_("Examples"), "book-open-outline", self._list_examples)
        self.save_as = widgets.button(_("Save as…"), self._save_as)
        self.save = widgets.button(_("Save"), self._save, "content-save-outline", "primary")
        self.undo.setShortcut(_Key.Undo)
        self.save.setShortcut(_Key.Save)
        buttons = widgets.row(
            self.undo, 10, self.new, self.examples, self.open, self.save_as, self.save, spacing=6
        )
        line = widgets.row(self.name, self.file, buttons, spacing=14)
        line.setStretchFactor(self.file, 1)
        self.setLayout(line)

    def refresh(self) -> None:
        draft, rigs, is_free = self._draft, self._shell.rigs, not self._shell.bench.is_recording
        name, metrics = draft.outline.get("name", ""), self.name.fontMetrics()
        self.name.setText(metrics.elidedText(name, Qt.TextElideMode.ElideRight, _NAME_WIDTH))
        if draft.is_new or (self._path is None and rigs.is_modified):
            say(self.file, _("Not saved yet"), "warning")
        elif self._path is None:
            say(self.file, _("Press Save to keep your own copy."))
        elif rigs.is_modified or not draft.is_applied:
            say(self.file, _("{file}: changes not saved").format(file=self._path.name), "warning")
        else:
            say(self.file, _("Saved in {file}").format(file=self._path.name))
        self.file.setToolTip(widgets.tooltip(str(self._path or "")))
        self.undo.setEnabled(is_free and draft.can_undo)
        for button in (self.new, self.examples, self.open):
            button.setEnabled(is_free)

    @property
    def _path(self) -> Path | None:
        return None if self._draft.is_new else self._shell.rigs.path

    def _list_examples(self, menu: QMenu) -> None:
        for name in example_rigs():
            menu.addAction(load_rig(name).name, partial(self._shell.rigs.open, name))

    def _open(self) -> None:
        def use(paths: list[Path]) -> None:
            self._shell.rigs.open(str(paths[0]))

        if rigs_folder().is_dir():
            self._shell.preferences.last_folder = str((self._path or rigs_folder() / "-").parent)
        self._shell.pick(_("Open a rig file"), use, _RIG_FILES)

    def _save(self) -> None:
        if self._path is None:
            self._save_as()
        else:
            self._write(self._path)

    def _save_as(self) -> None:
        self._draft.typing_ends.emit()
        if self._draft.is_held_up:
            self._refuse()
            return
        try:
            rigs_folder().mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self._shell.banners.post(TOPIC, explain(error), "warning")
        name = sanitize_filename(self._draft.outline["name"]) or _("rig")
        self._shell.pick(
            _("Save the rig"),
            lambda paths: self._write(paths[0]),
            _RIG_FILES,
            save_as=self._path or rigs_folder() / f"{name}.toml",
        )

    def _write(self, path: Path) -> None:
        if path.suffix.lower() != ".toml":  # As in "Bench 2.5", which the dialog leaves alone.
            path = path.with_name(f"{path.name}.toml")
            if path.exists() and path != self._path:  # So the dialog did not ask about it.
                text = _("The rig was not saved, because {file} exists. Choose it to replace it.")
                self._shell.banners.post(TOPIC, text.format(file=path.name), "warning")
                return
        if not self._draft.when_applied(lambda: self._shell.rigs.save(path)):
            self._refuse()

    def _refuse(self) -> None:
        text = _("The rig was not saved, because it cannot run yet. Correct it first.")
        self._shell.banners.post(TOPIC, text, "warning")
