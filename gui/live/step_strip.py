"""The next run and the present step, in type that can be read while driving."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from acquisition.campaigns.plan import in_words
from configs.trial_schemes import Step
from gui import widgets
from gui.campaign import wording
from gui.shell import Shell
from resources.messages import _
from resources.vocabulary import shown

_TARGET_PX = 520


class StepStrip(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._bench, self._campaign = shell.bench, shell.campaign
        self.target = widgets.label(role="target")
        self.run, self.timing = widgets.ShortLine("heading"), widgets.ShortLine("muted")
        self.target.setMinimumWidth(1)
        self.target.setMaximumWidth(_TARGET_PX)
        line = widgets.row(
            self.target, widgets.column(self.run, self.timing, spacing=0), spacing=16
        )
        line.setStretch(1, 1)
        self.setLayout(line)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.has_news = False

    def refresh(self) -> None:
        campaign, level = self._campaign, self._bench.condition.level
        scheme, run = campaign.scheme, campaign.present
        steps = run.steps if run else scheme.steps if scheme else []
        index = self._place_among(steps, level)
        self.has_news = campaign.is_followed or index is not None
        self.setVisible(self.has_news)
        if not self.has_news or scheme is None:
            return
        words = [shown(level or "") or _("not labelled")]
        if run is not None:
            words += [in_words(key, run.setting[key], scheme) for key in scheme.grid]
        if index is not None:
            words += wording.targets(steps[index])
        metrics, large = self.target.fontMetrics(), len(words)
        while large > 1 and metrics.horizontalAdvance(" · ".join(words[:large])) > _TARGET_PX:
            large -= 1  # What does not fit goes into the small line.
        self.target.setText(" · ".join(words[:large]))
        self.run.show_text(self._name_run() if campaign.is_followed else scheme.name)
        text, is_due = ("", False) if index is None else self._time(steps, index)
        self.timing.show_text(" · ".join(filter(None, [*words[large:], text])))
        widgets.set_tone(self.timing, "warning" if is_due else "")

    def _place_among(self, steps: list[Step], level: str | None) -> int | None:
        """A level that a scheme comes back to is at its next step each time."""
        places = [index for index, step in enumerate(steps) if step.level == level]
        run = self._bench.status.run
        visits = sum(label.label == level for label in run.labels) if run else 0
        return places[min(max(visits, 1), len(places)) - 1] if places else None

    def _name_run(self) -> str:
        campaign = self._campaign
        if (run := campaign.present) is None:
            return _("Not on the run list") if campaign.is_beside else _("The run list is done")
        text = _("Next, {number} of {count}: {title}")
        if self._bench.status.run is not None:
            text = _("Run {number} of {count}: {title}")
        return text.format(number=run.number, count=len(campaign.listed), title=run.title)

    def _time(self, steps: list[Step], index: int) -> tuple[str, bool]:
        step, run = steps[index], self._bench.status.run
        text, is_due = _("For {seconds:g} s").format(seconds=step.seconds), False
        if run is not None and run.labels:
            held_s = run.labels[-1].end_s - run.labels[-1].start_s
            text = _("{held:.0f} of {seconds:g} s").format(held=held_s, seconds=step.seconds)
            is_due = held_s >= step.seconds
        is_capture = self._campaign.scheme is not None and self._campaign.scheme.level_tag
        if is_capture and self._campaign.present:  # It stops by itself.
            return text, False
        if index + 1 == len(steps) or is_capture:
            return (_("{time}. Now stop").format(time=text) if is_due else text), is_due
        after = steps[index + 1]
        changed = [word for word in wording.targets(after) if word not in wording.targets(step)]
        pattern = _("{time}. Now {step}") if is_due else _("{time}, then {step}")
        return pattern.format(time=text, step=" · ".join([shown(after.level), *changed])), is_due
