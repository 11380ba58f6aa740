"""Simulated campaigns of the three benches, and the common-rail paper's experiment."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QPushButton

from analysis.jobs import Outcome
from analysis.model_store import SUFFIX
from configs.preferences import data_folder, models_folder
from gui import widgets
from gui.icons import set_icon
from gui.intake import DEMO_BENCHES, Intake
from gui.shell import Shell
from resources.messages import _

EXPERIMENT = "experiment"
_EXPERIMENT_TITLE = _("Run the common-rail paper's experiment")


class Demos(QObject):
    experimented = Signal(Path)  # Its model, whose kept test holds the results.

    def __init__(self, shell: Shell, intake: Intake, parent: QObject) -> None:
        super().__init__(parent)
        self._shell = shell
        self._loads = {title: partial(intake.load_demo, rig) for rig, title in DEMO_BENCHES.items()}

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
