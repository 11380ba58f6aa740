"""Where the selected rule fired in a model's training sessions, with the signal there."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from analysis.jobs import Outcome
from analysis.results import Stretch
from analysis.rule_evidence import Firings, spell_session
from analysis.rule_results import Rule, SpeltChannel
from gui import widgets
from gui.background import Reader
from gui.diagnose.stretch_list import StretchList
from gui.rules.letter_plot import LetterPlot
from gui.shell import Shell
from resources.messages import _

_JOB = "firings"


class FiringView(QWidget):
    """The sessions are read only once this comes into sight."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._model = shell, Path()
        self._rule: Rule | None = None
        self._firings: Firings | None = None
        self._stretch: Stretch | None = None
        self._spelt: dict[str, list[SpeltChannel]] = {}  # The last session that was read.
        self.stretches, self.plot = StretchList(shell), LetterPlot()
        self.stretches.setFixedWidth(340)
        self.channel = widgets.ComboBox(20)
        self.channel.setAccessibleName(_("Channel"))
        top = widgets.row(widgets.label(_("Channel"), "muted"), self.channel, widgets.STRETCH)
        signal = widgets.column(top, self.plot, spacing=4)
        signal.setStretchFactor(self.plot, 1)
        self.setLayout(widgets.column(4, widgets.row(self.stretches, signal), spacing=0))
        self._reader = Reader(self)
        self._reader.done.connect(self._take_signal)
        self._reader.failed.connect(self.plot.advise)
        self.stretches.table.chosen.connect(self._look_at)
        self.channel.activated.connect(self._plot)

    def show_model(self, path: Path) -> None:
        self._shell.jobs.drop(_JOB)
        self._model, self._firings, self._spelt = path, None, {}
        self.show_rule(None)

    def show_rule(self, rule: Rule | None) -> None:
        self._rule, self._stretch = rule, None
        self._reader.cancel()
        self.channel.clear()
        self.stretches.fill("", [])
        self.plot.advise(_("Select a rule."))
        if rule is None or not self.isVisible():
            return
        if self._firings is not None:
            self._list(rule, self._firings)
            return
        self.plot.advise(_("Reading the training sessions…"))
        if not self._shell.jobs.is_running(_JOB):
            function, arguments = "analysis.rule_evidence:find_firings", {"model": self._model}
            self._shell.jobs.start(_JOB, _("Finding firings"), function, arguments, self._found)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stretch is None:
            self.show_rule(self._rule)

    def _found(self, outcome: Outcome) -> None:
        if outcome.result is None:
            self.plot.advise(outcome.problem or _("Cancelled. Select a rule to try again."))
        else:
            self._firings = outcome.result
            self.show_rule(self._rule)

    def _list(self, rule: Rule, firings: Firings) -> None:
        stretches = firings.by_rule.get(rule.number, [])
        title = _("Stretches that rule {number} decides: {count:,}.")
        if firings.unread:
            title += " " + _("Training sessions moved or unreadable: {unread:,}.")
        counts = {"number": rule.number, "count": len(stretches), "unread": firings.unread}
        self.stretches.fill(title.format(**counts), stretches)
        self.plot.advise(_("This rule decides nothing in the training sessions that are here."))
        self.stretches.table.selectRow(0)

    def _look_at(self, stretch: Stretch) -> None:
        self._stretch, model, session = stretch, self._model, stretch.session
        self._reader.cancel()
        if session in self._spelt:
            self._take_signal(self._spelt)
        else:
            self.plot.advise(_("Reading the signal…"))
            self._reader.start(lambda p: {session: spell_session(model, Path(session), p)})

    def _take_signal(self, spelt: dict[str, list[SpeltChannel]]) -> None:
        self._spelt, [channels] = spelt, spelt.values()
        known = [channel.name for channel in channels]  # A rule may also speak of tags.
        own = [name for name in (self._rule.channels if self._rule else []) if name in known]
        names = dict.fromkeys([*own, *known])
        self.channel.offer([(f"● {name}" if name in own else name, name) for name in names])
        self._plot()

    def _plot(self) -> None:
        rule, stretch, name = self._rule, self._stretch, self.channel.currentData()
        if rule is None or stretch is None or stretch.session not in self._spelt:
            return
        channel = next(c for c in self._spelt[stretch.session] if c.name == name)
        terms = [term for event in rule.events for term in event if term.subject == name]
        fired = [s for s in self.stretches.table.rows if s.session == stretch.session]
        self.plot.show_channel(
            channel,
            [limit for term in terms for limit in term.limits],
            [(s.start_s, s.end_s) for s in fired],
            (stretch.start_s, stretch.end_s),
            rule.label,
        )
