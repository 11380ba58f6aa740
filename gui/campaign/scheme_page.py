"""The Schemes page: the shipped trial schemes, and the user's own."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QWidget

from acquisition.campaigns.schemes import read_shelf, save_scheme
from configs.trial_schemes import Scheme, read_scheme
from gui import widgets
from gui.campaign.scheme_form import SchemeForm, Typed
from gui.setup.forms import say
from gui.shell import Shell
from resources.messages import UserError, _, explain
from resources.vocabulary import shown

_TOPIC = "scheme"


class SchemePage(QWidget):
    stored = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self._schemes: list[Scheme] = []
        self._shown: Scheme | None = None  # None for one that is not stored yet.
        self.list, self.form = QListWidget(), SchemeForm()
        self.list.setAccessibleName(_("Trial schemes"))
        self.list.setSpacing(3)
        self.note = widgets.label(wrap=True)
        self.new = widgets.button(_("New"), self._begin_new, "plus")
        self.open = widgets.button(_("Open…"), self._pick, "folder-open-outline")
        self.delete = widgets.button(_("Delete"), self._delete, "delete-outline")
        self.save = widgets.button(_("Save"), self._save, "content-save-outline", "primary")
        self.offer = widgets.button(_("Save and use on this rig"), lambda: self._save(True))
        left = widgets.panel(widgets.column(self.list, widgets.row(self.new, self.open)))
        left.setFixedWidth(290)
        actions = widgets.row(self.note, widgets.STRETCH, self.delete, self.offer, self.save)
        actions.setStretch(0, 1000)
        card = widgets.panel(widgets.column(self.form, actions, margin=12), "card")
        self.setLayout(widgets.column(8, widgets.row(left, card, spacing=12), spacing=0))
        self._clean = self.form.typed()
        self.list.currentRowChanged.connect(lambda row: self._turn_to(self._schemes[row]))
        self.refresh()
        self._turn_to(shell.campaign.scheme or self._schemes[0])

    def refresh(self) -> None:
        rig, plan, shelf = self._shell.rigs.rig, self._shell.campaign.plan, read_shelf()
        carried = [*(rig.trial_schemes() if rig else []), *([plan.scheme] if plan else [])]
        self._shelf, self._schemes = shelf, shelf.together_with(*carried)
        self.list.blockSignals(True)
        self.list.clear()
        for row, scheme in enumerate(self._schemes):
            text = _("{name} (shipped)") if scheme in shelf.shipped.values() else "{name}"
            self.list.addItem(text.format(name=shown(scheme.name)))
            if self._shown is not None and self._shown.tag == scheme.tag:
                self.list.setCurrentRow(row)
        self.list.blockSignals(False)
        self.enable()
        if shelf.problems:
            say(self.note, " ".join(shelf.problems), "warning")

    def enable(self) -> None:
        self.delete.setEnabled(self._own_file() is not None)
        self.offer.setEnabled(bool(self._shell.rigs.rig) and not self._shell.bench.is_recording)

    def _own_file(self) -> Path | None:
        return self._shelf.file_of(self._shown.tag) if self._shown else None

    def _turn_to(self, scheme: Scheme | None, typed: Typed | None = None) -> None:
        if (left := self.form.typed()) != self._clean:
            text = _("“{name}” had changes that were not saved.").format(name=left.fields["name"])
            self._offer_return(text, self._shown, left)
        self._shown, blank = scheme, Typed({"repeats": "1"}, [], [])
        self.form.show_typed(Typed.of(scheme) if scheme else blank)
        self._clean = self.form.typed()
        if typed is not None:
            self.form.show_typed(typed)
        is_shipped = scheme in self._shelf.shipped.values()
        say(self.note, _("This one is shipped. Saving makes a copy of your own.") * is_shipped)
        self.refresh()

    def _offer_return(self, text: str, scheme: Scheme | None, typed: Typed) -> None:
        def go_back() -> None:
            self._shell.banners.clear(_TOPIC)
            self._turn_to(scheme, typed)

        self._shell.banners.post(_TOPIC, text, "note", widgets.button(_("Go back to it"), go_back))

    def _begin_new(self) -> None:
        self._turn_to(None)
        self.form.fields["name"].setFocus()

    def _pick(self) -> None:
        def take(paths: list[Path]) -> None:
            try:
                self._turn_to(None, Typed.of(read_scheme(paths[0])))
            except (UserError, OSError) as error:
                say(self.note, explain(error), "error")

        self._shell.pick(_("Open a trial scheme"), take, _("Trial schemes") + " (*.toml)")

    def _save(self, use_on_rig: bool = False) -> None:
        typed, before = self.form.typed(), self._shown
        try:
            scheme = typed.scheme()
            if not (use_on_rig and scheme in self._shelf.shipped.values()):
                scheme = save_scheme(scheme, before.tag if before else "")
        except (UserError, OSError) as error:
            say(self.note, explain(error), "error")
            return
        self._clean = typed
        self._turn_to(scheme)
        text = _("Saved, with the tag {tag}.").format(tag=scheme.tag)
        if (rig := self._shell.rigs.rig) is not None:
            tags = [offered.tag for offered in rig.trial_schemes()]
            if (use_on_rig or scheme.tag in tags) and scheme not in rig.trial_schemes():
                self._shell.rigs.apply(rig.carrying(scheme))
        if (plan := self._shell.campaign.plan) and plan.scheme.tag == scheme.tag:
            text += " " + _("The run list keeps its own version until you choose this one there.")
        say(self.note, text, "good")
        self.stored.emit()

    def _delete(self) -> None:
        if (path := self._own_file()) is None:
            return
        typed = self._clean = self.form.typed()
        try:
            path.unlink()
        except OSError as error:
            say(self.note, explain(error), "error")
            return
        self._turn_to(self._schemes[0])
        text = _("“{name}” is deleted. Rigs, run lists and sessions keep their copies.")
        self._offer_return(text.format(name=typed.fields["name"]), None, typed)
        self.stored.emit()
