"""Windows laid out by t-SNE, and the signal behind each."""

from pathlib import Path

from PySide6.QtWidgets import QSizePolicy, QWidget

from analysis.bearing_results import EmbeddedWindow
from analysis.results import ModelCard
from gui import widgets
from gui.diagnose.preview import Preview
from gui.plots.legend import Legend, Sample
from gui.plots.scatter_plot import Mark, ScatterPlot, class_shapes
from gui.shell import Shell
from resources.messages import _


class EmbeddingView(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.points: list[EmbeddedWindow] = []
        self.plot, self.legend, self.preview = ScatterPlot(), Legend(), Preview(shell)
        self.plot.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.plot.title = _("t-SNE")
        self.plot.x_title = _("Only nearness has a meaning; the axes have none")
        self.note = widgets.label(role="caption", wrap=True)
        self.preview.setFixedWidth(380)
        left = widgets.column(6, self.plot, self.legend, self.note, spacing=2)
        self.setLayout(widgets.row(left, self.preview, spacing=10))
        self.plot.chosen.connect(self._show_point)

    def show_model(self, _path: Path, card: ModelCard) -> None:
        embedding = card.exhibits.embedding
        assert embedding is not None
        self.points, shapes = embedding.points, class_shapes(card.classes)
        self.note.setText(embedding.note)
        entries: dict[str, Sample] = {n: Mark(0, 0, "", n, shape=s) for n, s in shapes.items()}
        entries[_("Called something else")] = Mark(0, 0, "", hue="muted", size_px=5, ring="text")
        self.legend.show_entries(entries)
        self.plot.named = card.classes
        self.plot.show_marks([_mark(point, shapes[point.truth]) for point in self.points])
        self.plot.fit()
        self.preview.show_model(card)
        wrong = (i for i, point in enumerate(self.points) if point.verdict != point.truth)
        self.plot.choose(next(wrong, 0))

    def _show_point(self, index: int) -> None:
        point = self.points[index]
        self.preview.show_stretch(point.session, point.start_s, point.end_s)


def _mark(point: EmbeddedWindow, shape: str) -> Mark:
    is_right = point.verdict == point.truth
    mistake = _("{truth}, called {verdict}").format(truth=point.truth, verdict=point.verdict)
    text = f"{point.truth if is_right else mistake}  ·  {Path(point.session).name}"
    return Mark(point.x, point.y, text, point.truth, shape=shape, ring="" if is_right else "text")
