"""Opening a stored session. It never changes the folder, so damaged bytes stay as evidence."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from acquisition.sessions import lock
from acquisition.sessions.corrections import corrected
from acquisition.sessions.labels import settled_labels
from acquisition.sessions.metadata import FILE_NAME, Metadata, NewerFormat, parse_metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.segments import Segment, embedded_metadata, find_segments, read_segment
from acquisition.sessions.streams import Block
from resources.messages import UserError, _


def sample_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("samples-*.tdms"), key=lambda file: (len(file.name), file.name))


def is_session(path: Path) -> bool:
    return (path / FILE_NAME).is_file() or (path.is_dir() and bool(sample_files(path)))


def load_metadata(folder: Path) -> Metadata:
    """Read `session.json` or, if it is lost, the copy with which each sample file begins."""
    try:
        return parse_metadata((folder / FILE_NAME).read_bytes(), folder)
    except NewerFormat:
        raise
    except (UserError, FileNotFoundError, NotADirectoryError) as error:
        for file in reversed(sample_files(folder)):
            if copy := embedded_metadata(file):
                metadata = parse_metadata(copy, folder)
                metadata.notes.append(
                    _("{file} was lost, and with it later changes to tags and labels.").format(
                        file=FILE_NAME
                    )
                )
                return metadata
        if isinstance(error, UserError):
            raise
        raise UserError(_("{path} is not a Rigwatch session.").format(path=folder)) from None


class Session(Recording):
    """`recovered` is true if the session was not closed properly, or damage has been met."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_recording = lock.is_held(path)
        self.metadata = metadata = load_metadata(path)
        self.segments: list[Segment] = []
        files = sample_files(path)
        intact = metadata.closed and metadata.files == {f.name: f.stat().st_size for f in files}
        for file in files:
            segments, whole = find_segments(file, metadata.streams)
            self.segments += segments
            intact &= whole
        self.recovered = not intact and not self.is_recording
        self._places = np.array([segment.places for segment in self.segments]).reshape(
            len(self.segments), len(metadata.streams), 4
        )
        if not intact:
            metadata.duration_s = float(self._places[..., 3].max(initial=0.0))
            metadata.labels = settled_labels(metadata)
            metadata.last_label_open = False

    def blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        # Every reader comes through here, so none can miss a correction.
        for block in self.stored_blocks(start_s, end_s, stream):
            yield replace(block, values=corrected(self.metadata, block.stream, block.values))

    def stored_blocks(
        self, start_s: float = -math.inf, end_s: float = math.inf, stream: int | None = None
    ) -> Iterator[Block]:
        """As `blocks`, but without corrections of the calibration."""
        streams = self.metadata.streams
        places = self._places if stream is None else self._places[:, [stream]]
        wanted = (places[..., 1] > 0) & (places[..., 2] < end_s) & (places[..., 3] > start_s)
        for number in np.flatnonzero(wanted.any(axis=1)):
            found = read_segment(self.segments[number], streams)
            if found is None:
                self.recovered = True
                continue
            for index, whole in found.items():
                if stream in (None, index) and (block := streams[index].cut(whole, start_s, end_s)):
                    yield block
