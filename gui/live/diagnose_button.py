"""The quick way from Live to a model: let it watch, or ask it once."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from acquisition.sessions.streams import Stream
from acquisition.sessions.traces import Trace
from analysis.jobs import Outcome
from configs.preferences import models_folder
from configs.trial import AttachedModel, model_name
from gui import widgets
from gui.icons import set_icon
from gui.shell import Shell
from resources import vocabulary
from resources.messages import UserError, _

TOPIC = "diagnose now"
Shown = tuple[list[Stream], list[Trace], tuple[float, float]]


def stored_models() -> list[Path]:
    from analysis.shelf import families

    return families(models_folder())


def pick_model(shell: Shell, on_chosen: Callable[[Path], None]) -> None:
    kinds = _("Models") + " (*.rigmodel)"
    shell.pick(_("Open a model file"), lambda paths: on_chosen(paths[0]), kinds)


def offer_models(
    menu: QMenu, shell: Shell, on_chosen: Callable[[Path], None], files: list[Path]
) -> None:
    for file in files:
        menu.addAction(model_name(file).replace("&", "&&"), partial(on_chosen, file))
    menu.addAction(_("Another model file…"), partial(pick_model, shell, on_chosen))


class DiagnoseButton(QPushButton):
    def __init__(self, shell: Shell, shown: Callable[[], Shown]) -> None:
        super().__init__(_("Diagnose"))
        self._shell, self._shown = shell, shown
        set_icon(self, "stethoscope")
        self.setToolTip(_("Let a model watch this rig, or ask one about the seconds shown."))
        self.setMenu(menu := QMenu(self))
        self._once, self._watch = menu.addMenu(_("Diagnose now")), menu.addMenu(_("Watch with"))
        self._leave = menu.addMenu(_("Stop watching with"))
        menu.aboutToShow.connect(self._fill)

    def watch_with(self, file: Path) -> None:
        if (rig := self._shell.rigs.rig) is not None:
            try:
                self._shell.rigs.apply(rig.watched_by([AttachedModel(file=str(file))]))
            except UserError as error:
                self._shell.banners.post(TOPIC, str(error), "warning")

    def stop_watching(self, model: AttachedModel) -> None:
        if (rig := self._shell.rigs.rig) is not None:
            others = [other for other in rig.models if other != model]
            self._shell.rigs.apply(rig.model_copy(update={"models": others}))

    def diagnose_now(self, file: Path) -> None:
        streams, held, shown_s = self._shown()
        self._shell.banners.clear(TOPIC)
        self._shell.jobs.start(
            TOPIC,
            _("Diagnosing the seconds shown"),
            "analysis.live.now:diagnose_shown",
            {"model": file, "streams": streams, "held": held, "shown_s": shown_s},
            partial(self._tell, model_name(file)),
        )

    def _fill(self) -> None:
        shell = self._shell
        attached = shell.rigs.rig.models if shell.rigs.rig else []
        names = {model.name for model in attached}
        others = [file for file in stored_models() if model_name(file) not in names]
        for menu in (self._once, self._watch, self._leave):
            menu.clear()
        offer_models(
            self._once, shell, self.diagnose_now, [Path(m.file) for m in attached] + others
        )
        offer_models(self._watch, shell, self.watch_with, others)
        for model in attached:
            self._leave.addAction(model.name.replace("&", "&&"), partial(self.stop_watching, model))
        self._watch.setEnabled(not shell.bench.is_recording)
        self._leave.setEnabled(bool(attached) and not shell.bench.is_recording)

    def _tell(self, name: str, outcome: Outcome) -> None:
        if outcome.problem:
            self._shell.banners.post(TOPIC, f"{name}: {outcome.problem}", "warning")
        elif (judgement := outcome.result) is not None:
            seconds = judgement.windows[-1].end_s if judgement.windows else 0
            text = _("{model}, on the last {seconds:.3g} s. {reason}")
            text = text.format(model=name, seconds=seconds, reason=judgement.reason)
            self._shell.banners.post(
                TOPIC, text, "note", widgets.label(vocabulary.shown(judgement.verdict), "figure")
            )
