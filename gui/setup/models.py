"""The Models page: which models watch the rig, and what their verdicts set off."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QWidget

from acquisition.recording.diagnosis.debounce import verdict_key
from acquisition.recording.messages import ModelStatus
from configs.rig import MAX_MODELS
from configs.trial import AttachedModel, model_name
from gui import widgets
from gui.live.diagnose_button import offer_models, stored_models
from gui.setup import outline as outlines
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, card, menu_button, say
from gui.setup.list_page import Cell, ListPage
from gui.setup.outline import Table
from resources.messages import _
from resources.vocabulary import shown

_REACTIONS = {"alarm_on": _("Raises an alarm"), "record_on": _("Starts a run")}


class ModelsPage(ListPage):
    columns = (
        (_("Model"), 0, False),
        (_("Version"), 70, True),
        (_("Alarm on"), 190, False),
        (_("State"), 110, False),
    )

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.form = DraftForm(draft, AttachedModel, ["windows", "severity", "latch", "sound"])
        self.form.offer("severity", [(_("Warning"), "warning"), (_("Critical"), "critical")])
        self.boxes: dict[tuple[str, str], QCheckBox] = {}
        self._verdicts: list[str] | None = None
        self._grid = QGridLayout()
        self._grid.setColumnStretch(0, 1)
        self._grid.setHorizontalSpacing(24)
        ticks = widgets.panel(self._grid)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.lockable += [self.form, ticks]
        self._file, self._trouble = widgets.label(role="muted", wrap=True), widgets.label(wrap=True)
        hint = _("Verdicts start runs once the Recording page says so. An alarm stops nothing.")
        editor = card(
            self._file,
            self._trouble,
            ticks,
            self.form,
            self.mistake,
            widgets.label(hint, "muted", wrap=True),
        )
        self.add_button = menu_button(_("Attach model"), "plus", self._offer)
        empty = widgets.empty_view(
            _("No model watches this rig"),
            _("Train one in Diagnose and attach it here, for verdicts as the machine runs."),
            menu_button(_("Attach model"), "plus", self._offer, "primary"),
        )
        self.assemble([self.add_button, widgets.STRETCH], editor, empty, 0.55)

    def entries(self) -> list[Table]:
        return self.draft.outline["models"]

    def cells(self, entry: Table) -> Sequence[Cell]:
        status = self._status(entry)
        state = _("Loading"), "idle"
        if status is not None and status.problem:
            state = (
                (_("Not running"), "error") if status.state == "failed" else (_("Check"), "warning")
            )
        elif status is not None and status.state == "watching":
            state = _("Watching"), "good"
        return (
            model_name(Path(entry["file"])),
            str((status and status.identity.version) or "–"),
            ", ".join(entry.get("alarm_on", [])) or "–",
            self.needs_correcting(entry) or state,
        )

    def show_entry(self, entry: Table) -> None:
        self._file.setText(entry["file"])
        self.form.edit(entry)

    def show_readings(self) -> None:
        super().show_readings()
        self.add_button.setEnabled(len(self.entries()) < MAX_MODELS)
        if (entry := self.chosen) is None:
            return
        status = self._status(entry)
        say(self._trouble, status.problem if status else "", "warning")
        classes = status.identity.classes if status else []
        typed = [verdict for key in _REACTIONS for verdict in entry.get(key, [])]
        spellings: dict[str, str] = {}
        for verdict in (*classes, "unknown", "no-data", *typed):
            spellings.setdefault(verdict_key(verdict), verdict)
        if (verdicts := list(spellings.values())) != self._verdicts:
            self._build_boxes(verdicts)
        for (key, verdict), box in self.boxes.items():
            box.setChecked(verdict_key(verdict) in map(verdict_key, entry.get(key, [])))

    def attach(self, file: Path) -> None:
        self.draft.typing_ends.emit()
        if all(entry["file"] != str(file) for entry in self.entries()):
            self.entries().append(outlines.identified({"file": str(file)}))
            self.show_added(self.entries()[-1], "")

    def _offer(self, menu: QMenu) -> None:
        names = {model_name(Path(entry["file"])) for entry in self.entries()}
        others = [file for file in stored_models() if model_name(file) not in names]
        offer_models(menu, self.draft.shell, self.attach, others)

    def _status(self, entry: Table) -> ModelStatus | None:
        shell = self.draft.shell
        files = [model.file for model in shell.rigs.rig.models] if shell.rigs.rig else []
        return dict(zip(files, shell.bench.status.models, strict=False)).get(entry["file"])

    def _build_boxes(self, verdicts: list[str]) -> None:
        while (item := self._grid.takeAt(0)) is not None:
            old: QWidget | None = item.widget()
            if old is not None:
                old.hide()
                old.deleteLater()
        self._verdicts, self.boxes = verdicts, {}
        for column, title in enumerate([_("Verdict"), *_REACTIONS.values()]):
            self._grid.addWidget(widgets.label(title, "heading"), 0, column)
        for row, verdict in enumerate(verdicts, 1):
            self._grid.addWidget(widgets.label(shown(verdict), wrap=True), row, 0)
            for column, (key, title) in enumerate(_REACTIONS.items(), 1):
                self.boxes[key, verdict] = box = QCheckBox()
                box.setAccessibleName(f"{verdict}: {title}")
                box.clicked.connect(partial(self._tick, key, verdict))
                self._grid.addWidget(box, row, column, Qt.AlignmentFlag.AlignCenter)

    def _tick(self, key: str, verdict: str, _checked: bool = False) -> None:
        if (entry := self.chosen) is not None:
            others = [v for v in entry.get(key, []) if verdict_key(v) != verdict_key(verdict)]
            entry[key] = others + [verdict] * self.boxes[key, verdict].isChecked()
            self.draft.commit()
