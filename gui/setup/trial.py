"""The Trial page: the rig's name, and what the operator chooses from during a trial."""

from pydantic import Field
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox

from acquisition.campaigns.schemes import read_shelf
from configs.settings import Settings
from configs.trial_schemes import Scheme
from gui import widgets, wording
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, card
from gui.setup.list_page import Page
from gui.setup.outline import MARKER_KEYS, Table
from resources.messages import _
from resources.vocabulary import shown


class _Fields(Settings):
    """Titles for the form. `Rig` checks the values."""

    name: str = Field(title=_("Name of the rig"), description=_("It is stored with every run."))
    levels: list[str] = Field(
        title=_("Fault levels"),
        description=_("From mild to severe, with commas between: normal, slight, severe."),
    )
    healthy: str = Field(
        "",
        title=_("Healthy level"),
        description=_("The level that is no fault. One called normal needs no naming."),
    )
    bearing: str = Field(
        "",
        title=_("Bearing"),
        description=_(
            "A catalogue name such as 6205, or the number of balls, their diameter and the pitch "
            "diameter: 9, 7.94, 39.04. Verdicts then name the fault frequency that shows."
        ),
    )
    history_s: float | None = Field(None, title=_("Time shown on the live chart (s)"))
    f5: str = Field("", title=_("Key F5"))
    f6: str = Field("", title=_("Key F6"))
    f7: str = Field("", title=_("Key F7"))
    f8: str = Field("", title=_("Key F8"))


class TrialPage(Page):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.form = DraftForm(
            draft, _Fields, ["name", "levels", "healthy", "bearing", "history_s"], columns=1
        )
        self.markers = DraftForm(draft, _Fields, MARKER_KEYS, columns=1)
        self.schemes: dict[str, QCheckBox] = {}
        self._offered: dict[str, tuple[Scheme, str | Table]] = {}
        self._list = widgets.column(spacing=4)
        self._shelf = read_shelf()
        schemes = widgets.panel(self._list)
        self.lockable += [self.form, self.markers, schemes]
        cards = widgets.row(spacing=10)
        for title, advice, part in (
            (_("Rig"), _("What it is called, and the states that it is tried in."), self.form),
            (_("Markers"), _("One key notes an event in a run, such as a stone."), self.markers),
            (
                _("Trial schemes"),
                _("Those ticked are offered in the top bar. Edit them in Campaign."),
                schemes,
            ),
        ):
            heading = widgets.label(title, "title"), widgets.label(advice, "muted", wrap=True)
            cards.addWidget(card(*heading, part), 1)
        self.setLayout(widgets.column(8, cards, spacing=0))

    def refresh(self) -> None:
        outline = self.draft.outline
        self.form.edit(outline)
        self.markers.edit(outline["markers"])
        in_rig = outline.get("schemes", [])
        offered: dict[str, tuple[Scheme, str | Table]]
        offered = {name: (scheme, name) for name, scheme in self._shelf.shipped.items()}
        for scheme in self._shelf.own.values():
            offered[f"own {scheme.tag}"] = scheme, scheme.model_dump(exclude_defaults=True)
        for table in in_rig:  # The rig's own copy is the one that runs.
            if not isinstance(table, str):
                offered[f"own {table['tag']}"] = Scheme.model_validate(table), table
        if offered != self._offered:
            self._offer(offered)
        for name, box in self.schemes.items():
            box.setChecked(offered[name][1] in in_rig)

    def showEvent(self, event: QShowEvent) -> None:
        self._shelf = read_shelf()
        self.refresh()

    def _offer(self, offered: dict[str, tuple[Scheme, str | Table]]) -> None:
        while (item := self._list.takeAt(0)) is not None:
            if old := item.widget():
                old.hide()
                old.deleteLater()
        self._offered, self.schemes = offered, {}
        for name, (scheme, _as_stated) in offered.items():
            self.schemes[name] = box = QCheckBox(shown(scheme.name).replace("&", "&&"))
            box.clicked.connect(self._store_schemes)
            steps = [
                f"{shown(step.level)} {wording.duration(step.seconds)}" for step in scheme.steps
            ]
            between = ", " if scheme.level_tag else " → "
            self._list.addWidget(box)
            self._list.addWidget(widgets.label(between.join(steps), "caption", wrap=True))
            self._list.addSpacing(6)

    def _store_schemes(self) -> None:
        ticked = [self._offered[name][1] for name, box in self.schemes.items() if box.isChecked()]
        self.draft.outline["schemes"] = ticked
        self.draft.commit()
