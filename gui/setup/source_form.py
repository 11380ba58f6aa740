"""The settings of one kind of source, laid out from its settings class alone."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from acquisition.sources import source_class
from gui import widgets
from gui.icons import set_icon
from gui.settings_form import field_title
from gui.setup import editing
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, scroll_to
from gui.setup.outline import Table
from resources.messages import _

_COLUMNS = 3


class SourceForm(QWidget):
    """Fields titled "Topic: …" fold away under their topic, as do those that may stay empty."""

    def __init__(self, draft: Draft, kind: str) -> None:
        super().__init__()
        self._draft, model = draft, source_class(kind).settings_class
        topics: dict[str, list[str]] = defaultdict(list)
        optional: list[str] = []
        for key, info in model.model_fields.items():
            if key == "channels":
                continue
            if titled := re.match("(.+?)[:：]", field_title(key, info)):
                topics[titled[1]].append(key)
            elif key != "name" and info.default in (None, ""):
                optional.append(key)
            else:
                topics[""].append(key)
        main = topics.pop("", []) or optional
        if optional and optional is not main:
            topics[_("More settings")] = optional
        self.forms = [
            DraftForm(draft, model, keys, _COLUMNS, after_edit=self._edited)
            for keys in (main, *topics.values())
        ]
        self.folds = {
            form: self._fold(topic, form)
            for topic, form in zip(topics, self.forms[1:], strict=True)
        }
        browsers = [
            widgets.button(_("Choose a file…"), partial(self._browse, key), "folder-open-outline")
            for key in main
            if model.model_fields[key].annotation is Path
        ]
        folds = widgets.row(*browsers, *self.folds.values(), widgets.STRETCH, spacing=6)
        self.setLayout(widgets.column(self.forms[0], folds, *self.forms[1:], spacing=12))
        for form in self.folds:
            form.hide()

    def edit(self, source: Table) -> None:
        blamed = {problem.key for problem in self._draft.problems_of(source)}
        for form in self.forms:
            form.edit(source)
        for form, fold in self.folds.items():
            if blamed & form.fields.keys():
                fold.setChecked(True)

    def _edited(self, key: str) -> None:
        editing.follow_port(self.forms[0].table, key)

    def _fold(self, topic: str, form: DraftForm) -> QPushButton:
        def turn(is_open: bool) -> None:
            form.setVisible(is_open)
            if is_open:  # Once the layout has made room for it.
                QTimer.singleShot(50, form, partial(scroll_to, form))
            set_icon(fold, "chevron-down" if is_open else "chevron-right")

        fold = widgets.button(topic, lambda: None, "chevron-right")
        fold.setCheckable(True)
        fold.toggled.connect(turn)
        return fold

    def _browse(self, key: str) -> None:
        source = self.forms[0].table

        def use(paths: list[Path]) -> None:
            source[key] = str(paths[0])
            self._draft.commit()

        self._draft.shell.pick(_("Choose a file"), use)
