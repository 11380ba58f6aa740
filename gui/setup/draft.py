"""The rig on the screen, and keeping the running one the same as it."""

import copy
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from acquisition.recording.messages import ChannelStatus, RigRefused, SourceStatus
from configs.rig import Rig
from gui import rig_control, widgets
from gui.setup import editing
from gui.setup import outline as outlines
from gui.setup.checks import check
from gui.setup.mistakes import Problem
from gui.setup.outline import Table
from gui.shell import Shell
from resources.messages import _

_UNDO_STEPS = 100


class Draft(QObject):
    """Change `outline`, then `commit`. The recorder takes it up as soon as it is sound."""

    changed = Signal()
    typing_ends = Signal()  # Forms must hand over what is half typed.

    outline: Table
    _history: list[Table]
    _rig: Rig | None  # What the outline says, unless a problem blocks it.

    def __init__(self, parent: QObject, shell: Shell) -> None:
        super().__init__(parent)
        self.shell, self._bench = shell, shell.bench
        self.refusal = ""  # Why the recorder would not run the outline as it is.
        self._running: Rig | None = None
        self._sent: tuple[Rig, Table] | None = None
        self._load(shell.rigs.rig)
        shell.rigs.changed.connect(self._follow_rig)
        shell.bench.rig_refused.connect(self._note_refusal)
        shell.bench.changed.connect(self._apply)

    @property
    def is_applied(self) -> bool:
        return self._rig is not None and self._rig == self._in_force and self._sent is None

    @property
    def is_held_up(self) -> bool:
        return self._rig is None or bool(self.refusal)

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1

    def problems_of(self, table: Table) -> list[Problem]:
        return [problem for problem in self.problems if problem.table_id == table["_id"]]

    def reading(self, channel: Table) -> ChannelStatus | None:
        return self._bench.status.channels.get(self._running_names.get(channel["_id"], ""))

    def rate_hz(self, channel: Table) -> float | None:
        return self._rates_hz().get(self._running_names.get(channel["_id"], ""))

    def source_status(self, source: Table) -> SourceStatus | None:
        running = (table["_id"] for table in self._applied["sources"])
        return dict(zip(running, self._bench.status.sources, strict=False)).get(source["_id"])

    def commit(self) -> None:
        editing.follow_renames(self.outline)
        if self.outline != self._history[-1]:
            self._history = [*self._history[-_UNDO_STEPS:], copy.deepcopy(self.outline)]
        self._check()
        self._apply()
        self.changed.emit()

    def undo(self) -> None:
        self.typing_ends.emit()
        if self.can_undo:
            self._history.pop()
            self.outline = copy.deepcopy(self._history[-1])
            self.commit()

    def discard(self) -> None:
        """Show the running rig again. Within one rig, Undo brings the edits back."""
        self.typing_ends.emit()
        if self.is_new:
            self._replace(self.shell.rigs.rig)
        else:
            self.outline = copy.deepcopy(self._applied)
            self.commit()

    def start_new(self) -> None:
        self._replace(None)

    def when_applied(self, action: Callable[[], object]) -> bool:
        """Act once what is on the screen runs. False if it cannot run."""
        self.typing_ends.emit()
        self._waiting.append(action)
        self._apply()
        return not self.is_held_up

    def _load(self, rig: Rig | None) -> None:
        self.outline, self.is_new = outlines.outline_of(rig), rig is None
        self._waiting: list[Callable[[], object]] = []
        self._running, self._sent = self.shell.rigs.rig, None
        self._note_applied(self.outline)
        self._history = [copy.deepcopy(self.outline)]
        self._check()
        self._in_force = self._rig

    def _replace(self, rig: Rig | None) -> None:
        """Turn to another rig, with a way back to work that would otherwise be lost."""
        self.typing_ends.emit()
        left = self.outline
        is_unsaved = rig is None and not self.is_new and self.shell.rigs.is_modified
        if is_unsaved or (self.can_undo and not self.is_applied):

            def go_back() -> None:
                self.shell.banners.clear(rig_control.UNSAVED_TOPIC)
                self._load(None)
                self.outline = left
                self._history = [copy.deepcopy(left)]
                self.commit()

            text = _("“{name}” had changes that were not saved.").format(name=left.get("name", ""))
            back = widgets.button(_("Go back to it"), go_back)
            # This way back holds more than the rig picker's, and replaces it.
            self.shell.banners.post(rig_control.UNSAVED_TOPIC, text, "warning", back)
        self._load(rig)
        self.changed.emit()

    def _check(self) -> None:
        if self.refusal:
            self.shell.banners.clear(rig_control.TOPIC)
        self.refusal = ""
        self._rig, self.problems = check(self.outline, self._rates_hz())

    def _apply(self) -> None:
        bench = self._bench
        if self._sent and not bench.is_opening:  # The recorder died over it.
            self._sent, self.refusal = None, _("The recorder stopped while opening this rig.")
            self.changed.emit()
        if self._rig is None or self.refusal:
            self._waiting.clear()
        elif self.is_applied:
            while self._waiting and bench.status.channels and not bench.is_opening:
                self._waiting.pop(0)()
        elif not (bench.is_opening or bench.is_recording or bench.is_switching_run):
            self._sent = self._rig, copy.deepcopy(self.outline)
            self.shell.rigs.apply(self._rig, self.is_new)

    def _note_refusal(self, refused: RigRefused) -> None:
        if self._sent and refused.rig == self._sent[0]:
            self.refusal = refused.problem if refused.rig == self._rig else ""
            self._sent = None
            self.changed.emit()

    def _note_applied(self, outline: Table) -> None:
        if self._bench.opened:
            is_shown = outline == self.outline
            outlines.note_ready_made(outline, self._bench.opened.streams)
            for shown, running in zip(self.outline["sources"], outline["sources"], strict=False):
                if is_shown and outlines.channel_class(shown["kind"]) is None:
                    shown["_channels"] = running["_channels"]
        self._applied = copy.deepcopy(outline)
        self._running_names = {c["_id"]: c["_known_as"] for c in outlines.every_channel(outline)}

    def _follow_rig(self) -> None:
        before, rig = self._running, self.shell.rigs.rig
        self._running = rig
        if self._sent and rig == self._sent[0]:
            (self._in_force, outline), self._sent, self.is_new = self._sent, None, False
            self._note_applied(outline)
            self._check()
        elif before and rig and (tares := editing.tares_changed(before, rig)) is not None:
            self._take_tares(tares)
        else:
            self._replace(rig)
        self.changed.emit()

    def _take_tares(self, tares: dict[str, float]) -> None:
        """Tare may be pressed anywhere, also while there are mistakes here."""
        if not tares or self.is_new:
            return
        for channel in outlines.measured(self.outline) + outlines.measured(self._applied):
            if (name := self._running_names.get(channel["_id"], "")) in tares:
                channel["tare"] = tares[name]
                channel.pop("_needs_tare", None)
        self._in_force = check(self._applied, self._rates_hz())[0]
        self.commit()

    def _rates_hz(self) -> dict[str, float]:
        streams = self._bench.opened.streams if self._bench.opened else []
        return {channel.name: stream.rate_hz for stream in streams for channel in stream.channels}
