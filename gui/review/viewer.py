"""One session: what it is, its traces, and the tools that work on it."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from acquisition.sessions.corrections import describe_correction
from acquisition.sessions.recalculation import left_behind, tag_problems
from acquisition.sessions.repair import repair_session, what_is_left
from gui import widgets, wording
from gui.plots.overview_bar import OverviewBar
from gui.plots.recording_chart import ChartPanel
from gui.review.chart import ReviewChart
from gui.review.draft import Draft
from gui.review.edits import TOPIC, Edits
from gui.review.tools import LOW_PX, Tools
from gui.review.verdicts import StoredVerdictStrip
from gui.review.view_bar import ViewBar
from gui.shell import Shell
from resources.messages import UserError, _, explain, ngettext


class Viewer(QWidget):
    def __init__(self, shell: Shell, edits: Edits) -> None:
        super().__init__()
        self._shell = shell
        self.path: Path | None = None
        self.draft = Draft(edits, self)
        self.chart = ReviewChart()
        self._panel = ChartPanel(self.chart)
        self.verdicts = StoredVerdictStrip(self.chart)
        self.overview = OverviewBar(self.chart)
        self.tools = Tools(shell, self.draft, self.chart)
        self.view_bar = ViewBar(shell, self.chart, self.tools)
        self.name = QLineEdit()  # The workspace places it, beside the actions.
        self.name.setAccessibleName(_("Name"))
        self.name.setObjectName("sessionName")
        self.name.setToolTip(_("Click to rename."))
        self.facts = widgets.label(role="muted")
        self.facts.setMinimumWidth(1)
        self.simulated = widgets.label(_("SIMULATED"), "badge")
        self.corrected = widgets.label(_("CORRECTED"), "badge")
        self.warning = widgets.label(wrap=True)
        widgets.set_tone(self.warning, "warning")
        self.repair = widgets.button(_("Repair"), self._repair)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(
            widgets.panel(widgets.column(self._panel, self.verdicts, spacing=0))
        )
        self._splitter.addWidget(self.tools)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([1000, LOW_PX])
        whole = widgets.column(
            widgets.row(4, self.simulated, self.corrected, widgets.grows(self.facts)),
            widgets.row(widgets.grows(self.warning), self.repair),
            widgets.row(widgets.grows(self.overview), self.view_bar, spacing=0),
            self._splitter,
            spacing=4,
        )
        whole.setStretchFactor(self._splitter, 1)
        self.setLayout(whole)
        for widget in (self.simulated, self.corrected, self.warning, self.repair):
            widget.hide()
        self._is_checking = False
        self.name.editingFinished.connect(self._rename)
        self.chart.loaded.connect(self._show_session)
        self.chart.loader.failed.connect(self._show_nothing)
        self.chart.sharpened.connect(self._show_warnings)
        self.tools.height_wanted.connect(self._make_room)
        self.draft.changed.connect(self._show_draft)
        self.draft.recalibrated.connect(self.reload)

    def open(self, path: Path, stretch_s: tuple[float, float] | None = None) -> None:
        if path != self.path:
            self.let_go()
            self.name.setText(path.name)
            self.facts.setText(" ")
            self._shell.banners.clear(TOPIC)
        self.path, self.draft.session, self._is_checking = path, None, False
        self._panel.open(path, stretch_s)

    def reload(self, check: bool = False) -> None:
        if self.path is not None:
            self.draft.session, self._is_checking = None, check
            self._panel.open(self.path, check=check)

    def let_go(self) -> None:
        self._rename()  # A half-typed name belongs to the session that is being left.
        self.tools.leave_session()
        self.chart.let_go()
        self.verdicts.let_go()
        self.path = self.draft.session = None

    def _show_nothing(self) -> None:
        for widget in (self.simulated, self.corrected, self.warning, self.repair, self.tools):
            widget.hide()
        self.overview.update()

    def _make_room(self, tools_px: int) -> None:
        self._splitter.setSizes([max(sum(self._splitter.sizes()) - tools_px, 1), tools_px])

    def _show_session(self) -> None:
        session, overview = self.chart.session, self.chart.overview
        assert session is not None and overview is not None
        data = session.metadata
        origins = {
            "recorded": _("Recorded"),
            "replayed": _("Recorded from a replay"),
            "generated": _("Generated"),
            "imported": _("Imported"),
        }
        alarms = ngettext("{count} alarm", "{count} alarms", len(data.alarms))
        facts = [
            origins[data.origin],
            f"{data.started_at:%Y-%m-%d %H:%M:%S}" if data.started_at else "",
            wording.duration(data.duration_s),
            wording.channels(data.streams),
            wording.gaps(len(overview.gaps)),
            alarms.format(count=len(data.alarms)) if data.alarms else "",
            _("every sample checked and sound") * (self._is_checking and not session.recovered),
        ]
        self.facts.setText("  ·  ".join(filter(None, facts)))
        self.simulated.setVisible(data.simulated)
        self.corrected.setVisible(bool(data.corrections))
        corrections = "\n".join(map(describe_correction, data.corrections))
        self.corrected.setToolTip(widgets.tooltip(corrections))
        self.name.setReadOnly(session.is_recording)
        self.tools.show()
        self.verdicts.open(session.path)
        self._show_warnings()
        self.draft.open(session)

    def _show_warnings(self) -> None:
        if (session := self.chart.session) is None:
            return
        warnings = [*session.metadata.notes, *tag_problems(session.metadata)]
        if session.is_recording:
            warnings.append(_("Still being recorded. It can be edited once the run has stopped."))
        self.repair.setVisible(bool(session.damage or session.metadata.restored))
        if session.damage:
            warnings.append(what_is_left(session.metadata))
        elif session.recovered and not session.metadata.restored:
            warnings.append(_("Recovered after a crash or damage. Only checked samples are shown."))
        if stale := left_behind(session.metadata):
            text = _("Calculated before the correction, and not changed by it: {names}.")
            warnings.append(text.format(names=", ".join(stale)))
        self.warning.setText(" ".join(warnings))
        self.warning.setVisible(bool(warnings))

    def _repair(self) -> None:
        """The warning beside the button has said what may be lost."""
        if (path := self.path) is None or (session := self.chart.session) is None:
            return
        try:
            kept = repair_session(path, accept_loss=bool(session.damage)).damaged_file
        except (UserError, OSError) as error:
            self._shell.banners.post(TOPIC, explain(error), "warning")
            return
        text = _("Repaired. The damaged file is kept as {file}.") if kept else _("Repaired.")
        self._shell.banners.post(TOPIC, text.format(file=kept and kept.name), "good")
        self._shell.library.update(path)
        self.reload()

    def _show_draft(self) -> None:
        self.name.setText(self.draft.metadata.name)
        self.name.setCursorPosition(0)
        self.overview.show_labels(self.draft.metadata.labels)

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self.draft.change(lambda _data: {"name": self.name.text().strip()})
