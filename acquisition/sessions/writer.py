"""Writing a session: samples as checksummed segments, and `session.json` beside them."""

import os
from contextlib import suppress
from dataclasses import replace
from io import FileIO
from pathlib import Path

import numpy as np

from acquisition.sessions.description import save_first, save_while_recording
from acquisition.sessions.gaps import GapFinder
from acquisition.sessions.labels import settled_labels
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.overview_file import OverviewBuilder
from acquisition.sessions.recording import BLOCK_VALUES
from acquisition.sessions.segments import SegmentBuilder
from acquisition.sessions.streams import Block, Stream, join, tidy

MAX_FILE_BYTES = 2_000_000_000
_OTHER_RATE = 0.1


class SessionWriter:
    """Appends blocks to a session's folder. It owns `metadata`, and keeps it up to date."""

    def __init__(self, folder: Path, metadata: Metadata, max_file_bytes: int = MAX_FILE_BYTES):
        self.folder, self.metadata = folder, metadata
        self.samples_written = 0
        self._max_file_bytes = max_file_bytes
        self._pending: list[list[Block]] = [[] for _stream in metadata.streams]
        self._pending_values = 0
        # Where each stream's samples begin and end, as blocks that keep no values alive.
        self._firsts: dict[int, Block] = {}
        self._lasts: dict[int, Block] = {}
        self._gaps = GapFinder(metadata.streams)
        self._overview = OverviewBuilder(folder, metadata.streams)
        self._file: FileIO | None = None
        self._builder = SegmentBuilder(metadata)

    def append(self, block: Block) -> None:
        """Add samples. Indexes that a clocked stream skips are a gap."""
        stream = self.metadata.streams[block.stream]
        last = self._lasts.get(block.stream)
        expected = last.first + len(last) if last else 0
        if stream.stamped:
            block = Block(block.stream, block.values, expected, block.times_s)
        elif block.first < expected:
            block = block.part(expected - block.first, len(block))
        if not len(block):
            return
        if last and (skipped := block.first - expected):  # A late start needs no padding.
            change = stream.clock_of(block).rate_hz / stream.clock_of(last).rate_hz - 1
            if skipped * len(stream.channels) > BLOCK_VALUES or abs(change) > _OTHER_RATE:
                # Other TDMS readers count samples to tell the time. Rather than pad a long gap
                # for them, go on in a new file, which states its own start and rate.
                self.flush()
                self._close_file()
            else:
                self._hold(stream.missing_between(last, block))
        if (infinite := np.isinf(block.values)).any():
            block = replace(block, values=np.where(infinite, np.nan, block.values))
        self._hold(block)
        self._lasts[block.stream] = Block(
            block.stream, block.values[:0].copy(), block.first, clock=block.clock
        )
        self._firsts.setdefault(block.stream, self._lasts[block.stream])
        if self._pending_values >= BLOCK_VALUES:
            self.flush()

    def flush(self) -> None:
        """Write what has been appended as one segment."""
        blocks = [join(pending) for pending in self._pending if pending]
        if not blocks:
            return
        try:
            self._write(blocks)
        except OSError:
            self._write(blocks)  # In a new file, which gets past a passing fault or a size limit.
        self._pending = [[] for _stream in self._pending]
        for block in blocks:
            self._gaps.add(block)
            self._overview.add(block)
            end_s = self.metadata.streams[block.stream].span_of(block)[1]
            self.metadata.duration_s = max(self.metadata.duration_s, end_s)
        self.samples_written += self._pending_values
        self._pending_values = 0

    def sync(self) -> None:
        """Flush, and wait until the samples would survive a power cut."""
        self.flush()
        if self._file is not None:
            os.fsync(self._file.fileno())
            # POSIX goes on accepting writes to a file whose folder has been deleted.
            Path(self._file.name).stat()

    def gap_count(self) -> int:
        return self._gaps.count(self.metadata.duration_s)

    def save(self) -> None:
        """Store the description as it stands."""
        self.metadata.gaps = self._gaps.gaps(self.metadata.duration_s, is_growing=True)
        save_while_recording(self.folder, self.metadata)

    def close(self, duration_s: float = 0.0) -> None:
        self.finish(duration_s)
        save_first(self.folder, self.metadata)

    def finish(self, duration_s: float = 0.0) -> None:
        """All but storing the description. It lasts to the later of its last sample and this."""
        self.flush()
        self._close_file()
        metadata = self.metadata
        metadata.streams = [self._measured(index) for index in range(len(metadata.streams))]
        metadata.duration_s = tidy(max(metadata.duration_s, duration_s))
        metadata.labels = settled_labels(metadata)
        metadata.last_label_open, metadata.closed = False, True
        metadata.gaps = self._gaps.gaps(metadata.duration_s)
        self._overview.finish(metadata.files, metadata.gaps, recovered=False)

    def abandon(self) -> None:
        """Let go after an error. What was written stays, and opens as a recovered session."""
        self._overview.abandon()
        with suppress(OSError):
            self._close_file()

    def _hold(self, block: Block) -> None:
        pending = self._pending[block.stream]
        if pending and pending[-1].clock != block.clock:
            self.flush()  # A segment has one clock for each stream.
        self._pending[block.stream].append(block)
        self._pending_values += block.values.size

    def _measured(self, index: int) -> Stream:
        stream = self.metadata.streams[index]
        if not stream.is_tracked or index not in self._firsts:
            return stream
        return stream.measured(*map(stream.place_of, (self._firsts[index], self._lasts[index])))

    def _write(self, blocks: list[Block]) -> None:
        if self._file is not None and self._file.tell() >= self._max_file_bytes:
            self._close_file()
        if self._file is None:
            name = f"samples-{len(self.metadata.files) + 1:04d}.tdms"
            self._file = FileIO(self.folder / name, "x")
            self.metadata.files[name] = 0
            self._builder = SegmentBuilder(self.metadata)
        file, path = self._file, Path(self._file.name)
        rest = memoryview(self._builder.build(blocks))
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except OSError:
            # A torn segment would make the whole file unreadable to other TDMS readers.
            with suppress(OSError):
                file.truncate(self.metadata.files[path.name])
            self.abandon()
            if not self.metadata.files[path.name]:
                with suppress(OSError):
                    path.unlink()
                    del self.metadata.files[path.name]
            raise
        self.metadata.files[path.name] = file.tell()

    def _close_file(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            with file:
                os.fsync(file.fileno())
