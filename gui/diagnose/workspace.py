"""The Diagnose workspace: train a model on the left, read and apply it on the right."""

from datetime import datetime
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pathvalidate import sanitize_filename
from PySide6.QtWidgets import QStackedWidget, QWidget

from analysis.jobs import Outcome
from analysis.model_store import SUFFIX, read_card
from analysis.results import ModelCard
from configs.preferences import models_folder
from gui import widgets
from gui.background import Reader
from gui.diagnose.model_view import ModelView
from gui.diagnose.train_panel import TrainPanel
from gui.diagnose.training_view import TrainingView
from gui.intake import Intake
from gui.shell import Shell
from resources.messages import _

_JOB = "train"


class DiagnoseWorkspace(QWidget):
    def __init__(self, shell: Shell, intake: Intake) -> None:
        super().__init__()
        self._shell = shell
        self._other_models: list[Path] = []
        self._awaiting: Path | None = None  # A session to diagnose once the model has loaded.
        self._just_trained = False
        self.trainer, self.model = TrainPanel(shell.library), ModelView(shell)
        self.models = widgets.ComboBox(10)
        self.models.setMaximumWidth(340)
        self.models.setPlaceholderText(_("No models yet"))
        self.demo = intake.demo_button("primary")
        open_file = widgets.icon_button(
            "folder-open-outline", _("Open a model file"), self._pick_model
        )
        self.training = TrainingView(shell)
        self.watch = widgets.button(_("Watch the training"), self._show_page, "chart-line")
        self.watch.setCheckable(True)
        self.watch.hide()
        self.mine = widgets.button(_("Mine a table"), self.open_miner, "table-search")
        self.mine.setToolTip(_("Find quality rules in a CSV or Excel table, or in the library."))
        self._is_loaded = False
        self._empty = {
            "no sessions": widgets.empty_view(
                _("Nothing to learn from yet"),
                _("Record and label some runs, import files, or try the demo campaign."),
                intake.import_button(),
                self.demo,
            ),
            "no model": widgets.empty_view(
                _("No model yet"),
                _("Choose what to learn on the left, and press Train."),
                intake.demo_button(),
            ),
            "training": widgets.empty_view(
                _("Training"), _("The model will appear here. You can go on working meanwhile.")
            ),
            "loading": QWidget(),
        }
        self._pages = QStackedWidget()
        for page in (*self._empty.values(), self.model, self.training):
            self._pages.addWidget(page)
        self.side = side = widgets.panel(widgets.column(self.trainer, margin=10), "card")
        side.setFixedWidth(300)
        self.fold = widgets.icon_button(
            "dock-left", _("Hide or show the Train panel"), lambda: side.setVisible(side.isHidden())
        )
        top = widgets.row(
            self.fold,
            widgets.label(_("Model"), "muted"),
            self.models,
            open_file,
            self.mine,
            self.watch,
            widgets.STRETCH,
            self.model.headline,
        )
        top.setStretchFactor(self.models, 100)
        right = widgets.column(top, self._pages, spacing=2)
        right.setStretchFactor(self._pages, 1)
        self._modes = QStackedWidget()  # The models and, once it has been asked for, the miner.
        self._modes.addWidget(widgets.panel(widgets.row(side, right, spacing=12, margin=8)))
        self.setLayout(widgets.column(self._modes))

        self._reader = Reader(self)
        self._reader.done.connect(self._show_model)
        self._reader.failed.connect(lambda problem: shell.banners.post("model", problem))
        self._reader.failed.connect(self._show_page)
        self.model.settings_wanted.connect(self._offer_settings)
        shell.jobs.interim.connect(self._follow_training)
        shell.library.changed.connect(self._show_page)
        self.trainer.train_wanted.connect(self._train)
        self.models.activated.connect(self._load_model)
        intake.added.connect(self.trainer.prefer)
        shell.jobs.changed.connect(self._show_training)
        self._list_models()

    def open_miner(self) -> Any:
        if self._modes.count() == 1:
            miner = resolve_name("gui.quality.miner:Miner")(self._shell)
            miner.left.connect(lambda: self._modes.setCurrentIndex(0))
            miner.stored.connect(self._list_models)
            self._modes.addWidget(miner)
        self._modes.setCurrentIndex(1)
        return self._modes.currentWidget()

    def diagnose(self, session: Path) -> None:
        self._modes.setCurrentIndex(0)
        if self._reader.is_busy:
            self._awaiting = session
        elif self._is_loaded:
            self.watch.setChecked(False)
            self._show_page()
            view = self.model.open("flags" if "flags" in self.model.offered else "diagnosis")
            view.choose(session)
            view.start()

    def open_model(self, path: Path) -> None:
        self._other_models.append(path)
        self._list_models(path)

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
                self._list_models(out)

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
        page: QWidget = self._empty["no model" if self._shell.library.entries else "no sessions"]
        if self.watch.isChecked():
            page = self.training
        elif self._is_loaded:
            page = self.model
        elif self._reader.is_busy:
            page = self._empty["loading"]
        elif self._shell.jobs.is_running(_JOB):
            page = self._empty["training"]
        self._pages.setCurrentWidget(page)
        self.model.headline.setVisible(page is self.model)

    def _pick_model(self) -> None:
        kinds = _("Models") + f" (*{SUFFIX})"
        self._shell.pick(_("Open a model file"), lambda paths: self.open_model(paths[0]), kinds)

    def _list_models(self, chosen: Path | None = None) -> None:
        stored = sorted(models_folder().glob(f"*{SUFFIX}"), reverse=True)
        paths = dict.fromkeys([*self._other_models, *stored])
        self.models.offer([(path.stem, str(path)) for path in paths])
        if chosen is not None:
            self.models.setCurrentIndex(self.models.findData(str(chosen)))
        self._load_model()

    def _load_model(self) -> None:
        # Until it has loaded, or if it cannot, the last model must not pass for it.
        self._is_loaded = False
        self.watch.setChecked(False)
        if self.models.currentData():
            path = Path(self.models.currentData())
            self._reader.start(lambda _progress: (path, read_card(path)))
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
