"""One run: a stretch of the rig's timeline, stored as a session while it happens."""

import shutil
import time
from datetime import datetime

from acquisition.recording.messages import RigOpened, RunStatus, StartRun
from acquisition.sessions import lock
from acquisition.sessions.labels import settled_labels
from acquisition.sessions.library import new_session_folder
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.streams import Block
from acquisition.sessions.writer import SessionWriter

_SYNC_EVERY_S = 0.5  # With the sources' own delay, this keeps the loss in a crash under a second.
_SAVE_EVERY_S = 10.0


class Run:
    """Every method that writes may raise `OSError`; then call `abandon`."""

    def __init__(self, opened: RigOpened, order: StartRun, at_s: float, level: str | None) -> None:
        self._streams = opened.streams
        # Begin on a sample of the fastest clock, so that its times are round.
        if clocked := [stream for stream in self._streams if not stream.stamped]:
            fastest = max(clocked, key=lambda stream: stream.rate_hz)
            if at_s > fastest.start_s:
                at_s = fastest.start_s + fastest.index_at(at_s) / fastest.rate_hz
        self.start_s, self.end_s = at_s, at_s + order.seconds
        self._first_index = [max(stream.index_at(at_s), 0) for stream in self._streams]
        streams = [
            stream.model_copy(
                update={"start_s": round(stream.start_s + first / stream.rate_hz - at_s, 9)}
            )
            if not stream.stamped
            else stream
            for stream, first in zip(self._streams, self._first_index, strict=True)
        ]
        now = datetime.now().astimezone()
        self._metadata = Metadata(
            name=order.name.strip() or f"{now:%Y-%m-%d %H.%M.%S} {opened.rig.name}",
            origin="replayed" if opened.replayed else "recorded",
            simulated=opened.simulated,
            started_at=now,
            streams=streams,
            tags=order.tags,
            rig=opened.rig.model_dump(mode="json"),
        )
        self.folder = new_session_folder(order.library, self._metadata.name)
        self._writer = SessionWriter(self.folder, self._metadata)
        try:
            self._lock = lock.hold(self.folder)
            self.set_level(level, at_s)
        except OSError:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise
        self._synced_at = self._saved_at = time.perf_counter()

    def add(self, block: Block) -> None:
        block = self._streams[block.stream].cut(block, self.start_s, self.end_s)
        first = block.first - self._first_index[block.stream]
        times_s = None if block.times_s is None else block.times_s - self.start_s
        self._writer.append(Block(block.stream, block.values, first, times_s))

    def set_level(self, level: str | None, at_s: float) -> None:
        metadata, time_s = self._metadata, round(max(at_s - self.start_s, 0.0), 3)
        if metadata.last_label_open:
            if metadata.labels[-1].label == level:
                return
            metadata.labels[-1] = metadata.labels[-1].model_copy(update={"end_s": time_s})
        if level:
            metadata.labels.append(Label(label=level, start_s=time_s, end_s=time_s))
        metadata.last_label_open = bool(level)
        self._writer.save()

    def keep_safe(self) -> None:
        """Call often: it puts on disk whatever is due."""
        now = time.perf_counter()
        if now - self._synced_at >= _SYNC_EVERY_S:
            self._synced_at = now
            self._writer.sync()
        if now - self._saved_at >= _SAVE_EVERY_S:
            self._saved_at = now
            self._writer.save()

    def status(self, now_s: float) -> RunStatus:
        elapsed_s = max(min(now_s, self.end_s) - self.start_s, 0.0)
        so_far = self._metadata.model_copy(update={"duration_s": elapsed_s})
        return RunStatus(
            folder=self.folder,
            start_s=self.start_s,
            elapsed_s=elapsed_s,
            samples_on_disk=self._writer.samples_written,
            gaps=self._writer.gap_count(),
            labels=settled_labels(so_far),
        )

    def close(self) -> None:
        self._writer.close(max(self.end_s - self.start_s, 0.0))
        lock.release(self._lock)

    def abandon(self) -> None:
        self._writer.abandon()
        lock.release(self._lock)
