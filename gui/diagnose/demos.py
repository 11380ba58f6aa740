"""Simulated campaigns of the three benches, and the common-rail paper's experiment."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QPushButton

from acquisition.sessions.library import Entry
from analysis.jobs import Outcome
from analysis.model_store import SUFFIX
from configs.preferences import data_folder, models_folder
from gui import widgets
from gui.icons import set_icon
from gui.intake import Intake
from gui.shell import Shell
from resources.messages import _

EXPERIMENT, _DEMO = "experiment", "demo"
_BENCHES = {
    "combine-sim": _("Combine demo"),
    "bearing-sim": _("Bearing demo"),
    "rail-sim": _("Common-rail demo"),
}
_EXPERIMENT_TITLE = _("Run the common-rail paper's experiment")


class Demos(QObject):
    experimented = Signal(Path)  # Its model, whose kept test holds the results.

    def __init__(self, shell: Shell, intake: Intake, parent: QObject) -> None:
        super().__init__(parent)
        self._shell, self._intake = shell, intake
        self._loads = {title: partial(self.load, rig) for rig, title in _BENCHES.items()}

    def menu_button(self) -> QPushButton:
        button = QPushButton(_("Demos"))
        set_icon(button, "flask-outline")
        menu = QMenu(button)
        for title, load in self._loads.items():
            menu.addAction(title, load)
        menu.addSeparator()
        menu.addAction(_EXPERIMENT_TITLE, self.run_experiment)
        button.setMenu(menu)
        button.setToolTip(_("Simulated trials to practise on"))
        return button

    def bench_buttons(self) -> list[QPushButton]:
        return [widgets.button(title, load, "flask-outline") for title, load in self._loads.items()]

    def experiment_button(self) -> QPushButton:
        button = widgets.button(_EXPERIMENT_TITLE, self.run_experiment, "play")
        button.setToolTip(_("Trains on 160 simulated captures, and tests 100 more."))
        return button

    def load(self, rig: str) -> None:
        shell = self._shell

        def ended(outcome: Outcome) -> None:
            shell.library.refresh()
            if outcome.problem:
                shell.banners.post(_DEMO, outcome.problem)
            elif outcome.result:
                self._intake.added.emit(outcome.result[0])

        # A second copy would put the same trials on both sides of a split.
        if loaded := next((e for e in shell.library.entries if _generator(e) == rig), None):
            shell.banners.post(_DEMO, _("That demo campaign is already loaded."), "note")
            self._intake.added.emit(loaded.path)
        elif shell.jobs.is_running(_DEMO):
            shell.banners.post(_DEMO, _("Another demo campaign is still being loaded."), "note")
        else:
            shell.banners.clear(_DEMO)
            function = "acquisition.sources.simulators.campaigns:simulate"
            arguments = {"name": rig, "library": shell.library.folder}
            shell.jobs.start(_DEMO, _("Simulating trials"), function, arguments, ended)

    def run_experiment(self) -> None:
        shell = self._shell
        if shell.jobs.is_running(EXPERIMENT):
            return
        name = _("{time:%Y-%m-%d %H.%M.%S} Rail experiment").format(time=datetime.now())
        out = models_folder() / (name + SUFFIX)

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                shell.banners.post(EXPERIMENT, outcome.problem)
            elif outcome.result:
                self.experimented.emit(out)

        shell.banners.clear(EXPERIMENT)
        # Its signals stay out of the library, where test captures would be trained on.
        arguments = {"folder": data_folder() / "Experiments" / name, "out": out}
        function = "gui.diagnose.experiment:simulate_and_run"
        shell.jobs.start(EXPERIMENT, _("Running the experiment"), function, arguments, ended)


def _generator(entry: Entry) -> str | None:
    data = entry.metadata
    return (
        data.rig["sources"][0]["kind"] if data and data.rig and data.origin == "generated" else None
    )
