"""Sliders for the radius, μ and δ, and the boundaries that they give."""

import math
from collections.abc import Callable
from pkgutil import resolve_name

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from analysis.open_set_results import Boundaries, BoundaryMap
from gui import widgets
from gui.background import Reader
from gui.theme import theme
from resources.messages import _

_STEPS = 200
_STYLE = """
QSlider {{ min-height: 20px; }}
QSlider::groove {{ background: {c.border}; height: 4px; border-radius: 2px; }}
QSlider::sub-page {{ background: {c.accent}; border-radius: 2px; }}
QSlider::handle {{ background: {c.text}; width: 14px; margin: -5px 0; border-radius: 7px; }}
QSlider::handle:hover, QSlider::handle:focus {{ background: {c.accent}; }}
"""


class Dial(QWidget):
    moved = Signal()

    def __init__(self, title: str, meaning: str, logarithmic: bool = False) -> None:
        super().__init__()
        self.value = 0.0
        self._onto: Callable[[float], float] = math.log if logarithmic else float
        self._back: Callable[[float], float] = math.exp if logarithmic else float
        self._low = self._span = 0.0
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _STEPS)
        self.slider.setAccessibleName(title)
        self._figure = widgets.label(role="heading")
        self.setToolTip(widgets.tooltip(meaning))
        head = widgets.row(
            widgets.label(title, "caption"), widgets.STRETCH, self._figure, spacing=4
        )
        self.setLayout(widgets.column(head, self.slider, spacing=0))
        self.slider.valueChanged.connect(self._slid)

    def show_value(self, value: float, limits: tuple[float, float]) -> None:
        self._low, high = map(self._onto, limits)
        self.value, self._span = value, high - self._low
        self.slider.blockSignals(True)
        self.slider.setValue(round(_STEPS * (self._onto(value) - self._low) / (self._span or 1)))
        self.slider.blockSignals(False)
        self._figure.setText(f"{value:.3g}")

    def _slid(self, step: int) -> None:
        self.value = float(f"{self._back(self._low + self._span * step / _STEPS):.3g}")
        self._figure.setText(f"{self.value:g}")
        self.moved.emit()


class BoundarySliders(QWidget):
    traced = Signal(object)  # The boundaries at the sliders' values.
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._map: BoundaryMap | None = None
        self.dials = {
            "radius": Dial(_("Radius"), _("A smaller circle hugs each state more closely."), True),
            "mu": Dial(_("Fusion μ"), _("States closer than this form one region.")),
            "delta": Dial(_("Relaxation δ"), _("How far each region is widened.")),
        }
        self.reset = widgets.button(_("Reset"), self._restore, "restore")
        self.reset.setToolTip(_("Return to the model's own boundaries"))
        self.setLayout(widgets.row(4, *self.dials.values(), self.reset, spacing=16))
        self._tracer = Reader(self)
        self._tracer.done.connect(self._show)
        self._tracer.failed.connect(self.failed)
        for dial in self.dials.values():
            dial.moved.connect(self._trace)
        theme.changed.connect(self._apply_theme)
        self._apply_theme()

    @property
    def values(self) -> dict[str, float]:
        return {name: dial.value for name, dial in self.dials.items()}

    def show_map(self, drawn: BoundaryMap) -> None:
        self._map = drawn
        self._restore()

    def _restore(self) -> None:
        assert self._map is not None
        self._tracer.cancel()
        for name, dial in self.dials.items():
            dial.show_value(getattr(self._map.boundaries, name), getattr(self._map.ranges, name))
        self.reset.setEnabled(False)
        self.traced.emit(self._map.boundaries)

    def _trace(self) -> None:
        """One tracing runs at a time, so a drag never piles up work."""
        self.reset.setEnabled(True)
        if not self._tracer.is_busy:
            drawn, values = self._map, self.values
            redraw = "analysis.guard.boundaries:redraw"  # Slow to import, so not in this thread.
            self._tracer.start(lambda _progress: resolve_name(redraw)(drawn, **values))

    def _show(self, boundaries: Boundaries) -> None:
        self.traced.emit(boundaries)
        if any(getattr(boundaries, name) != value for name, value in self.values.items()):
            self._trace()

    def _apply_theme(self) -> None:
        self.setStyleSheet(_STYLE.format(c=theme.colours))
