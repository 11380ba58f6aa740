"""One line that says whether what is on the screen is what is running."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from gui import widgets
from gui.setup.draft import Draft
from gui.setup.forms import say
from resources.messages import _, ngettext


class StateStrip(QFrame):
    problem_wanted = Signal()

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self.setObjectName("banner")
        self.state, self.detail = widgets.label(role="heading"), widgets.label(role="muted")
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.show_me = widgets.button(_("Show me"), self.problem_wanted.emit)
        self.discard = widgets.button(_("Back to what is running"), draft.discard)
        line = widgets.row(self.state, self.detail, self.show_me, self.discard, spacing=10)
        line.setContentsMargins(12, 4, 6, 4)
        line.setStretchFactor(self.detail, 1)
        self.setLayout(line)
        self.state.setMinimumHeight(32)  # So that buttons come and go without moving the pages.

    def refresh(self, is_typing: bool) -> None:
        draft = self._draft
        state, detail, tone = self._verdict(is_typing)
        say(self.state, state, tone)
        self.detail.setText(" ".join(detail.split()))
        self.detail.setToolTip(widgets.tooltip(detail))
        widgets.set_tone(self, tone)
        self.show_me.setVisible(any(problem.table_id for problem in draft.problems))
        self.discard.setVisible(draft.is_held_up and draft.shell.rigs.rig is not None)

    def _verdict(self, is_typing: bool) -> tuple[str, str, str]:
        draft = self._draft
        if draft.shell.bench.is_recording and not draft.is_applied:
            advice = _("What is shown here had not been applied. Stop the run to finish it.")
            return _("Recording without these changes"), advice, "warning"
        if draft.shell.bench.is_recording:
            return _("Recording"), _("Stop the run to change the rig."), "warning"
        if is_typing:
            return _("Editing"), _("Press Enter, or leave the field, to apply it."), ""
        problem = str(draft.problems[0]) if draft.problems else ""
        if others := len(draft.problems[1:]):
            more = ngettext("({count} more to correct)", "({count} more to correct)", others)
            problem += " " + more.format(count=others)
        if draft.is_held_up:
            state = _("Not running yet") if draft.is_new else _("Changes not applied")
            return state, draft.refusal or problem, "warning"
        if not draft.is_applied:
            return _("Applying…"), "", ""
        if problem:
            return _("Calibration unfinished"), problem, "warning"
        for source in draft.shell.bench.status.sources:
            if source.state in ("failing", "refused"):
                detail = _("{device} is not delivering samples.").format(device=source.title)
                return _("Applied"), detail, "warning"
        return _("Running as shown"), _("Each change takes effect as you make it."), "good"
