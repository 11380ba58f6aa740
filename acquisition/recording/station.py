"""One open rig: its feed, its journal, and the runs that are made from them."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from acquisition.recording.alarms import AlarmBoard
from acquisition.recording.diagnosis.panel import CONTEXT_S, Panel
from acquisition.recording.excerpt import Excerpt
from acquisition.recording.feed import Feed
from acquisition.recording.journal import Journal
from acquisition.recording.messages import Event, RunEnded, Samples, StartRun, Status
from acquisition.recording.run import Run
from acquisition.recording.sequence import Sequence
from acquisition.sessions.metadata import Marker, Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.streams import Block
from configs.rig import Rig
from resources.messages import _, explain

_SPARE_S = 3.0  # Kept beyond the pre-trigger time, for devices whose clocks run ahead.
_STUCK_S = 3.0  # How long the end of a run waits for a source that does not even report.
_MARKERS_SHOWN = 50
# How long the end of a run waits for its last verdicts: as a rule, and when nothing can be missed.
_VERDICTS_S, _UNHURRIED_VERDICTS_S = 1.0, 120.0


class Station:
    def __init__(self, feed: Feed, panel: Panel, publish: Callable[[Event], None]) -> None:
        self.feed, self._panel, self._publish = feed, panel, publish
        self.journal = Journal(AlarmBoard(feed.opened.rig.alarms, feed.opened.streams))
        self.run: Run | None = None
        self._sequence: Sequence | None = None
        self._recent: deque[Samples] = deque()
        self._free_from_s = 0.0  # Runs never share samples, which would leak into held-out scores.
        self._calibrated_s = self._pressed_s = 0.0
        self._whole_at: float | None = None  # When the run had all its samples.
        self._complete_s = [0.0] * len(feed.links)
        self._heard_at = [time.perf_counter()] * len(feed.links)

    @property
    def is_busy(self) -> bool:
        return self.run is not None or self._sequence is not None

    def adjust(self, rig: Rig) -> None:
        before = self.feed.opened.rig
        self.feed.adjust(rig)
        self._free_from_s = self.feed.now_s()  # Earlier samples had another calibration.
        if rig.sources != before.sources:
            self._calibrated_s = self._free_from_s
        if (rig.alarms, rig.models) != (before.alarms, before.models):
            self.journal.alarms = AlarmBoard(rig.alarms, self.feed.opened.streams)

    def status(self) -> Status:
        now_s = self.feed.now_s()
        return Status(
            run=self.run.status(now_s) if self.run else None,
            sequence=self._sequence.status(now_s) if self._sequence else None,
            sources=[link.status() for link in self.feed.links],
            channels=self.feed.conditioning.channels(now_s),
            alarms=self.journal.alarms.shown(),
            markers=list(self.journal.markers)[-_MARKERS_SHOWN:],
            models=self._panel.statuses(),
            ended=min(self._complete_s) >= self.feed.end_s,
        )

    def add(self, samples: Samples) -> None:
        self._complete_s[samples.source] = samples.complete_s
        self._heard_at[samples.source] = time.perf_counter()
        if samples.blocks:
            self._recent.append(samples)
        wanted_s = min(samples.until_s, self._sequence.from_s if self._sequence else math.inf)
        kept_s = self.feed.opened.rig.capture.pre_trigger_s + _SPARE_S
        kept_s += CONTEXT_S * bool(self._panel)
        # A trigger channel that has died must not make this grow for ever.
        oldest_s = max(wanted_s, samples.until_s - 60) - kept_s
        while self._recent and self._recent[0].until_s < oldest_s:
            self._panel.forgotten_s = self._recent.popleft().until_s
        self._panel.add(samples, self._streams_complete_s())
        changed = [self.journal.alarms.check(block, self.is_busy) for block in samples.blocks]
        if self.run is not None:
            self.run.add(samples)
            if any(changed):
                self.note(samples.until_s)

    def note(self, at_s: float) -> None:
        """The journal has changed: store that at once."""
        if self.run is not None and at_s < self.run.end_s:
            self.run.save(at_s)

    def start(self, order: StartRun, at_s: float) -> None:
        if at_s >= self.feed.end_s:
            self._publish(RunEnded(None, _("There is no signal to record.")))
        elif not self.is_busy:
            self._sequence = Sequence(self.feed.opened, order, at_s)
            self._pressed_s = at_s

    def stop(self, at_s: float) -> None:
        if self.run is not None:
            self.run.end_s = min(self.run.end_s, at_s)
        elif self._sequence is not None:
            self._publish(RunEnded(None))
        self._sequence = None

    def work(self, is_behind: bool, is_hurried: bool) -> None:
        """Begin, write or close a run, whichever is due."""
        now_s, sequence, panel = self.feed.now_s(), self._sequence, self._panel
        if self.run is None:
            tags = sequence.next_tags if sequence else self.feed.condition.tags
            self.feed.conditioning.use_tags(tags)
        if self.run is None and sequence is not None:
            if sequence.capture.mode == "verdict":
                trigger_s = sequence.verdict_trigger_s(panel.triggers_s, panel.seen_s)
            else:
                trigger_s = sequence.trigger_s(now_s, self._blocks_since(sequence.from_s))
            if trigger_s is not None and trigger_s < self.feed.end_s:
                self._begin(sequence, trigger_s, now_s)
            elif min(self._complete_s) >= self.feed.end_s and not panel.is_busy:
                self.stop(now_s)
        if panel:
            self._diagnose(now_s)
        if (run := self.run) is not None:
            run.keep_safe(now_s)
            is_whole = now_s >= run.end_s and (is_hurried or self._has_everything(run, is_behind))
            if is_whole and (self._has_verdicts(run) or is_hurried):
                self._close(run)

    def give_up(self, cause: str) -> None:
        run, self.run, self._sequence = self.run, None, None
        if run is not None:
            self._panel.drop_turn()
            run.abandon()
            problem = _("Recording stopped, because writing failed: {cause}.").format(cause=cause)
            self._publish(RunEnded(run.status(self.feed.now_s()), _with_what_is_kept(problem, run)))

    def _streams_complete_s(self) -> list[float]:
        return [self._complete_s[source] for source in self.feed.stream_sources]

    def _diagnose(self, now_s: float) -> None:
        if not self._panel.has_turn:
            # While a trigger is awaited, none of the time since the last run may go unjudged.
            from_s = max(self._free_from_s, 0.0 if self._sequence else now_s - _SPARE_S)
            earliest_s = max(self._calibrated_s, self._panel.forgotten_s, from_s - CONTEXT_S)
            excerpt = Excerpt(self.feed.opened.streams, min(earliest_s, from_s))
            described = Metadata(name="live", origin="recorded", streams=excerpt.streams)
            self._panel.begin(excerpt, described, from_s=max(from_s - excerpt.start_s, 0.0))
        if self._panel.work(now_s, self._recent, self._streams_complete_s(), self.journal.alarms):
            self.note(now_s)

    def _has_verdicts(self, run: Run) -> bool:
        now, sequence = time.perf_counter(), self._sequence
        self._whole_at = self._whole_at or now
        is_last = run.end_s >= self.feed.end_s or (
            sequence is not None and sequence.is_finished and sequence.order.is_unattended
        )
        patience_s = _UNHURRIED_VERDICTS_S if is_last else _VERDICTS_S
        return self._panel.finish() or now - self._whole_at > patience_s

    def _blocks_since(self, time_s: float) -> Iterator[Block]:
        fresh = takewhile(lambda s: s.until_s >= time_s - _SPARE_S, reversed(self._recent))
        for samples in reversed(list(fresh)):
            if samples.complete_s >= time_s:
                yield from samples.blocks

    def _begin(self, sequence: Sequence, trigger_s: float, now_s: float) -> None:
        order, opened = sequence.order, self.feed.opened
        start_s = min(max(trigger_s - sequence.capture.pre_trigger_s, self._free_from_s), trigger_s)
        sequence.note_run(trigger_s)
        name, tags = sequence.name_and_tags()
        if order.scheme is not None:
            opened = replace(opened, rig=opened.rig.carrying(order.scheme))
        if start_s < trigger_s:
            self.journal.markers.append(Marker(time_s=trigger_s, text="trigger"))
        try:
            self.run = run = Run(
                opened, self.journal, order.library, name, tags, start_s, now_s, self._pressed_s
            )
        except Exception as error:
            self._sequence = None
            problem = _("Recording could not start in {folder}. {cause}")
            self._publish(
                RunEnded(None, problem.format(folder=order.library, cause=explain(error)))
            )
            return
        self.feed.conditioning.use_tags(tags)
        run.metadata.formula_tags = self.feed.conditioning.tags_since(run.start_s)
        run.end_s = min(max(trigger_s, run.start_s) + sequence.length_s, self.feed.end_s)
        for samples in self._recent:
            run.add(samples)
        self._panel.begin(run, run.metadata, run.verdicts)
        self._whole_at = None

    def _has_everything(self, run: Run, is_behind: bool) -> bool:
        now = time.perf_counter()
        return all(
            complete_s >= run.end_s or (now - heard_at > _STUCK_S and not is_behind)
            for complete_s, heard_at in zip(self._complete_s, self._heard_at, strict=True)
        )

    def _close(self, run: Run) -> None:
        self._panel.end(self.journal.alarms)
        run.close()
        self.run, self._free_from_s = None, run.end_s
        sequence = self._sequence
        if run.problem or run.end_s >= self.feed.end_s or (sequence and sequence.is_finished):
            self._sequence = None
        problem = run.problem and _with_what_is_kept(run.problem, run)
        self._publish(RunEnded(run.status(run.end_s), problem, is_last=self._sequence is None))


def _with_what_is_kept(problem: str, run: Run) -> str:
    with suppress(Exception):
        problem += " " + _("The first {seconds:.1f} s are safe in {folder}.").format(
            seconds=Session(run.folder).metadata.duration_s, folder=run.folder
        )
    return problem
