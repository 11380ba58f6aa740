"""A stretch of any channel, taken apart by VMD or EEMD."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractSpinBox, QBoxLayout, QCheckBox, QDoubleSpinBox

from analysis.decomposition.results import Decomposition
from analysis.engines.bearing.settings import MODE_RANGE
from analysis.jobs import Outcome
from gui import widgets
from gui.inspect.modes_view import ModesView
from gui.inspect.stretch_tool import StretchTool
from gui.shell import Shell
from resources.messages import _

_METHODS = {
    "vmd": _("VMD"),
    "vmd reference": _("VMD by vmdpy"),
    "eemd": _("EEMD"),
    "eemd reference": _("EEMD by PyEMD"),
}
_SETTINGS = {"vmd": ("n_modes", "alpha"), "eemd": ("n_imfs", "trials", "noise")}
_ONE_ROW_PX = 640
_MOST_QUICK_TRIALS = 100


class DecompositionTool(StretchTool):
    def __init__(self, shell: Shell) -> None:
        self.view = ModesView()
        super().__init__(shell, self.view)
        self._job = f"decompose {id(self)}"
        self._seed = 0
        self.method = widgets.ComboBox(8)
        self.method.offer([(title, name) for name, title in _METHODS.items()])
        tip = _("vmdpy and PyEMD are the published packages: far slower, for checking a result.")
        self.method.setToolTip(widgets.tooltip(tip))
        self.fields = {
            "n_modes": _number("K ", _("How many modes"), *MODE_RANGE, 6),
            "alpha": _number("α ", _("Higher values give narrower modes"), 1, 1e6, 2000, 100),
            "n_imfs": _number(_("IMFs") + " ", _("How many IMFs"), 1, 15, 6),
            "trials": _number(_("Trials") + " ", _("How many are averaged"), 1, 1000, 50, 10),
            "noise": _number(_("Noise") + " ", _("Times the signal's deviation"), 0, 5, 0.2, 0.05),
        }
        self.search = QCheckBox(_("Search"))
        self.search.setToolTip(_("Let a bee colony choose K and α"))
        choices = widgets.row(self.channel, self.method, spacing=4)
        settings = widgets.row(*self.fields.values(), self.search, widgets.STRETCH, spacing=4)
        self._controls = widgets.column(choices, settings, spacing=4)
        for box in (self.channel, self.method):
            box.setMaximumWidth(240)
        self.setLayout(widgets.column(self._controls, self.pages, spacing=4))
        self.method.currentIndexChanged.connect(self._method_changed)
        self.search.toggled.connect(self._method_changed)
        for field in self.fields.values():
            field.valueChanged.connect(self.refresh)
        shell.jobs.interim.connect(self._show_search)
        self._method_changed()

    def use(self, method: str, settings: Mapping[str, Any]) -> None:
        """Take "vmd" or "eemd", with those of a model's settings that it has."""
        self.method.setCurrentIndex(self.method.findData(method))
        self._seed = settings.get("seed", 0)
        for name, field in self.fields.items():
            if settings.get(name) is not None:
                field.setValue(settings[name])

    def begin(self, session: Path, channel: str, start_s: float, end_s: float) -> None:
        family, *reference = self.method.currentData().split()
        function = f"analysis.decomposition.by_{family}:decompose"
        arguments: dict[str, Any] = {
            "session": session,
            "channel": channel,
            "start_s": start_s,
            "end_s": end_s,
            "reference": bool(reference),
            **{name: _value(self.fields[name]) for name in _SETTINGS[family]},
            **({"search": self.search.isChecked()} if family == "vmd" else {"seed": self._seed}),
        }
        # A process can be cancelled, but takes longer to start than the quick methods take to run.
        if reference or arguments.get("search") or arguments.get("trials", 0) > _MOST_QUICK_TRIALS:
            self._shell.jobs.start(self._job, _("Decomposing"), function, arguments, self._ended)
        else:
            self.work(lambda progress: resolve_name(function)(**arguments, progress=progress))

    def stop(self) -> None:
        super().stop()
        self._shell.jobs.drop(self._job)

    def show_result(self, found: Decomposition) -> None:
        if found.search is not None:
            for name in _SETTINGS["vmd"]:
                self.fields[name].blockSignals(True)
                self.fields[name].setValue(getattr(found.search.best, name))
                self.fields[name].blockSignals(False)
        self.view.show_decomposition(found, self.shortfall(found.duration_s + 1 / found.rate_hz))

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        is_wide = self.width() >= _ONE_ROW_PX
        for index in range(2):
            self._controls.setStretch(index, is_wide)
        self._controls.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)

    def _method_changed(self) -> None:
        family = self.method.currentData().split()[0]
        for name, field in self.fields.items():
            field.setVisible(name in _SETTINGS[family])
            field.setEnabled(family != "vmd" or not self.search.isChecked())
        self.search.setVisible(family == "vmd")
        self.refresh()

    def _show_search(self, job: str, search: Any) -> None:
        if job == self._job:
            text = _("Searching. The best after cycle {cycle}: K = {modes}, α = {alpha:.0f}.")
            best, cycle = search.best, len(search.best_fitness)
            self.say(text.format(cycle=cycle, modes=best.n_modes, alpha=best.alpha))

    def _ended(self, outcome: Outcome) -> None:
        if outcome.result is None:
            self.say(outcome.problem or _("Cancelled. Change a setting to start again."))
        else:
            self.finish(outcome.result)


def _number(
    prefix: str, tip: str, low: float, high: float, usual: float, step: float = 1
) -> QDoubleSpinBox:
    field = QDoubleSpinBox(decimals=0 if step >= 1 else 2, prefix=prefix)
    field.setKeyboardTracking(False)
    field.setRange(low, high)
    field.setSingleStep(step)
    field.setValue(usual)
    field.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
    field.setToolTip(tip)
    field.setAccessibleName(tip)
    return field


def _value(field: QDoubleSpinBox) -> float:
    return field.value() if field.decimals() else int(field.value())
