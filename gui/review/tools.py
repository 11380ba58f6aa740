"""The tools under the chart. Each is built when first shown, and works only while in front."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from gui import widgets
from gui.review.calibration_tool import CalibrationTool
from gui.review.chart import ReviewChart
from gui.review.compare_tool import CompareTool
from gui.review.cursor_tool import CursorTool
from gui.review.draft import Draft
from gui.review.label_editor import LabelEditor
from gui.review.tag_editor import TagEditor
from gui.shell import Shell
from resources.messages import _

_SETTLE_MS = 150  # Lets a drag come to rest before its samples are read.
_READ_HERE = ("cursors", "spectrum")  # The others hand the session's path to a worker.
LOW_PX, _MIDDLE_PX, _HIGH_PX = 165, 290, 400


class Tools(QTabWidget):
    """A tool with `show_stretch` is given the selection or, without one, the whole session."""

    height_wanted = Signal(int)

    def __init__(self, shell: Shell, draft: Draft, chart: ReviewChart) -> None:
        super().__init__()
        self._shell, self._draft, self._chart = shell, draft, chart
        edits = draft.edits
        self.labels = LabelEditor(draft, chart, shell.library)
        self._kinds: dict[str, tuple[str, int, Callable[[], QWidget]]] = {
            "labels": (_("Labels"), LOW_PX, lambda: self.labels),
            "propose": (_("Propose"), LOW_PX, self._propose),
            "tags": (_("Tags"), LOW_PX, lambda: TagEditor(edits, shell.library)),
            "cursors": (_("Cursors"), _MIDDLE_PX, lambda: CursorTool(chart, edits.refuse)),
            "spectrum": (_("Spectrum"), _MIDDLE_PX, self._spectrum),
            "evidence": (_("Bearing faults"), _HIGH_PX, self._evidence),
            "decomposition": (_("Decomposition"), _HIGH_PX, self._decomposition),
            "compare": (
                _("Compare"),
                LOW_PX,
                lambda: CompareTool(chart, shell.library, edits.refuse),
            ),
            "calibration": (_("Calibration"), LOW_PX, lambda: CalibrationTool(edits)),
        }
        self.built: dict[str, Any] = {}
        self._given: dict[str, object] = {}
        for title, _height_px, _build in self._kinds.values():
            page = widgets.panel(layout := widgets.column())
            layout.setContentsMargins(0, 6, 0, 0)
            self.addTab(page, title)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._give_stretch)
        self.currentChanged.connect(self._bring_forward)
        chart.selection_changed.connect(self._settle.start)
        draft.changed.connect(self._give_description)
        self._bring_forward()

    @property
    def name(self) -> str:
        return list(self._kinds)[self.currentIndex()]

    def show_tool(self, name: str) -> Any:
        self.setCurrentIndex(list(self._kinds).index(name))
        return self.built[name]

    def leave_session(self) -> None:
        if "compare" in self.built:
            self.built["compare"].clear()

    def _bring_forward(self) -> None:
        _title, height_px, build = self._kinds[self.name]
        if self.name not in self.built and (layout := self.currentWidget().layout()):
            self.built[self.name] = build()
            layout.addWidget(self.built[self.name])
        # A tab widget is as tall as its tallest page needs, unless that page's tool is hidden.
        for name, tool in self.built.items():
            tool.setVisible(name == self.name)
        self.height_wanted.emit(height_px)
        self._give_description()

    def _give_description(self) -> None:
        tool, data = self.built[self.name], self._draft.metadata
        if isinstance(tool, TagEditor):
            tool.show_tags(dict.fromkeys(self._draft.paths, data.tags))
        elif isinstance(tool, CompareTool):
            tool.follow_session()
        elif hasattr(tool, "show_sessions"):
            tool.show_sessions(dict.fromkeys(self._draft.paths, data))
        self._give_stretch()

    def _give_stretch(self) -> None:
        tool, session = self.built[self.name], self._draft.session
        if session is not None and hasattr(tool, "show_stretch"):
            given = session, self._chart.view.selection_s, dict(session.metadata.tags)
            if given != self._given.get(self.name):
                self._given[self.name] = given
                stretch_s = self._chart.stretch_s or (0.0, session.metadata.duration_s)
                tool.show_stretch(session if self.name in _READ_HERE else session.path, *stretch_s)

    def _propose(self) -> QWidget:
        from gui.review.propose_tool import ProposeTool

        return ProposeTool(self._shell, self._draft.edits, lambda: self._chart.stretch_s)

    def _spectrum(self) -> QWidget:
        from gui.review.spectrum_tool import SpectrumTool

        return SpectrumTool()

    def _evidence(self) -> QWidget:
        from gui.inspect.evidence import EvidenceTool

        return EvidenceTool(self._shell, self._draft.edits)

    def _decomposition(self) -> QWidget:
        from gui.inspect.decomposition import DecompositionTool

        return DecompositionTool(self._shell)
