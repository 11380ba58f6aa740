"""The Diagnose workspace: train a model on the left, read and apply it on the right."""

from datetime import datetime
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pathvalidate import sanitize_filename
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from analysis.jobs import Outcome
from analysis.model_store import SUFFIX
from analysis.results import ModelCard
from configs.preferences import models_folder
from gui import widgets
from gui.diagnose.demos import EXPERIMENT, Demos
from gui.diagnose.model_picker import ModelPicker
from gui.diagnose.model_view import ModelView
from gui.diagnose.models_page import ModelsPage
from gui.diagnose.train_panel import TrainPanel
from gui.diagnose.training_view import TrainingView
from gui.intake import Intake
from gui.reports import ask_report
from gui.shell import Shell
from resources.messages import _

_JOB = "train"


class DiagnoseWorkspace(QWidget):
    def __init__(self, shell: Shell, intake: Intake) -> None:
        super().__init__()
        self._shell = shell
        self._awaiting: Path | None = None  # A session to diagnose once the model has loaded.
        self._just_trained = False
        self.trainer, self.model = TrainPanel(shell.library), ModelView(shell)
        self.models, self.demos = ModelPicker(), Demos(shell, intake, self)
        self.all_models = widgets.button(_("Models"), self._show_shelf, "format-list-bulleted")
        self.all_models.setCheckable(True)
        self.all_models.setToolTip(_("Compare, rename, delete, copy and add models"))
        self.report = widgets.icon_button(
            "file-document-outline",
            _("Report on this model…"),
            lambda: ask_report(shell, [self.model.path]),
        )
        self.shelf = ModelsPage(shell)
        self.experiment = self.demos.experiment_button()
        self.demo_buttons = self.demos.bench_buttons()
        self.training = TrainingView(shell)
        self.watch = widgets.button(_("Watch the training"), self._show_page, "chart-line")
        self.watch.setCheckable(True)
        self.watch.hide()
        self.mine = widgets.button(_("Mine a table"), self.open_miner, "table-search")
        self.mine.setToolTip(_("Find quality rules in a CSV or Excel table, or in the library."))
        self._is_loaded = False
        self._empty = {
            "no model": self._welcome(intake),
            "training": widgets.empty_view(
                _("Training"), _("The model will appear here. You can go on working meanwhile.")
            ),
            "loading": QWidget(),
        }
        self._pages = QStackedWidget()
        for page in (*self._empty.values(), self.model, self.training, self.shelf):
            self._pages.addWidget(page)
        others = widgets.row(self.demos.menu_button(), self.mine, spacing=4)
        trainer = widgets.panel(widgets.column(self.trainer, margin=10), "card")
        self.side = side = widgets.panel(widgets.column(others, trainer, spacing=6))
        side.setFixedWidth(300)
        self.fold = widgets.icon_button(
            "dock-left", _("Hide or show the Train panel"), lambda: side.setVisible(side.isHidden())
        )
        top = widgets.row(
            self.fold,
            self.models,
            self.model.version,
            self.all_models,
            self.report,
            self.watch,
            widgets.STRETCH,
            self.model.headline,
            spacing=6,
        )
        top.setStretchFactor(self.models, 100)
        right = widgets.column(top, self._pages, spacing=2)
        right.setStretchFactor(self._pages, 1)
        self._modes = QStackedWidget()  # The models and, once it has been asked for, the miner.
        self._modes.addWidget(widgets.panel(widgets.row(side, right, spacing=12, margin=8)))
        self.setLayout(widgets.column(self._modes))

        self._reader = self.models.reader
        self._reader.done.connect(self._show_model)
        self._reader.failed.connect(lambda problem: shell.banners.post("model", problem))
        self._reader.failed.connect(self._show_page)
        self.model.settings_wanted.connect(self._offer_settings)
        shell.jobs.interim.connect(self._follow_training)
        shell.library.changed.connect(self._show_page)
        self.trainer.train_wanted.connect(self._train)
        self.models.loading.connect(self._await_model)
        self.models.activated.connect(lambda: self._bring_forward())
        self.model.model_wanted.connect(self.models.list_models)
        self.shelf.model_wanted.connect(self.open_model)
        self.shelf.changed.connect(lambda _old, new: self.models.list_models(new))
        self.demos.experimented.connect(self._show_experiment)
        intake.added.connect(self.trainer.prefer)
        shell.jobs.changed.connect(self._show_training)
        self.models.list_models()

    def open_miner(self) -> Any:
        if self._modes.count() == 1:
            miner = resolve_name("gui.quality.miner:Miner")(self._shell)
            miner.left.connect(lambda: self._modes.setCurrentIndex(0))
            miner.stored.connect(self.models.list_models)
            self._modes.addWidget(miner)
        self._modes.setCurrentIndex(1)
        return self._modes.currentWidget()

    def diagnose(self, session: Path) -> None:
        self._modes.setCurrentIndex(0)
        if self._reader.is_busy:
            self._awaiting = session
        elif self._is_loaded:
            self._bring_forward()
            self.model.diagnose(session)

    def open_model(self, path: Path) -> None:
        self.models.list_models(path, exactly=True)
        self._bring_forward()

    def _welcome(self, intake: Intake) -> QWidget:
        self._advice = widgets.label(role="muted", wrap=True)
        texts = widgets.label(_("No model yet"), "title"), self._advice
        practise = widgets.label(_("Or practise on simulated trials"), "caption")
        for text in (*texts, practise):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        rows = [intake.import_button()], self.demo_buttons, [self.experiment]
        own, benches, paper = (widgets.row(widgets.STRETCH, *r, widgets.STRETCH) for r in rows)
        parts = *texts, 6, own, 28, practise, benches, paper
        return widgets.panel(widgets.column(widgets.STRETCH, *parts, widgets.STRETCH, margin=40))

    def _bring_forward(self) -> None:
        self.watch.setChecked(False)
        self.all_models.setChecked(False)
        self._show_page()

    def _show_shelf(self) -> None:
        if self.all_models.isChecked():
            self.shelf.refresh(self.model.path)
        self._show_page()

    def _show_experiment(self, model: Path) -> None:
        self._just_trained = True
        self.side.hide()
        self.open_model(model)

    def _train(self) -> None:
        shell, arguments = self._shell, self.trainer.arguments()
        if shell.jobs.is_running(_JOB):
            shell.jobs.cancel(_JOB)
            return
        if not arguments["settings"]["channels"]:
            shell.banners.post(_JOB, _("Tick at least one channel to train on."), "warning")
            return
        if self.trainer.channels.count() == 1:  # Whatever each session calls its one channel.
            arguments["settings"]["channels"] = []
        about = " ".join(filter(None, [self.trainer.group_name[:30], arguments["target"]]))
        name = sanitize_filename(f"{datetime.now():%Y-%m-%d %H.%M.%S} {about}", "-", max_len=90)
        out = models_folder() / (name + SUFFIX)

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                shell.banners.post(_JOB, outcome.problem)
            elif not outcome.cancelled:
                self._just_trained = True
                self.open_model(out)

        shell.banners.clear(_JOB)
        self.training.start_again()
        shell.jobs.start(
            _JOB, _("Training"), "analysis.actions:train", arguments | {"out": out}, ended
        )

    def _show_training(self) -> None:
        running = self._shell.jobs.is_running(_JOB)
        self.trainer.train.setText(_("Cancel training") if running else _("Train"))
        if not running:
            self.watch.setChecked(False)
            self.watch.hide()
        self._show_page()

    def _follow_training(self, job: str, interim: object) -> None:
        if job == _JOB and self.training.follow(interim) and self.watch.isHidden():
            self.watch.setChecked(True)
            self.watch.show()
            self._show_page()

    def _offer_settings(self, changes: dict[str, float]) -> None:
        card = self.model.card
        assert card is not None
        self.trainer.prefer(Path(card.sessions[0]))
        self.trainer.use_settings(card.engine, card.settings | changes)
        self.trainer.target.setCurrentIndex(max(self.trainer.target.findData(card.target), 0))
        self.side.show()
        advice = _("The settings are in the Train panel. Check its sessions, and press Train.")
        self._shell.banners.post(_JOB, advice, "note")

    def _show_page(self) -> None:
        page: QWidget = self._empty["no model"]
        self._advice.setText(
            _("Choose what to learn on the left, and press Train.")
            if self._shell.library.entries
            else _("There is nothing to learn from. Record and label some runs, or import files.")
        )
        if self.all_models.isChecked():
            page = self.shelf
        elif self.watch.isChecked():
            page = self.training
        elif self._is_loaded:
            page = self.model
        elif self._reader.is_busy:
            page = self._empty["loading"]
        elif self._shell.jobs.is_running(_JOB) or self._shell.jobs.is_running(EXPERIMENT):
            page = self._empty["training"]
        self._pages.setCurrentWidget(page)
        self.model.headline.setVisible(page is self.model)
        self.report.setEnabled(page is self.model)
        if page is not self.model:
            self.model.version.hide()

    def _await_model(self) -> None:
        # Until it has loaded, or if it cannot, the last model must not pass for it.
        self._is_loaded = False
        self._show_page()

    def _show_model(self, loaded: tuple[Path, ModelCard]) -> None:
        self._shell.banners.clear("model")
        self.model.show_model(*loaded, from_first_tab=self._just_trained)
        self._just_trained = False
        self._is_loaded = True
        self._show_page()
        session, self._awaiting = self._awaiting, None
        if session is not None:
            self.diagnose(session)
