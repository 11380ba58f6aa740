"""The bar that is always in view: the rig and its state, the trial, and Record."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from acquisition.campaigns.plan import Plan, PlannedRun
from acquisition.recording.messages import RigOpened, RunEnded, SetCondition, Status
from configs.rig import Rig
from configs.trial_schemes import Scheme
from gui import widgets, wording
from gui.choice_box import ChoiceBox
from gui.rig_picker import RigPicker
from gui.shell import Shell
from gui.trial.check_page import TONES, present_findings
from gui.trial.record_button import RecordButton
from gui.trial.record_gate import RecordGate
from resources.messages import _, ngettext
from resources.vocabulary import shown


class TopBar(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.setObjectName("topBar")
        self._shell, self._bench, self._campaign = shell, shell.bench, shell.campaign
        self._plan: Plan | None = None
        self._prepared: PlannedRun | None = None
        self.gate = RecordGate(shell, self._start_run)
        self._rig: Rig | None = None
        self._schemes: dict[str, Scheme] = {}
        self.rig = RigPicker(shell)
        self.state = widgets.label(role="heading")
        self.simulated = widgets.label(_("SIMULATED"), "badge")
        self.replay = widgets.label(_("REPLAY"), "badge")
        self.scheme = ChoiceBox(_("None"), 14)
        self.level = ChoiceBox(_("Not labelled"), 12)
        self.level.setToolTip(_("Changing it during a run starts a new labelled interval."))
        self.elapsed = widgets.label(role="figure")
        self.elapsed.setMinimumWidth(90)
        self.elapsed.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.record = RecordButton()
        self.record.triggered.connect(self.toggle_run)
        self.readiness = widgets.button("", shell.check_wanted.emit)
        self.readiness.setToolTip(_("Whether a run would be worth keeping. Click for the details."))
        self.readiness.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._source_caption = widgets.label(role="caption")
        self._source_caption.setMinimumWidth(1)

        state = widgets.row(
            self.state, self.simulated, self.replay, self.readiness, widgets.STRETCH
        )
        source = widgets.column(self._source_caption, state, spacing=2)
        line = widgets.row(
            widgets.captioned(_("Rig"), self.rig),
            source,
            widgets.captioned(_("Trial scheme"), self.scheme),
            widgets.captioned(_("Fault level"), self.level),
            self.elapsed,
            self.record,
            spacing=14,
        )
        line.setStretchFactor(source, 1)
        line.setContentsMargins(12, 7, 12, 9)
        self.setLayout(line)
        self.scheme.changed.connect(self._take_scheme)
        self.level.changed.connect(self._take_level)
        self._bench.rig_opened.connect(self._take_rig)
        self._bench.rig_adjusted.connect(self._take_rig)
        self._bench.run_ended.connect(self._end_run)
        self._campaign.changed.connect(self._follow_campaign)
        self._bench.changed.connect(self._follow_campaign)
        self._bench.changed.connect(self._show_state)
        self._show_state()

    def toggle_run(self) -> None:
        if self._bench.is_recording:
            self._bench.stop_run()
        elif not self._bench.is_switching_run:
            self.gate.press()

    def _start_run(self) -> None:
        campaign = self._campaign
        campaign.catch_up()
        tags = {"scheme": self.scheme.value} if self.scheme.value else {}
        self._bench.start_run(campaign.order(tags))

    def _take_rig(self, opened: RigOpened) -> None:
        rig, before = opened.rig, self._rig
        self._rig = rig
        if before is None or before.name != rig.name:
            self._offer_conditions(rig, keep_choice=False)
        elif (before.schemes, before.levels) != (rig.schemes, rig.levels):
            self._offer_conditions(rig, keep_choice=True)
        self._take_scheme()

    def _offer_conditions(self, rig: Rig, keep_choice: bool) -> None:
        self._plan = plan = self._campaign.plan
        self._schemes = {scheme.tag: scheme for scheme in rig.trial_schemes()}
        chosen, level = next(iter(self._schemes), ""), self.level.value
        if plan is not None and self._campaign.suits(rig):
            self._schemes[chosen := plan.scheme.tag] = plan.scheme
        if keep_choice and self.scheme.value in self._schemes:
            chosen = self.scheme.value
        schemes = self._schemes.values()
        levels = dict.fromkeys([*rig.levels, *(level for s in schemes for level in s.levels)])
        self.scheme.offer([(shown(s.name), s.tag) for s in schemes], chosen)
        self.level.offer(
            [(shown(name), name) for name in levels], level * (keep_choice and level in levels)
        )
        self._prepared = None

    def _take_scheme(self) -> None:
        self._campaign.choose_scheme(self._schemes.get(self.scheme.value))
        self._follow_campaign()
        self._send_condition()

    def _take_level(self) -> None:
        if not self._bench.is_recording:
            self._campaign.turn_to_level(self.level.value)
        self._send_condition()

    def _follow_campaign(self) -> None:
        """Between runs, turn to the next one: its first level, and its conditions."""
        if self._bench.is_recording or self._bench.is_switching_run or self._rig is None:
            return
        if self._campaign.plan is not self._plan:
            self._offer_conditions(self._rig, keep_choice=False)
            self._take_scheme()
        elif (run := self._campaign.present) is not self._prepared:
            self._prepared = run
            if run is not None:
                self.level.choose(run.steps[0].level)
            self._send_condition()

    def _end_run(self, ended: RunEnded) -> None:
        if ended.is_last:
            self._prepared = None  # The same run, if it is owed again, begins at its first level.

    def _send_condition(self) -> None:
        scheme, run = self._campaign.scheme, self._campaign.present
        scheme = run.narrow(scheme) if run and scheme else scheme
        tags = run.tags if run else {}
        self._bench.set_condition(SetCondition(scheme, self.level.value or None, tags))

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
        self.rig.setEnabled(not (bench.is_recording or busy))
        self.scheme.setEnabled(not (bench.is_recording or busy))
        self.record.setEnabled(opened is not None and not busy and not bench.is_opening)
        self.record.show_state(bench.is_recording, guard=self._shell.preferences.cab_mode)
        self._source_caption.setText(self._captures() or _plan(bench.status, opened))
        grade = present_findings(self._shell)[0].grade
        self.readiness.setText(grade.word)
        self.readiness.setVisible(opened is not None and not opened.replayed)
        widgets.set_tone(self.readiness, TONES[grade])

    def _captures(self) -> str:
        """A run list of captures sets their length and number, whatever the rig says."""
        campaign, sequence = self._campaign, self._bench.status.sequence
        if not ((run := campaign.present) and campaign.scheme and campaign.scheme.level_tag):
            return ""
        if sequence is not None:
            number = sequence.runs_begun + (self._bench.status.run is None)
            return _("Run {number} of {count}").format(number=number, count=sequence.planned)
        count = len(campaign.series)
        text = ngettext("{count} capture of {length}", "{count} captures of {length}", count)
        return text.format(count=count, length=wording.duration(run.steps[0].seconds))

    def _describe(self) -> tuple[str, str]:
        bench = self._bench
        if bench.is_opening:
            return _("Opening"), "idle"
        if bench.opened is None:
            return _("No rig"), "idle"
        if not bench.is_responding:
            return _("Not responding"), "error"
        if run := bench.status.run:
            return (_("Closing"), "warning") if run.is_closing else (_("Recording"), "error")
        if bench.is_recording:
            return _("Waiting"), "warning"
        if bench.status.problems:
            return _("Failing"), "error"
        if any(source.state == "connecting" for source in bench.status.sources):
            return _("Connecting"), "idle"
        if bench.status.ended:
            return _("Ended"), "idle"
        return _("Live"), "good"


def _plan(status: Status, opened: RigOpened | None) -> str:
    """What Record will do or, in a series of runs, how far it has come."""
    if opened is None or opened.rig.capture.mode == "manual":
        return _("Source")
    capture, sequence = opened.rig.capture, status.sequence
    length = wording.duration(capture.seconds)
    if capture.mode == "timed":
        return _("One run of {length}").format(length=length)
    count = capture.count or "∞"
    text = _("{count} runs of {length}").format(count=count, length=length)
    if sequence is not None:
        number = sequence.runs_begun + (status.run is None)
        text = _("Run {number} of {count}").format(number=number, count=count)
        if status.run is None and sequence.waits_s is not None:
            return _("{run} in {seconds:.0f} s").format(run=text, seconds=sequence.waits_s)
    if capture.mode == "verdict":
        return _("{run}, on a verdict").format(run=text)
    if capture.mode == "level":
        return _("{run}, at {channel} {level:g}").format(
            run=text, channel=capture.channel, level=capture.level
        )
    return text
