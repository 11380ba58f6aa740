"""The choice of a model. Each is listed once, and opens as the version that is in use."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal

from analysis import shelf
from analysis.model_store import read_card
from analysis.results import ModelCard
from analysis.review.store import read_review
from configs.preferences import models_folder
from configs.trial import model_name
from gui import widgets
from gui.background import Reader
from resources.messages import UserError, _


class ModelPicker(widgets.ComboBox):
    """`reader` ends with the file and its card."""

    loading = Signal()

    def __init__(self) -> None:
        super().__init__(10)
        self.setMaximumWidth(300)
        self.setPlaceholderText(_("No models yet"))
        self.setAccessibleName(_("Model"))
        self._elsewhere: list[Path] = []
        self.reader = Reader(self)
        self.activated.connect(lambda: self._load(None))

    def list_models(self, chosen: Path | None = None, exactly: bool = False) -> None:
        """With `exactly`, that very version is opened."""
        if chosen is not None and chosen.parent != models_folder():
            self._elsewhere.append(chosen)
        paths = {_family(path): path for path in self._elsewhere + shelf.families(models_folder())}
        self.offer([(family.name, str(path)) for family, path in paths.items()])
        if chosen is not None and _family(chosen) in paths:
            self.setCurrentIndex(list(paths).index(_family(chosen)))
        self._load(chosen if exactly else None)

    def _load(self, exact: Path | None) -> None:
        self.reader.cancel()
        if self.currentData():
            path = exact or Path(self.currentData())
            self.reader.start(lambda _progress: _read(path, exact is not None))
        self.loading.emit()


def _family(path: Path) -> Path:
    return path.with_name(model_name(path))


def _read(path: Path, exactly: bool) -> tuple[Path, ModelCard]:
    if not exactly:
        with suppress(UserError, OSError):  # The queue will say what is wrong with its review.
            in_use = path.with_name(read_review(path).in_use.file)
            return in_use, read_card(in_use)
    return path, read_card(path)
