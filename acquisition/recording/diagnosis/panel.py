"""The models attached to the rig: what they are sent, and where their verdicts go.

They judge one recording at a time: the run if there is one, and else the signal since the last.
So what is shown during a run is what is stored with it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from acquisition.recording.alarms import AlarmBoard
from acquisition.recording.diagnosis.reactions import Reactions
from acquisition.recording.diagnosis.watcher import Watcher
from acquisition.recording.diagnosis.worker import Add, Begin, Finish
from acquisition.recording.excerpt import Excerpt
from acquisition.recording.messages import Event, ModelStatus, RigOpened, Samples, Verdicts
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.verdicts import Verdict, VerdictWriter

CONTEXT_S = 12.0  # Samples kept for a model that begins to judge, and looks back.
_PATIENCE_S, _REPLAY_PATIENCE_S = 2.0, 30.0  # Then windows are skipped.
_SKIP_EVERY_S = 1.0


class Panel:
    """It outlives a change of rig, because a model takes seconds to load."""

    def __init__(self, publish: Callable[[Event], None]) -> None:
        self._publish = publish
        self._watchers: list[Watcher] = []
        self._reactions: list[Reactions] = []
        self._turn, self._patience_s = 0, _PATIENCE_S
        self._excerpt: Excerpt | None = None
        self._metadata: Metadata
        self._writer: VerdictWriter | None = None
        self._is_finishing = False
        self.forgotten_s = 0.0  # The recent samples reach back no further.

    def __bool__(self) -> bool:
        return bool(self._watchers)

    @property
    def has_turn(self) -> bool:
        return self._excerpt is not None

    @property
    def is_loading(self) -> bool:
        return any(watcher.is_loading for watcher in self._watchers)

    @property
    def is_busy(self) -> bool:
        return any(watcher.is_busy for watcher in self._watchers)

    @property
    def seen_s(self) -> float:
        """No trigger from before this is still to come."""
        return min(r.seen_s for r in self._reactions if r.model.record_on)

    @property
    def triggers_s(self) -> list[float]:
        return sorted(at_s for reactions in self._reactions for at_s in reactions.triggers_s)

    def attach(self, opened: RigOpened, diagnoser: str, afresh: bool) -> None:
        """`afresh` says that earlier verdicts and their alarms no longer count."""
        before = {watcher.file: watcher for watcher in self._watchers}
        files = [Path(model.file) for model in opened.rig.models]
        self._watchers = [
            before.pop(file) if file in before else Watcher(diagnoser, file) for file in files
        ]
        for watcher in before.values():
            watcher.stop()
        for watcher in self._watchers:
            watcher.try_again()
        if afresh or opened.rig.models != [r.model for r in self._reactions]:
            self._reactions = [Reactions(model) for model in opened.rig.models]
        self._patience_s = _REPLAY_PATIENCE_S if opened.replayed else _PATIENCE_S
        self.drop_turn()

    def statuses(self) -> list[ModelStatus]:
        statuses = []
        for watcher, reactions in zip(self._watchers, self._reactions, strict=True):
            status = watcher.status()
            if status.state == "watching" and not status.problem:
                status = replace(status, problem=reactions.mistake(status.identity.classes))
            statuses.append(status)
        return statuses

    def begin(
        self,
        excerpt: Excerpt,
        metadata: Metadata,
        writer: VerdictWriter | None = None,
        from_s: float = 0.0,
    ) -> None:
        self._excerpt, self._metadata, self._writer = excerpt, metadata.model_copy(), writer
        self._turn, self._is_finishing = self._turn + 1, False
        for watcher in self._watchers:
            watcher.judged_s, watcher.is_finished = from_s, False

    def add(self, samples: Samples, complete_s: list[float]) -> None:
        if self._excerpt is not None and self._watchers and not self._is_finishing:
            order = _addition(self._excerpt, [samples], complete_s)
            for watcher in self._watchers:
                if watcher.turn == self._turn:
                    watcher.send(order)

    def work(
        self, now_s: float, recent: Sequence[Samples], complete_s: list[float], alarms: AlarmBoard
    ) -> bool:
        """Brief workers and take their verdicts. Say whether any alarm began or ended."""
        if (excerpt := self._excerpt) is None:
            return False
        changed, until_s = False, min(now_s, excerpt.end_s) - excerpt.start_s
        for index, watcher in enumerate(self._watchers):
            watcher.start_if_due()
            if watcher.is_running and watcher.turn != self._turn:
                self._brief(watcher, excerpt, recent, complete_s)
            windows = watcher.take_verdicts()
            if not watcher.is_running and until_s >= watcher.judged_s + _SKIP_EVERY_S:
                windows += watcher.skip_to(until_s)
            changed |= self._deliver(index, windows, excerpt, alarms)
        return changed

    def finish(self) -> bool:
        """The run has all its samples. Say whether it has all its verdicts."""
        if self._excerpt is not None and not self._is_finishing:
            self._is_finishing = True
            for watcher in self._watchers:
                if watcher.turn == self._turn:
                    watcher.send(Finish(self._excerpt.duration_s))
        return all(watcher.is_finished or not watcher.is_running for watcher in self._watchers)

    def end(self, alarms: AlarmBoard) -> None:
        """Store what was left unjudged as skipped."""
        if (excerpt := self._excerpt) is not None:
            for index, watcher in enumerate(self._watchers):
                if not watcher.is_finished:
                    self._deliver(index, watcher.skip_to(excerpt.duration_s), excerpt, alarms)
        self.drop_turn()

    def drop_turn(self) -> None:
        self._excerpt = self._writer = None

    def stop(self) -> None:
        for watcher in self._watchers:
            watcher.stop(wait_s=3.0)

    def _brief(
        self, watcher: Watcher, excerpt: Excerpt, recent: Sequence[Samples], complete_s: list[float]
    ) -> None:
        held_from_s = max(self.forgotten_s - excerpt.start_s, 0.0)
        watcher.turn = self._turn
        watcher.send(
            Begin(self._turn, self._metadata, watcher.judged_s, held_from_s, self._patience_s)
        )
        watcher.send(_addition(excerpt, recent, complete_s))
        if self._is_finishing:
            watcher.send(Finish(excerpt.duration_s))

    def _deliver(
        self, index: int, windows: list[Verdict], excerpt: Excerpt, alarms: AlarmBoard
    ) -> bool:
        if not windows:
            return False
        identity, zero_s = self._watchers[index].identity, excerpt.start_s
        if self._writer is not None:
            self._writer.add(identity, windows)
        moved = [
            w.model_copy(update={"start_s": w.start_s + zero_s, "end_s": w.end_s + zero_s})
            for w in windows
        ]
        self._publish(Verdicts(index, moved))
        changes = [self._reactions[index].follow(w, identity.order, alarms) for w in moved]
        return any(changes)


def _addition(excerpt: Excerpt, arrived: Sequence[Samples], complete_s: list[float]) -> Add:
    return Add(
        [block for samples in arrived for block in excerpt.cut(samples)],
        [min(time_s, excerpt.end_s) - excerpt.start_s for time_s in complete_s],
    )
