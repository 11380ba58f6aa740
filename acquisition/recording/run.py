"""One run: a stretch of the rig's timeline, stored as a session while it happens."""

import math
import shutil
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from acquisition.recording.excerpt import Excerpt
from acquisition.recording.journal import Journal
from acquisition.recording.messages import RigOpened, RunStatus, Samples
from acquisition.recording.true_rate import TrueRates
from acquisition.sessions import lock
from acquisition.sessions.description import catch_up, save_at_stop
from acquisition.sessions.library import new_session_folder
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.verdicts import VerdictWriter
from acquisition.sessions.writer import SessionWriter
from resources.log import log
from resources.messages import _

_SYNC_EVERY_S = 0.5  # With the sources' own delay, this keeps the loss in a crash under a second.
_SAVE_EVERY_S = 10.0
_RETRY_AFTER_S = 0.5
_CATCH_UP_S = 5.0


class Run(Excerpt):
    """If samples cannot be stored, a method raises `OSError`; then call `abandon`.

    Any other refused write is tried again later.
    """

    def __init__(
        self,
        opened: RigOpened,
        journal: Journal,
        library: Path,
        name: str,
        tags: dict[str, str],
        start_s: float,
        now_s: float,
        pressed_s: float = -math.inf,
    ) -> None:
        self._pressed_s = pressed_s  # Nobody vouched for the level before Record was pressed.
        self._opened, self._journal = opened, journal
        super().__init__(opened.streams, start_s)
        self.problem = ""  # Why it was ended early.
        started_at = datetime.now().astimezone()
        if not opened.replayed:
            started_at -= timedelta(seconds=now_s - self.start_s)
        self.metadata = Metadata(
            name=name or f"{started_at:%Y-%m-%d %H.%M.%S} {opened.rig.name}",
            origin="replayed" if opened.replayed else "recorded",
            simulated=opened.simulated,
            started_at=started_at,
            streams=self.streams,
            tags=tags,
            source_file=opened.source_file,
            lineage=opened.lineage,
            rig=opened.rig.model_dump(mode="json"),
        )
        self._clipped = Counter[str]()
        self._rates = TrueRates(self.metadata.streams)
        self.folder = new_session_folder(library, self.metadata.name)
        split_bytes = round(opened.rig.capture.split_mb * 1e6)
        self._writer = SessionWriter(self.folder, self.metadata, split_bytes)
        self.verdicts = VerdictWriter(self.folder)
        try:
            self._lock = lock.hold(self.folder)
            self.save(now_s, tolerated=PermissionError)
        except OSError:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise
        self._synced_at = time.perf_counter()

    def add(self, samples: Samples) -> None:
        blocks = self.cut(samples)
        for block in blocks:
            self._writer.append(block)
            self._rates.add(block)
        if blocks:
            self._clipped.update(samples.clipped)

    def save(self, now_s: float, tolerated: type[OSError] = OSError) -> None:
        """Store the labels, markers and alarms up to now."""
        self._describe(min(max(now_s, self.start_s) + 0.001, self.end_s))
        self.metadata.last_label_open = self._journal.level_at(max(now_s, self.start_s)) is not None
        try:
            self._writer.save()
            self._save_at = time.perf_counter() + _SAVE_EVERY_S
        except tolerated as error:
            log.warning("The run goes on, and its description will be saved later: %s", error)
            self._save_at = time.perf_counter() + _RETRY_AFTER_S

    def keep_safe(self, now_s: float) -> None:
        """Call often: it puts on disk whatever is due, and ends the run before the disk is full."""
        if time.perf_counter() - self._synced_at >= _SYNC_EVERY_S:
            self._synced_at = time.perf_counter()
            self._writer.sync()
            with suppress(OSError):
                self.verdicts.sync()
            needed = self._opened.rig.capture.reserve_mb * 1e6 + self._opened.bytes_per_s * 0.75
            if now_s < self.end_s and shutil.disk_usage(self.folder).free < needed:
                self.end_s = now_s
                self.problem = _("Recording stopped, because the disk is full.")
        if time.perf_counter() >= self._save_at:
            self.save(min(now_s, self.end_s))

    def status(self, now_s: float) -> RunStatus:
        until_s = max(min(now_s, self.end_s), self.start_s)
        return RunStatus(
            folder=self.folder,
            start_s=self.start_s,
            elapsed_s=until_s - self.start_s,
            samples_on_disk=self._writer.samples_written,
            gaps=self._writer.gap_count(),
            labels=self._labels(until_s),
            is_closing=now_s >= self.end_s,
        )

    def close(self) -> None:
        self._describe(self.end_s)
        self.metadata.last_label_open = False
        self._writer.finish(self.duration_s)
        self._close_verdicts()
        if not self._opened.replayed:
            self._rates.correct(self.folder, self.metadata)
        is_in_place = save_at_stop(self.folder, self.metadata)
        lock.release(self._lock)
        if not is_in_place:  # Not here, where it would hold up alarms and the next run.
            threading.Thread(target=catch_up, args=(self.folder, _CATCH_UP_S)).start()

    def abandon(self) -> None:
        self._writer.abandon()
        self._close_verdicts()
        lock.release(self._lock)

    def _close_verdicts(self) -> None:
        with suppress(OSError):  # The disk has failed, and they can be worked out again.
            self.verdicts.close()

    def _labels(self, until_s: float) -> list[Label]:
        return self._journal.labels_in(self.start_s, until_s, self._pressed_s)

    def _describe(self, until_s: float) -> None:
        metadata, journal = self.metadata, self._journal
        metadata.labels = self._labels(until_s)
        metadata.markers = journal.markers_in(self.start_s, until_s)
        metadata.alarms = journal.alarms_in(self.start_s, until_s)
        metadata.clipped = dict(self._clipped)
