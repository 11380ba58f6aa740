"""The boundary map, with its sliders, new captures, and the signal behind any point."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from analysis.open_set_results import Boundaries
from analysis.results import ModelCard
from gui import widgets
from gui.diagnose.boundary_sliders import BoundarySliders
from gui.diagnose.capture_picker import CapturePicker
from gui.diagnose.preview import Preview
from gui.plots.boundary_plot import BoundaryPlot, Capture
from gui.plots.legend import Legend
from gui.shell import Shell
from resources import vocabulary
from resources.messages import _

_SIDE_PX = 320


class BoundaryView(QWidget):
    settings_wanted = Signal(dict)  # Changes to this model's settings, for training it again.
    view_wanted = Signal(str)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.plot, self.legend, self.sliders = BoundaryPlot(), Legend(), BoundarySliders()
        self.plot.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.legend.show_entries(self.plot.key())
        self.captures, self.preview = CapturePicker(shell), Preview(shell)
        self.note = widgets.label(role="caption", wrap=True)
        self.note.setFixedHeight(42)  # The map must not change size under a moving slider.
        self.point = widgets.label(role="caption", wrap=True)
        self.outside = QCheckBox(_("Outside points"))
        self.outside.setToolTip(_("The FSCS-ART points from which each SVM learnt what is outside"))
        self.keep = widgets.button(
            _("Train with these…"), lambda: self.settings_wanted.emit(self.sliders.values)
        )
        foot = widgets.row(4, widgets.grows(self.note), self.keep, self.outside)
        left = widgets.column(self.plot, self.legend, self.sliders, foot, spacing=4)
        side = widgets.panel(widgets.column(self.captures, self.point, self.preview, spacing=4))
        side.setFixedWidth(_SIDE_PX)
        self.setLayout(widgets.column(6, widgets.row(left, side, spacing=10), spacing=0))
        self.sliders.traced.connect(self._show_boundaries)
        self.sliders.failed.connect(self.note.setText)
        self.outside.toggled.connect(self.plot.show_outside_points)
        self.captures.judged.connect(self._show_captures)
        self.captures.view_wanted.connect(self.view_wanted)
        self.plot.chosen.connect(self._show_point)

    def show_model(self, path: Path, card: ModelCard) -> None:
        drawn = card.exhibits.boundary_map
        assert drawn is not None
        self.plot.show_map(drawn)
        self.sliders.show_map(drawn)
        self.preview.show_model(card)
        # The first of its lanes is the waveform.
        self.preview.tabs.setCurrentWidget(self.preview.modes)
        self.captures.show_model(path, card)

    def _show_boundaries(self, boundaries: Boundaries) -> None:
        drawn = self.plot.map
        assert drawn is not None
        self.plot.show_boundaries(boundaries)
        is_own = boundaries is drawn.boundaries
        preview = _("A preview only: the model and the captures' verdicts have not changed.")
        if not drawn.decides:
            preview = _("Only the picture has changed. This model's verdicts do not depend on it.")
        self.note.setText(drawn.note if is_own else preview)
        widgets.set_tone(self.note, "" if is_own else "warning")
        self.keep.setVisible(drawn.decides and not is_own)

    def _show_captures(self, captures: list[Capture]) -> None:
        self.plot.show_captures(captures)
        trained = len(self.plot.marks) - len(captures)
        # The strangest is what there is most to learn from.
        novelties = [capture.window.novelty or 0.0 for capture in captures]
        self.plot.choose(trained + novelties.index(max(novelties)) if captures else 0)

    def _show_point(self, index: int) -> None:
        assert self.plot.map is not None
        points = self.plot.map.points
        if index < len(points):
            point, text = points[index], _("The ringed point was trained as “{label}”.")
            self.point.setText(text.format(label=vocabulary.shown(point.label)))
            self.preview.show_stretch(point.session, point.start_s, point.end_s)
        else:
            session, window = self.plot.captures[index - len(points)]
            text = _("The ringed point is “{verdict}”. {reason}")
            self.point.setText(
                text.format(verdict=vocabulary.shown(window.verdict), reason=window.reason)
            )
            self.preview.show_stretch(session, window.start_s, window.end_s)
