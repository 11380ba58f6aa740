"""Opening a stored session. It replaces nothing, so damaged bytes stay as evidence."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from acquisition.sessions import lock
from acquisition.sessions.corrections import corrected, streams_under
from acquisition.sessions.description import last_good_copy, read_description, reconcile
from acquisition.sessions.labels import settled_labels
from acquisition.sessions.metadata import FILE_NAME, Damaged, Metadata, parse_metadata
from acquisition.sessions.recalculation import Recalculation, recalculated
from acquisition.sessions.recording import Recording
from acquisition.sessions.salvage import salvaged
from acquisition.sessions.segments import Segment, embedded_metadata, find_segments, read_segment
from acquisition.sessions.streams import Block, Stream, tidy
from resources.messages import UserError, _


def sample_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("samples-*.tdms"), key=lambda file: (len(file.name), file.name))


def is_session(path: Path) -> bool:
    return (path / FILE_NAME).is_file() or (path.is_dir() and bool(sample_files(path)))


def load_metadata(folder: Path) -> Metadata:
    """Raises `Damaged` unless the description, or a last good copy of it, is whole."""
    try:
        return read_description(folder)
    except Damaged as error:
        if not is_session(folder):
            raise UserError(_("{path} is not a Rigwatch session.").format(path=folder)) from None
        advice = _(
            "No copy holds its latest labels and corrections, so it can only be viewed. "
            'Repair it in Review, or with "rigwatch repair".'
        )
        raise Damaged(f"{error} {advice}") from None


def salvage_metadata(folder: Path) -> Metadata:
    """What is left of a damaged description. It may lack labels and corrections."""
    file = folder / FILE_NAME
    if (base := last_good_copy(folder) or _copy_in_samples(folder)) is None:
        raise UserError(_("{file} is damaged.").format(file=file))
    return salvaged(file.read_bytes() if file.exists() else b"", base)


def _copy_in_samples(folder: Path) -> Metadata | None:
    copy = next(filter(None, map(embedded_metadata, reversed(sample_files(folder)))), None)
    return parse_metadata(copy, folder) if copy else None


def _times_agree(places: np.ndarray, streams: list[Stream]) -> bool:
    """Whether each clock puts its stream's first segment where that segment says it ends."""
    for stream, own in zip(streams, places.swapaxes(0, 1), strict=True):
        is_even = not (stream.stamped or stream.is_tracked)
        for first, count, _start_s, end_s in own[own[:, 1] > 0][:1] if is_even else []:
            due_s = stream.start_s + (float(first) + float(count)) / stream.rate_hz
            if not math.isclose(due_s, end_s, rel_tol=1e-12, abs_tol=1e-9):
                return False
    return True


def _measured(places: np.ndarray, streams: list[Stream]) -> list[Stream]:
    """A tracked stream's mean clock follows from its samples, also if they were cut short."""
    held = [own[own[:, 1] > 0] for own in places.swapaxes(0, 1)]
    return [
        stream.measured(own[0], own[-1]) if stream.is_tracked and len(own) else stream
        for stream, own in zip(streams, held, strict=True)
    ]


class Session(Recording):
    """`recovered` is true if the session was not closed properly, or damage has been met.

    One whose description is lost opens only `to_view`. Then `damage` says why, and its samples
    may lack their corrections. The recorder passes the `metadata` that it has yet to store.
    """

    def __init__(self, path: Path, metadata: Metadata | None = None, to_view: bool = False) -> None:
        self.path, self.damage = path, ""
        self.is_recording = lock.is_held(path)
        try:
            self.metadata = metadata = metadata or load_metadata(path)
        except Damaged as error:
            if not to_view:
                raise
            self.metadata = metadata = salvage_metadata(path)
            self.damage = str(error)
        files = sample_files(path)
        intact = metadata.closed and metadata.files == {f.name: f.stat().st_size for f in files}
        intact &= self._find_segments(files)
        if files and not (self.segments and _times_agree(self._places, metadata.streams)):
            self._restore_streams(files)
            intact = False
        metadata.streams = _measured(self._places, metadata.streams)
        self.recovered = not intact and not self.is_recording
        if trouble := self.damage or metadata.restored:
            self.recovered = True
            metadata.notes.insert(0, trouble)
        elif intact and not self.is_recording and (parts := reconcile(path)):
            note = _("{file} was changed by another program: {parts}.")
            metadata.notes.append(note.format(file=FILE_NAME, parts=", ".join(parts)))
        end_s = float(self._places[..., 3].max(initial=0.0))
        if not intact:
            metadata.duration_s = end_s
            metadata.labels = settled_labels(metadata)
            metadata.last_label_open = False
        elif tidy(end_s) > metadata.duration_s:
            metadata.duration_s = tidy(end_s)

    def _find_segments(self, files: list[Path]) -> bool:
        """And tell whether they fill the files."""
        streams = self.metadata.streams
        found = [find_segments(file, streams) for file in files]
        self.segments: list[Segment] = [each for segments, _whole in found for each in segments]
        self._places = np.array([segment.places for segment in self.segments]).reshape(
            len(self.segments), len(streams), 4
        )
        return all(whole for _segments, whole in found)

    def _restore_streams(self, files: list[Path]) -> None:
        """`session.json` has no checksum, so where it does not fit the samples, they decide."""
        metadata, copy = self.metadata, _copy_in_samples(self.path)
        if copy and (streams := streams_under(copy, metadata.corrections)) != metadata.streams:
            metadata.streams = streams
            note = _("{file} does not fit the samples. Rates and channels are as first stored.")
            metadata.notes.append(note.format(file=FILE_NAME))
            self._find_segments(files)
        elif not _times_agree(self._places, metadata.streams):
            raise UserError(_("{file} is damaged.").format(file=self.path / FILE_NAME))

    def blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        # Every reader comes through here, so none can miss a correction.
        for block in self.unscaled_blocks(start_s, end_s, stream):
            yield replace(block, values=corrected(self.metadata, block.stream, block.values))

    def unscaled_blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        """As `blocks`, derived channels included, but before each correction's scale and offset."""
        streams, derived = self.metadata.streams, recalculated(self.metadata)
        recalculate = Recalculation(self.metadata, derived) if derived else None
        from_s = start_s - recalculate.lead_s if recalculate else start_s
        places = self._places if stream is None or recalculate else self._places[:, [stream]]
        wanted = (places[..., 1] > 0) & (places[..., 2] < end_s) & (places[..., 3] > from_s)
        for number in np.flatnonzero(wanted.any(axis=1)):
            found = read_segment(self.segments[number], streams)
            if found is None:
                self.recovered = True
                continue
            for index, whole in (recalculate(found) if recalculate else found).items():
                if stream in (None, index) and (block := streams[index].cut(whole, start_s, end_s)):
                    yield block
