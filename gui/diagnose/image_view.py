"""Examples of the images that a network learnt from, each above its waveform."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from analysis.bearing_results import TimeFrequencyImage
from analysis.results import ModelCard
from analysis.shelf import is_here
from gui import widgets
from gui.diagnose.preview import absence
from gui.inspect.waveform import WaveformTool
from gui.plots.image_plot import shaded
from gui.plots.stockwell_plot import StockwellPlot
from gui.shell import Shell
from resources.messages import _

_THUMBNAIL = QSize(104, 52)
_LAYERS = (_("Best mode"), _("Second mode"), _("Third mode"))


class ImageView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.images: list[TimeFrequencyImage] = []
        self.gallery = QListWidget()
        self.gallery.setViewMode(QListView.ViewMode.IconMode)
        self.gallery.setMovement(QListView.Movement.Static)
        self.gallery.setResizeMode(QListView.ResizeMode.Adjust)
        self.gallery.setIconSize(_THUMBNAIL)
        self.gallery.setGridSize(_THUMBNAIL + QSize(8, 26))
        self.gallery.setFixedWidth(3 * self.gallery.gridSize().width() + 20)
        self.layers = [StockwellPlot() for _name in _LAYERS]
        self.waveform = WaveformTool(shell)
        self.waveform.plot.right_px = StockwellPlot.right_px  # So that the time axes line up.
        self.caption = widgets.label(role="caption", wrap=True)
        review = widgets.button(_("Open in Review"), self._open, "open-in-new")
        right = widgets.column(widgets.row(widgets.grows(self.caption), review), spacing=2)
        for plot in (*self.layers, self.waveform):
            right.addWidget(plot, 1)
        self.setLayout(widgets.column(6, widgets.row(self.gallery, right), spacing=0))
        self.gallery.currentRowChanged.connect(self._show_image)
        self.gallery.activated.connect(self._open)

    def show_model(self, _path: Path, card: ModelCard) -> None:
        self.gallery.clear()
        self.images = card.exhibits.images
        self.waveform.prefer_channel(card.channels[0].name)
        for image in self.images:
            QListWidgetItem(_thumbnail(image), image.label, self.gallery)
        self.gallery.setCurrentRow(0)

    def _show_image(self, row: int) -> None:
        if row < 0:
            return
        image = self.images[row]
        for layer, (plot, name) in enumerate(zip(self.layers, _LAYERS, strict=True)):
            is_used = layer < image.shape[0] and image.array()[layer].any()
            plot.advice = "" if is_used else _("There are too few modes to fill this layer.")
            plot.show_layer(image, layer if is_used else 0, name)
        text = _("“{label}” in {session}: the Stockwell images that the network is given.")
        self.caption.setText(text.format(label=image.label, session=Path(image.session).name))
        if is_here(image.session):
            self.waveform.show_stretch(Path(image.session), image.start_s, image.end_s)
        else:
            self.waveform.clear(absence(image.session))

    def _open(self) -> None:
        if self.waveform.session:
            self._shell.review_wanted.emit(self.waveform.session, self.waveform.stretch_s)


def _thumbnail(image: TimeFrequencyImage) -> QIcon:
    picture = shaded(image.array().max(axis=0)[::-1].clip(max=254))
    picture = picture.scaled(_THUMBNAIL, mode=Qt.TransformationMode.SmoothTransformation)
    icon = QIcon(QPixmap.fromImage(picture))
    icon.addPixmap(QPixmap.fromImage(picture), QIcon.Mode.Selected)  # Or Qt would tint it.
    return icon
