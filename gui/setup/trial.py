"""The Trial page: the rig's name, and what the operator chooses from during a trial."""

from pathlib import Path

from pydantic import Field
from PySide6.QtWidgets import QCheckBox

import configs
from configs.settings import Settings
from configs.trial_schemes import load_scheme
from gui import widgets, wording
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, card
from gui.setup.list_page import Page
from gui.setup.outline import MARKER_KEYS
from resources.messages import _


class _Fields(Settings):
    """Titles for the form. `Rig` checks the values."""

    name: str = Field(title=_("Name of the rig"), description=_("It is stored with every run."))
    levels: list[str] = Field(
        title=_("Fault levels"),
        description=_("With commas between, such as: normal, slight, severe. They label runs."),
    )
    history_s: float | None = Field(None, title=_("Time shown on the live chart (s)"))
    f5: str = Field("", title=_("Key F5"))
    f6: str = Field("", title=_("Key F6"))
    f7: str = Field("", title=_("Key F7"))
    f8: str = Field("", title=_("Key F8"))


class TrialPage(Page):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.form = DraftForm(draft, _Fields, ["name", "levels", "history_s"], columns=1)
        self.markers = DraftForm(draft, _Fields, MARKER_KEYS, columns=1)
        self.schemes: dict[str, QCheckBox] = {}
        schemes = widgets.column(spacing=4)
        for path in sorted((Path(configs.__file__).parent / "schemes").glob("*.toml")):
            scheme = load_scheme(path.stem)
            self.schemes[path.stem] = box = QCheckBox(scheme.name)
            box.clicked.connect(self._store_schemes)
            steps = [f"{step.level} {wording.duration(step.seconds)}" for step in scheme.steps]
            schemes.addWidget(box)
            schemes.addWidget(widgets.label(" → ".join(steps), "caption", wrap=True))
            schemes.addSpacing(6)
        self.lockable += [self.form, self.markers, *self.schemes.values()]
        cards = widgets.row(spacing=10)
        for title, advice, part in (
            (_("Rig"), _("What it is called, and the states that it is tried in."), self.form),
            (_("Markers"), _("One key notes an event in a run, such as a stone."), self.markers),
            (_("Trial schemes"), _("Those ticked are offered in the top bar."), schemes),
        ):
            heading = widgets.label(title, "title"), widgets.label(advice, "muted", wrap=True)
            cards.addWidget(card(*heading, part), 1)
        self.setLayout(widgets.column(8, cards, spacing=0))

    def refresh(self) -> None:
        outline = self.draft.outline
        self.form.edit(outline)
        self.markers.edit(outline["markers"])
        for name, box in self.schemes.items():
            box.setChecked(name in outline.get("schemes", []))

    def _store_schemes(self) -> None:
        ticked = [name for name, box in self.schemes.items() if box.isChecked()]
        self.draft.outline["schemes"] = ticked
        self.draft.commit()
