"""What the operator enters before a trial, so that nothing is typed during it."""

from datetime import date

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from acquisition.campaigns.plan import make_plan, plan_file, save_plan
from acquisition.campaigns.schemes import read_shelf
from configs.trial_schemes import Scheme
from gui import widgets
from gui.campaign import wording
from gui.campaign.typed_table import TypedTable
from gui.setup.forms import say
from gui.shell import Shell
from resources.messages import UserError, _, explain
from resources.vocabulary import shown


class PlanForm(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._campaign = shell, shell.campaign
        self._schemes: list[Scheme] = []
        self._asks: list[str] = []
        self.name, self.scheme = QLineEdit(maxLength=80), widgets.ComboBox(14)
        self.repeats = QSpinBox(minimum=1, maximum=1000)
        self.repeats.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.subjects = TypedTable(_("What is tried"))
        self.advice, self.problem = widgets.label("", "muted", True), widgets.label(wrap=True)
        self.make = widgets.button("", self._make, "playlist-check", "primary")
        choice = widgets.row(
            widgets.captioned(_("Trial scheme"), self.scheme),
            widgets.captioned(_("Repeats"), self.repeats),
        )
        choice.setStretch(0, 1)
        body = widgets.column(
            widgets.captioned(_("Campaign"), self.name),
            choice,
            self.advice,
            self.subjects,
            widgets.STRETCH,
            self.problem,
            self.make,
        )
        body.setStretchFactor(self.subjects, 1000)
        self.setLayout(body)
        self.scheme.currentIndexChanged.connect(self._take_scheme)
        self.name.textChanged.connect(self._name_the_action)
        self.show_plan()

    def show_plan(self) -> None:
        """Fill the form from the list that is followed, or else for a new one."""
        plan, chosen = self._campaign.plan, self._campaign.scheme
        self._asks = []
        self.offer_schemes(plan.scheme if plan else chosen)
        self._take_scheme()
        self.name.setText(plan.name if plan else self._free_name())
        if plan is not None:
            self.repeats.setValue(plan.repeats)
            self._show_subjects(plan.subjects)
        self._name_the_action()
        say(self.problem, "")

    def offer_schemes(self, wanted: Scheme | None = None) -> None:
        plan, rig = self._campaign.plan, self._shell.rigs.rig
        wanted = wanted or (self._chosen if self._schemes else None)
        self._schemes = read_shelf().together_with(*(rig.trial_schemes() if rig else []))
        titles = [shown(scheme.name) for scheme in self._schemes]
        if plan is not None and plan.scheme not in self._schemes:
            self._schemes.append(plan.scheme)
            titles.append(_("{name}, as in this list").format(name=plan.scheme.name))
        self.scheme.offer([(title, index) for index, title in enumerate(titles)])
        if wanted is not None:
            alike = [n for n, scheme in enumerate(self._schemes) if scheme.tag == wanted.tag]
            same = [n for n in alike if self._schemes[n] == wanted]
            self.scheme.blockSignals(True)
            self.scheme.setCurrentIndex([*same, *alike, 0][0])
            self.scheme.blockSignals(False)
        if self._chosen != wanted:
            self._take_scheme()

    @property
    def _chosen(self) -> Scheme:
        return self._schemes[self.scheme.currentIndex()]

    def _typed_subjects(self) -> list[dict[str, str]]:
        return [dict(zip(self._asks, row, strict=False)) for row in self.subjects.rows()]

    def _show_subjects(self, subjects: list[dict[str, str]]) -> None:
        self._asks = asks = self._chosen.asks
        rows = [[subject.get(key, "") for key in asks] for subject in subjects]
        self.subjects.show_rows([wording.heading(key) for key in asks], [*filter(any, rows)])
        self.subjects.setVisible(bool(asks))

    def _take_scheme(self) -> None:
        scheme = self._chosen
        self._show_subjects(self._typed_subjects())
        self.repeats.setValue(scheme.repeats)
        text = _("Each run goes through {levels}.")
        if scheme.level_tag:
            text = _("Timed captures of {levels}.")
        parts = [text.format(levels=", ".join(map(shown, scheme.levels)))]
        parts += [
            f"{wording.heading(k)}: {', '.join(values)}." for k, values in scheme.grid.items()
        ]
        parts += [_("Enter one row for each below.")] * bool(scheme.asks)
        self.advice.setText(" ".join(parts))

    def _free_name(self) -> str:
        name, number = date.today().isoformat(), 1
        while plan_file(self._shell.library.folder, name).exists():
            number += 1
            name = f"{date.today().isoformat()} ({number})"
        return name

    def _is_update(self) -> bool:
        plan = self._campaign.plan
        return plan is not None and plan.name.casefold() == self.name.text().strip().casefold()

    def _name_the_action(self) -> None:
        self.make.setText(_("Update the run list") if self._is_update() else _("Make the run list"))

    def _make(self) -> None:
        library, name = self._shell.library.folder, self.name.text().strip()
        try:
            if not name:
                raise UserError(_("A campaign needs a name."))
            if not self._is_update() and plan_file(library, name).exists():
                raise UserError(_("This campaign has a run list. Open it, or type another name."))
            plan = make_plan(name, self._chosen, self._typed_subjects(), self.repeats.value())
            save_plan(library, plan)
        except (UserError, OSError) as error:
            say(self.problem, explain(error), "error")
        else:
            self._campaign.follow(plan.name)
