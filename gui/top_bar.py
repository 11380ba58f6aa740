"""The bar that is always in view: the rig and its state, the trial, and Record."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame

from acquisition.recording.messages import RigOpened, SetCondition, StartRun
from configs.rig import Rig
from configs.trial_schemes import Scheme
from gui import widgets, wording
from gui.choice_box import ChoiceBox
from gui.icons import set_icon
from gui.rig_picker import RigPicker
from gui.shell import Shell
from resources.messages import _


class TopBar(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setObjectName("topBar")
        self._shell, self._bench = shell, shell.bench
        self._rig: Rig | None = None
        self._schemes: dict[str, Scheme] = {}
        self.rig = RigPicker(shell)
        self.state = widgets.label(role="heading")
        self.simulated = widgets.label(_("SIMULATED"), "badge")
        self.replay = widgets.label(_("REPLAY"), "badge")
        self.scheme = ChoiceBox(_("None"), 16)
        self.level = ChoiceBox(_("Not labelled"), 14)
        self.level.setToolTip(_("Changing it during a run starts a new labelled interval."))
        self.elapsed = widgets.label(role="figure")
        self.elapsed.setMinimumWidth(116)
        self.elapsed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.record = widgets.button("", self.toggle_run)
        self.record.setObjectName("record")
        self.record.setFixedSize(150, 46)
        self.record.setIconSize(QSize(24, 24))
        self.record.setToolTip(_("Start or stop a run (Ctrl+R)"))
        # The space bar, pressed by chance, must not end a run.
        self.record.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.record.setShortcut("Ctrl+R")

        state = widgets.row(self.state, self.simulated, self.replay, widgets.STRETCH)
        source = widgets.panel(state)
        for field in (self.rig, source, self.scheme, self.level):
            field.setFixedHeight(28)
        line = widgets.row(
            widgets.captioned(_("Rig"), self.rig),
            widgets.captioned(_("Source"), source),
            widgets.STRETCH,
            widgets.captioned(_("Trial scheme"), self.scheme),
            widgets.captioned(_("Fault level"), self.level),
            self.elapsed,
            self.record,
            spacing=14,
        )
        line.setContentsMargins(12, 7, 12, 9)
        self.setLayout(line)
        self.scheme.changed.connect(self._send_condition)
        self.level.changed.connect(self._send_condition)
        self._bench.rig_opened.connect(self._offer_conditions)
        self._bench.changed.connect(self._show_state)
        self._show_state()

    def toggle_run(self) -> None:
        if self._bench.is_recording:
            self._bench.stop_run()
        else:
            tags = {"scheme": self.scheme.value} if self.scheme.value else {}
            self._bench.start_run(StartRun(self._shell.library.folder, tags=tags))

    def _offer_conditions(self, opened: RigOpened) -> None:
        if opened.rig != self._rig:
            self._rig = opened.rig
            schemes = opened.rig.trial_schemes()
            self._schemes = {scheme.tag: scheme for scheme in schemes}
            levels = [*opened.rig.levels, *(level for s in schemes for level in s.levels)]
            self.scheme.offer([(s.name, s.tag) for s in schemes], next(iter(self._schemes), ""))
            self.level.offer([(level, level) for level in dict.fromkeys(levels)])
        self._send_condition()

    def _send_condition(self) -> None:
        scheme = self._schemes.get(self.scheme.value)
        self._bench.set_condition(SetCondition(scheme, self.level.value or None))

    def _show_state(self) -> None:
        bench = self._bench
        opened, run = bench.opened, bench.status.run
        text, tone = self._describe()
        self.state.setText(f"● {text}")
        widgets.set_tone(self.state, tone)
        self.simulated.setVisible(bool(opened and opened.simulated))
        self.replay.setVisible(bool(opened and opened.replayed))
        self.elapsed.setText(wording.clock(run.elapsed_s if run else 0))
        widgets.set_tone(self.elapsed, "" if run else "idle")
        busy = bench.is_switching_run
        self.rig.setEnabled(not (run or busy))
        self.scheme.setEnabled(not (run or busy))
        self.record.setEnabled(opened is not None and not busy and not bench.is_opening)
        if self.record.text() != (title := _("Stop") if run else _("Record")):
            shortcut = self.record.shortcut()
            self.record.setText(title)  # This drops the shortcut.
            self.record.setShortcut(shortcut)
        set_icon(self.record, *(("stop", "white") if run else ("circle", "record")))
        widgets.set_tone(self.record, "recording" if run else "")

    def _describe(self) -> tuple[str, str]:
        bench = self._bench
        if bench.is_opening:
            return _("Opening"), "idle"
        if bench.opened is None:
            return _("No rig"), "idle"
        if not bench.is_responding:
            return _("Not responding"), "error"
        if bench.status.problems:
            return _("Failing"), "error"
        if bench.is_recording:
            return _("Recording"), "error"
        if bench.status.ended:
            return _("Ended"), "idle"
        return _("Live"), "good"
