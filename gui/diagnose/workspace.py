"""The Diagnose workspace: train a model on the left, read and apply it on the right."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QWidget

from analysis.results import ModelCard
from gui import widgets
from gui.diagnose.demos import EXPERIMENT, Demos
from gui.diagnose.model_picker import ModelPicker
from gui.diagnose.model_view import ModelView
from gui.diagnose.models_page import ModelsPage
from gui.diagnose.train_panel import TrainPanel
from gui.diagnose.training_job import JOB, TrainingJob
from gui.diagnose.training_view import TrainingView
from gui.diagnose.welcome import Welcome
from gui.intake import Intake
from gui.reports import ask_report
from gui.shell import Shell
from resources.messages import _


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
        self.welcome = Welcome(shell.library, intake, self.demos)
        self._job = TrainingJob(shell, self.trainer)
        self.training = TrainingView(shell)
        self.watch = widgets.button(_("Watch the training"), self._show_page, "chart-line")
        self.watch.setCheckable(True)
        self.watch.hide()
        self.mine = widgets.button(_("Mine a table"), self.open_miner, "table-search")
        self.mine.setToolTip(_("Find quality rules in a CSV or Excel table, or in the library."))
        self._is_loaded = False
        self._empty = {
            "no model": self.welcome,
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
        self._job.started.connect(self.training.start_again)
        self._job.trained.connect(self._show_new)
        self.models.loading.connect(self._await_model)
        self.models.activated.connect(lambda: self._bring_forward())
        self.model.model_wanted.connect(self.models.list_models)
        self.shelf.model_wanted.connect(self.open_model)
        self.shelf.changed.connect(lambda _old, new: self.models.list_models(new))
        self.demos.experimented.connect(lambda: side.hide())
        self.demos.experimented.connect(self._show_new)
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

    def _bring_forward(self) -> None:
        self.watch.setChecked(False)
        self.all_models.setChecked(False)
        self._show_page()

    def _show_shelf(self) -> None:
        if self.all_models.isChecked():
            self.shelf.refresh(self.model.path)
        self._show_page()

    def _show_new(self, model: Path) -> None:
        self._just_trained = True
        self.open_model(model)

    def _show_training(self) -> None:
        if not self._job.is_running:
            self.watch.setChecked(False)
            self.watch.hide()
        self._show_page()

    def _follow_training(self, job: str, interim: object) -> None:
        if job == JOB and self.training.follow(interim) and self.watch.isHidden():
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
        self._shell.banners.post(JOB, advice, "note")

    def _show_page(self) -> None:
        page: QWidget = self._empty["no model"]
        if self.all_models.isChecked():
            page = self.shelf
        elif self.watch.isChecked():
            page = self.training
        elif self._is_loaded:
            page = self.model
        elif self._reader.is_busy:
            page = self._empty["loading"]
        elif self._job.is_running or self._shell.jobs.is_running(EXPERIMENT):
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
